//! Whose turn it is among those who have reviewed or are requested.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use crate::domain::asks::ask::Ask;
use crate::domain::asks::end::End;
use crate::domain::asks::reasons::{Rule, Silence, Stale};
use crate::domain::asks::step::{Link, Telling};
use crate::domain::asks::why::Why;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{AskId, UserId};
use crate::domain::review::gate::{Need, Reviewer, heeds_only_requests};
use crate::domain::review::plan::ability::{current, inability, is_current, is_unheard, review_turn};
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::memory::Condition;
use crate::domain::review::snapshot::{AuthorReply, Requested, Review, ReviewKind};
use crate::domain::review::verdict::ReviewState;

#[derive(Default)]
pub struct Reviews<'a> {
    /// Those who have a review to give.
    pub held: Vec<Link>,
    /// The reviews that the author has not answered yet.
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
    pub review: &'a Review,
    pub blocks: bool,
    /// The ask of which its reviewer said `not mine`, and when that ended it.
    pub handed_back: Option<(AskId, Timestamp)>,
}

impl Unanswered<'_> {
    pub fn since(&self) -> Timestamp {
        self.handed_back.as_ref().map_or(self.review.at, |(_, at)| *at)
    }
}

pub fn of<'a>(facts: &Facts<'a>) -> Reviews<'a> {
    if !facts.gate.state.has_holders() {
        return Reviews { held: requested_by_hand(facts), ..Reviews::default() };
    }
    let mut reviews = Reviews { needs: facts.gate.needs.clone(), ..Reviews::default() };
    let mut stale_approvers = Vec::new();
    for reviewer in &facts.gate.reviewers {
        if let Some(silence) = inability(facts, reviewer.account) {
            reviews.do_without(facts, reviewer, silence);
        } else if let Some(requested_at) = reviewer.requested_at {
            reviews.heed_request(facts, reviewer, requested_at);
        } else if let Some(review) = opens_an_exchange(facts, reviewer) {
            reviews.follow_exchange(facts, reviewer, review);
        } else {
            let has_approved = reviewer.review_state() == ReviewState::Approved;
            let silence = if has_approved { Silence::Approved } else { Silence::NotNeeded };
            reviews.silences.insert(reviewer.account.id, silence);
            stale_approvers.extend(needs_renewing(facts, reviewer).map(|stale| (reviewer, stale)));
        }
    }
    stale_approvers.sort_by_key(|(reviewer, _)| Reverse(reviewer.decisive.map(|review| review.at)));
    for (reviewer, stale) in stale_approvers {
        let user = reviewer.account.id;
        if facts.gate.lacks_approval_of(user) && reviews.would_help(user) {
            reviews.give_back(facts, reviewer, Why::StaleApproval { stale });
        }
    }
    reviews
}

impl<'a> Reviews<'a> {
    /// Whether they have a review to give, or wait for the author's answer to one.
    pub fn involves(&self, who: impl Into<HolderId>) -> bool {
        let who = who.into();
        self.held.iter().any(|link| link.holder.id == who)
            || self.unanswered.iter().any(|unanswered| who == unanswered.review.by.id)
    }

    pub fn is_on_somebody(&self) -> bool {
        !self.held.is_empty() || !self.unanswered.is_empty() || self.awaits_bot.is_some()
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

    /// Somebody cannot act, which matters if they block.
    fn do_without(&mut self, facts: &Facts, reviewer: &Reviewer<'a>, silence: Silence) {
        self.silences.insert(reviewer.account.id, silence);
        let Some(block) = reviewer.block() else { return };
        if silence != Silence::UnmappedBot {
            return self.stuck.push(block);
        }
        if answer_to(facts, block, None, true).is_none() {
            return self.unanswered.push(Unanswered { review: block, blocks: true, handed_back: None });
        }
        match facts.horizon_of(Condition::BotAnswered) {
            Some(due) if !facts.has_passed(due) => self.awaits_bot = Some(due),
            _ => self.stuck.push(block),
        }
    }

    fn heed_request(&mut self, facts: &Facts, reviewer: &Reviewer, requested_at: Timestamp) {
        let user = reviewer.account.id;
        let was_told = current(facts, user).is_some_and(|record| record.told_at().is_some());
        if facts.gate.is_approved_since(requested_at) && !was_told {
            self.silences.insert(user, Silence::NotNeeded);
        } else {
            self.give_back(facts, reviewer, Why::ReviewRequested { blocking: reviewer.blocks() });
        }
    }

    /// It is the reviewer's turn once the author has answered, and the author's until then.
    fn follow_exchange(&mut self, facts: &Facts, reviewer: &Reviewer, review: &'a Review) {
        let user = reviewer.account.id;
        let mut asks = facts.ledger.iter().map(|record| &record.ask);
        let handed_back = asks
            .rfind(|ask| ask.holder.id == user && is_current(facts, ask) && ask.ended_as(End::HandedBack));
        if let Some(why) = answer_to(facts, review, handed_back, reviewer.blocks()) {
            return self.give_back(facts, reviewer, why);
        }
        let handed_back = handed_back.and_then(|ask| Some((ask.id.clone(), ask.ended?.at)));
        self.unanswered.push(Unanswered { review, blocks: reviewer.blocks(), handed_back });
        self.count_on(user);
        self.silences.insert(user, Silence::WaitingForAuthor);
    }

    /// Gives a review to somebody who has a part in the pull request already.
    fn give_back(&mut self, facts: &Facts, reviewer: &Reviewer, why: Why) {
        let user = reviewer.account.id;
        let open = current(facts, user).filter(|record| record.ask.is_open());
        let is_for_new_code = matches!(why, Why::FindingAddressed { .. } | Why::StaleApproval { .. });
        let is_their_own_push =
            is_for_new_code && facts.pull.pusher().is_some_and(|pusher| pusher.id == user);
        let link = Link {
            pick: open.and_then(|record| record.ask.item.pick.clone()),
            telling: if is_their_own_push { Telling::AlreadyKnown } else { Telling::Ping },
            optional: reviewer.requested_at.is_some_and(|at| facts.gate.is_approved_since(at)),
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

/// What the author has done about a review, since it was given or its reviewer handed the turn back.
fn answer_to(facts: &Facts, review: &Review, handed_back: Option<&Ask>, blocking: bool) -> Option<Why> {
    let pull = facts.pull;
    let (seen, since) = match handed_back {
        Some(Ask { basis: Some(basis), ended: Some(ended), .. }) => (Some(&basis.head), ended.at),
        _ => (review.commit.as_ref(), review.at),
    };
    if pull.changed_since(seen) {
        return Some(Why::FindingAddressed { blocking });
    }
    let is_for_them =
        |reply: &AuthorReply| reply.at > since && (reply.to.is_empty() || reply.to.contains(&review.by.id));
    let has_replied = if pull.replies.is_empty() {
        pull.author_replied_at.is_some_and(|replied_at| replied_at > since)
    } else {
        pull.replies.iter().any(is_for_them)
    };
    has_replied.then_some(Why::AuthorReplied { blocking })
}

/// Whether a bot that is not in the map still blocks, though the author has answered it.
pub fn has_an_answered_bot(facts: &Facts) -> bool {
    let is_an_unmapped_bot =
        |reviewer: &&Reviewer| reviewer.account.bot && facts.map.behind(reviewer.account).is_err();
    let mut blocks = facts.gate.reviewers.iter().filter(is_an_unmapped_bot).filter_map(Reviewer::block);
    blocks.any(|block| answer_to(facts, block, None, true).is_some())
}

/// The review that starts an exchange with the author: a block, or a comment by someone whose approval is missing.
fn opens_an_exchange<'a>(facts: &Facts, reviewer: &Reviewer<'a>) -> Option<&'a Review> {
    let latest = reviewer.latest?;
    if reviewer.blocks() {
        return Some(latest);
    }
    if latest.kind != ReviewKind::Commented || !facts.gate.lacks_approval_of(reviewer.account.id) {
        return None;
    }
    let has_only_commented = match (reviewer.review_state(), reviewer.decisive) {
        // Someone whose approval went stale and who then commented on newer code has looked again.
        (ReviewState::StaleApproval, Some(approval)) => approval.commit != latest.commit,
        (review_state, _) => review_state == ReviewState::Commented,
    };
    has_only_commented.then_some(latest)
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
