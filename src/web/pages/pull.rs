//! One pull request: its verdict, each person's route, and all that has happened.

use crate::domain::base::ids::Login;
use crate::domain::base::outcome::Cause;
use crate::domain::messaging::audit::AuditKind;
use actix_web::web::{Form, Path};
use actix_web::{get, post};
use askama::Template;
use jiff::Timestamp;

use super::Page;
use super::viewer::{Frame, Viewer};
use super::words::{self, Tone};
use crate::api::Explanation;
use crate::domain::asks::answer::Declined;
use crate::domain::asks::reasons::Silence;
use crate::domain::base::subject::{PullRef, SubjectRef};
use crate::domain::review::verdict::Decision;
use crate::web::html::filters;
use crate::web::query::{PullPath, Typed};

#[derive(Template)]
#[template(path = "pages/pull.html")]
struct Pull {
    frame: Frame,
    all: Explanation,
    cost: String,
    timeline: Vec<Event>,
    offers_unpark: bool,
}

impl Pull {
    /// The latest time that they were pinged about it.
    fn pinged(&self, login: &Login) -> Option<Timestamp> {
        pings(&self.all, login).max()
    }

    /// What keeps its holder from hearing of a step.
    fn trouble(&self, login: &Login) -> Option<Cause> {
        let open = self.all.asks.iter().filter(|ask| ask.holder == *login && ask.end.is_none());
        open.filter_map(|ask| ask.trouble)
            .find(|trouble| trouble.needs_a_person())
            .map(|trouble| trouble.cause)
    }
}

fn pings<'a>(all: &'a Explanation, login: &'a Login) -> impl Iterator<Item = Timestamp> {
    all.asks
        .iter()
        .filter(move |ask| ask.holder == *login)
        .flat_map(|ask| &ask.pings)
        .filter_map(|ping| ping.told_at)
}

struct Event {
    at: Timestamp,
    tone: &'static str,
    what: String,
    detail: String,
}

#[get("/pulls/{owner}/{repo}/{number}")]
pub async fn show(viewer: Viewer, path: Path<PullPath>) -> Page {
    let (features, pull) = (&viewer.features, PullRef::from(&*path));
    let all = features.reviews.explain_to(&viewer.actor, &pull).await?;
    let offers_unpark = all.pull.verdict.parked_until().is_some()
        && features.asks.may_unpark(&viewer.actor, features.storage.key_of(&pull).await?.into()).await?;
    let (cost, timeline) = (all.pull.verdict.cost.facts().join(" · "), timeline(&all));
    viewer.show(|frame| Pull { frame, all, cost, timeline, offers_unpark }).await
}

#[post("/pulls/{owner}/{repo}/{number}/unpark")]
pub async fn unpark(viewer: Viewer, path: Path<PullPath>, Form(typed): Form<Typed>) -> Page {
    viewer.check_form(typed.get("token"))?;
    let pull = SubjectRef::Pull(PullRef::from(&*path));
    let reply = match viewer.features.people.subject_for(&viewer.actor, &pull).await? {
        Some(subject) => viewer.features.asks.unpark(&viewer.actor, subject).await?,
        None => Err(Declined::NothingOpen),
    };
    Ok(viewer.report(viewer.request.path().trim_end_matches("/unpark"), reply))
}

/// Newest first.
fn timeline(all: &Explanation) -> Vec<Event> {
    let mut events = Vec::new();
    let mut add = |at, tone, what, detail| events.push(Event { at, tone, what, detail });
    for ask in &all.asks {
        add(ask.opened_at, "info", format!("{}'s turn begins", ask.holder), ask.reason.words().to_owned());
        for response in &ask.responses {
            add(
                response.at,
                "info",
                format!("{} responds for {}", response.by, ask.holder),
                response.act.clone(),
            );
        }
        if let Some((at, end)) = ask.ended_at.zip(ask.end) {
            add(at, "plain", format!("{}'s turn ends", ask.holder), end.to_string());
        }
    }
    for entry in &all.audit {
        let (who, target) = (words::text_of(&entry.requested), words::text_of(&entry.target));
        let place = entry.room.as_ref().map(|room| format!(" in {room}")).unwrap_or_default();
        let detail = match entry.reason.filter(|_| !entry.outcome.is_told()) {
            Some(cause) => format!("{}. {}", cause.problem(), cause.fix()),
            None => format!("{target}{place}"),
        };
        let what = match entry.kind {
            _ if entry.requested.is_some() => format!("Notice for {who}"),
            AuditKind::Card => "Card".to_owned(),
            _ => "Alert".to_owned(),
        };
        add(entry.at, entry.outcome.tone(), format!("{what}: {}", entry.outcome), detail);
    }
    // These two say only what the entries around them show.
    let is_news =
        |decision: &&Decision| !matches!(decision.silence, Silence::AlreadyTold | Silence::NotTheirTurn);
    for decision in all.decisions.iter().filter(is_news) {
        let Decision { at, login, silence } = decision;
        let waits = matches!(silence, Silence::Grace | Silence::Backlog | Silence::WaitingForChecks);
        let what = match pings(all, login).next() {
            _ if waits => format!("The ping for {login} waits"),
            Some(_) => format!("Nothing new for {login}"),
            None => format!("No ping for {login}"),
        };
        add(*at, "plain", what, silence.to_string());
    }
    events.sort_by_key(|event| event.at);
    events.reverse();
    events
}
