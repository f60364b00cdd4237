//! A reviewer is missing whom Standcall cannot find, or cannot tell.

use super::gone::gone;
use super::picks::{has_given_up, is_overruled};
use super::reviews::Reviews;
use super::undone::{Undone, continued_through_pushes, following};
use crate::domain::asks::reasons::Rule;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::{Departure, Lack, Why};
use crate::domain::base::ids::Login;
use crate::domain::base::policy::Solicit;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::verdict::State;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    if facts.gate.state != State::Waiting || !facts.has_use_for_reviewers() {
        return None;
    }
    let vacancies = if facts.policy.solicit == Solicit::Off { 0 } else { reviews.vacancies() };
    let untold = untold(facts, reviews);
    if vacancies == 0 && untold.is_empty() {
        return None;
    }
    let gone = gone(facts, reviews).into_iter().map(|gone| Departure { login: gone.login, how: gone.how });
    let turn = continued_through_pushes(facts, following(TurnKind::FindReviewer, &facts.pull.reviews));
    Some(Undone::new(
        turn,
        Why::NeedsReviewer { vacancies, untold, gone: gone.collect(), lack: lack(facts, reviews) },
    ))
}

/// The reviewers whom only a person can reach. An outage is the operator's to end.
fn untold(facts: &Facts, reviews: &Reviews) -> Vec<Login> {
    let mut untold = Vec::new();
    for record in &facts.ledger {
        let Some(trouble) = record.trouble() else { continue };
        let is_held = record.ask.is_open() && reviews.held.iter().any(|link| record.is_for(link));
        if is_held && trouble.needs_a_person() && !trouble.is_an_outage() {
            untold.push(record.ask.holder.login.clone());
        }
    }
    untold
}

fn lack(facts: &Facts, reviews: &Reviews) -> Lack {
    if is_overruled(&facts.ledger) {
        return Lack::RequestsRemoved;
    }
    if has_given_up(facts) {
        return Lack::NobodyAnswers;
    }
    let mut unmet = reviews.needs.iter().filter(|need| need.missing > 0 && need.rule != Rule::TeamRequest);
    match unmet.find_map(|need| need.of.clone()) {
        Some(of) => Lack::NoneOf { of },
        None => Lack::NobodyFree,
    }
}
