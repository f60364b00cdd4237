//! What each step's form does.

use actix_web::web::{Form, Path};
use actix_web::{HttpResponse, post};
use url::Url;

use super::Owner;
use super::finish::finish;
use super::show::{people_form, rows_of};
use crate::config::{DiscordConfig, SlackConfig};
use crate::domain::people::roster::Audience;
use crate::ops::setup::{AppRights, Credentials, NewApp, Setback, Setup, Step, Tell, Telling, web_address};
use crate::web::html;
use crate::web::pages::Stop;
use crate::web::query::Typed;

#[post("/setup/{step}")]
pub async fn submit(owner: Owner, step: Path<Step>, Form(typed): Form<Typed>) -> Result<HttpResponse, Stop> {
    owner.check(typed.get("token"))?;
    let (step, mut setup) = (*step, owner.state.setup.lock().await);
    // An old tab cannot skip a step, or describe an App that exists.
    let is_too_late = step == Step::App && setup.draft.app.is_some() && typed.get("act") != "address";
    if step > setup.step() || is_too_late {
        return Ok(owner.onward(None).await);
    }
    let outcome = match (step, typed.get("act")) {
        (Step::App, "") => {
            let [site, organization, home] =
                ["site", "organization", "public_url"].map(|name| typed.get(name));
            let rights =
                AppRights { public: typed.get("public") == "true", writes: typed.get("writes") == "true" };
            match setup.describe_app(site, organization, home, rights) {
                Ok(_) => {
                    *owner.state.attempt.lock().await = None;
                    return Ok(html::redirect("/setup/manifest").finish());
                }
                Err(setback) => Err(setback),
            }
        }
        (Step::App, "fetch") => {
            let code = setup.draft.code.clone().unwrap_or_default();
            let outcome = setup.convert_app(&code).await;
            return Ok(owner.onward(outcome.err().map(Err)).await);
        }
        (Step::App, "address") => match setup.correct_address(typed.get("public_url")).await {
            Ok(words) => return Ok(owner.onward(Some(Ok(words))).await),
            Err(setback) => Err(setback),
        },
        (Step::App, _) => adopt(&mut setup, &typed).await,
        (Step::Install, _) => setup.find_installations().await,
        (Step::Chat, provider) => connect(&mut setup, provider, &typed).await,
        (Step::Room, _) => choose_room(&mut setup, &typed).await,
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
        Err(setback) => owner.again(step, typed, Err(setback)).await,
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

async fn choose_room(setup: &mut Setup, typed: &Typed) -> Result<(), Setback> {
    let room = if typed.get("other").trim().is_empty() { typed.get("room") } else { typed.get("other") };
    let audience = if typed.has("audience", "internal") { Audience::Internal } else { Audience::Mixed };
    let tell = if typed.has("tell", &Tell::Room) { Tell::Room } else { Tell::Direct };
    setup.choose_room(room, audience, Telling::new(tell, typed.get("timezone"), typed.get("hours"))?).await
}

/// What is only suggested, or is not in the room, is shown once more before it is kept.
async fn save_people(owner: &Owner, setup: &mut Setup, typed: &Typed) -> HttpResponse {
    let (mut rows, mut some_absent) = (rows_of(typed), false);
    let saving = async {
        setup.choose_teams(&typed.all("team").collect::<Vec<_>>()).await?;
        if let suggestions @ [_, ..] = &setup.suggest_ids(&mut rows).await?[..] {
            return Ok(Some(format!("{} If that is right, continue.", suggestions.join(" "))));
        }
        let people = setup.read_people(&rows).await?;
        let absent = setup.absent_ids(&people).await?;
        some_absent = !absent.is_empty();
        if let Some(setback) = setup.not_in_the_room(&absent)
            && !typed.has("keep_absent", "true")
        {
            return Err(setback);
        }
        setup.set_people(people, typed.get("operator")).await.map(|()| None)
    };
    let Some(outcome) = saving.await.transpose() else { return owner.onward(None).await };
    let mut again = people_form(rows, typed.get("operator"));
    again.add("some_absent", some_absent);
    owner.again(Step::People, again, outcome).await
}
