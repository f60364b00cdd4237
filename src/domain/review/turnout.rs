//! Whether reviews are given when they are due, and how evenly they are spread.

use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::base::account::HolderId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turnout {
    InTime,
    Late,
    /// It was past due, and ended with no review.
    Missed,
}

/// How a review counts that has ended between `before` and `after`. One that was passed on in time, or was no
/// longer needed, does not.
pub fn turnout(before: &Record, after: &Record) -> Option<Turnout> {
    let (ask, ended) = (&before.ask, after.ask.ended?);
    if !ask.is_open() || !ask.is_review() || ask.item.traits.by_bot || ask.item.traits.optional {
        return None;
    }
    let was_questioned = before.pings.iter().any(|(ping, _)| ping.kind == PingKind::Question);
    let was_past_due = was_questioned || ask.horizon.is_some_and(|due| due < ended.at);
    match ended.how {
        End::Answered | End::Fine if was_past_due => Some(Turnout::Late),
        End::Answered | End::Fine => Some(Turnout::InTime),
        _ if was_past_due && before.told_at().is_some() => Some(Turnout::Missed),
        _ => None,
    }
}

/// One person's reviews in some span.
pub struct Reviewer {
    pub id: HolderId,
    pub asked: u32,
    pub in_time: u32,
    /// How many pull requests they reviewed, however many rounds each took.
    pub pulls: u32,
}

/// Many people's reviews, summed up so that nobody can be picked out.
#[derive(Debug, PartialEq)]
pub struct Spread {
    pub asked: u32,
    pub in_time: u32,
    pub people: u32,
    /// `None` if nothing was reviewed.
    pub busiest_share: Option<f64>,
}

impl Spread {
    /// `members` count among the people even if they reviewed nothing.
    pub fn of(reviewers: &[Reviewer], members: &[HolderId]) -> Self {
        let others = reviewers.iter().filter(|one| one.pulls > 0 && !members.contains(&one.id));
        let pulls: u32 = reviewers.iter().map(|one| one.pulls).sum();
        let most = reviewers.iter().map(|one| one.pulls).max().unwrap_or(0);
        Self {
            asked: reviewers.iter().map(|one| one.asked).sum(),
            in_time: reviewers.iter().map(|one| one.in_time).sum(),
            people: (members.len() + others.count()) as u32,
            busiest_share: (pulls > 0).then(|| f64::from(most) / f64::from(pulls)),
        }
    }
}
