//! Whose turn it is among those who have reviewed or are requested.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::Situation;
use super::horizon::is_unheard;
use super::memory::Memory;
use crate::domain::asks::ask::{Ask, Turn, TurnKind};
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::{Rule, Silence, Stale};
use crate::domain::asks::why::{Pick, Reason, Why};
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::{AskId, UserId};
use crate::domain::base::outcome::Cause;
use crate::domain::review::gate::{Gate, Need, Reviewer, heeds_only_requests};
use crate::domain::review::snapshot::{AuthorReply, Requested, Review, ReviewKind};
use crate::domain::review::verdict::{ReviewState, State};

#[derive(Default)]
pub struct Turns<'a> {
    pub held: Vec<Held>,
    /// The reviews that the author has not answered yet.
    pub unanswered: Vec<Unanswered<'a>>,
    /// Why the other reviewers have no turn.
    pub silences: HashMap<UserId, Silence>,
    /// Blockers who cannot act.
    pub stuck: Vec<&'a Review>,
    /// What would still be missing if every holder approved.
    pub needs: Vec<Need>,
    /// The author's steps that nobody is left to take.
    pub orphans: Vec<Reason>,
    /// The author has answered a bot's block, and the bot has until then to lift it.
    pub awaits_bot: Option<Timestamp>,
}

pub struct Held {
    pub by: Account,
    pub turn: Turn,
    pub why: Why,
    pub pick: Option<Pick>,
    /// They brought it about themselves, so a ping would tell them nothing.
    pub knows: bool,
    /// It is a review that the pull request can do without.
    pub optional: bool,
    /// They hold it with no ask: why, and until when.
    pub unasked: Option<(Silence, Option<Timestamp>)>,
}

impl Held {
    /// It is not the author who holds this step of theirs.
    pub fn inherits_a_step(&self) -> bool {
        matches!(self.why, Why::NeedsDecision { .. } | Why::ReadyToMerge { author_is: Some(_), .. })
    }

    pub fn new(by: &Account, turn: Turn, why: Why) -> Self {
        Self { by: by.clone(), turn, why, pick: None, knows: false, optional: false, unasked: None }
    }
}

pub struct Unanswered<'a> {
    pub review: &'a Review,
    pub blocks: bool,
    /// The ask of which its reviewer said `not mine`, and when that ended it.
    pub handed_back: Option<(AskId, Timestamp)>,
}

impl Turns<'_> {
    /// Whether they have a review to give, or wait for the author's answer to one.
    pub fn involves(&self, user: UserId) -> bool {
        self.held.iter().any(|held| held.by.id == user && held.turn.kind == TurnKind::Review)
            || self.unanswered.iter().any(|unanswered| unanswered.review.by.id == user)
    }

    pub fn is_on_somebody(&self) -> bool {
        self.held.iter().any(|held| held.turn.kind == TurnKind::Review)
            || !self.unanswered.is_empty()
            || self.awaits_bot.is_some()
    }

    /// The author has a block to answer, which is likely to change the code under every other reviewer.
    pub fn waits_for_a_block(&self) -> bool {
        self.unanswered.iter().any(|unanswered| unanswered.blocks)
    }

    pub fn vacancies(&self) -> u32 {
        let approvals = self.needs.iter().filter(|need| need.rule != Rule::TeamRequest);
        approvals.map(|need| need.missing).max().unwrap_or(0)
    }

    pub fn would_help(&self, user: UserId) -> bool {
        self.needs.iter().any(|need| need.is_helped_by(user))
    }

    /// Gives a reviewer the turn, and counts on their approval.
    pub fn give(&mut self, held: Held) {
        self.expect(held.by.id);
        self.held.push(held);
    }

    fn expect(&mut self, user: UserId) {
        self.silences.remove(&user);
        self.needs.iter_mut().for_each(|need| need.expect(user));
    }
}

/// A reviewer's turn is keyed by their latest review.
pub fn review_turn(gate: &Gate, user: impl Into<HolderId>) -> Turn {
    let latest = gate.reviewer(user).and_then(|reviewer| reviewer.latest);
    Turn { kind: TurnKind::Review, after: latest.map(|review| review.id.to_string()) }
}

/// Whether an ask is for a review that its holder has not given yet.
pub fn is_current(gate: &Gate, ask: &Ask) -> bool {
    ask.turn == review_turn(gate, ask.holder.id)
}

/// The latest ask for the review that somebody has yet to give.
pub fn current<'a>(gate: &Gate, ledger: &'a [Record], user: UserId) -> Option<&'a Record> {
    ledger.iter().rfind(|record| record.ask.holder.id == user && is_current(gate, &record.ask))
}

/// Why somebody can take no step at all on this pull request, if they cannot.
pub fn absence(at: &Situation, gate: &Gate, ledger: &[Record], account: &Account) -> Option<Silence> {
    let was_mapped = |record: &Record| {
        let was_told = record.pings.iter().any(|(_, delivery)| !delivery.told.is_empty());
        record.ask.holder.id == account.id && (was_told || record.ask.item.pick.is_some())
    };
    match at.map.behind(account) {
        Err(_) if account.bot => Some(Silence::UnmappedBot),
        Err(Cause::UnknownRecipient) if ledger.iter().any(was_mapped) => Some(Silence::LeftRoster),
        Ok(entity) if !entity.active => Some(Silence::Inactive),
        _ if at.has_muted(gate, ledger, account.id) => Some(Silence::Muted),
        _ => at.back_at(account).map(|_| Silence::Away),
    }
}

/// Why somebody cannot review this pull request, if they cannot.
pub fn inability(at: &Situation, gate: &Gate, ledger: &[Record], account: &Account) -> Option<Silence> {
    let reviewer = gate.reviewer(account.id);
    if let Some(silence) = absence(at, gate, ledger, account) {
        return Some(silence);
    }
    if reviewer.and_then(|reviewer| reviewer.latest).is_some_and(|review| !review.can_write) {
        return Some(Silence::NoWriteAccess);
    }
    let requested_at = reviewer.and_then(|reviewer| reviewer.requested_at);
    let covers = |Record { ask, .. }: &Record| {
        ask.item.pick.as_ref().is_some_and(|pick| pick.covers.as_ref() == Some(&account.login))
            && ask.ended.is_none_or(|ended| !ended.how.is_letting_go())
            && requested_at <= Some(ask.opened_at)
            && reviewer.and_then(|reviewer| reviewer.latest).is_none_or(|review| review.at <= ask.opened_at)
    };
    if ledger.iter().any(covers) {
        return Some(Silence::Covered);
    }
    let ask = &current(gate, ledger, account.id)?.ask;
    let how = ask.ended?.how;
    let is_back =
        if how == End::Unrequested { requested_at.is_some() } else { requested_at > ask.requested_at };
    how.excuse().filter(|_| !is_back)
}

pub fn of_reviewers<'a>(at: &Situation, memory: &Memory, gate: &Gate<'a>, ledger: &[Record]) -> Turns<'a> {
    if !gate.state.has_holders() {
        return requested_by_hand(at, gate, ledger);
    }
    let mut turns = Turns { needs: gate.needs.clone(), ..Turns::default() };
    let mut approvers = Vec::new();
    for reviewer in &gate.reviewers {
        let (account, blocking) = (reviewer.account, reviewer.blocks());
        let record = current(gate, ledger, account.id);
        let why = if let Some(silence) = inability(at, gate, ledger, account) {
            turns.silences.insert(account.id, silence);
            let Some(block) = reviewer.decisive.filter(|_| blocking) else { continue };
            match memory.bot_due(at).filter(|due| !at.has_passed(*due)) {
                _ if silence != Silence::UnmappedBot => turns.stuck.push(block),
                _ if answer_to(at, block, None, true).is_none() => {
                    turns.unanswered.push(Unanswered { review: block, blocks: true, handed_back: None })
                }
                Some(due) => turns.awaits_bot = Some(due),
                None => turns.stuck.push(block),
            }
            continue;
        } else if let Some(requested_at) = reviewer.requested_at {
            if is_optional(gate, requested_at) && record.is_none_or(|record| record.told_at().is_none()) {
                turns.silences.insert(account.id, Silence::NotNeeded);
                continue;
            }
            Why::ReviewRequested { blocking }
        } else if let Some(review) = awaits_an_answer(gate, reviewer) {
            let handed_back = ledger.iter().map(|record| &record.ask).rfind(|ask| {
                ask.holder.id == account.id
                    && is_current(gate, ask)
                    && ask.ended.is_some_and(|ended| ended.how == End::HandedBack)
            });
            let Some(why) = answer_to(at, review, handed_back, blocking) else {
                let handed_back = handed_back.and_then(|ask| Some((ask.id.clone(), ask.ended?.at)));
                turns.unanswered.push(Unanswered { review, blocks: blocking, handed_back });
                turns.expect(account.id);
                turns.silences.insert(account.id, Silence::WaitingForAuthor);
                continue;
            };
            why
        } else {
            let silence = if reviewer.review_state() == ReviewState::Approved {
                Silence::Approved
            } else {
                Silence::NotNeeded
            };
            turns.silences.insert(account.id, silence);
            approvers.extend(needs_renewing(at, reviewer).map(|stale| (reviewer, stale)));
            continue;
        };
        give(at, gate, &mut turns, reviewer, why, record);
    }
    approvers.sort_by_key(|(reviewer, _)| Reverse(reviewer.decisive.map(|review| review.at)));
    for (reviewer, stale) in approvers {
        let user = reviewer.account.id;
        if gate.lacks_approval_of(user) && turns.would_help(user) {
            give(at, gate, &mut turns, reviewer, Why::StaleApproval { stale }, current(gate, ledger, user));
        }
    }
    turns
}

fn requested_by_hand<'a>(at: &Situation, gate: &Gate, ledger: &[Record]) -> Turns<'a> {
    let requests =
        at.pull.requests.iter().filter(|request| request.by_hand && heeds_only_requests(at.pull, at.policy));
    let held = requests.filter_map(|request| match &request.of {
        Requested::Account(account) if inability(at, gate, ledger, account).is_none() => {
            Some(Held::new(account, review_turn(gate, account.id), Why::ReviewRequested { blocking: false }))
        }
        _ => None,
    });
    Turns { held: held.collect(), ..Turns::default() }
}

fn give(at: &Situation, gate: &Gate, turns: &mut Turns, to: &Reviewer, why: Why, record: Option<&Record>) {
    let (record, user) = (record.filter(|record| record.ask.is_open()), to.account.id);
    let held = Held {
        pick: record.and_then(|record| record.ask.item.pick.clone()),
        knows: at.pull.pusher == Some(user)
            && matches!(why, Why::FindingAddressed { .. } | Why::StaleApproval { .. }),
        optional: to.requested_at.is_some_and(|requested_at| is_optional(gate, requested_at)),
        ..Held::new(to.account, review_turn(gate, user), why)
    };
    if record.is_some_and(|record| is_unheard(at, record)) {
        turns.silences.remove(&user);
        turns.held.push(held);
    } else {
        turns.give(held);
    }
}

/// The reviews that approve it as it stands, latest first.
pub fn approvals<'a>(gate: &Gate<'a>) -> Vec<&'a Review> {
    let approvers = gate.reviewers.iter().filter(|reviewer| reviewer.review_state() == ReviewState::Approved);
    let mut approvals: Vec<_> = approvers.filter_map(|reviewer| reviewer.decisive).collect();
    approvals.sort_by_key(|review| Reverse(review.at));
    approvals
}

/// Whether it has got its approvals since that request was made.
pub fn is_optional(gate: &Gate, requested_at: Timestamp) -> bool {
    gate.state == State::Ready && approvals(gate).first().is_some_and(|latest| requested_at <= latest.at)
}

/// What the author has done about a review, since it was given or its reviewer handed the turn back.
fn answer_to(at: &Situation, review: &Review, handed_back: Option<&Ask>, blocking: bool) -> Option<Why> {
    let (seen, since) = match handed_back.and_then(|ask| Some((&ask.basis.head, ask.ended?.at))) {
        Some((head, ended_at)) => (Some(head), ended_at),
        None => (review.commit.as_ref(), review.at),
    };
    let is_for_them =
        |reply: &AuthorReply| reply.at > since && (reply.to.is_empty() || reply.to.contains(&review.by.id));
    let replied = match &at.pull.replies[..] {
        [] => at.pull.author_replied_at > Some(since),
        replies => replies.iter().any(is_for_them),
    };
    if at.pull.changed_since(seen) {
        Some(Why::FindingAddressed { blocking })
    } else {
        replied.then_some(Why::AuthorReplied { blocking })
    }
}

/// Whether a bot that is not in the map still blocks, though the author has answered it.
pub fn has_an_answered_bot(at: &Situation, gate: &Gate) -> bool {
    let bots = gate.reviewers.iter().filter(|reviewer| {
        reviewer.blocks() && reviewer.account.bot && at.map.behind(reviewer.account).is_err()
    });
    bots.filter_map(|bot| bot.decisive).any(|block| answer_to(at, block, None, true).is_some())
}

/// The review that starts an exchange with the author: a block, or a comment by someone whose approval is missing.
fn awaits_an_answer<'a>(gate: &Gate, reviewer: &Reviewer<'a>) -> Option<&'a Review> {
    let latest = reviewer.latest?;
    // Someone whose approval went stale and who then commented on newer code has looked again.
    let only_commented = latest.kind == ReviewKind::Commented
        && match reviewer.review_state() {
            ReviewState::StaleApproval => {
                reviewer.decisive.is_some_and(|approval| approval.commit != latest.commit)
            }
            review_state => review_state == ReviewState::Commented,
        };
    (reviewer.blocks() || (only_commented && gate.lacks_approval_of(reviewer.account.id))).then_some(latest)
}

fn needs_renewing(at: &Situation, reviewer: &Reviewer) -> Option<Stale> {
    let approval = reviewer.decisive.filter(|review| review.kind == ReviewKind::Approved);
    let predates_push = approval.is_some_and(|review| at.pull.changed_since(review.commit.as_ref()));
    reviewer.stale.or((at.pull.rules.last_push && predates_push).then_some(Stale::LastPush))
}
