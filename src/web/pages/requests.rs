//! Requests, with what waits on nobody first, and what a person can do about one.

use actix_web::web::{Form, Path};
use actix_web::{get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::api::{RequestFilter, RequestView};
use crate::domain::asks::amendment::Amendment;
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
    /// It is one request's own page.
    alone: bool,
    more: Option<String>,
}

#[get("/requests")]
pub async fn list(viewer: Viewer) -> Page {
    let (filter, window): (RequestFilter, _) = query::list(&viewer.request)?;
    let filter = RequestFilter { open: filter.open.or(Some(true)), ..filter };
    let mut page = viewer.as_operator()?.asks.requests(&filter, &window).await?;
    page.items.sort_by_key(|request| request.holder.is_some());
    let more = page.next.map(|cursor| words::same_filters(&viewer.request, "/requests", Some(&cursor)));
    viewer.show(|frame| Requests { frame, requests: page.items, alone: false, more }).await
}

#[get("/requests/{number}")]
pub async fn show(viewer: Viewer, number: Path<u32>) -> Page {
    let requests = vec![viewer.features.asks.request(&viewer.actor, *number).await?];
    viewer.show(|frame| Requests { frame, requests, alone: true, more: None }).await
}

#[derive(Deserialize)]
pub struct Fields {
    token: String,
    change: Change,
    note: Option<Untrusted>,
    to: Option<String>,
    link: Option<Untrusted>,
    #[serde(default)]
    confirmed: bool,
}

#[post("/requests/{number}")]
pub async fn amend(viewer: Viewer, number: Path<u32>, fields: Form<Fields>) -> Page {
    let (Fields { token, change, note, to, link, confirmed }, request) =
        (fields.into_inner(), SubjectRef::Request(*number));
    viewer.check_form(&token)?;
    let note = note.filter(|note| !note.is_blank());
    let amendment =
        Amendment { note, to, link, confirmed: Some(confirmed), ..Amendment::new(&request, change) };
    let outcome = match viewer.features.asks.amend(&viewer.actor, amendment).await {
        Ok(_) if change == Change::HandedOver => Ok(format!("{request} is handed over.")),
        Ok(_) => Ok("Recorded.".to_owned()),
        Err(declined @ (Error::Invalid(_) | Error::Forbidden(_))) => Err(declined),
        Err(error) => return Err(error.into()),
    };
    viewer.features.storage.until_planned([Subject::Request(*number)]).await?;
    // Whoever hands a request over may no longer see it.
    let is_theirs = viewer.features.asks.request(&viewer.actor, *number).await.is_ok();
    Ok(viewer.report(&if is_theirs { request.page() } else { "/queue".to_owned() }, outcome))
}
