//! `standcall insights`

use clap::Args;
use jiff::Timestamp;

use super::Format;
use super::failure::Failure;
use super::lists::moment;
use super::print::{self, optional, table};
use super::remote::Remote;
use crate::api::{Insights, InsightsFilter, Merges, Week};
use crate::domain::base::words::brief;

#[derive(Args)]
pub struct Options {
    /// Only this repository: acme/api
    repo: Option<String>,
    /// Only this team's pull requests
    #[arg(long)]
    team: Option<String>,
    /// How long ago, a date or a time: 8w, 2027-01-04
    #[arg(long, value_parser = moment, value_name = "WHEN")]
    since: Option<Timestamp>,
    /// The same, for the end
    #[arg(long, value_parser = moment, value_name = "WHEN")]
    until: Option<Timestamp>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(
    remote: &Remote,
    Options { repo, team, since, until, format }: Options,
) -> Result<(), Failure> {
    let filter = InsightsFilter { repo: repo.map(Into::into), team, since, until };
    let insights: Insights = remote.get("insights", &filter).await?;
    format.print(&insights, |all| {
        let totals = [("Before", &all.before), ("With Standcall", &all.after)];
        let totals = if filter.team.is_some() { &totals[1..] } else { &totals[..] };
        [lines(&all.weeks, totals), vec![String::new()], by_team(all, filter.team.is_none())].concat()
    })?;
    if !insights.complete {
        print::note("Some history has yet to be read from GitHub. Ask again in a few minutes.");
    }
    Ok(())
}

/// A row for each week, and then for each of `totals`.
pub fn lines(weeks: &[Week], totals: &[(&str, &Merges)]) -> Vec<String> {
    let row = |label: String, merges: &Merges, week: Option<&Week>| {
        let shares = merges.waited_seconds.shares().into_iter().map(|(_, share)| format!("{share:.0}"));
        [
            label,
            merges.merged.to_string(),
            times(merges.first_review_seconds, merges.first_review_p75_seconds),
            times(merges.merge_seconds, merges.merge_p75_seconds),
            optional(Some(shares.collect::<Vec<_>>().join("/")).filter(|shares| !shares.is_empty())),
            optional(week.and_then(|week| week.overdue)),
            optional(week.and_then(|week| week.pings_per_person).map(|pings| format!("{pings:.1}"))),
        ]
    };
    let weeks = weeks.iter().map(|week| row(week.week.to_string(), &week.merges, Some(week)));
    let totals = totals.iter().map(|(label, merges)| row((*label).to_owned(), merges, None));
    let headings = ["WEEK", "MERGED", "FIRST REVIEW", "TO MERGE", "WAITED", "OVERDUE", "PINGS EACH"];
    let legend = "Times are medians, with the 75th percentile in brackets.\nWAITED is the percent of all time spent on reviewer/author/merge/nobody.";
    [table(headings, weeks.chain(totals)), vec![String::new()], legend.lines().map(str::to_owned).collect()]
        .concat()
}

fn by_team(all: &Insights, with_everybody: bool) -> Vec<String> {
    let everybody = with_everybody.then_some(("All", &all.after, &all.reviews));
    let teams = all.teams.iter().map(|one| (one.team.as_str(), &one.after, &one.reviews));
    let rows = everybody.into_iter().chain(teams).map(|(name, merges, reviews)| {
        [
            name.to_owned(),
            merges.merged.to_string(),
            times(merges.first_review_seconds, merges.first_review_p75_seconds),
            times(merges.merge_seconds, merges.merge_p75_seconds),
            reviews.when_due_words(),
            reviews.spread_words(),
        ]
    });
    table(["TEAM", "MERGED", "FIRST REVIEW", "TO MERGE", "REVIEWED WHEN DUE", "BUSIEST'S SHARE"], rows)
}

fn times(median: Option<i64>, p75: Option<i64>) -> String {
    optional(median.zip(p75).map(|(median, p75)| format!("{} ({})", brief(median), brief(p75))))
}
