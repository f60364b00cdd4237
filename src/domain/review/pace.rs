//! Where a merged pull request's time went, worked out from GitHub's own record of it.
//!
//! The same rule measures the time before Standcall was installed and the time since, so the two compare.

use jiff::Timestamp;

/// What GitHub remembers of a pull request that a person wrote.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub number: u32,
    pub opened_at: Timestamp,
    pub merged_at: Timestamp,
    /// In any order.
    pub events: Vec<(Timestamp, Event)>,
}

/// Of two at the same moment, the one that is listed first came first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Ready,
    /// A push, a comment or a reply by the author.
    AuthorActed,
    /// A review was requested, or Standcall picked somebody and told them.
    Asked,
    Unasked,
    Commented,
    Blocked,
    Approved,
    Drafted,
}

/// Seconds on the clock, by what was being waited for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub reviewer: i64,
    pub author: i64,
    pub merge: i64,
    pub nobody: i64,
}

/// Time as a draft counts for nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    pub merged_at: Timestamp,
    /// In seconds. `None` if it had none, or only as a draft.
    pub first_review: Option<i64>,
    pub spent: Spent,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Reviewer,
    Author,
    Merge,
    Nobody,
}

impl Spent {
    pub fn total(&self) -> i64 {
        self.reviewer + self.author + self.merge + self.nobody
    }

    fn add(&mut self, turn: Turn, seconds: i64) {
        *match turn {
            Turn::Reviewer => &mut self.reviewer,
            Turn::Author => &mut self.author,
            Turn::Merge => &mut self.merge,
            Turn::Nobody => &mut self.nobody,
        } += seconds;
    }
}

impl Event {
    fn is_a_review(self) -> bool {
        matches!(self, Self::Commented | Self::Blocked | Self::Approved)
    }
}

impl Timeline {
    pub fn pace(mut self) -> Pace {
        self.events.retain(|(at, _)| (self.opened_at..=self.merged_at).contains(at));
        self.events.sort();
        let events = &self.events;
        let last_approval = events.iter().rposition(|(_, event)| *event == Event::Approved);
        let switch = events.iter().find(|(_, event)| matches!(event, Event::Ready | Event::Drafted));
        let mut is_draft = matches!(switch, Some((_, Event::Ready)));

        let (mut spent, mut first_review) = (Spent::default(), None);
        let (mut turn, mut since, mut asked) = (Turn::Nobody, self.opened_at, 0_u32);
        for (position, &(at, event)) in events.iter().enumerate() {
            spent.add(turn, if is_draft { 0 } else { at.duration_since(since).as_secs() });
            since = at;
            if event.is_a_review() && !is_draft {
                first_review.get_or_insert(spent.total());
            }
            asked = match event {
                Event::Asked => asked + 1,
                _ if event == Event::Unasked || event.is_a_review() => asked.saturating_sub(1),
                _ => asked,
            };
            is_draft = event == Event::Drafted || (is_draft && event != Event::Ready);
            // The rules of the time are not on record, so the last approval is taken to be the one that was needed.
            let is_approved = last_approval.is_some_and(|last| position >= last);
            let onward = if is_approved { Turn::Merge } else { Turn::Reviewer };
            turn = match (event, turn) {
                (Event::Blocked, _) => Turn::Author,
                (Event::Commented, _) if !is_approved => Turn::Author,
                (Event::Asked, _) | (Event::AuthorActed, Turn::Author | Turn::Merge) => onward,
                (Event::Approved, Turn::Author) if !is_approved => Turn::Author,
                (Event::Approved, _) if asked > 0 => onward,
                (Event::Approved, _) => Turn::Merge,
                (Event::Unasked, Turn::Reviewer) if asked == 0 => Turn::Nobody,
                _ => turn,
            };
        }
        spent.add(turn, if is_draft { 0 } else { self.merged_at.duration_since(since).as_secs().max(0) });
        Pace { merged_at: self.merged_at, first_review, spent }
    }
}

#[cfg(test)]
mod tests {
    use super::Event::*;
    use super::*;

    /// The first review, then the reviewer's, the author's, the merge's and nobody's share.
    fn pace(events: &[(i64, Event)], merged_at: i64) -> (Option<i64>, [i64; 4]) {
        let at = |second| Timestamp::from_second(second).unwrap();
        let events = events.iter().map(|(second, event)| (at(*second), *event)).collect();
        let Pace { first_review, spent, .. } =
            Timeline { number: 1, opened_at: at(0), merged_at: at(merged_at), events }.pace();
        (first_review, [spent.reviewer, spent.author, spent.merge, spent.nobody])
    }

    #[test]
    fn each_wait_goes_to_whoever_had_the_turn() {
        let events = [(1, Asked), (11, Blocked), (111, AuthorActed), (131, Approved)];
        assert_eq!(pace(&events, 1131), (Some(11), [30, 100, 1000, 1]));
    }

    #[test]
    fn a_draft_waits_for_nobody_and_no_review() {
        let events = [(0, Asked), (50, Ready), (60, Drafted), (90, Ready), (95, Approved)];
        assert_eq!(pace(&events, 100), (Some(15), [15, 0, 5, 0]));
    }

    #[test]
    fn a_review_of_a_draft_ends_no_wait() {
        let events = [(10, Commented), (20, AuthorActed), (50, Ready), (80, Approved)];
        assert_eq!(pace(&events, 100), (Some(30), [30, 0, 20, 0]));
        assert_eq!(pace(&[(10, Approved), (50, Ready)], 100).0, None);
    }

    #[test]
    fn a_request_that_is_taken_back_leaves_it_with_nobody() {
        assert_eq!(pace(&[(0, Asked), (10, Unasked), (-5, AuthorActed)], 30), (None, [10, 0, 0, 20]));
    }

    #[test]
    fn a_first_approval_of_two_still_waits_for_a_reviewer_and_a_late_comment_for_the_merge() {
        let events = [(0, Asked), (0, Asked), (10, Approved), (30, Approved), (35, Commented)];
        assert_eq!(pace(&events, 40), (Some(10), [30, 0, 10, 0]));
    }
}
