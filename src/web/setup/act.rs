//! What each step's form does.

use actix_web::http::StatusCode;
use actix_web::web::{Form, Path};
use actix_web::{HttpResponse, post};
use askama::Template;
use url::Url;

use super::show::{page, people_form, rows_of};
use super::{Owner, github};
use crate::config::{DiscordConfig, SlackConfig};
use crate::domain::people::roster::Audience;
use crate::ops::setup::{Credentials, NewApp, Setback, Setup, Step, web_address};
use crate::web::html;
use crate::web::pages::{Stop, session_cookie};
use crate::web::query::Typed;

#[derive(Template)]
#[template(path = "setup/done.html")]
struct DonePage {
    live: bool,
    token_file: String,
    bot: Option<String>,
}

#[post("/setup/{step}")]
pub async fn submit(owner: Owner, step: Path<Step>, Form(typed): Form<Typed>) -> Result<HttpResponse, Stop> {
    owner.check(typed.get("token"))?;
    let (step, mut setup) = (*step, owner.state.setup.lock().await);
    // An old tab cannot skip a step, or describe an App that exists.
    if step > setup.step() || (step == Step::App && setup.draft.app.is_some()) {
        return Ok(owner.onward(None).await);
    }
    let outcome = match (step, typed.get("act")) {
        (Step::App, "") => {
            let [site, organization, home] =
                ["site", "organization", "public_url"].map(|name| typed.get(name));
            match setup.describe_app(site, organization, home, typed.get("public") == "true") {
                Ok(registration) => return Ok(github::manifest(&owner, &registration)),
                Err(setback) => Err(setback),
            }
        }
        (Step::App, "fetch") => {
            let code = setup.draft.code.clone().unwrap_or_default();
            let outcome = setup.convert_app(&code).await;
            return Ok(owner.onward(outcome.err().map(Err)).await);
        }
        (Step::App, _) => adopt(&mut setup, &typed).await,
        (Step::Install, _) => setup.find_installations().await,
        (Step::Chat, provider) => connect(&mut setup, provider, &typed).await,
        (Step::Room, _) => {
            let other = Some(typed.get("other")).filter(|other| !other.trim().is_empty());
            let audience =
                if typed.has("audience", "internal") { Audience::Internal } else { Audience::Mixed };
            setup.choose_room(other.unwrap_or(typed.get("room")), audience).await
        }
        (Step::People, _) => return Ok(save_people(&owner, &mut setup, &typed).await),
        (Step::Launch, "test") => {
            return Ok(owner.onward(Some(setup.test_mention(typed.get("login")).await)).await);
        }
        (Step::Launch, act) => match finish(&owner, &mut setup, act == "live").await {
            Ok(done) => return Ok(done),
            Err(setback) => Err(setback),
        },
    };
    Ok(match outcome {
        Ok(()) => owner.onward(None).await,
        Err(setback) => page(&owner, &mut setup, step, Some(typed), Some(Err(setback))).await,
    })
}

async fn adopt(setup: &mut Setup, typed: &Typed) -> Result<(), Setback> {
    let given = |name| Some(typed.get(name).trim().to_owned()).filter(|text| !text.is_empty());
    let app = NewApp {
        id: NewApp::id(typed.get("app_id"))?,
        private_key: typed.get("private_key").replace("\r\n", "\n"),
        webhook_secret: given("webhook_secret"),
        client: given("client_id").zip(given("client_secret")),
    };
    setup.adopt_app(app).await
}

async fn connect(setup: &mut Setup, provider: &str, typed: &Typed) -> Result<(), Setback> {
    let api_url = |name, usual: Url| match typed.get(name).trim() {
        "" => Ok(usual),
        address => web_address(address, "The API's address"),
    };
    let [homeserver, user, secret, app_token] =
        ["homeserver", "user", "secret", "app_token"].map(|name| typed.get(name));
    let credentials = match provider {
        "discord" => Credentials::Discord {
            api_url: api_url("discord_url", DiscordConfig::usual_url())?,
            token: secret,
        },
        "slack" => Credentials::Slack {
            api_url: api_url("slack_url", SlackConfig::usual_url())?,
            bot_token: secret,
            app_token,
        },
        _ => Credentials::Matrix { homeserver, user, secret },
    };
    setup.connect_chat(credentials).await
}

/// What is only suggested, or is not in the room, is shown once more before it is kept.
async fn save_people(owner: &Owner, setup: &mut Setup, typed: &Typed) -> HttpResponse {
    let (mut rows, mut some_absent) = (rows_of(typed), false);
    let saving = async {
        if let suggestions @ [_, ..] = &setup.suggest_ids(&mut rows).await?[..] {
            return Ok(Some(format!("{} If that is right, continue.", suggestions.join(" "))));
        }
        let people = setup.read_people(&rows)?;
        if let Some(absent) = setup.absentees(&people).await?.filter(|_| !typed.has("keep_absent", "true")) {
            some_absent = true;
            return Err(absent);
        }
        setup.set_people(people, typed.get("operator")).map(|()| None)
    };
    let Some(outcome) = saving.await.transpose() else { return owner.onward(None).await };
    let mut again = people_form(rows, typed.get("operator"));
    again.add("some_absent", some_absent);
    page(owner, setup, Step::People, Some(again), Some(outcome)).await
}

async fn finish(owner: &Owner, setup: &mut Setup, live: bool) -> Result<HttpResponse, Setback> {
    let session = setup.finish(live, true).await?.unwrap_or_default();
    let token_file = setup.admin_token_file().display().to_string();
    let mut response =
        html::render(StatusCode::OK, &DonePage { live, token_file, bot: setup.bot_for_stands() });
    response.add_cookie(&session_cookie(&owner.request, session)).ok();
    // The connection must not outlive this server, or the next page would be asked of it.
    response.head_mut().set_connection_type(actix_web::http::ConnectionType::Close);
    owner.state.done.cancel();
    Ok(response)
}
