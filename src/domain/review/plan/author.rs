//! What the author has to do, or to know.

use super::Situation;
use super::turns::{Held, Turns, is_current};
use crate::domain::asks::ask::{Ask, Turn, TurnKind};
use crate::domain::asks::cost::Checks;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::why::Why;
use crate::domain::base::ids::Login;
use crate::domain::base::policy::Solicit;
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::Review;
use crate::domain::review::verdict::{ReviewState, State};

pub fn add_turns(at: &Situation, gate: &Gate, ledger: &[Record], turns: &mut Turns) {
    let Some(author) = at.pull.author.as_ref().filter(|_| gate.state.has_holders()) else { return };
    let gone = gone(gate, ledger, turns);
    let find = find_reviewer(at, gate, ledger, turns, &gone);
    // A request for a reviewer already says who has gone.
    let news = gone
        .iter()
        .filter(|_| find.is_none() && gate.state == State::Waiting)
        .map(|ask| reassigned(ask, ledger, turns));
    let news: Vec<_> = news.collect();

    let own = [answer(at, turns), find, unblock(turns), merge(at, gate)].into_iter().flatten();
    for (turn, why) in own.map(|(turn, why)| (continued(at, ledger, turn), why)).chain(news) {
        turns.held.push(Held { by: author.clone(), turn, why, pick: None });
    }
}

/// An author's turn keeps its key until they act, so further reviews only update its message.
fn continued(at: &Situation, ledger: &[Record], turn: Turn) -> Turn {
    let open =
        ledger.iter().map(|record| &record.ask).find(|ask| ask.is_open() && ask.turn.kind == turn.kind);
    let acted = |ask: &Ask| match ask.turn.kind {
        TurnKind::Answer if at.pull.author_replied_at > ask.basis.author_replied_at => true,
        TurnKind::Answer | TurnKind::Merge => at.pull.changed_since(Some(&ask.basis.head)),
        _ => false,
    };
    open.filter(|ask| !acted(ask)).map_or(turn, |ask| ask.turn.clone())
}

fn following<'a>(kind: TurnKind, reviews: impl IntoIterator<Item = &'a Review>) -> Turn {
    Turn {
        kind,
        after: reviews.into_iter().max_by_key(|review| review.at).map(|review| review.id.to_string()),
    }
}

fn logins<'a>(reviews: impl IntoIterator<Item = &'a Review>) -> Vec<Login> {
    reviews.into_iter().map(|review| review.by.login.clone()).collect()
}

fn has_red_checks(at: &Situation) -> bool {
    at.policy.wait_for_checks && at.pull.cost.checks == Checks::Failing
}

fn answer(at: &Situation, turns: &Turns) -> Option<(Turn, Why)> {
    let all = || turns.unanswered.iter().map(|unanswered| unanswered.review);
    let blockers = logins(turns.unanswered.iter().filter(|it| it.blocks).map(|it| it.review));
    if !blockers.is_empty() {
        Some((following(TurnKind::Answer, all()), Why::ChangesRequested { by: blockers }))
    } else if !turns.unanswered.is_empty() {
        Some((following(TurnKind::Answer, all()), Why::Feedback { by: logins(all()) }))
    } else {
        has_red_checks(at).then(|| (following(TurnKind::Answer, &at.pull.reviews), Why::ChecksFailing))
    }
}

fn find_reviewer(
    at: &Situation,
    gate: &Gate,
    ledger: &[Record],
    turns: &Turns,
    gone: &[&Ask],
) -> Option<(Turn, Why)> {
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
    (gate.state == State::Waiting && (vacancies > 0 || !untold.is_empty())).then(|| {
        let gone = gone.iter().map(|ask| ask.holder.login.clone()).collect();
        (following(TurnKind::FindReviewer, &at.pull.reviews), Why::NeedsReviewer { vacancies, untold, gone })
    })
}

fn unblock(turns: &Turns) -> Option<(Turn, Why)> {
    let stuck = || turns.stuck.iter().copied();
    (!turns.stuck.is_empty())
        .then(|| (following(TurnKind::Unblock, stuck()), Why::BlockStuck { by: logins(stuck()) }))
}

fn merge(at: &Situation, gate: &Gate) -> Option<(Turn, Why)> {
    let approvals = || {
        gate.reviewers
            .iter()
            .filter(|it| it.review_state() == ReviewState::Approved)
            .filter_map(|reviewer| reviewer.decisive)
    };
    // With no approval required, being ready is no news.
    let news = gate.state == State::Ready && gate.approvals.fresh > 0 && !has_red_checks(at);
    news.then(|| (following(TurnKind::Merge, approvals()), Why::ReadyToMerge { by: logins(approvals()) }))
}

/// Reviews that somebody was told of, and has let go by passing, lapsing or going away.
fn gone<'a>(gate: &Gate, ledger: &'a [Record], turns: &Turns) -> Vec<&'a Ask> {
    let let_go = |ask: &&Ask| match ask.ended {
        Some(ended) => matches!(ended.how, End::Passed | End::Lapsed | End::Away),
        None => turns.silences.get(&ask.holder.account().id) == Some(&Silence::Away),
    };
    let told = ledger.iter().filter(|record| record.told_at().is_some()).map(|record| &record.ask);
    told.filter(|ask| {
        is_current(gate, ask) && !turns.involves(ask.holder.account().id) && !ask.item.why.is_blocking()
    })
    .filter(let_go)
    .collect()
}

fn reassigned(ask: &Ask, ledger: &[Record], turns: &Turns) -> (Turn, Why) {
    let held_before = |held: &Held| {
        let mut earlier = ledger.iter().map(|record| &record.ask).filter(|other| other.is_open());
        earlier.any(|other| {
            other.holder.id == held.by.id && ask.ended.is_none_or(|ended| other.opened_at < ended.at)
        })
    };
    let to = turns
        .held
        .iter()
        .filter(|held| held.pick.is_some() && !held_before(held))
        .map(|held| held.by.login.clone());
    let because = ask.ended.map_or(End::Away, |ended| ended.how);
    let turn = Turn { kind: TurnKind::Reassigned, after: Some(ask.id.to_string()) };
    (turn, Why::Reassigned { from: ask.holder.login.clone(), because, to: to.collect() })
}
