//! How the service is doing, and the switch that pauses it.

use actix_web::web::Form;
use actix_web::{get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::api::Status;
use crate::web::html::filters;

#[derive(Template)]
#[template(path = "pages/status.html")]
struct StatusPage {
    frame: Frame,
    status: Status,
}

#[get("/status")]
pub async fn show(viewer: Viewer) -> Page {
    let status = viewer.as_operator()?.ops.status().await?;
    viewer.show(|frame| StatusPage { frame, status }).await
}

#[derive(Deserialize)]
pub struct Fields {
    #[serde(default)]
    token: String,
    paused: bool,
}

#[post("/status")]
pub async fn switch(viewer: Viewer, fields: Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    viewer.as_operator()?.ops.pause(fields.paused).await?;
    Ok(viewer.report("/status", Ok::<_, &str>(if fields.paused { "Paused." } else { "Resumed." }.to_owned())))
}
