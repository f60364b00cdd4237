//! The chain of each of the author's steps: the author, and then those who could take it in their place.

use jiff::Timestamp;

use super::merge;
use super::picks::{has_given_up, is_full};
use super::reviews::Reviews;
use super::undone::Undone;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::step::{Link, Step, Telling};
use crate::domain::asks::timing::Timing;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::{Reason, Why};
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::UserId;
use crate::domain::review::plan::ability::{absence, inability, is_unheard};
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::memory::Condition;

#[derive(Default)]
pub struct Assigned {
    pub steps: Vec<Step>,
    /// Why a step is no longer the author's.
    pub silence: Option<(UserId, Silence)>,
    /// Somebody was looked for among the candidates.
    pub has_searched: bool,
}

/// Where the author stands on one step.
enum Standing {
    Has(Telling),
    /// Their ask has reached nobody for a horizon. It stays open, and the step moves on as well.
    Unheard,
    MovedOn(Silence),
}

pub fn assign(facts: &Facts, reviews: &Reviews, undone: &[Undone]) -> Assigned {
    let mut assigned = Assigned::default();
    let mut with_the_author = Vec::new();
    let mut moved_on = Vec::new();
    for step in undone {
        if step.optional {
            assigned.steps.extend(only_for_the_author(facts, step));
            continue;
        }
        let heirs = Heirs { facts, reviews, step };
        let Some(owner) = facts.owner() else {
            moved_on.push((heirs, None));
            continue;
        };
        let own_link = Link::new(&owner, step.turn.clone(), step.why.clone());
        let silence = match standing(facts, &owner, step) {
            Standing::Has(telling) => {
                let telling = if telling == Telling::Ping { step.telling } else { telling };
                with_the_author.push((heirs, Link { telling, ..own_link }));
                continue;
            }
            Standing::Unheard => {
                assigned.steps.push(Step::only_for(own_link));
                Silence::Unreached
            }
            Standing::MovedOn(silence) => silence,
        };
        assigned.silence = Some((owner.id, silence));
        moved_on.push((heirs, Some(silence)));
    }

    // One decision covers all that the author has left undone, and one that has begun goes on.
    let (merges, mut decisions): (Vec<_>, Vec<_>) =
        moved_on.into_iter().partition(|(heirs, _)| heirs.get_the_merge());
    decisions.sort_by_key(|(heirs, _)| !heirs.have_been_asked());
    decisions.truncate(1);
    for (heirs, link) in &with_the_author {
        let next = match decisions.first() {
            Some((deciders, _)) if !heirs.get_the_merge() => deciders,
            _ => heirs,
        };
        let mut chain = vec![link.clone()];
        chain.extend(next.links(Some(Silence::Lapsed)));
        assigned.steps.push(Step { why: link.why.clone(), chain });
    }
    for (heirs, author_is) in decisions.iter().chain(&merges) {
        assigned.has_searched |= heirs.involved().is_empty() && heirs.goes_outward();
        assigned.steps.push(Step { why: heirs.step.why.clone(), chain: heirs.links(*author_is) });
    }
    assigned
}

fn only_for_the_author(facts: &Facts, step: &Undone) -> Option<Step> {
    let owner = facts.owner()?;
    let telling = match standing(facts, &owner, step) {
        Standing::Has(Telling::Ping) | Standing::Unheard => step.telling,
        Standing::Has(telling) => telling,
        Standing::MovedOn(_) => return None,
    };
    let link = Link::new(&owner, step.turn.clone(), step.why.clone());
    Some(Step::only_for(Link { telling, optional: true, ..link }))
}

fn standing(facts: &Facts, owner: &Account, step: &Undone) -> Standing {
    let kind = step.turn.kind;
    let is_merge = kind == TurnKind::Merge;
    let record = facts.record(owner.id, &step.turn);
    let timing = facts.timing(Some(owner), kind).through_leave();
    let began = facts.memory.began(kind);
    let unasked_for = |why, span| {
        let until = timing.after(began, span);
        if facts.has_passed(until) {
            Standing::MovedOn(why)
        } else {
            Standing::Has(Telling::Unasked { why, until: Some(until) })
        }
    };

    let is_news_at = timing.horizon_from(began);
    if is_merge && facts.gate.approvals.fresh == 0 && record.is_none() && !facts.has_passed(is_news_at) {
        return Standing::Has(Telling::Unasked { why: Silence::NoNews, until: Some(is_news_at) });
    }
    if facts.is_a_lone_bot(owner) {
        // It may rebase by itself, but it will not merge.
        if is_merge {
            return Standing::MovedOn(Silence::UnmappedBot);
        }
        return unasked_for(Silence::UnmappedBot, timing.span);
    }
    if is_merge && facts.pull.author_is_outsider && facts.pull.author.as_ref() == Some(owner) {
        return Standing::MovedOn(Silence::NoWriteAccess);
    }
    match absence(facts, owner) {
        Some(Silence::Away) if waits_for_return(facts, owner, began, &timing) => {}
        Some(why) => return Standing::MovedOn(why),
        None => {}
    }
    if facts.map.entities().is_empty() {
        // With no map there is nobody to hand it to, as in a scan.
        return Standing::Has(Telling::Unasked { why: Silence::UnmappedAuthor, until: None });
    }
    if facts.is_outsider(owner) {
        let why =
            if facts.policy.notify_author { Silence::UnmappedAuthor } else { Silence::AuthorsNotNotified };
        return unasked_for(why, if is_merge { timing.span } else { facts.policy.outsider_horizon.into() });
    }
    once_asked(facts, record, began)
}

/// A step waits for somebody who is back within one horizon.
fn waits_for_return(facts: &Facts, owner: &Account, began: Timestamp, timing: &Timing) -> bool {
    let away_since = facts.memory.since_when(Condition::OwnerAway).unwrap_or(began);
    let unattended_since = began.max(away_since);
    let latest_return = timing.horizon_from(unattended_since);
    facts.back_at(owner).is_some_and(|back_at| back_at <= latest_return)
}

/// Where an author stands who can be asked, given their latest ask for the step.
fn once_asked(facts: &Facts, record: Option<&Record>, began: Timestamp) -> Standing {
    let has_just_taken_it = facts.take_over().is_some_and(|taken| {
        let is_asked_since = record.is_some_and(|record| record.ask.opened_at >= taken.at);
        began <= taken.at && !is_asked_since
    });
    if has_just_taken_it {
        return Standing::Has(Telling::AlreadyKnown);
    }
    let Some(record) = record else { return Standing::Has(Telling::Ping) };
    let Some(ended) = record.ask.ended else {
        return if is_unheard(facts, record) { Standing::Unheard } else { Standing::Has(Telling::Ping) };
    };
    let is_at_work_again = ended.how == End::Lapsed && facts.memory.author_active_at > ended.at;
    match ended.how.excuse() {
        Some(why) if !is_at_work_again => Standing::MovedOn(why),
        _ => Standing::Has(Telling::Ping),
    }
}

/// Who could take one step from the author.
struct Heirs<'h, 'a> {
    facts: &'h Facts<'a>,
    reviews: &'h Reviews<'a>,
    step: &'h Undone,
}

impl Heirs<'_, '_> {
    /// `author_is` says why it is not the author's. `None` is an account that is gone.
    fn links(&self, author_is: Option<Silence>) -> Vec<Link> {
        let kind = self.step.turn.kind;
        let why = if self.get_the_merge() {
            merge::ready(self.facts, author_is)
        } else {
            let undone =
                if kind == TurnKind::Merge { Reason::ReadyToMerge } else { Reason::from(&self.step.why) };
            Why::NeedsDecision { undone, since: self.facts.memory.began(kind), author_is }
        };
        let mut heirs = self.involved();
        // The search ends with the first who has no part in it.
        if self.goes_outward() && heirs.iter().all(|heir| self.has_a_part(heir.id.into())) {
            let from_outside = self.best_candidate(&heirs);
            heirs.extend(from_outside);
        }
        heirs.iter().map(|heir| Link::new(heir, self.turn(), why.clone())).collect()
    }

    /// Only an outsider's or a bot's pull request is merged for them. On a colleague's, they get a decision.
    fn get_the_merge(&self) -> bool {
        let facts = self.facts;
        let is_an_outsiders =
            facts.pull.author_is_outsider && facts.pull.author.as_ref().is_some_and(|author| !author.bot);
        let is_nobodys = facts.owner().is_none_or(|owner| facts.is_a_lone_bot(&owner));
        self.step.turn.kind == TurnKind::Merge && (is_an_outsiders || is_nobodys)
    }

    /// The turn of whoever gets the step from the author.
    fn turn(&self) -> Turn {
        let turn = self.step.turn.clone();
        if self.get_the_merge() {
            return turn;
        }
        Turn { kind: TurnKind::Decide, after: Some(After::Undone(Box::new(turn))) }
    }

    fn have_been_asked(&self) -> bool {
        self.facts.ledger.iter().any(|record| record.ask.turn == self.turn())
    }

    /// Every ask that there has been for the step.
    fn records(&self) -> Vec<&Record> {
        let turns = [self.step.turn.clone(), self.turn()];
        self.facts.ledger.iter().filter(|record| turns.contains(&record.ask.turn)).collect()
    }

    /// Whoever waits for the author, then the approvers, those whose review it holds up, and those who made an aside.
    fn reviewers(&self) -> Vec<Account> {
        let (pressing, asides): (Vec<_>, Vec<_>) =
            self.reviews.unanswered.iter().partition(|remarks| self.reviews.must_be_answered(remarks));
        let mut reviewers: Vec<_> = pressing.iter().map(|remarks| remarks.by.clone()).collect();
        reviewers.sort_by_key(|reviewer| !self.reviews.waits(reviewer.id));
        reviewers.extend(self.facts.gate.fresh_approvals().into_iter().map(|review| review.by.clone()));
        match self.step.turn.kind {
            TurnKind::Answer | TurnKind::Fix => {
                reviewers.extend(self.reviews.held.iter().map(|link| link.holder.account()));
            }
            TurnKind::MarkReady => {
                reviewers.extend(self.facts.gate.reviewers.iter().map(|reviewer| reviewer.account.clone()));
            }
            _ => {}
        }
        reviewers.extend(asides.iter().map(|remarks| remarks.by.clone()));
        reviewers
    }

    fn has_a_part(&self, who: HolderId) -> bool {
        self.facts.is_owner(who) || self.reviewers().iter().any(|reviewer| who == reviewer.id)
    }

    /// Whoever has it keeps it. Otherwise it goes to whom it was passed, and then to its reviewers.
    fn involved(&self) -> Vec<Account> {
        let records = self.records();
        let open = records.iter().filter(|record| record.ask.is_open());
        let mut in_order: Vec<_> = open.map(|record| record.ask.holder.account()).collect();
        for pass in records.iter().rev().filter_map(|record| record.pass()) {
            if let Act::Pass { to: Some(to) } = &pass.act {
                in_order.push(to.account());
            }
        }
        in_order.extend(self.reviewers());

        let mut able: Vec<Account> = Vec::new();
        for account in in_order {
            if self.can_take(&account) && able.iter().all(|listed| listed.id != account.id) {
                able.push(account);
            }
        }
        // Somebody who is not in the map cannot be told, but naming them shows the operator what to mend.
        able.sort_by_key(|account| self.facts.is_stranger(account));
        able
    }

    /// Once somebody with no part in it has let it lapse, asking more of them would only be noise.
    fn goes_outward(&self) -> bool {
        let is_an_outside_lapse =
            |record: &Record| record.ask.ended_as(End::Lapsed) && !self.has_a_part(record.ask.holder.id);
        self.facts.solicits()
            && !has_given_up(self.facts)
            && !self.records().into_iter().any(is_an_outside_lapse)
    }

    /// For a merge the code's owners come first, and otherwise the ranking decides.
    fn best_candidate(&self, besides: &[Account]) -> Option<Account> {
        let facts = self.facts;
        let free = facts.candidates.iter().filter(|ranked| !is_full(facts, ranked));
        let mut able: Vec<_> = free.map(|ranked| &ranked.account).collect();
        able.retain(|account| self.can_take(account) && besides.iter().all(|listed| listed.id != account.id));
        let records = self.records();
        able.sort_by_key(|account| !records.iter().any(|record| record.ask.names_as_next(account)));
        let first = able.first().copied();
        if self.step.turn.kind != TurnKind::Merge {
            return first.cloned();
        }
        let owners = || facts.pull.code_owners.iter().flat_map(|owners| &owners.members);
        let code_owner = able.iter().copied().find(|account| owners().any(|owner| owner.id == account.id));
        if facts.gate.approvals.fresh > 0 {
            return code_owner.cloned();
        }
        // With no approver, a merge that no code owner takes would have had no holder at all.
        code_owner.or(first).cloned()
    }

    fn can_take(&self, account: &Account) -> bool {
        let facts = self.facts;
        if facts.is_owner(account.id) || inability(facts, account).is_some() {
            return false;
        }
        let Some(record) = facts.record(account.id, &self.turn()) else { return true };
        let is_excused = record.ask.ended.is_some_and(|ended| ended.how.excuse().is_some());
        let is_out_of_reach = is_unheard(facts, record) && !facts.is_stranger(account);
        !is_excused && !is_out_of_reach
    }
}
