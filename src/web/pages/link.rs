//! Linking one's own chat accounts.

use actix_web::http::StatusCode;
use actix_web::web::Form;
use actix_web::{get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::{Page, Stop};
use crate::api::map::Linked;
use crate::domain::base::account::Account;
use crate::web::html::filters;

#[derive(Template)]
#[template(path = "pages/link.html")]
struct LinkPage {
    frame: Frame,
    linked: Linked,
    may_link: bool,
    /// A new code, and whether it is for their Stand.
    code: Option<(String, bool)>,
}

#[derive(Deserialize)]
pub struct Fields {
    #[serde(default)]
    token: String,
    stand: bool,
}

fn account(viewer: &Viewer) -> Result<&Account, Stop> {
    viewer
        .actor
        .account()
        .ok_or_else(|| Stop::new(StatusCode::FORBIDDEN, "Sign in with GitHub to link your chat accounts."))
}

async fn page(viewer: &Viewer, code: Option<(String, bool)>) -> Page {
    let linked = viewer.features.people.linked(account(viewer)?).await?;
    let may_link = viewer.features.people.may_link(account(viewer)?).await?;
    viewer.show(|frame| LinkPage { frame, linked, may_link, code }).await
}

#[get("/link")]
pub async fn show(viewer: Viewer) -> Page {
    page(&viewer, None).await
}

#[post("/link")]
pub async fn new_code(viewer: Viewer, fields: Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    let code = viewer.features.people.link_code(account(&viewer)?, fields.stand).await?;
    page(&viewer, Some((code, fields.stand))).await
}
