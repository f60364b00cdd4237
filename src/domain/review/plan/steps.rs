//! What is left to do on the author's side, whoever is to do it.

use jiff::Timestamp;

use super::handover::Gone;
use super::picks::is_overruled;
use super::turns::{Turns, Unanswered, approvals};
use super::{Memory, Situation};
use crate::domain::asks::ask::{Ask, Turn, TurnKind};
use crate::domain::asks::cost::Checks;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::{MergeRefusal, Rule};
use crate::domain::asks::why::{Lack, Why};
use crate::domain::base::ids::Login;
use crate::domain::base::policy::Solicit;
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::{Review, Snapshot};
use crate::domain::review::verdict::State;

pub struct Undone {
    pub turn: Turn,
    pub why: Why,
}

pub fn undone(
    at: &Situation,
    memory: &Memory,
    gate: &Gate,
    ledger: &[Record],
    turns: &Turns,
    gone: &[Gone],
) -> Vec<Undone> {
    if !gate.state.has_holders() {
        return Vec::new();
    }
    let looks_for_reviewers = !turns.waits_for_a_block() && memory.parked_until(at).is_none();
    let find = find_reviewer(at, gate, ledger, turns, gone).filter(|_| looks_for_reviewers);
    let steps = [answer(at, gate, turns), unblock(at, turns), find, fix_or_merge(at, memory, gate)];
    steps
        .into_iter()
        .flatten()
        .map(|step| Undone { turn: continued(at, ledger, turns, step.turn), ..step })
        .collect()
}

/// A step keeps its key until the author acts, so further reviews only update its message.
fn continued(at: &Situation, ledger: &[Record], turns: &Turns, turn: Turn) -> Turn {
    let pull = at.pull;
    let to_answer = turns.unanswered.iter().map(Unanswered::since).max();
    let latest =
        if turn.kind == TurnKind::Answer { to_answer } else { pull.reviews.last().map(|review| review.at) };
    let goes_on = |ask: &&Ask| {
        let acted = match ask.turn.kind {
            // A reply to one reviewer makes no news of another's older review.
            TurnKind::Answer
                if pull.author_replied_at > ask.basis.author_replied_at
                    && to_answer >= pull.author_replied_at =>
            {
                true
            }
            TurnKind::Answer | TurnKind::Merge => pull.changed_since(Some(&ask.basis.head)),
            _ => false,
        };
        !acted && ask.ended.is_none_or(|ended| ended.how.is_letting_go() && latest <= Some(ended.at))
    };
    let last = ledger.iter().map(|record| &record.ask).rfind(|ask| ask.turn.kind == turn.kind);
    last.filter(goes_on).map_or(turn, |ask| ask.turn.clone())
}

impl Unanswered<'_> {
    fn since(&self) -> Timestamp {
        self.handed_back.as_ref().map_or(self.review.at, |(_, at)| *at)
    }
}

pub fn following<'a>(kind: TurnKind, reviews: impl IntoIterator<Item = &'a Review>) -> Turn {
    Turn {
        kind,
        after: reviews.into_iter().max_by_key(|review| review.at).map(|review| review.id.to_string()),
    }
}

fn logins<'a>(reviews: impl IntoIterator<Item = &'a Review>) -> Vec<Login> {
    let mut logins: Vec<_> = reviews.into_iter().map(|review| review.by.login.clone()).collect();
    logins.sort_by_key(Login::folded);
    logins
}

fn answer(at: &Situation, gate: &Gate, turns: &Turns) -> Option<Undone> {
    let Some(latest) = turns.unanswered.iter().max_by_key(|unanswered| unanswered.since()) else {
        let holds_reviews = gate.state == State::Waiting
            && at.policy.wait_for_checks
            && at.pull.cost.checks == Checks::Failing;
        let why = Why::ChecksFailing { checks: Vec::new() };
        return holds_reviews.then(|| Undone { turn: following(TurnKind::Answer, &at.pull.reviews), why });
    };
    let after = latest.handed_back.as_ref().map_or(latest.review.id.to_string(), |(ask, _)| ask.to_string());
    let blocks = turns.waits_for_a_block();
    let by = logins(
        turns
            .unanswered
            .iter()
            .filter(|unanswered| unanswered.blocks == blocks)
            .map(|unanswered| unanswered.review),
    );
    let why = if blocks { Why::ChangesRequested { by } } else { Why::Feedback { by } };
    Some(Undone { turn: Turn { kind: TurnKind::Answer, after: Some(after) }, why })
}

fn find_reviewer(
    at: &Situation,
    gate: &Gate,
    ledger: &[Record],
    turns: &Turns,
    gone: &[Gone],
) -> Option<Undone> {
    let vacancies = if at.policy.solicit == Solicit::Off { 0 } else { turns.vacancies() };
    let untold: Vec<_> = ledger
        .iter()
        .filter(|record| {
            record.trouble().is_some_and(|trouble| trouble.needs_a_person() && !trouble.is_an_outage())
        })
        .map(|record| &record.ask)
        .filter(|ask| {
            ask.is_open()
                && turns.held.iter().any(|held| ask.holder.id == held.by.id && held.turn == ask.turn)
        })
        .map(|ask| ask.holder.login.clone())
        .collect();
    let group = turns
        .needs
        .iter()
        .filter(|need| need.missing > 0 && need.rule != Rule::TeamRequest)
        .find_map(|need| need.of.clone());
    let lack = if is_overruled(ledger) {
        Lack::RequestsRemoved
    } else {
        group.map_or(Lack::NobodyFree, |of| Lack::NoneOf { of })
    };
    (gate.state == State::Waiting && (vacancies > 0 || !untold.is_empty())).then(|| {
        let (gone, ends) = gone.iter().map(|gone| (gone.login.clone(), gone.how)).unzip();
        Undone {
            turn: following(TurnKind::FindReviewer, &at.pull.reviews),
            why: Why::NeedsReviewer { vacancies, untold, gone, ends, lack },
        }
    })
}

fn unblock(at: &Situation, turns: &Turns) -> Option<Undone> {
    let stuck = || turns.stuck.iter().copied();
    let returns: Option<Vec<_>> = stuck().map(|review| at.back_on(&review.by)).collect();
    let why = Why::BlockStuck { by: logins(stuck()), back_on: returns.into_iter().flatten().max() };
    (!turns.stuck.is_empty()).then(|| Undone { turn: following(TurnKind::Unblock, stuck()), why })
}

fn fix_or_merge(at: &Situation, memory: &Memory, gate: &Gate) -> Option<Undone> {
    if gate.state != State::Ready {
        return None;
    }
    let approvals = approvals(gate);
    let (kind, why) = match refusal(at, memory, gate) {
        Some(why) => (TurnKind::Fix, why),
        None if is_with_github(at.pull) => return None,
        None => {
            (TurnKind::Merge, Why::ReadyToMerge { by: logins(approvals.iter().copied()), author_is: None })
        }
    };
    Some(Undone { turn: following(kind, approvals), why })
}

/// Why a pull request that is ready cannot merge.
pub fn refusal(at: &Situation, memory: &Memory, gate: &Gate) -> Option<Why> {
    let stalled = memory
        .github_due(at)
        .filter(|due| at.has_passed(*due))
        .map(|_| if at.pull.stack_base.is_some() { MergeRefusal::Stacked } else { MergeRefusal::Stalled })
        .map(|refusal| Why::MergeRefused { refusal });
    obstacle(at.pull).or(stalled).filter(|_| gate.state == State::Ready)
}

/// Why GitHub would not merge it, its approvals aside.
fn obstacle(pull: &Snapshot) -> Option<Why> {
    match pull.merging.refusal {
        _ if pull.cost.conflicts => Some(Why::Conflicts),
        _ if !pull.merging.failed_checks.is_empty() => {
            Some(Why::ChecksFailing { checks: pull.merging.failed_checks.clone() })
        }
        refusal => refusal.map(|refusal| Why::MergeRefused { refusal }),
    }
}

/// Its checks are running, GitHub will merge it by itself, or it goes with what is below it in a stack.
pub fn is_with_github(pull: &Snapshot) -> bool {
    obstacle(pull).is_none() && (pull.merging.pending || pull.merging.automatic || pull.stack_base.is_some())
}
