//! How reviews are moving, as plots.

use actix_web::get;
use askama::Template;
use jiff::{SignedDuration, Timestamp};

use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::domain::base::ids::Login;
use crate::ops::{INSIGHT_DAYS, Insights, SAMPLE};
use crate::web::html::filters;

/// Each bucket's name and its upper end in minutes.
const BUCKETS: [(&str, i64); 6] = [
    ("under 15 minutes", 15),
    ("to 1 hour", 60),
    ("to 4 hours", 4 * 60),
    ("to 1 day", 24 * 60),
    ("to 3 days", 3 * 24 * 60),
    ("longer", i64::MAX),
];

#[derive(Template)]
#[template(path = "pages/insights.html")]
struct InsightsPage {
    frame: Frame,
    plots: [Plot; 4],
    cut: bool,
}

struct Plot {
    title: &'static str,
    /// Names the unit and the window.
    caption: String,
    bars: Vec<Bar>,
}

struct Bar {
    label: String,
    link: Option<String>,
    size: i64,
    value: String,
}

impl Plot {
    /// In percent of the longest.
    fn width(&self, bar: &Bar) -> i64 {
        let longest = self.bars.iter().map(|bar| bar.size).max().unwrap_or(0).max(1);
        (bar.size * 100 / longest).max(bar.size.signum())
    }
}

#[get("/insights")]
pub async fn show(viewer: Viewer) -> Page {
    let insights = viewer.as_operator()?.ops.insights().await?;
    viewer
        .show(|frame| {
            let loads = per_person("Load", "Open reviews for each person, now.".to_owned(), &insights.loads);
            let caption = format!(
                "Notices that woke each person or their Stand, for asks of the last {INSIGHT_DAYS} days."
            );
            let plots = [
                responses(&insights),
                oldest(&insights, frame.now),
                loads,
                per_person("Pings", caption, &insights.pings),
            ];
            InsightsPage { frame, plots, cut: insights.cut }
        })
        .await
}

fn responses(Insights { response_times: times, unanswered, .. }: &Insights) -> Plot {
    let mut counted = 0;
    let bars = BUCKETS.iter().filter(|_| !times.is_empty()).map(|(label, end)| {
        let size = times.partition_point(|time| time.as_mins() < *end) - counted;
        counted += size;
        Bar { label: (*label).to_owned(), link: None, size: size as i64, value: size.to_string() }
    });
    let median = times
        .get(times.len() / 2)
        .map(|time| format!(" The median is {}.", spoken(*time)))
        .unwrap_or_default();
    let caption = format!(
        "Reviews asked for in the last {INSIGHT_DAYS} days, by clock time from the ping to a reply or a review.{median} Without either: {unanswered}."
    );
    Plot { title: "Time to first response", caption, bars: bars.collect() }
}

fn oldest(insights: &Insights, now: Timestamp) -> Plot {
    let bars = insights.oldest.iter().map(|ask| Bar {
        label: format!("{} {}", ask.subject, ask.holder),
        link: Some(words::page_of(&ask.subject)),
        size: now.duration_since(ask.opened_at).as_secs().max(0),
        value: words::span(ask.opened_at, now),
    });
    Plot {
        title: "Oldest asks",
        caption: "Open asks, by clock time since the turn began.".to_owned(),
        bars: bars.collect(),
    }
}

fn per_person(title: &'static str, caption: String, counts: &[(Login, usize)]) -> Plot {
    let bars = counts.iter().map(|(login, count)| Bar {
        label: login.to_string(),
        link: Some(words::address("/", [("holder", login.as_str())])),
        size: *count as i64,
        value: count.to_string(),
    });
    Plot { title, caption, bars: bars.collect() }
}

fn spoken(time: SignedDuration) -> String {
    words::span(Timestamp::UNIX_EPOCH, Timestamp::UNIX_EPOCH.checked_add(time).unwrap_or(Timestamp::MAX))
}
