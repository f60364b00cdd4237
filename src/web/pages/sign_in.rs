//! Signing in with the admin token, with GitHub or by a link from chat, and signing out.

use actix_web::cookie::Cookie;
use actix_web::cookie::time::Duration;
use actix_web::http::StatusCode;
use actix_web::web::{Data, Form, Query};
use actix_web::{HttpRequest, HttpResponse, get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::Viewer;
use super::{Page, Stop, words};
use crate::ops::Features;
use crate::people::SESSION_LASTS;
use crate::shared::{Error, random_text, same_secret};
use crate::web::html;

pub const SESSION: &str = "standcall_session";
/// Ties GitHub's answer to the browser that asked: its state, its verifier, and where to go next.
const ATTEMPT: &str = "standcall_sign_in";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    next: String,
    token: String,
    code: String,
    state: String,
}

#[derive(Template)]
#[template(path = "pages/sign_in.html")]
struct SignInPage<'a> {
    next: &'a str,
    github: Option<String>,
    /// `sign in` in chat would give a link.
    by_chat: bool,
    error: Option<&'a str>,
}

fn page(features: &Features, next: &str, error: Option<&str>) -> HttpResponse {
    // The attempt's cookie must be set on the host that GitHub sends the browser back to.
    let start = features
        .people
        .github_sign_in("")
        .and(features.links.to(&words::address("/sign-in/github", [("next", next)])));
    html::render(
        if error.is_some() { StatusCode::UNAUTHORIZED } else { StatusCode::OK },
        &SignInPage { next, github: start, by_chat: features.links.to("/").is_some(), error },
    )
}

pub fn session_cookie(request: &HttpRequest, value: String) -> Cookie<'static> {
    let mut cookie = html::cookie(request, SESSION, value);
    cookie.set_max_age(Duration::try_from(SESSION_LASTS).ok());
    cookie
}

#[get("/sign-in")]
pub async fn form(features: Data<Features>, fields: Query<Fields>) -> HttpResponse {
    page(&features, html::local(&fields.next), None)
}

#[post("/sign-in")]
pub async fn with_token(features: Data<Features>, request: HttpRequest, fields: Form<Fields>) -> Page {
    let next = html::local(&fields.next);
    if !html::is_own_form(&request) || !features.people.is_admin_token(&fields.token) {
        return Ok(page(&features, next, Some("That is not the admin token.")));
    }
    let cookie = features.people.sign_in(None).await?.unwrap_or_default();
    Ok(html::redirect(next).cookie(session_cookie(&request, cookie)).finish())
}

#[derive(Template)]
#[template(path = "pages/sign_in_link.html")]
struct LinkPage<'a> {
    code: &'a str,
}

/// Opening it uses nothing up, since a chat client may do that for a preview.
#[get("/sign-in/link")]
pub async fn show_link(fields: Query<Fields>) -> HttpResponse {
    html::render(StatusCode::OK, &LinkPage { code: &fields.code })
}

#[post("/sign-in/link")]
pub async fn follow_link(features: Data<Features>, request: HttpRequest, fields: Form<Fields>) -> Page {
    if html::is_own_form(&request)
        && let Some(cookie) = features.people.sign_in_by_link(&fields.code).await?
    {
        return Ok(html::redirect("/queue").cookie(session_cookie(&request, cookie)).finish());
    }
    Ok(page(
        &features,
        "/queue",
        Some("That link has been used, or is over ten minutes old. Ask for another in chat."),
    ))
}

#[get("/sign-in/github")]
pub async fn to_github(features: Data<Features>, request: HttpRequest, fields: Query<Fields>) -> Page {
    let (state, verifier) = (random_text(32), random_text(64));
    let attempt = features.people.github_sign_in(&verifier).ok_or_else(not_set_up)?;
    let mut cookie =
        html::cookie(&request, ATTEMPT, format!("{state} {verifier} {}", html::local(&fields.next)));
    cookie.set_max_age(Duration::minutes(10));
    Ok(html::redirect(attempt.page(&state).as_str())
        .append_header(("set-cookie", cookie.encoded().to_string()))
        .finish())
}

#[get("/sign-in/callback")]
pub async fn callback(features: Data<Features>, request: HttpRequest, fields: Query<Fields>) -> Page {
    let attempt = request.cookie(ATTEMPT).map(|cookie| cookie.value().to_owned()).unwrap_or_default();
    let (verifier, next) = match attempt.splitn(3, ' ').collect::<Vec<_>>()[..] {
        [state, verifier, next] if same_secret(state, &fields.state) && !fields.code.is_empty() => {
            (verifier, html::local(next))
        }
        _ => {
            return Ok(page(
                &features,
                "/",
                Some("That sign-in was cancelled, has expired, or began in another browser."),
            ));
        }
    };
    let account = features
        .people
        .github_sign_in(verifier)
        .ok_or_else(not_set_up)?
        .account(&fields.code)
        .await
        .map_err(Error::from)?;
    let mut response = match features.people.sign_in(Some(&account)).await? {
        Some(cookie) => html::redirect(next).cookie(session_cookie(&request, cookie)).finish(),
        None => page(
            &features,
            next,
            Some(&format!("{} is not in the roster. Ask the operator to add you.", account.login)),
        ),
    };
    response.add_removal_cookie(&html::cookie(&request, ATTEMPT, String::new())).ok();
    Ok(response)
}

#[post("/sign-out")]
pub async fn sign_out(viewer: Viewer, fields: Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    viewer.features.people.sign_out(&viewer.cookie).await?;
    let mut response = html::redirect("/sign-in").finish();
    response.add_removal_cookie(&html::cookie(&viewer.request, SESSION, String::new())).ok();
    Ok(response)
}

fn not_set_up() -> Stop {
    Stop::new(
        StatusCode::NOT_FOUND,
        "Signing in with GitHub needs public_url, github.client_id and github.client_secret.",
    )
}
