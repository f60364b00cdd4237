//! The trip to GitHub and its two ways back. However often it is begun, it makes one App.

use actix_web::http::StatusCode;
use actix_web::http::header::LOCATION;
use actix_web::web::{Form, Query};
use actix_web::{HttpResponse, get, post};
use askama::Template;

use super::Owner;
use crate::github::Registration;
use crate::ops::setup::Setback;
use crate::web::html;
use crate::web::pages::Stop;
use crate::web::query::Typed;

#[derive(Template)]
#[template(path = "setup/manifest.html")]
struct ManifestPage<'a> {
    token: &'a str,
    manifest: String,
    permissions: Vec<(String, String)>,
}

/// GitHub takes a manifest only from a form that the operator's own browser posts.
#[get("/setup/manifest")]
pub async fn manifest(owner: Owner) -> HttpResponse {
    let setup = owner.state.setup.lock().await;
    let Some(registration) = setup.draft.registration.as_ref().filter(|_| setup.draft.app.is_none()) else {
        return html::redirect("/setup").finish();
    };
    let here = owner.request.connection_info();
    let back = |path| format!("{}://{}/setup/{path}", here.scheme(), here.host());
    let text = registration.manifest(&back("created"), &back("installed")).to_string();
    let page =
        ManifestPage { token: &owner.state.token, manifest: text, permissions: registration.permissions() };
    html::render_posting_to(&registration.host.web, StatusCode::OK, &page)
}

/// That form comes here first, and is passed on only while there is no App.
#[post("/setup/github")]
pub async fn leave(owner: Owner, Form(typed): Form<Typed>) -> Result<HttpResponse, Stop> {
    owner.check(typed.get("token"))?;
    let mut setup = owner.state.setup.lock().await;
    let is_wanted = setup.draft.app.is_none() && setup.draft.code.is_none();
    let Some(mut page) = setup.draft.registration.as_ref().filter(|_| is_wanted).map(Registration::page)
    else {
        return Ok(owner.onward(Some(Ok("The App has been created already.".into()))).await);
    };
    if let Err(setback) = setup.leave_for_github() {
        return Ok(owner.onward(Some(Err(setback))).await);
    }
    page.query_pairs_mut().append_pair("state", &owner.state.token);
    Ok(html::guarded(StatusCode::TEMPORARY_REDIRECT).insert_header((LOCATION, page.as_str())).finish())
}

#[get("/setup/created")]
pub async fn created(owner: Owner, Query(back): Query<Typed>) -> Result<HttpResponse, Stop> {
    owner.check(back.get("state"))?;
    let mut setup = owner.state.setup.lock().await;
    let outcome = match &setup.draft.app {
        Some(app) => Err(Setback::new(
            format!("Standcall has its App already, with the id {}, and keeps that one.", app.id),
            "if you have just created another on GitHub, delete it there.",
        )),
        None => setup.convert_app(back.get("code")).await,
    };
    Ok(owner.onward(outcome.err().map(Err)).await)
}

#[get("/setup/installed")]
pub async fn installed(owner: Owner) -> HttpResponse {
    let outcome = owner.state.setup.lock().await.find_installations().await;
    owner.onward(outcome.err().map(Err)).await
}
