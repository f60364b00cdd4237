//! Requests, with what waits on nobody first, and what a person can do about one.

use actix_web::web::{Form, Path};
use actix_web::{get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::api::{RequestFilter, RequestView};
use crate::domain::asks::amendment::{Amendment, Part};
use crate::domain::asks::request::Change;
use crate::domain::base::subject::{Subject, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::shared::Error;
use crate::web::html::filters;
use crate::web::query;

#[derive(Template)]
#[template(path = "pages/requests.html")]
struct Requests {
    frame: Frame,
    requests: Vec<RequestView>,
    /// On one request's own page, what the viewer is to it.
    part: Option<Part>,
    more: Option<String>,
}

impl Requests {
    fn offers(&self, change: Change) -> bool {
        self.part.as_ref().is_some_and(|part| part.forbids(change).is_none())
    }
}

#[get("/requests")]
pub async fn list(viewer: Viewer) -> Page {
    let (filter, window): (RequestFilter, _) = query::list(&viewer.request)?;
    let filter = RequestFilter { open: filter.open.or(Some(true)), ..filter };
    let mut page = viewer.as_operator()?.asks.requests(&filter, &window).await?;
    page.items.sort_by_key(|request| request.holder.is_some());
    let more = page.next.map(|cursor| words::same_filters(&viewer.request, "/requests", Some(&cursor)));
    viewer.show(|frame| Requests { frame, requests: page.items, part: None, more }).await
}

#[get("/requests/{number}")]
pub async fn show(viewer: Viewer, number: Path<u32>) -> Page {
    let (request, part) = viewer.features.asks.request(&viewer.actor, *number).await?;
    viewer.show(|frame| Requests { frame, requests: vec![request], part: Some(part), more: None }).await
}

#[derive(Deserialize)]
pub struct Fields {
    token: String,
    change: Change,
    note: Option<String>,
    to: Option<String>,
    link: Option<String>,
    #[serde(default)]
    confirmed: bool,
}

#[post("/requests/{number}")]
pub async fn amend(viewer: Viewer, number: Path<u32>, Form(fields): Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    let (request, change) = (SubjectRef::Request(*number), fields.change);
    let amendment = Amendment {
        note: fields.note.as_deref().map(Untrusted::new).filter(|note| !note.is_blank()),
        to: fields.to.clone(),
        link: fields.link.as_deref().map(Untrusted::new),
        confirmed: Some(fields.confirmed),
        ..Amendment::new(&request, change)
    };
    let outcome = match viewer.features.asks.amend(&viewer.actor, amendment).await {
        Ok(_) if change == Change::HandedOver => Ok(format!("{request} is handed over.")),
        Ok(_) => Ok("Recorded.".to_owned()),
        Err(declined @ (Error::Invalid(_) | Error::Forbidden(_))) => Err(declined),
        Err(error) => return Err(error.into()),
    };
    viewer.features.storage.until_planned([Subject::Request(*number)]).await?;
    // Whoever hands a request over may no longer see it.
    let is_theirs = viewer.features.asks.request(&viewer.actor, *number).await.is_ok();
    let next = if is_theirs { request.page() } else { "/queue".to_owned() };
    let typed = [
        ("note", fields.note.as_deref().unwrap_or_default()),
        ("to", fields.to.as_deref().unwrap_or_default()),
        ("link", fields.link.as_deref().unwrap_or_default()),
        ("confirmed", if fields.confirmed { "true" } else { "false" }),
    ];
    Ok(viewer.report_keeping(&next, outcome, &change.to_string(), &typed))
}
