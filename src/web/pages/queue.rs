//! What is waiting for one person, and what they can do about it.

use actix_web::http::StatusCode;
use actix_web::web::{Form, Path};
use actix_web::{get, post};
use askama::Template;
use jiff::Timestamp;
use serde::Deserialize;

use super::preferences::OwnSettings;
use super::viewer::{Frame, Viewer};
use super::words::{self, Tone};
use super::{Page, Stop};
use crate::api::AskView;
use crate::asks::{Queue, Reply};
use crate::domain::asks::answer::Declined;
use crate::domain::asks::availability::LeaveChange;
use crate::domain::asks::why::Reason;
use crate::domain::base::choice::{Choice, TAPS};
use crate::domain::base::ids::AskId;
use crate::domain::base::subject::{Stored, SubjectRef};
use crate::domain::base::when::{Day, When};
use crate::domain::base::words::{counted, moment};
use crate::domain::people::clearance::INCOMPLETE;
use crate::shared::Error;
use crate::web::html::filters;
use crate::web::query;

#[derive(Template)]
#[template(path = "pages/queue.html")]
struct QueuePage {
    frame: Frame,
    queue: Queue,
    shows: Shows,
    /// Those that the viewer holds. An operator may answer the others, but not take them over.
    held: Vec<AskId>,
    /// Until when, for each ask whose pull request somebody has parked.
    parked: Vec<(AskId, Timestamp)>,
    /// The viewer is in the map, which is what leave takes.
    is_known: bool,
    /// Why some asks are not shown.
    left_out: Option<String>,
    settings: Option<OwnSettings>,
}

#[derive(PartialEq)]
enum Shows {
    /// That of whoever was typed, or else the viewer's own.
    Queue(String),
    /// The asks of one notice.
    Notice,
}

impl QueuePage {
    fn person(&self) -> &str {
        match &self.shows {
            Shows::Queue(person) => person,
            Shows::Notice => "",
        }
    }

    fn parked_until(&self, ask: &AskView) -> Option<String> {
        self.parked.iter().find(|(id, _)| *id == ask.id).map(|(_, until)| self.local(until))
    }

    fn local(&self, at: &Timestamp) -> String {
        moment(*at, &self.queue.zone)
    }

    /// Chat shows an address in full, where a page can name it.
    fn with_link<'a>(&self, ask: &'a AskView) -> Option<(&'a str, &'a str)> {
        let link = ask.difference.as_deref()?;
        Some((ask.detail.strip_suffix(link)?.strip_suffix("what changed: ")?, link))
    }
}

#[derive(Deserialize)]
struct Whose {
    person: Option<String>,
}

#[get("/queue")]
pub async fn show(viewer: Viewer) -> Page {
    let Whose { person } = query::whole(&viewer.request)?;
    let asks = &viewer.features.asks;
    let (queue, typo) = match asks.queue(&viewer.actor, person.as_deref()).await {
        Err(Error::NotFound(_)) => {
            let typed = person.as_deref().unwrap_or_default();
            let own = asks.queue(&viewer.actor, None).await?;
            let doubt = viewer.features.people.doubt_about(&viewer.actor, typed).await?;
            (Queue { asks: Vec::new(), own: false, name: typed.into(), ..own }, doubt)
        }
        queue => (queue?, None),
    };
    let held = if queue.own { ids(&queue) } else { Vec::new() };
    page(&viewer, queue, Shows::Queue(person.unwrap_or_default()), held, typo).await
}

/// Where the opaque link in a bare ask leads.
#[get("/n/{notice}")]
pub async fn notice(viewer: Viewer, id: Path<String>) -> Page {
    let asks = viewer.features.asks.asks_behind(&viewer.actor, &id.as_str().into()).await?;
    let own = viewer.features.asks.queue(&viewer.actor, None).await?;
    let held = ids(&own);
    page(&viewer, Queue { asks, own: false, ..own }, Shows::Notice, held, None).await
}

fn ids(queue: &Queue) -> Vec<AskId> {
    queue.asks.iter().map(|ask| ask.id.clone()).collect()
}

fn subject(ask: &AskView) -> SubjectRef {
    SubjectRef::from(Stored { repo: ask.repo.clone(), number: ask.number })
}

async fn page(
    viewer: &Viewer,
    mut queue: Queue,
    shows: Shows,
    held: Vec<AskId>,
    typo: Option<String>,
) -> Page {
    let left_out = keep_visible(viewer, &mut queue.asks).await?.or(typo);
    let mut parked = Vec::new();
    for ask in queue.asks.iter().filter(|ask| ask.end.is_none()) {
        let SubjectRef::Pull(pull) = subject(ask) else { continue };
        match viewer.features.reviews.pull(&pull).await {
            Ok(pull) => parked.extend(pull.verdict.parked_until().map(|until| (ask.id.clone(), until))),
            Err(Error::NotFound(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    let is_known = viewer.actor.entity().is_some();
    let settings = OwnSettings::of(&viewer.features.map.context().await?.map, &viewer.actor);
    viewer.show(|frame| QueuePage { frame, queue, shows, held, parked, is_known, left_out, settings }).await
}

/// Takes out the asks in repositories that the viewer may not see, and says so if there were any.
async fn keep_visible(viewer: &Viewer, asks: &mut Vec<AskView>) -> Result<Option<String>, Stop> {
    let repos = asks.iter().filter_map(|ask| subject(ask).repo().cloned()).collect();
    let clearance = viewer.features.people.visibility.of(viewer.actor.onlooker(), repos).await?;
    let before = asks.len();
    asks.retain(|ask| clearance.covers_subject(&subject(ask)));
    Ok(match before - asks.len() {
        0 => None,
        _ if clearance.is_incomplete() => Some(INCOMPLETE.to_owned()),
        hidden => Some(format!(
            "Not shown: {} in repositories that GitHub does not let you read.",
            counted(hidden as u32, "pull request")
        )),
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    token: String,
    next: String,
    act: String,
    to: String,
    from: String,
    until: String,
}

impl Fields {
    fn booking(&self) -> Result<LeaveChange, Declined> {
        let from = (!self.from.trim().is_empty()).then(|| day(&self.from)).transpose()?;
        Ok(LeaveChange::Book { from, until: day(&self.until)? })
    }
}

fn day(typed: &str) -> Result<Day, Declined> {
    typed.trim().parse().map(Day::Date).map_err(|_| Declined::BadDay)
}

#[post("/asks/{id}")]
pub async fn respond(viewer: Viewer, id: Path<String>, fields: Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    let id = AskId::from(id.as_str());
    let typed = [("to", &*fields.to), ("until", &*fields.until)];
    let report = |reply: Reply| viewer.report_keeping(&fields.next, reply, id.as_str(), &typed);
    let choice = match fields.act.as_str() {
        "unpark" => Choice::Park(None),
        "pass" => Choice::Pass(Some(fields.to.trim().to_owned()).filter(|to| !to.is_empty())),
        "park" => match day(&fields.until) {
            Ok(until) => Choice::Park(Some(When::On(until))),
            Err(_) => return Ok(report(Err(Declined::BadTime))),
        },
        act => match TAPS.iter().find(|tap| tap.word == act) {
            Some(tap) => tap.choice.clone(),
            None => {
                return Err(Stop::new(
                    StatusCode::BAD_REQUEST,
                    "That is nothing that can be done with an ask.",
                ));
            }
        },
    };
    let asks = &viewer.features.asks;
    let act = asks.respond(&viewer.actor, &id, &choice);
    Ok(report(asks.and_replan(&viewer.actor, Some(&id), act).await?))
}

#[post("/away")]
pub async fn away(viewer: Viewer, fields: Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    let change = match fields.act.as_str() {
        "back" => Ok(LeaveChange::Back),
        "cancel" => Ok(LeaveChange::Cancel),
        _ => fields.booking(),
    };
    let outcome = match change {
        Ok(change) => {
            let asks = &viewer.features.asks;
            asks.and_replan(&viewer.actor, None, asks.set_leave(&viewer.actor, change)).await?
        }
        Err(declined) => Err(declined),
    };
    Ok(viewer.report_keeping("/queue", outcome, "away", &[("from", &fields.from), ("until", &fields.until)]))
}
