//! Whose turn it is among those who have spoken on it or are requested.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::exchange::{has_spoken_since, stake, was_asked, why_it_returns};
use crate::domain::asks::reasons::{Rule, Silence, Stale};
use crate::domain::asks::step::{Link, Telling};
use crate::domain::asks::why::{Reason, Stake, Why};
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::UserId;
use crate::domain::review::conversation;
use crate::domain::review::gate::{Need, Reviewer, heeds_only_requests};
use crate::domain::review::plan::ability::{current, inability, is_unheard, review_turn};
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::memory::Condition;
use crate::domain::review::snapshot::{Requested, Review, ReviewKind};
use crate::domain::review::verdict::ReviewState;

#[derive(Default)]
pub struct Reviews<'a> {
    /// Those who have a review to give.
    pub held: Vec<Link>,
    /// The remarks that the author has not answered yet, by person.
    pub unanswered: Vec<Unanswered<'a>>,
    /// Why the others have no turn.
    pub silences: HashMap<UserId, Silence>,
    /// The blocks of those who cannot act.
    pub stuck: Vec<&'a Review>,
    /// What would still be missing if every holder approved.
    pub needs: Vec<Need>,
    /// The author has answered a bot's block, and the bot has until then to lift it.
    pub awaits_bot: Option<Timestamp>,
}

pub struct Unanswered<'a> {
    pub by: &'a Account,
    pub remarks: &'a conversation::Unanswered,
    pub blocks: bool,
}

impl Unanswered<'_> {
    fn calls_for_a_ping(&self) -> bool {
        self.remarks.first_ping.is_some()
    }
}

pub fn of<'a>(facts: &Facts<'a>) -> Reviews<'a> {
    if !facts.gate.state.has_holders() {
        let mut reviews = Reviews { held: requested_by_hand(facts), ..Reviews::default() };
        if facts.draft.is_some() {
            reviews.unanswered = parties(facts).iter().filter_map(|party| unanswered(facts, party)).collect();
        }
        return reviews;
    }
    let mut reviews = Reviews { needs: facts.gate.needs.clone(), ..Reviews::default() };
    let mut stale_approvers = Vec::new();
    for reviewer in parties(facts) {
        let remarks = unanswered(facts, &reviewer);
        if let Some(silence) = inability(facts, reviewer.account) {
            reviews.do_without(facts, &reviewer, silence, remarks);
            continue;
        }
        let is_answered = remarks.is_none();
        reviews.unanswered.extend(remarks);
        match (reviewer.requested_at, stake(facts, &reviewer)) {
            (None, None) => {
                reviews.silences.insert(reviewer.account.id, silence_of_bystander(facts, &reviewer));
                stale_approvers.extend(needs_renewing(facts, &reviewer).map(|stale| (reviewer, stale)));
            }
            _ if !is_answered => reviews.wait_for_author(reviewer.account.id),
            (Some(requested_at), stake) => reviews.heed_request(facts, &reviewer, requested_at, stake),
            (None, Some(stake)) => {
                reviews.give_back(facts, &reviewer, why_it_returns(facts, &reviewer, stake))
            }
        }
    }
    stale_approvers.sort_by_key(|(reviewer, _)| Reverse(reviewer.decisive.map(|review| review.at)));
    for (reviewer, stale) in stale_approvers {
        let user = reviewer.account.id;
        if facts.gate.lacks_approval_of(user) && reviews.would_help(user) {
            let counts = reviewer.decisive.is_some_and(|approval| facts.pull.github_counts(approval));
            reviews.give_back(facts, &reviewer, Why::StaleApproval { stale, counts });
        }
    }
    reviews
}

impl<'a> Reviews<'a> {
    /// Whether they have a review to give, or wait for the author's answer to one.
    pub fn involves(&self, who: impl Into<HolderId>) -> bool {
        let who = who.into();
        self.held.iter().any(|link| link.holder.id == who) || who.user().is_some_and(|user| self.waits(user))
    }

    /// Whether their review waits for the author's answer.
    pub fn waits(&self, user: UserId) -> bool {
        self.silences.get(&user) == Some(&Silence::WaitingForAuthor)
    }

    pub fn is_on_somebody(&self) -> bool {
        !self.held.is_empty() || self.needs_an_answer() || self.awaits_bot.is_some()
    }

    /// Whether the author owes more than an answer to comments in passing, which may need none.
    pub fn needs_an_answer(&self) -> bool {
        self.unanswered.iter().any(|remarks| self.must_be_answered(remarks))
    }

    pub fn must_be_answered(&self, remarks: &Unanswered) -> bool {
        remarks.calls_for_a_ping() || remarks.blocks || self.waits(remarks.by.id)
    }

    pub fn calls_for_a_ping(&self) -> bool {
        self.unanswered.iter().any(Unanswered::calls_for_a_ping)
    }

    pub fn waits_with_a_question(&self, user: UserId) -> bool {
        self.unanswered.iter().any(|unanswered| unanswered.by.id == user && unanswered.calls_for_a_ping())
    }

    /// Whether somebody has the author's answer in a thread that prevents the merge.
    pub fn awaits_a_resolution(&self) -> bool {
        self.held.iter().any(|link| link.why.stake() == Some(Stake::Thread))
    }

    pub fn has_an_unanswered_block(&self) -> bool {
        self.unanswered.iter().any(|unanswered| unanswered.blocks)
    }

    pub fn vacancies(&self) -> u32 {
        let approvals = self.needs.iter().filter(|need| need.rule != Rule::TeamRequest);
        approvals.map(|need| need.missing).max().unwrap_or(0)
    }

    fn would_help(&self, user: UserId) -> bool {
        self.needs.iter().any(|need| need.is_helped_by(user))
    }

    /// Gives somebody a review, and counts on their approval.
    pub fn give(&mut self, link: Link) {
        let user = link.holder.account().id;
        self.silences.remove(&user);
        self.count_on(user);
        self.held.push(link);
    }

    fn count_on(&mut self, user: UserId) {
        for need in &mut self.needs {
            need.expect(user);
        }
    }

    fn wait_for_author(&mut self, user: UserId) {
        self.count_on(user);
        self.silences.insert(user, Silence::WaitingForAuthor);
    }

    /// Somebody cannot act, which matters if they block.
    fn do_without(
        &mut self,
        facts: &Facts,
        reviewer: &Reviewer<'a>,
        silence: Silence,
        remarks: Option<Unanswered<'a>>,
    ) {
        self.silences.insert(reviewer.account.id, silence);
        let Some(block) = reviewer.block() else { return self.unanswered.extend(remarks) };
        // They may well be there again by the time that the author has answered.
        let will_return = matches!(silence, Silence::UnmappedBot | Silence::Away);
        if will_return && remarks.is_some() {
            return self.unanswered.extend(remarks);
        }
        match facts.horizon_of(Condition::BotAnswered) {
            Some(due) if silence == Silence::UnmappedBot && !facts.has_passed(due) => {
                self.awaits_bot = Some(due)
            }
            _ => self.stuck.push(block),
        }
    }

    fn heed_request(
        &mut self,
        facts: &Facts,
        reviewer: &Reviewer,
        requested_at: Timestamp,
        stake: Option<Stake>,
    ) {
        let user = reviewer.account.id;
        let was_told =
            current(facts, user).is_some_and(|record| record.ask.is_open() && record.told_at().is_some());
        if stake.is_none() && facts.gate.is_approved_since(requested_at) && !was_told {
            self.silences.insert(user, Silence::NotNeeded);
            return;
        }
        let why = match stake {
            Some(stake) if stake == Stake::Thread || has_spoken_since(facts, reviewer, requested_at) => {
                why_it_returns(facts, reviewer, stake)
            }
            _ => Why::ReviewRequested { blocking: reviewer.blocks() },
        };
        self.give_back(facts, reviewer, why);
    }

    /// Gives a review to somebody who has a part in the pull request already.
    fn give_back(&mut self, facts: &Facts, reviewer: &Reviewer, why: Why) {
        let user = reviewer.account.id;
        let open = current(facts, user).filter(|record| record.ask.is_open());
        let is_asked_in_vain = reviewer.requested_at.is_some_and(|at| facts.gate.is_approved_since(at));
        let link = Link {
            pick: open.and_then(|record| record.ask.item.pick.clone()),
            telling: if knows_already(facts, user, &why) { Telling::AlreadyKnown } else { Telling::Ping },
            optional: is_asked_in_vain && why.stake().is_none(),
            ..Link::new(reviewer.account, review_turn(facts, user), why)
        };
        if open.is_some_and(|record| is_unheard(facts, record)) {
            // It stays theirs, but nobody counts on them.
            self.silences.remove(&user);
            self.held.push(link);
        } else {
            self.give(link);
        }
    }
}

/// Everybody who has reviewed or is requested, and then those who have only commented.
fn parties<'a>(facts: &Facts<'a>) -> Vec<Reviewer<'a>> {
    let mut parties = facts.gate.reviewers.clone();
    for exchange in &facts.talk.exchanges {
        if facts.gate.reviewer(exchange.with.id).is_none() {
            parties.push(Reviewer::new(&exchange.with));
        }
    }
    parties
}

fn unanswered<'a>(facts: &Facts<'a>, reviewer: &Reviewer<'a>) -> Option<Unanswered<'a>> {
    let remarks = facts.talk.with(reviewer.account.id)?.unanswered.as_ref()?;
    Some(Unanswered { by: reviewer.account, remarks, blocks: reviewer.blocks() })
}

fn silence_of_bystander(facts: &Facts, reviewer: &Reviewer) -> Silence {
    match reviewer.review_state() {
        ReviewState::Approved => Silence::Approved,
        ReviewState::Pending | ReviewState::Commented if !was_asked(facts, reviewer.account) => {
            Silence::PasserBy
        }
        _ => Silence::NotNeeded,
    }
}

fn knows_already(facts: &Facts, user: UserId, why: &Why) -> bool {
    match why {
        Why::FindingAddressed { .. } | Why::StaleApproval { .. } => {
            facts.pull.pusher().is_some_and(|pusher| pusher.id == user)
        }
        Why::ReviewUnfinished { .. } => has_had_the_hint(facts, user),
        _ => false,
    }
}

/// Each "thanks" in a thread is a review of its own on GitHub, and one hint does for them all.
fn has_had_the_hint(facts: &Facts, user: UserId) -> bool {
    let turn = review_turn(facts, user);
    let mut theirs = facts.ledger.iter().filter(|record| record.ask.holder.id == user);
    let previous = theirs.rfind(|record| record.ask.is_review() && record.ask.turn != turn);
    previous.is_some_and(|record| record.ask.reason() == Reason::ReviewUnfinished && record.is_announced())
}

fn requested_by_hand(facts: &Facts) -> Vec<Link> {
    let mut held = Vec::new();
    if !heeds_only_requests(facts.pull, facts.policy) {
        return held;
    }
    for request in &facts.pull.requests {
        if let Requested::Account(account) = &request.of
            && request.by_hand
            && inability(facts, account).is_none()
        {
            held.push(Link::new(
                account,
                review_turn(facts, account.id),
                Why::ReviewRequested { blocking: false },
            ));
        }
    }
    held
}

/// Whether a bot that is not in the map still blocks, though the author has answered it.
pub fn has_an_answered_bot(facts: &Facts) -> bool {
    facts.gate.reviewers.iter().any(|reviewer| {
        let is_a_bot = reviewer.blocks() && inability(facts, reviewer.account) == Some(Silence::UnmappedBot);
        is_a_bot && unanswered(facts, reviewer).is_none()
    })
}

fn needs_renewing(facts: &Facts, reviewer: &Reviewer) -> Option<Stale> {
    if reviewer.stale.is_some() {
        return reviewer.stale;
    }
    let review = reviewer.decisive?;
    let predates_push =
        review.kind == ReviewKind::Approved && facts.pull.changed_since(review.commit.as_ref());
    (facts.pull.rules.last_push && predates_push).then_some(Stale::LastPush)
}
