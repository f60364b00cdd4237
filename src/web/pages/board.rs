//! Every open pull request, with what waits on nobody first.

use actix_web::get;
use askama::Template;
use strum::VariantArray;

use super::Page;
use super::viewer::{Frame, Viewer};
use super::words::{self, Tone};
use crate::api::{PullFilter, PullView, RequestFilter, RequestView, Window};
use crate::domain::asks::finding::FindingKind;
use crate::domain::review::verdict::State;
use crate::web::html::{self, filters};
use crate::web::problem::Problem;
use crate::web::query::{self, Typed};

#[derive(Template)]
#[template(path = "pages/board.html")]
struct Board {
    frame: Frame,
    typed: Typed,
    /// Some room or operator hears of what is flagged.
    reports_flags: bool,
    unowned: Vec<RequestView>,
    found: Result<Found, String>,
}

struct Found {
    tiles: Vec<Tile>,
    count: i64,
    pulls: Vec<PullView>,
    more: Option<String>,
}

/// A count that is also a filter.
struct Tile {
    label: &'static str,
    count: i64,
    tone: &'static str,
    chosen: bool,
    link: String,
}

#[get("/")]
pub async fn show(viewer: Viewer) -> Page {
    let Ok(features) = viewer.as_operator() else { return Ok(html::redirect("/queue").finish()) };
    let (typed, unowned) =
        (Typed::asked(&viewer.request), RequestFilter { open: Some(true), unowned: Some(true) });
    let found = super::or_typo(find(&viewer, &typed).await)?;
    let unowned = features.asks.requests(&unowned, &Window::first(10)).await?.items;
    let reports_flags = features.outbox.reports_flags().await?;
    viewer.show(|frame| Board { frame, typed, reports_flags, unowned, found }).await
}

async fn find(viewer: &Viewer, typed: &Typed) -> Result<Found, Problem> {
    let ((filter, window), reviews): ((PullFilter, _), _) =
        (query::list(&viewer.request)?, &viewer.features.reviews);
    let (page, tally) = tokio::try_join!(reviews.pulls(&filter, &window), reviews.tally(&filter))?;
    let tile = |label, tone, count, key, value: &str| {
        let chosen = typed.get(key) == value;
        let link =
            words::with_filter(typed, "/", &["stuck", "finding"], (key, if chosen { "" } else { value }));
        Tile { label, count, tone: if count > 0 { tone } else { "plain" }, chosen, link }
    };
    let stuck = tile("Stuck", "bad", tally.count(None, Some(true)), "stuck", "true");
    let findings = FindingKind::VARIANTS.iter().map(|&kind| {
        tile(kind.words(), kind.tone(), tally.count(Some(kind), None), "finding", &kind.to_string())
    });
    Ok(Found {
        tiles: [stuck].into_iter().chain(findings).collect(),
        count: tally.count(filter.finding, filter.stuck),
        more: page.next.map(|cursor| words::same_filters(&viewer.request, "/", Some(&cursor))),
        pulls: page.items,
    })
}
