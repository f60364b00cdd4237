//! How pull requests have been moving, week by week.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::{RepoName, TeamName};
use crate::domain::review::trends::Figures;
use crate::domain::review::turnout::Spread;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Insights {
    /// When Standcall first saw the repository, or the first of them.
    pub installed_at: Option<Timestamp>,
    /// False while the history of some repository has yet to be read.
    pub complete: bool,
    /// The 90 days before Standcall saw each repository, whatever span was asked for.
    pub before: Merges,
    /// What was merged since, within the span.
    pub after: Merges,
    /// Oldest first.
    pub weeks: Vec<Week>,
    /// Those with a merge, by name.
    pub repos: Vec<RepoInsights>,
    /// The reviews that ended within the span.
    pub reviews: Reviewing,
    /// Every team of the roster, or the one that was asked for.
    pub teams: Vec<TeamInsights>,
}

/// Whose pull request one is has only been known since Standcall saw it, so a team has no `before`.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct TeamInsights {
    pub team: TeamName,
    pub after: Merges,
    pub reviews: Reviewing,
}

/// Reviews of people's pull requests. It names nobody. Each share is from 0 to 1, and null if there is nothing to share.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Reviewing {
    /// Those that were given, and those that were let go when they were past due.
    pub asked: u32,
    pub answered_when_due: Option<f64>,
    /// Those who reviewed, and for a team all its members.
    pub people: u32,
    /// Of the pull requests that each reviewed, the share of whoever had the most.
    pub busiest_share: Option<f64>,
    /// What that would be if all had as many.
    pub even_share: Option<f64>,
}

impl Reviewing {
    pub fn when_due_words(&self) -> String {
        self.answered_when_due
            .map_or("–".to_owned(), |share| format!("{:.0}% of {}", 100.0 * share, self.asked))
    }

    pub fn spread_words(&self) -> String {
        match self.busiest_share.zip(self.even_share) {
            Some((busiest, even)) => format!("{:.0}% (even is {:.0}%)", 100.0 * busiest, 100.0 * even),
            None => "–".to_owned(),
        }
    }
}

impl From<Spread> for Reviewing {
    fn from(Spread { asked, in_time, people, busiest_share }: Spread) -> Self {
        Self {
            asked,
            answered_when_due: (asked > 0).then(|| f64::from(in_time) / f64::from(asked)),
            people,
            busiest_share,
            even_share: busiest_share.map(|_| 1.0 / f64::from(people)),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RepoInsights {
    pub repo: RepoName,
    pub before: Merges,
    pub after: Merges,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Week {
    /// Its Monday, in UTC.
    pub week: Date,
    /// It was over before Standcall was installed.
    pub before: bool,
    #[serde(flatten)]
    pub merges: Merges,
    /// How many pull requests became overdue. This and the pings are null for a week in which none were counted.
    pub overdue: Option<u32>,
    pub pings: Option<u32>,
    /// Among those who had any.
    pub pings_per_person: Option<f64>,
}

/// Pull requests that people wrote, by when they were merged. Times are on the clock, and leave drafts out.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Merges {
    pub merged: u32,
    /// The median.
    pub first_review_seconds: Option<i64>,
    /// The median.
    pub merge_seconds: Option<i64>,
    /// The 75th percentiles: one in four took longer.
    pub first_review_p75_seconds: Option<i64>,
    pub merge_p75_seconds: Option<i64>,
    pub waited_seconds: Waited,
}

/// What they waited for, all of them together.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Waited {
    pub reviewer: i64,
    pub author: i64,
    pub merge: i64,
    pub nobody: i64,
}

impl Waited {
    /// Each part's name and its share in percent. Empty if no time passed.
    pub fn shares(&self) -> Vec<(&'static str, f64)> {
        let parts = [
            ("reviewer", self.reviewer),
            ("author", self.author),
            ("merge", self.merge),
            ("nobody", self.nobody),
        ];
        let total: i64 = parts.iter().map(|(_, seconds)| seconds).sum();
        let share = |(name, seconds): (_, i64)| (name, 100.0 * seconds as f64 / total as f64);
        parts.into_iter().filter(|_| total > 0).map(share).collect()
    }
}

impl Week {
    /// One with only what GitHub remembers.
    pub fn without_standcall((start, figures): (Timestamp, Figures)) -> Self {
        let week = start.to_zoned_datetime(TimeZone::UTC).date();
        Self {
            week,
            before: true,
            merges: figures.into(),
            overdue: None,
            pings: None,
            pings_per_person: None,
        }
    }
}

impl From<Figures> for Merges {
    fn from(
        Figures { merged, first_review, to_merge, first_review_p75, to_merge_p75, spent }: Figures,
    ) -> Self {
        let (reviewer, author, merge, nobody) = (spent.reviewer, spent.author, spent.merge, spent.nobody);
        Self {
            merged,
            first_review_seconds: first_review,
            merge_seconds: to_merge,
            first_review_p75_seconds: first_review_p75,
            merge_p75_seconds: to_merge_p75,
            waited_seconds: Waited { reviewer, author, merge, nobody },
        }
    }
}
