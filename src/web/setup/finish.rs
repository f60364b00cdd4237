//! The last page, after which the service takes this server's place.

use std::time::Duration;

use actix_web::http::{ConnectionType, StatusCode};
use actix_web::{HttpResponse, get};
use askama::Template;

use super::Owner;
use crate::ops::setup::{Setback, Setup};
use crate::web::html;
use crate::web::pages::session_cookie;

/// The service starts after this long even if the last page is never asked for.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Template)]
#[template(path = "setup/done.html")]
pub struct Finished {
    live: bool,
    token_file: String,
    bot: Option<String>,
    session: String,
}

/// A second press of the button does nothing more.
pub async fn finish(owner: &Owner, setup: &mut Setup, live: bool) -> Result<HttpResponse, Setback> {
    let mut finished = owner.state.finished.lock().await;
    if finished.is_none() {
        let session = setup.finish(live, true).await?.unwrap_or_default();
        let token_file = setup.admin_token_file().display().to_string();
        *finished = Some(Finished { live, token_file, bot: setup.bot_for_stands(), session });
        let over = owner.state.done.clone();
        tokio::spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            over.cancel();
        });
    }
    let session = finished.as_ref().map(|finished| finished.session.clone()).unwrap_or_default();
    Ok(html::redirect("/setup/done").cookie(session_cookie(&owner.request, session)).finish())
}

#[get("/setup/done")]
pub async fn done(owner: Owner) -> HttpResponse {
    let finished = owner.state.finished.lock().await;
    let Some(finished) = &*finished else { return html::redirect("/setup").finish() };
    let mut response = html::render(StatusCode::OK, finished);
    // The connection must not outlive this server, or the next page would be asked of it.
    response.head_mut().set_connection_type(ConnectionType::Close);
    owner.state.done.cancel();
    response
}
