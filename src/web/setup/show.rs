//! The page for each step.

use actix_web::http::StatusCode;
use actix_web::web::Query;
use actix_web::{HttpResponse, get};
use askama::Template;
use serde::Deserialize;
use strum::VariantArray;

use super::{Owner, Typed};
use crate::chat::{Listed, Member, Slack};
use crate::ops::Rehearsal;
use crate::ops::setup::{Draft, Setback, Setup, Step};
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
    typed: &'a Typed,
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
    people: Vec<[String; 3]>,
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
    page(&owner, &mut setup, shown, &Typed::default(), None).await
}

/// After a setback, the form is shown as it was filled in.
pub async fn page(
    owner: &Owner,
    setup: &mut Setup,
    shown: Step,
    typed: &Typed,
    outcome: Option<Result<String, Setback>>,
) -> HttpResponse {
    let mut found = Found::default();
    let looked = look_up(setup, shown, typed, &mut found).await;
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
        said,
        found,
    };
    html::render(StatusCode::OK, &page)
}

async fn look_up(setup: &mut Setup, shown: Step, typed: &Typed, found: &mut Found) -> Result<(), Setback> {
    match shown {
        Step::App | Step::Install | Step::Chat => {}
        Step::Room => (found.rooms, found.invitation) = setup.rooms().await?,
        Step::People => {
            found.people = typed.people();
            let drafted =
                if found.people.is_empty() { draft_people(setup, &mut found.people).await } else { Ok(()) };
            found.people.retain(|row| row.iter().any(|cell| !cell.is_empty()));
            found.people.extend([(); SPARE_ROWS].map(|()| Default::default()));
            found.members = setup.members().await?;
            drafted?;
        }
        Step::Launch => found.rehearsal = Some(setup.rehearse().await?),
    }
    Ok(())
}

async fn draft_people(setup: &Setup, rows: &mut Vec<[String; 3]>) -> Result<(), Setback> {
    for person in setup.draft.people.iter().flatten() {
        let [id, stand] = [&person.id, &person.stand]
            .map(|given| given.as_ref().map(|account| account.id.clone()).unwrap_or_default());
        rows.push([person.login.clone(), id, stand]);
    }
    for (login, _) in setup.recent_reviewers().await? {
        if !rows.iter().any(|[listed, ..]| listed.eq_ignore_ascii_case(login.as_str())) {
            rows.push([login.to_string(), String::new(), String::new()]);
        }
    }
    Ok(())
}
