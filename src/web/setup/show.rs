//! The page for each step.

use crate::domain::base::provider::Provider;
use crate::github::Registration;
use crate::web::query::Typed;
use actix_web::http::StatusCode;
use actix_web::web::Query;
use actix_web::{HttpResponse, get};
use askama::Template;
use serde::Deserialize;
use strum::VariantArray;

use super::Owner;
use crate::chat::{Listed, Member, Slack};
use crate::ops::Rehearsal;
use crate::ops::setup::{Draft, Row, Setback, Setup, Step, Telling};
use crate::web::html::{self, filters};

/// For people who have not reviewed lately.
const SPARE_ROWS: usize = 2;

#[derive(Template)]
#[template(path = "setup/step.html")]
struct StepPage<'a> {
    step: Step,
    reached: Step,
    token: &'a str,
    draft: &'a Draft,
    typed: Typed,
    token_file: String,
    can_tell_the_operator: bool,
    /// A tone, and what to say.
    said: Option<(&'static str, String)>,
    found: Found,
}

/// What a step looks up before it is shown.
#[derive(Default)]
struct Found {
    rooms: Vec<Listed>,
    invitation: Option<String>,
    members: Vec<Member>,
    people: Vec<Row>,
    /// The evidence for each id that was filled in.
    suggestions: Vec<String>,
    teams: Vec<String>,
    rehearsal: Option<Rehearsal>,
}

impl StepPage<'_> {
    fn name(&self, step: &Step) -> &'static str {
        match step {
            Step::App => "GitHub App",
            Step::Install => "Install",
            Step::Chat => "Chat",
            Step::Room => "Room",
            Step::People => "People",
            Step::Launch => "Go live",
        }
    }

    /// The one that was just tried, or is in use, comes first.
    fn providers(&self) -> Vec<Provider> {
        let first = self.typed.get("act").parse().ok().or(self.draft.bot.as_ref().map(|bot| bot.id.provider));
        let mut providers = Provider::VARIANTS.to_vec();
        providers.sort_by_key(|provider| Some(*provider) != first);
        providers
    }

    /// The three forms share this field's name.
    fn secret(&self, provider: &Provider) -> &str {
        if self.typed.has("act", provider) { self.typed.get("secret") } else { "" }
    }

    fn has_address(&self) -> bool {
        self.draft.registration.as_ref().is_some_and(|app| app.addresses.is_some())
    }

    fn slack_link(&self) -> String {
        Slack::creation_link()
    }

    fn testable(&self) -> Vec<&str> {
        self.draft.people.iter().flatten().map(|person| person.login.as_str()).collect()
    }
}

#[derive(Deserialize)]
struct Wanted {
    step: Option<Step>,
}

#[get("/setup")]
pub async fn current(owner: Owner, wanted: Query<Wanted>) -> HttpResponse {
    let mut setup = owner.state.setup.lock().await;
    let shown = wanted.step.filter(|wanted| *wanted < setup.step()).unwrap_or(setup.step());
    let outcome = owner.state.outcome.lock().await.take();
    let attempt = owner.state.attempt.lock().await.clone().filter(|(step, _)| *step == shown);
    page(&owner, &mut setup, shown, attempt.map(|(_, typed)| typed), outcome).await
}

/// The form is shown as it was `typed`, or else as it was saved.
async fn page(
    owner: &Owner,
    setup: &mut Setup,
    shown: Step,
    typed: Option<Typed>,
    outcome: Option<Result<String, Setback>>,
) -> HttpResponse {
    let (mut found, is_fresh) = (Found::default(), typed.is_none());
    let mut typed = typed.unwrap_or_default();
    if is_fresh || shown != Step::People {
        add_saved(&setup.draft, &mut typed);
    }
    let looked = look_up(setup, shown, &typed, is_fresh, &mut found).await;
    let said = match (outcome, looked) {
        (Some(Err(setback)), _) | (_, Err(setback)) => Some(("bad", setback.to_string())),
        (outcome, Ok(())) => outcome.and_then(Result::ok).map(|words| ("good", words)),
    };
    let page = StepPage {
        step: shown,
        reached: setup.step(),
        token: &owner.state.token,
        draft: &setup.draft,
        typed,
        token_file: setup.admin_token_file().display().to_string(),
        can_tell_the_operator: setup.can_tell_the_operator(),
        said,
        found,
    };
    if shown == Step::Room {
        html::render_with_script(StatusCode::OK, &page)
    } else {
        html::render(StatusCode::OK, &page)
    }
}

/// A field that is there already comes first, and so is the one that is shown.
fn add_saved(draft: &Draft, typed: &mut Typed) {
    if let Some(Registration { host, organization, addresses, public, writes }) = &draft.registration {
        typed.add("organization", organization.as_deref().unwrap_or_default());
        typed.add("public_url", addresses.as_ref().map_or("", |addresses| addresses.home.as_str()));
        typed.add("site", &host.web);
        typed.add("public", public);
        typed.add("writes", writes);
    }
    if let Some(bot) = &draft.bot {
        let key = format!("{}_url", bot.id.provider);
        typed.add(if bot.id.provider == Provider::Matrix { "homeserver" } else { &key }, &bot.url);
    }
    if let Some((room, audience)) = &draft.room {
        typed.add("room", &room.id);
        typed.add("audience", audience);
        typed.add("timezone", draft.telling.timezone.as_deref().unwrap_or_default());
        typed.add("hours", draft.telling.hours.as_deref().unwrap_or_default());
    }
    typed.add("tell", draft.telling.tell);
    typed.add("hours", Telling::OFFICE_HOURS);
    typed.add("operator", draft.operator.as_deref().unwrap_or_default());
}

async fn look_up(
    setup: &mut Setup,
    shown: Step,
    typed: &Typed,
    is_fresh: bool,
    found: &mut Found,
) -> Result<(), Setback> {
    match shown {
        Step::App | Step::Install | Step::Chat => {}
        Step::Room => {
            found.rooms.extend(setup.draft.room.iter().map(|(saved, _)| saved.clone()));
            let (mut rooms, invitation) = setup.rooms().await?;
            rooms.extend(found.rooms.pop().filter(|saved| rooms.iter().all(|room| room.id != saved.id)));
            (found.rooms, found.invitation) = (rooms, invitation);
        }
        Step::People => {
            found.people = rows_of(typed);
            let drafted = if is_fresh { draft_people(setup, found).await } else { Ok(()) };
            found.people.retain(|row| row.iter().any(|cell| !cell.is_empty()));
            found.people.extend([(); SPARE_ROWS].map(|()| Default::default()));
            found.teams = setup.github_teams().await.unwrap_or_else(|_| setup.draft.teams.clone());
            found.members = setup.members().await?;
            drafted?;
        }
        Step::Launch => found.rehearsal = Some(setup.rehearse().await?),
    }
    Ok(())
}

async fn draft_people(setup: &Setup, found: &mut Found) -> Result<(), Setback> {
    let rows = &mut found.people;
    for person in setup.draft.people.iter().flatten() {
        let fits = setup.draft.bot.as_ref().is_some_and(|bot| person.is_on(bot));
        let [id, stand] = [&person.id, &person.stand].map(|given| {
            given.as_ref().filter(|_| fits).map(|account| account.id.clone()).unwrap_or_default()
        });
        rows.push([person.login.clone(), id, stand]);
    }
    let mut recent: Vec<_> = setup.recent_reviewers().await?.into_iter().map(|(login, _)| login).collect();
    recent.retain(|login| !rows.iter().any(|[listed, ..]| listed.eq_ignore_ascii_case(login.as_str())));
    // Somebody who has been left out once is not suggested again.
    let suggested = setup.suggest_by_profile(recent.iter().filter(|_| setup.step() == Step::People)).await;
    for login in recent {
        let id = suggested.iter().find(|(whose, ..)| *whose == login).map(|(_, id, _)| id.id.clone());
        rows.push([login.to_string(), id.unwrap_or_default(), String::new()]);
    }
    found.suggestions = suggested.into_iter().map(|(.., words)| words).collect();
    Ok(())
}

/// Login, chat id and Stand.
pub fn rows_of(typed: &Typed) -> Vec<Row> {
    let rows = typed.all("login").zip(typed.all("id")).zip(typed.all("stand"));
    rows.map(|((login, id), stand)| [login, id, stand].map(str::to_owned)).collect()
}

pub fn people_form(rows: Vec<Row>, operator: &str) -> Typed {
    let mut typed = Typed::default();
    typed.add("operator", operator);
    for (name, value) in rows.into_iter().flat_map(|row| ["login", "id", "stand"].into_iter().zip(row)) {
        typed.add(name, value);
    }
    typed
}
