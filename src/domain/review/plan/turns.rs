//! Whose turn it is among those who have reviewed or are requested.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Situation;
use super::horizon::is_unheard;
use crate::domain::asks::ask::{Ask, Turn, TurnKind};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::{Rule, Silence, Stale};
use crate::domain::asks::why::{Pick, Why};
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::UserId;
use crate::domain::review::gate::{Gate, Need, Reviewer};
use crate::domain::review::snapshot::{Review, ReviewKind};
use crate::domain::review::verdict::ReviewState;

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
}

pub struct Held {
    pub by: Account,
    pub turn: Turn,
    pub why: Why,
    pub pick: Option<Pick>,
}

pub struct Unanswered<'a> {
    pub review: &'a Review,
    pub blocks: bool,
}

impl Turns<'_> {
    pub fn involves(&self, user: UserId) -> bool {
        self.held.iter().any(|held| held.by.id == user)
            || self.unanswered.iter().any(|it| it.review.by.id == user)
    }

    pub fn is_on_somebody(&self) -> bool {
        self.held.iter().any(|held| held.turn.kind == TurnKind::Review) || !self.unanswered.is_empty()
    }

    pub fn vacancies(&self) -> u32 {
        let approvals = self.needs.iter().filter(|need| need.rule != Rule::TeamRequest);
        approvals.map(|need| need.missing).max().unwrap_or(0)
    }

    pub fn would_help(&self, user: UserId) -> bool {
        self.needs.iter().any(|need| need.is_helped_by(user))
    }

    /// Gives a reviewer the turn, and counts on their approval.
    pub fn give(&mut self, gate: &Gate, to: &Account, why: Why, pick: Option<Pick>) {
        self.held.push(Held { by: to.clone(), turn: review_turn(gate, to.id), why, pick });
        self.expect(to.id);
    }

    fn expect(&mut self, user: UserId) {
        self.silences.remove(&user);
        self.needs.iter_mut().for_each(|need| need.expect(user));
    }
}

/// A reviewer's turn is keyed by their latest review.
fn review_turn(gate: &Gate, user: impl Into<HolderId>) -> Turn {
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

/// Why somebody cannot act on this pull request, if they cannot.
pub fn inability(at: &Situation, gate: &Gate, ledger: &[Record], account: &Account) -> Option<Silence> {
    let reviewer = gate.reviewer(account.id);
    match at.map.behind(account) {
        Err(_) if account.bot => return Some(Silence::UnmappedBot),
        Ok(entity) if !entity.active => return Some(Silence::Inactive),
        Ok(entity) if at.map.back_at(entity, at.now).is_some() => return Some(Silence::Away),
        _ => {}
    }
    if reviewer.and_then(|reviewer| reviewer.latest).is_some_and(|review| !review.can_write) {
        return Some(Silence::NoWriteAccess);
    }
    let ask = &current(gate, ledger, account.id)?.ask;
    let requested_anew = reviewer.and_then(|reviewer| reviewer.requested_at) > ask.requested_at;
    ask.ended?.how.excuse().filter(|_| !requested_anew)
}

pub fn of_reviewers<'a>(at: &Situation, gate: &Gate<'a>, ledger: &[Record]) -> Turns<'a> {
    if !gate.state.has_holders() {
        return Turns::default();
    }
    let mut turns = Turns { needs: gate.needs.clone(), ..Turns::default() };
    let mut approvers = Vec::new();
    for reviewer in &gate.reviewers {
        let (account, blocking) = (reviewer.account, reviewer.blocks());
        let record = current(gate, ledger, account.id).filter(|record| record.ask.is_open());
        let why = if let Some(silence) = inability(at, gate, ledger, account) {
            turns.silences.insert(account.id, silence);
            turns.stuck.extend(reviewer.decisive.filter(|_| blocking));
            continue;
        } else if reviewer.requested_at.is_some() {
            Why::ReviewRequested { blocking }
        } else if let Some(review) = awaits_an_answer(gate, reviewer) {
            if at.pull.changed_since(review.commit.as_ref()) {
                Why::FindingAddressed { blocking }
            } else if at.pull.author_replied_at > Some(review.at) {
                Why::AuthorReplied { blocking }
            } else {
                turns.unanswered.push(Unanswered { review, blocks: blocking });
                turns.expect(account.id);
                turns.silences.insert(account.id, Silence::WaitingForAuthor);
                continue;
            }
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
        give(at, gate, &mut turns, account, why, record);
    }
    approvers.sort_by_key(|(reviewer, _)| Reverse(reviewer.decisive.map(|review| review.at)));
    for (Reviewer { account, .. }, stale) in approvers {
        if gate.lacks_approval_of(account.id) && turns.would_help(account.id) {
            let record = current(gate, ledger, account.id).filter(|record| record.ask.is_open());
            give(at, gate, &mut turns, account, Why::StaleApproval { stale }, record);
        }
    }
    turns
}

fn give(at: &Situation, gate: &Gate, turns: &mut Turns, to: &Account, why: Why, record: Option<&Record>) {
    let pick = record.and_then(|record| record.ask.item.pick.clone());
    if record.is_some_and(|record| is_unheard(at, record)) {
        turns.silences.remove(&to.id);
        turns.held.push(Held { by: to.clone(), turn: review_turn(gate, to.id), why, pick });
    } else {
        turns.give(gate, to, why, pick);
    }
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
