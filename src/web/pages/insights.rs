//! The weekly figures, as charts.

use actix_web::get;
use askama::Template;

use super::chart::Chart;
use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::api::{Insights, Merges, Week};
use crate::domain::base::ids::{Name, TeamName};
use crate::domain::base::words::brief;
use crate::web::html::filters;
use crate::web::query::{self, Typed};

#[derive(Template)]
#[template(path = "pages/insights.html")]
struct InsightsPage {
    frame: Frame,
    typed: Typed,
    found: Result<(Insights, [Chart; 5]), String>,
    loads: Vec<(Name, u32)>,
    teams: Vec<TeamName>,
}

#[get("/insights")]
pub async fn show(viewer: Viewer) -> Page {
    let (ops, typed) = (&viewer.as_operator()?.ops, Typed::asked(&viewer.request));
    let found = async { Ok(ops.insights(&query::whole(&viewer.request)?).await?) };
    let (found, loads) = tokio::join!(found, ops.loads());
    let found = super::or_typo(found)?.map(|insights| {
        let charts = charts(&insights.weeks);
        (insights, charts)
    });
    let loads = loads?;
    let context = viewer.features.map.context().await?;
    let teams = context.map.teams().iter().map(|team| team.name.clone()).collect();
    viewer.show(|frame| InsightsPage { frame, typed, found, loads, teams }).await
}

fn charts(weeks: &[Week]) -> [Chart; 5] {
    let time = |title, caption, seconds: fn(&Merges) -> Option<i64>| {
        Chart::of(
            title,
            caption,
            weeks,
            |week| seconds(&week.merges).map(|seconds| seconds as f64),
            |seconds| brief(seconds as i64),
        )
    };
    [
        time("Time to first review", "The median, from ready for review.", |merges| {
            merges.first_review_seconds
        }),
        time("Time to merge", "The median, from ready for review.", |merges| merges.merge_seconds),
        Chart::shares("Where that time went", "What the week's merges waited for.", weeks),
        Chart::of(
            "Overdue pull requests",
            "How many became overdue.",
            weeks,
            |week| week.overdue.map(f64::from),
            |count| count.to_string(),
        ),
        Chart::of(
            "Pings per person",
            "Notices in the week, for each person who had any.",
            weeks,
            |week| week.pings_per_person,
            |pings| format!("{pings:.1}"),
        ),
    ]
}

fn time(seconds: &Option<i64>) -> String {
    seconds.map_or("–".to_owned(), brief)
}

fn on_nobody(merges: &Merges) -> String {
    merges.waited_seconds.shares().last().map_or("–".to_owned(), |(_, share)| format!("{share:.0}%"))
}
