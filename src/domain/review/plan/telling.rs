//! Takes a pull request's steps through the lifecycle, and says what its asks read.

use std::collections::HashMap;

use jiff::Timestamp;

use super::ability::{ending_for_absence, has_lost_write_access, is_current, is_their_own, review_turn};
use super::facts::Facts;
use super::pauses::{self, capped_until};
use super::steps::{Steps, news, urgent};
use crate::domain::asks::ask::{Ask, Basis, Item, Traits};
use crate::domain::asks::end::{End, Given};
use crate::domain::asks::follow::{self, Comparison, Followed, Following, Particulars};
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::step::Link;
use crate::domain::asks::timing::Timing;
use crate::domain::asks::turn::{After, TurnKind};
use crate::domain::asks::undo;
use crate::domain::asks::why::{Reason, Stake, Why};
use crate::domain::base::ids::AskId;
use crate::domain::base::policy::Solicit;
use crate::domain::base::subject::{Subject, SubjectRef};
use crate::domain::people::map::Map;
use crate::domain::review::snapshot::{Review, ReviewKind, Snapshot, Status};
use crate::domain::review::verdict::State;

/// Ends the asks that were let go, and questions those that are due.
pub fn fall_due(facts: &mut Facts) {
    undo::take_back(&mut facts.ledger, facts.now);
    let mut ledger = facts.ledger.clone();
    for record in &mut ledger {
        let ask = &record.ask;
        if !ask.is_open() || ask.turn.kind.is_news() {
            continue;
        }
        if let Some(how) = settled_in_chat(record) {
            if let Some(basis) = &mut record.ask.basis {
                basis.head = facts.pull.head.clone();
            }
            record.end(how, facts.now);
            continue;
        }
        if ask.is_review() && !is_current(facts, ask) {
            continue;
        }
        if let Some(how) = taken_away(facts, record) {
            record.end(how, facts.now);
            continue;
        }
        // An urgent label starts a horizon afresh, from the ping that says so.
        let has_turned_urgent = facts.is_urgent() && ask.basis.as_ref().is_some_and(|basis| !basis.urgent);
        let due = if has_turned_urgent { None } else { follow::due(facts, record) };
        follow::fall_due(facts, record, due);
    }
    facts.ledger = ledger;
}

fn settled_in_chat(record: &Record) -> Option<End> {
    if record.was_handed_back() {
        return Some(End::HandedBack);
    }
    record.response(&Act::Fine).map(|_| End::Fine)
}

/// The ends that only an ask on a pull request can have.
fn taken_away(facts: &Facts, record: &Record) -> Option<End> {
    let ask = &record.ask;
    if let Some(pass) = record.pass() {
        return if is_their_own(facts, &ask.holder, pass) { None } else { Some(End::Reassigned) };
    }
    if !facts.gate.state.has_holders() {
        return None;
    }
    // Who reviews in their place depends on its having ended.
    if ask.is_review()
        && let Some(how) = ending_for_absence(facts, &ask.holder.account())
    {
        return Some(how);
    }
    if ask.is_review() && has_lost_write_access(facts, ask) {
        return Some(End::LostAccess);
    }
    let was_only_requested = match &ask.item.why {
        Why::ReviewRequested { blocking } => !blocking,
        why => ask.requested_at.is_some() && why.stake() == Some(Stake::Review),
    };
    let is_requested = facts.gate.requested_at(ask.holder.id).is_some();
    if was_only_requested && !is_requested {
        return Some(End::Unrequested);
    }
    None
}

/// Gives each step's holder their ask.
pub fn follow(facts: &mut Facts, steps: &Steps) {
    let mut following = Following::new(facts, facts.ledger.clone(), facts.memory.asks_made);
    if !facts.is_idle() {
        for step in &steps.all {
            following.follow(step);
        }
    }
    // Checks that go red again and again are no exchange between two sides.
    let in_an_exchange = following.untold().filter(|ask| ask.turn.kind != TurnKind::Fix);
    let held_back = in_an_exchange.filter(|ask| capped_until(facts, ask.holder.id).is_some());
    let capped: Vec<_> = held_back.map(|ask| ask.holder.account()).collect();
    for step in news::of_ping_pong(facts, &steps.reviews, &capped) {
        following.follow(&step);
    }
    let outcome = following.finish();
    facts.ledger = outcome.ledger;
    facts.memory.asks_made = outcome.asks_made;
}

/// Times every ping and horizon. Returns what each waiting ask waits for.
pub fn schedule(facts: &mut Facts, steps: &Steps) -> HashMap<AskId, Silence> {
    pauses::add_for_pings(facts, steps);
    let mut waits = HashMap::new();
    let mut ledger = std::mem::take(&mut facts.ledger);
    for record in &mut ledger {
        if let Some(why) = follow::schedule(facts, record, &facts.pauses, facts.policy.settle) {
            waits.insert(record.ask.id.clone(), why);
        }
    }
    facts.ledger = ledger;
    waits
}

impl Followed for Facts<'_> {
    fn subject(&self) -> Subject {
        self.pull.key().into()
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn map(&self) -> &Map {
        self.map
    }

    fn has_passed(&self, due: Timestamp) -> bool {
        Facts::has_passed(self, due)
    }

    fn timing_of(&self, ask: &Ask) -> Timing {
        let timing = self.timing(Some(&ask.holder.account()), ask.turn.kind);
        if ask.item.traits.at_any_hour { timing.around_the_clock() } else { timing }
    }

    fn particulars(&self, link: &Link) -> Particulars {
        let requested_at = self.gate.requested_at(link.holder.id);
        let basis = Basis {
            head: self.pull.head.clone(),
            author_replied_at: self.talk.author_spoke_at,
            requested_at,
            for_reply: matches!(link.why, Why::AuthorReplied { .. }),
            urgent: self.is_urgent(),
        };
        let backlog = self.memory.backlog.then_some(self.pull.created_at);
        Particulars { item: item(self, link), basis: Some(basis), requested_at, backlog }
    }

    fn compare(&self, told: &Ask, present: &Particulars) -> Comparison {
        let (Some(mut then), Some(now)) = (told.basis.clone(), present.basis.clone()) else {
            return Comparison { is_news: false, basis: present.basis.clone() };
        };
        let is_an_unrequested_pick = told.item.pick.is_some() && told.requested_at.is_none();
        if self.policy.solicit == Solicit::Request && is_an_unrequested_pick {
            // The request that Standcall makes for its own pick is no request anew.
            then.requested_at = now.requested_at;
        }

        let has_work_to_do = !told.turn.kind.is_news() && !present.item.traits.optional;
        let is_unfinished = |why: &Why| Reason::from(why) == Reason::ReviewUnfinished;
        let needs_a_hint = is_unfinished(&present.item.why) && !is_unfinished(&told.item.why);
        let needs_an_answer_after_all = told.item.traits.optional && has_work_to_do && !told.is_review();
        if needs_a_hint || needs_an_answer_after_all || (now.urgent && !then.urgent && has_work_to_do) {
            return Comparison { is_news: true, basis: Some(now) };
        }
        if is_answered_after_all(told, &present.item.why) {
            return Comparison { is_news: true, basis: Some(now) };
        }
        let awaits_code = told.is_review() && (then.for_reply || then.predates_request(now.requested_at));
        if awaits_code && self.pull.changed_since(Some(&then.head)) {
            return Comparison { is_news: true, basis: Some(Basis { urgent: then.urgent, ..now }) };
        }
        Comparison { is_news: false, basis: Some(then) }
    }

    fn ending(&self, ask: &Ask) -> End {
        let kind = ask.turn.kind;
        if kind == TurnKind::Review && !is_current(self, ask) {
            return End::Answered;
        }
        match (self.pull.status, self.gate.state) {
            (Status::Merged, _) if kind == TurnKind::Merge => return End::Answered,
            (Status::Merged, _) => return End::Merged,
            (Status::Closed, _) => return End::Closed,
            (_, State::Ignored) => return End::Untracked,
            (_, State::Draft) if self.draft.is_none() || kind != TurnKind::Answer => return End::Draft,
            _ => {}
        }
        if let Some(how) = ending_for_absence(self, &ask.holder.account()) {
            return how;
        }
        let did_it = match kind {
            TurnKind::Review => ask.item.why.stake() == Some(Stake::Thread),
            TurnKind::Decide => self.taker().is_some_and(|taker| ask.holder.id == taker.id),
            TurnKind::Answer | TurnKind::Fix | TurnKind::MarkReady => self.is_owner(ask.holder.id),
            TurnKind::Merge if self.gate.rests_on_stale_approvals(self.pull) => return End::Changed,
            _ => false,
        };
        if did_it { End::Answered } else { End::NotNeeded }
    }

    fn review_given(&self, ask: &Ask) -> Option<Given> {
        if !ask.is_review() || is_current(self, ask) {
            return None;
        }
        // A comment that follows an approval or a change request does not take it back.
        let reviewer = self.gate.reviewer(ask.holder.id)?;
        let review = reviewer.decisive.or(reviewer.latest)?;
        let after_it = Some(After::Review(review.id.clone()));
        let is_their_last_word = review_turn(self, ask.holder.id).after == after_it;
        let came_during_the_turn = review.at >= ask.opened_at && ask.turn.after != after_it;
        match review.kind {
            _ if !is_their_last_word && !came_during_the_turn => None,
            ReviewKind::ChangesRequested => Some(Given::ChangeRequest),
            kind => kind.was_approval().then_some(Given::Approval),
        }
    }
}

/// A blocker's request was taken back, so their message says that they are not needed. Now they are.
fn is_answered_after_all(told: &Ask, why: &Why) -> bool {
    let was_taken_back =
        told.item.why == Why::ReviewRequested { blocking: true } && told.ended_as(End::NotNeeded);
    was_taken_back && matches!(why, Why::FindingAddressed { .. } | Why::AuthorReplied { .. })
}

fn item(facts: &Facts, link: &Link) -> Item {
    let pull = facts.pull;
    let holder = link.holder.account();
    let last_look = facts.gate.latest_review(holder.id);
    let kind = link.turn.kind;
    let other_pusher = pull.pusher().filter(|pusher| Some(*pusher) != pull.author.as_ref());
    Item {
        subject: SubjectRef::Pull(pull.reference()),
        branch: Some(pull.ruling_branch().to_owned()),
        private: pull.repo.private,
        title: pull.title.clone(),
        url: pull.url.clone(),
        author: pull.author.as_ref().map(|author| author.login.clone()),
        why: link.why.clone(),
        pick: link.pick.clone(),
        difference: last_look.and_then(|review| difference_since(pull, review)),
        own_files: last_look.and_then(|review| pull.since_review.get(&review.id)?.own_files.clone()),
        cost: pull.cost,
        priority: facts.has_priority(&holder),
        next: None,
        request: None,
        traits: Traits {
            urgent: facts.is_urgent(),
            at_any_hour: urgent::is_at_any_hour(facts, link),
            team_horizon: facts.team_horizon(&holder),
            by_bot: facts.is_by_a_bot(),
            optional: link.optional,
            on_hold: kind.is_news()
                || link.optional
                || facts.timing(Some(&holder), kind).stopped_for.is_some(),
            pusher_login: other_pusher.map(|pusher| pusher.login.clone()),
            from_stand: None,
        },
    }
}

/// The address of what has changed since a review.
fn difference_since(pull: &Snapshot, review: &Review) -> Option<String> {
    let seen = review.commit.as_ref()?;
    if *seen == pull.head {
        return None;
    }
    // A pull request's own diff view knows only the commits that are still on its branch.
    let is_rewritten = pull.force_pushed_at.is_some_and(|pushed_at| pushed_at > review.at);
    match pull.url.rsplit_once("/pull/") {
        Some((repo, _)) if is_rewritten => Some(format!("{repo}/compare/{seen}..{}", pull.head)),
        _ => Some(format!("{}/files/{seen}..{}", pull.url, pull.head)),
    }
}
