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
use crate::web::query;

#[derive(Template)]
#[template(path = "pages/board.html")]
struct Board {
    frame: Frame,
    counts: Vec<(FindingKind, i64)>,
    stuck: i64,
    /// Some room or operator hears of what is flagged.
    reports_flags: bool,
    unowned: Vec<RequestView>,
    filter: PullFilter,
    filtered: bool,
    pulls: Vec<PullView>,
    more: Option<String>,
}

#[get("/")]
pub async fn show(viewer: Viewer) -> Page {
    let Ok(features) = viewer.as_operator() else { return Ok(html::redirect("/queue").finish()) };
    let (filter, window): (PullFilter, _) = query::list(&viewer.request)?;
    let (page, counts) =
        tokio::try_join!(features.reviews.pulls(&filter, &window), features.reviews.finding_counts())?;
    let more = page.next.map(|cursor| words::same_filters(&viewer.request, "/", Some(&cursor)));
    let unowned = features
        .asks
        .requests(&RequestFilter { open: Some(true), unowned: Some(true) }, &Window::first(10))
        .await?
        .items;
    let (stuck, reports_flags) =
        tokio::try_join!(features.reviews.stuck_count(), features.outbox.reports_flags())?;
    let filtered = !viewer.request.query_string().is_empty();
    viewer
        .show(|frame| Board {
            frame,
            counts,
            stuck,
            reports_flags,
            unowned,
            filter,
            filtered,
            pulls: page.items,
            more,
        })
        .await
}
