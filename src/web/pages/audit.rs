//! The audit log, and what would mend the asks that went nowhere.

use std::collections::BTreeSet;

use actix_web::get;
use actix_web::http::StatusCode;
use actix_web::http::header::ContentDisposition;
use askama::Template;
use strum::VariantArray;

use super::viewer::{Frame, Viewer};
use super::words::{self, Tone};
use super::{Page, Stop};
use crate::api::{AuditFilter, Window, csv};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::messaging::audit::AuditEntry;
use crate::web::html::{self, filters};
use crate::web::query;

const CSV_LIMIT: u32 = 100_000;

#[derive(Template)]
#[template(path = "pages/audit.html")]
struct Audit {
    frame: Frame,
    filter: AuditFilter,
    /// Each cause with how many asks it holds up, and whose.
    untold: Vec<(Cause, usize, String)>,
    entries: Vec<AuditEntry>,
    more: Option<String>,
    csv: String,
}

#[get("/audit")]
pub async fn show(viewer: Viewer) -> Page {
    let (features, request) = (viewer.as_operator()?, &viewer.request);
    let (filter, window): (AuditFilter, _) = query::list(request)?;
    let (page, untold) = tokio::try_join!(features.asks.audit_log(&filter, &window), features.asks.untold())?;
    let untold = untold.into_iter().map(|(cause, asks)| {
        let holders: BTreeSet<_> = asks.iter().map(|ask| ask.holder.as_str()).collect();
        (cause, asks.len(), Vec::from_iter(holders).join(", "))
    });
    let more = page.next.map(|cursor| words::same_filters(request, "/audit", Some(&cursor)));
    let csv = words::same_filters(request, "/audit.csv", None);
    viewer
        .show(|frame| Audit { frame, filter, untold: untold.collect(), entries: page.items, more, csv })
        .await
}

#[get("/audit.csv")]
pub async fn download(viewer: Viewer) -> Page {
    let (filter, _) = query::list(&viewer.request)?;
    let page = viewer.as_operator()?.asks.audit_log(&filter, &Window::first(CSV_LIMIT)).await?;
    if page.next.is_some() {
        let detail = "Over 100,000 entries match. Narrow the filter, or use `standcall audit --csv --limit`.";
        return Err(Stop::new(StatusCode::BAD_REQUEST, detail));
    }
    let mut response = html::guarded(StatusCode::OK);
    response
        .content_type("text/csv; charset=utf-8")
        .insert_header(ContentDisposition::attachment("standcall-audit.csv"));
    Ok(response.body(csv::audit(&page.items)))
}
