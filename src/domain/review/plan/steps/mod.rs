//! What has to be done on a pull request, and who could do each thing. Nothing here knows of pings.

pub mod answer;
mod exchange;
mod find_reviewer;
pub mod fix;
mod gone;
mod heirs;
mod mark_ready;
mod merge;
pub mod news;
pub mod picks;
pub mod reviews;
mod unblock;
mod undone;
pub mod urgent;

use jiff::Timestamp;

use self::reviews::Reviews;
use self::undone::{Undone, following};
use super::ability::latest_remark;
use super::clocks;
use super::facts::Facts;
use super::memory::Clock;
use crate::domain::asks::end::End;
use crate::domain::asks::step::{Link, Step};
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::base::time::is_later;
use crate::domain::review::verdict::State;

/// Each says whether the author has one kind of thing to do. `heirs.rs` says who could do it in their place.
const AUTHORS_STEPS: &[fn(&Facts, &Reviews) -> Option<Undone>] =
    &[answer::step, unblock::step, find_reviewer::step, fix::step, mark_ready::step, merge::step];

pub struct Steps<'a> {
    /// The reviews, then the author's steps, and then news.
    pub all: Vec<Step>,
    pub reviews: Reviews<'a>,
    /// Somebody was looked for among the candidates.
    pub has_searched: bool,
}

pub fn all<'a>(facts: &mut Facts<'a>) -> Steps<'a> {
    let mut reviews = reviews::of(facts);
    let mut has_searched = add_picks(facts, &mut reviews);
    let mut all: Vec<_> = reviews.held.iter().map(|link| review_step(facts, &reviews, link)).collect();

    let mut undone = Vec::new();
    if facts.is_followed() {
        undone.extend(AUTHORS_STEPS.iter().filter_map(|step| step(facts, &reviews)));
    }
    let mut under_way: Vec<_> =
        undone.iter().filter(|step| !step.optional).map(|step| step.turn.clone()).collect();
    under_way.extend(round_of_review(facts, &reviews));
    clocks::run(facts, under_way);

    let assigned = heirs::assign(facts, &reviews, &undone);
    all.extend(assigned.steps);
    all.extend(news::of_hand_overs(facts, &reviews, &undone));
    all.extend(news::of_replies(facts, &reviews));
    all.extend(news::of_a_long_hold(facts));
    if let Some(author) = news::author_who_can_hear(facts) {
        all.extend(urgent::of_nobody_at_work(facts, &reviews, &author));
    }
    has_searched |= assigned.has_searched;
    reviews.silences.extend(assigned.silence);
    Steps { all, reviews, has_searched }
}

/// Returns whether it looked among the candidates.
fn add_picks(facts: &Facts, reviews: &mut Reviews) -> bool {
    picks::add_chosen_by_people(facts, reviews);
    let looked_for_on_call = urgent::add_on_call(facts, reviews);
    picks::fill(facts, reviews) || looked_for_on_call
}

/// Once its holder has been asked whether they keep it, its chain goes on to whoever would review without them.
fn review_step(facts: &Facts, reviews: &Reviews, link: &Link) -> Step {
    let mut step = Step::only_for(link.clone());
    let Some(position) = facts.ledger.iter().rposition(|record| record.is_for(link)) else { return step };
    if facts.ledger[position].question().is_none() {
        return step;
    }
    if link.why.is_blocking() {
        return step;
    }
    let mut without_them = facts.clone();
    let lapsed = &mut without_them.ledger[position];
    lapsed.ask.requested_at = lapsed.ask.requested_at.max(facts.gate.requested_at(link.holder.id));
    lapsed.end(End::Lapsed, facts.now);
    let mut reviews_then = reviews::of(&without_them);
    add_picks(&without_them, &mut reviews_then);
    step.chain.extend(reviews_then.held.into_iter().filter(|next| !reviews.involves(next.holder.id)));
    step
}

/// All reviewers share one clock, which starts afresh whenever one of them speaks.
fn round_of_review(facts: &Facts, reviews: &Reviews) -> Option<Turn> {
    if facts.gate.state != State::Waiting || reviews.held.is_empty() || reviews.has_an_unanswered_block() {
        return None;
    }
    let by_people = facts.pull.reviews.iter().filter(|review| review.can_write && !review.by.bot);
    let reviewed_at = by_people.clone().map(|review| review.at).max();
    let of_reviewers = facts
        .talk
        .exchanges
        .iter()
        .filter(|exchange| exchange.was_asked || reviews.involves(exchange.with.id));
    let remarks = of_reviewers.filter_map(|exchange| latest_remark(facts, exchange.with.id));
    match remarks.max_by_key(|remark| remark.at) {
        Some(remark) if is_later(Some(remark.at), reviewed_at) => {
            Some(Turn { kind: TurnKind::Review, after: Some(After::Remark(remark.id.clone())) })
        }
        _ => Some(following(TurnKind::Review, by_people)),
    }
}

impl Steps<'_> {
    pub fn held(&self) -> impl Iterator<Item = &Link> {
        self.all.iter().filter_map(Step::held)
    }

    /// The same, without news.
    pub fn to_do(&self) -> impl Iterator<Item = &Link> {
        self.held().filter(|link| !link.turn.kind.is_news())
    }

    /// Those that nobody is left to take.
    pub fn orphans(&self) -> impl Iterator<Item = &Step> {
        self.all.iter().filter(|step| step.held().is_none())
    }

    pub fn overdue_at(&self, facts: &Facts, clock: &Clock) -> Timestamp {
        let held = self.held().find(|link| link.turn.kind == clock.turn.kind);
        clocks::overdue_at(facts, clock, held.map(|link| link.holder.account()).as_ref())
    }
}
