//! The audit log, and what would mend the asks that went nowhere.

use crate::web::query::Typed;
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
    typed: Typed,
    /// Each cause with how many asks it holds up, and whose.
    untold: Vec<(Cause, usize, BTreeSet<String>)>,
    /// The entries, and the address of the older ones.
    found: Result<(Vec<AuditEntry>, Option<String>), String>,
    csv: String,
}

#[get("/audit")]
pub async fn show(viewer: Viewer) -> Page {
    let (features, request) = (viewer.as_operator()?, &viewer.request);
    let find = async {
        let (filter, window): (AuditFilter, _) = query::list(request)?;
        let page = features.asks.audit_log(&filter, &window).await?;
        Ok((page.items, page.next.map(|cursor| words::same_filters(request, "/audit", Some(&cursor)))))
    };
    let found = super::or_typo(find.await)?;
    let untold =
        features.asks.untold().await?.into_iter().map(|(cause, asks)| {
            (cause, asks.len(), asks.iter().map(|ask| ask.holder.to_string()).collect())
        });
    let (typed, csv) = (Typed::asked(request), words::same_filters(request, "/audit.csv", None));
    viewer.show(|frame| Audit { frame, typed, untold: untold.collect(), found, csv }).await
}

#[get("/audit.csv")]
pub async fn download(viewer: Viewer) -> Page {
    let (filter, _) = query::list(&viewer.request)?;
    let page = viewer.as_operator()?.asks.audit_log(&filter, &Window::first(CSV_LIMIT)).await?;
    if page.next.is_some() {
        let detail =
            "Over 100,000 entries match. Narrow the filter, or use `standcall audit --csv --limit 1000000`.";
        return Err(Stop::new(StatusCode::BAD_REQUEST, detail));
    }
    let mut response = html::guarded(StatusCode::OK);
    response
        .content_type("text/csv; charset=utf-8")
        .insert_header(ContentDisposition::attachment("standcall-audit.csv"));
    Ok(response.body(csv::audit(&page.items)))
}
