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
use crate::api::{AuditFilter, Page as Listed, Window, csv};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::messaging::audit::AuditEntry;
use crate::shared::Error;
use crate::web::html::{self, filters};
use crate::web::problem::Problem;
use crate::web::query::{self, Typed};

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
}

/// A filter that cannot be what was meant is a fault, so that it does not pass for "nothing was sent".
async fn find(viewer: &Viewer, filter: &AuditFilter, window: &Window) -> Result<Listed<AuditEntry>, Problem> {
    if let (Some(since), Some(until)) = (filter.since, filter.until)
        && since >= until
    {
        let why = "\"Before\" must be later than \"From\". For one day, give that day and the next.";
        return Err(Error::Invalid(why.into()).into());
    }
    let page = viewer.features.asks.audit_log(filter, window).await?;
    if page.items.is_empty()
        && let Some(typed) = &filter.person
        && let Some(doubt) = viewer.features.people.doubt_about(&viewer.actor, typed).await?
    {
        return Err(Error::NotFound(format!("No entry matches. {doubt}")).into());
    }
    Ok(page)
}

#[get("/audit")]
pub async fn show(viewer: Viewer) -> Page {
    let (features, request) = (viewer.as_operator()?, &viewer.request);
    let found = async {
        let (filter, window) = query::list(request)?;
        let page = find(&viewer, &filter, &window).await?;
        Ok((page.items, page.next.map(|cursor| words::same_filters(request, "/audit", Some(&cursor)))))
    };
    let found = super::or_typo(found.await)?;
    let untold =
        features.asks.untold().await?.into_iter().map(|(cause, asks)| {
            (cause, asks.len(), asks.iter().map(|ask| ask.holder.to_string()).collect())
        });
    let typed = Typed::asked(request);
    viewer.show(|frame| Audit { frame, typed, untold: untold.collect(), found }).await
}

#[get("/audit.csv")]
pub async fn download(viewer: Viewer) -> Page {
    viewer.as_operator()?;
    let found = async {
        let (filter, _) = query::list(&viewer.request)?;
        find(&viewer, &filter, &Window::first(CSV_LIMIT)).await
    };
    // The page says what is wrong, beside what was typed.
    let Ok(page) = super::or_typo(found.await)? else {
        return Ok(html::redirect(&words::same_filters(&viewer.request, "/audit", None)).finish());
    };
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
