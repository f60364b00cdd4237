//! Many pull requests' paces, summed up and sorted into weeks.

use std::time::Duration;

use jiff::Timestamp;

use super::pace::{Pace, Spent};

/// How far back the time before Standcall is read.
pub const BASELINE: Duration = Duration::from_hours(90 * 24);
pub const WEEK: Duration = Duration::from_hours(7 * 24);
const SECONDS_A_DAY: i64 = 86_400;
/// 5 January 1970.
const FIRST_MONDAY: i64 = 4 * SECONDS_A_DAY;

#[derive(Debug, Default, PartialEq)]
pub struct Figures {
    pub merged: u32,
    /// Medians, in seconds.
    pub first_review: Option<i64>,
    pub to_merge: Option<i64>,
    /// The 75th percentiles.
    pub first_review_p75: Option<i64>,
    pub to_merge_p75: Option<i64>,
    /// Of all of them together.
    pub spent: Spent,
}

impl Figures {
    pub fn of<'a>(paces: impl IntoIterator<Item = &'a Pace>) -> Self {
        let (mut spent, mut reviews, mut merges) = (Spent::default(), Vec::new(), Vec::new());
        for pace in paces {
            reviews.extend(pace.first_review);
            merges.push(pace.spent.total());
            spent.reviewer += pace.spent.reviewer;
            spent.author += pace.spent.author;
            spent.merge += pace.spent.merge;
            spent.nobody += pace.spent.nobody;
        }
        Self {
            merged: merges.len() as u32,
            first_review: percentile(&mut reviews, 50),
            to_merge: percentile(&mut merges, 50),
            first_review_p75: percentile(&mut reviews, 75),
            to_merge_p75: percentile(&mut merges, 75),
            spent,
        }
    }
}

/// Weeks begin on Monday, in UTC.
pub fn week_of(at: Timestamp) -> Timestamp {
    let since_monday = (at.as_second() - FIRST_MONDAY).rem_euclid(WEEK.as_secs() as i64);
    Timestamp::from_second(at.as_second() - since_monday).unwrap_or(at)
}

/// In UTC.
pub fn day_of(at: Timestamp) -> Timestamp {
    Timestamp::from_second(at.as_second() - at.as_second().rem_euclid(SECONDS_A_DAY)).unwrap_or(at)
}

/// Every week that has a moment from `since` up to `until`, with its figures.
pub fn weeks(paces: &[Pace], since: Timestamp, until: Timestamp) -> Vec<(Timestamp, Figures)> {
    let mut paces: Vec<_> = paces.iter().filter(|pace| (since..until).contains(&pace.merged_at)).collect();
    paces.sort_by_key(|pace| pace.merged_at);
    let starts = std::iter::successors(Some(week_of(since)), |start| start.checked_add(WEEK).ok());
    let week = |start| {
        let from = paces.partition_point(|pace| week_of(pace.merged_at) < start);
        let to = paces.partition_point(|pace| week_of(pace.merged_at) <= start);
        (start, Figures::of(paces[from..to].iter().copied()))
    };
    starts.take_while(|start| *start < until).map(week).collect()
}

/// Between two values, it lies in proportion between them.
fn percentile(values: &mut [i64], percent: usize) -> Option<i64> {
    values.sort_unstable();
    let hundredths = values.len().checked_sub(1)? * percent;
    let (lower, upper) = (values[hundredths / 100], values[hundredths.div_ceil(100)]);
    Some(lower + (upper - lower) * (hundredths % 100) as i64 / 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_lies_in_proportion_between_its_neighbours() {
        assert_eq!(percentile(&mut [36_000, 600], 50), Some(18_300));
        assert_eq!(percentile(&mut [36_000, 600], 75), Some(27_150));
        assert_eq!(percentile(&mut [9, 1, 2], 50), Some(2));
        assert_eq!(percentile(&mut [1, 2, 3, 4, 50], 75), Some(4));
        assert_eq!(percentile(&mut [], 50), None);
    }

    #[test]
    fn a_week_runs_from_monday_and_an_empty_one_is_listed() {
        let at = |text: &str| text.parse::<Timestamp>().unwrap();
        let pace = |text| Pace { merged_at: at(text), first_review: None, spent: Spent::default() };
        let paces = [pace("2027-01-18T00:00Z"), pace("2027-01-10T23:59:59Z")];
        let weeks = weeks(&paces, at("2027-01-06T00:00Z"), at("2027-01-19T00:00Z"));
        assert_eq!(weeks[0].0, at("2027-01-04T00:00Z"));
        assert_eq!(weeks.iter().map(|(_, figures)| figures.merged).collect::<Vec<_>>(), [1, 0, 1]);
    }
}
