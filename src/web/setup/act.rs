//! What each step's form does, and GitHub's two ways back.

use actix_web::http::StatusCode;
use actix_web::web::{Form, Path, Query};
use actix_web::{HttpResponse, get, post};
use askama::Template;

use super::show::page;
use super::{Owner, Typed};
use crate::config::{DiscordConfig, SlackConfig};
use crate::domain::people::roster::Audience;
use crate::github::Registration;
use crate::ops::setup::{Credentials, Setback, Setup, Step};
use crate::web::html;
use crate::web::pages::{Stop, session_cookie};

#[derive(Template)]
#[template(path = "setup/manifest.html")]
struct ManifestPage {
    action: String,
    manifest: String,
    permissions: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "setup/done.html")]
struct DonePage {
    live: bool,
    token_file: String,
}

#[post("/setup/{step}")]
pub async fn submit(owner: Owner, step: Path<Step>, Form(typed): Form<Typed>) -> Result<HttpResponse, Stop> {
    owner.check(typed.get("token"))?;
    let mut setup = owner.state.setup.lock().await;
    let outcome = match (*step, typed.get("act")) {
        (Step::App, _) => {
            let described =
                setup.describe_app(typed.get("site"), typed.get("organization"), typed.get("public_url"));
            described.map(|registration| manifest(&owner, &registration))
        }
        (Step::Launch, "test") => {
            let outcome = setup.test_mention(typed.get("login")).await;
            return Ok(page(&owner, &mut setup, *step, &typed, Some(outcome)).await);
        }
        (Step::Launch, act) => finish(&owner, &mut setup, act == "live").await,
        (Step::People, _) => {
            let mut rows = typed.people();
            let outcome = match setup.suggest_ids(&mut rows).await {
                Ok(found) if found.is_empty() => match setup.set_people(&rows) {
                    Ok(()) => return Ok(onward()),
                    Err(setback) => Err(setback),
                },
                found => found.map(|found| format!("{} If that is right, continue.", found.join(" "))),
            };
            return Ok(page(&owner, &mut setup, *step, &Typed::of_people(rows), Some(outcome)).await);
        }
        (step, _) => save_step(&mut setup, step, &typed).await.map(|()| onward()),
    };
    Ok(or_again(&owner, &mut setup, *step, &typed, outcome).await)
}

async fn save_step(setup: &mut Setup, step: Step, typed: &Typed) -> Result<(), Setback> {
    match (step, typed.get("act")) {
        (Step::Chat, "discord") => {
            setup
                .connect_chat(Credentials::Discord {
                    api_url: DiscordConfig::usual_url(),
                    token: typed.get("secret"),
                })
                .await
        }
        (Step::Chat, "slack") => {
            let [bot_token, app_token] = ["secret", "app_token"].map(|name| typed.get(name));
            setup
                .connect_chat(Credentials::Slack { api_url: SlackConfig::usual_url(), bot_token, app_token })
                .await
        }
        (Step::Chat, _) => {
            let [homeserver, user, secret] = ["homeserver", "user", "secret"].map(|name| typed.get(name));
            setup.connect_chat(Credentials::Matrix { homeserver, user, secret }).await
        }
        (Step::Room, _) => {
            let room = Some(typed.get("other"))
                .filter(|other| !other.trim().is_empty())
                .unwrap_or(typed.get("room"));
            setup
                .choose_room(
                    room,
                    if typed.get("audience") == "internal" { Audience::Internal } else { Audience::Mixed },
                )
                .await
        }
        _ => setup.find_installations().await,
    }
}

/// GitHub takes a manifest only from a form that the operator's own browser posts.
fn manifest(owner: &Owner, registration: &Registration) -> HttpResponse {
    let here = owner.request.connection_info();
    let back = |path| format!("{}://{}/setup/{path}", here.scheme(), here.host());
    let mut action = registration.page();
    action.query_pairs_mut().append_pair("state", &owner.state.token);
    let manifest = registration.manifest(&back("created"), &back("installed")).to_string();
    let page = ManifestPage { action: action.into(), manifest, permissions: registration.permissions() };
    html::render_posting_to(&registration.host.web, StatusCode::OK, &page)
}

#[get("/setup/created")]
pub async fn created(owner: Owner, Query(back): Query<Typed>) -> Result<HttpResponse, Stop> {
    owner.check(back.get("state"))?;
    let mut setup = owner.state.setup.lock().await;
    let outcome = setup.convert_app(back.get("code")).await.map(|()| onward());
    Ok(or_again(&owner, &mut setup, Step::App, &back, outcome).await)
}

#[get("/setup/installed")]
pub async fn installed(owner: Owner) -> HttpResponse {
    let mut setup = owner.state.setup.lock().await;
    let outcome = setup.find_installations().await.map(|()| onward());
    or_again(&owner, &mut setup, Step::Install, &Typed::default(), outcome).await
}

async fn finish(owner: &Owner, setup: &mut Setup, live: bool) -> Result<HttpResponse, Setback> {
    let session = setup.finish(live, true).await?.unwrap_or_default();
    let mut response = html::render(
        StatusCode::OK,
        &DonePage { live, token_file: setup.admin_token_file().display().to_string() },
    );
    response.add_cookie(&session_cookie(&owner.request, session)).ok();
    // The connection must not outlive this server, or the next page would be asked of it.
    response.head_mut().set_connection_type(actix_web::http::ConnectionType::Close);
    owner.state.done.cancel();
    Ok(response)
}

fn onward() -> HttpResponse {
    html::redirect("/setup").finish()
}

async fn or_again(
    owner: &Owner,
    setup: &mut Setup,
    step: Step,
    typed: &Typed,
    outcome: Result<HttpResponse, Setback>,
) -> HttpResponse {
    match outcome {
        Ok(response) => response,
        Err(setback) => page(owner, setup, step, typed, Some(Err(setback))).await,
    }
}
