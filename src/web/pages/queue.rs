//! What is waiting for one person, and what they can do about it.

use actix_web::http::StatusCode;
use actix_web::web::{Form, Path};
use actix_web::{get, post};
use askama::Template;
use jiff::Timestamp;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::words::{self, Tone};
use super::{Page, Stop};
use crate::api::AskView;
use crate::asks::Queue;
use crate::domain::asks::answer::Declined;
use crate::domain::asks::availability::LeaveChange;
use crate::domain::asks::why::Reason;
use crate::domain::base::choice::{Choice, TAPS};
use crate::domain::base::ids::AskId;
use crate::domain::base::subject::{Stored, SubjectRef};
use crate::domain::base::when::{Day, When};
use crate::domain::base::words::{counted, moment};
use crate::domain::people::clearance::INCOMPLETE;
use crate::web::html::filters;
use crate::web::query;

#[derive(Template)]
#[template(path = "pages/queue.html")]
struct QueuePage {
    frame: Frame,
    queue: Queue,
    /// Its own address, to come back to.
    here: String,
    /// The viewer has a queue of their own, and this is it.
    own: bool,
    person: String,
    /// It shows the asks of one notice.
    linked: bool,
    /// Why some asks are not shown.
    left_out: Option<String>,
}

impl QueuePage {
    fn local(&self, at: &Timestamp) -> String {
        moment(*at, &self.queue.zone)
    }

    /// Chat shows an address in full, where a page can name it.
    fn with_link<'a>(&self, ask: &'a AskView) -> Option<(&'a str, &'a str)> {
        let link = ask.difference.as_deref()?;
        Some((ask.detail.strip_suffix(link)?, link))
    }
}

#[derive(Deserialize)]
struct Whose {
    person: Option<String>,
}

#[get("/queue")]
pub async fn show(viewer: Viewer) -> Page {
    let Whose { person } = query::whole(&viewer.request)?;
    let mut queue = viewer.features.asks.queue(&viewer.actor, person.as_deref()).await?;
    let left_out = keep_visible(&viewer, &mut queue.asks).await?;
    let own = queue.own;
    let (here, person) = (words::same_filters(&viewer.request, "/queue", None), person.unwrap_or_default());
    viewer.show(|frame| QueuePage { frame, queue, here, own, person, linked: false, left_out }).await
}

/// Where the opaque link in a bare ask leads.
#[get("/n/{notice}")]
pub async fn notice(viewer: Viewer, id: Path<String>) -> Page {
    let mut asks = viewer.features.asks.asks_behind(&viewer.actor, &id.as_str().into()).await?;
    let left_out = keep_visible(&viewer, &mut asks).await?;
    let queue = Queue { asks, ..viewer.features.asks.queue(&viewer.actor, None).await? };
    let here = viewer.request.path().to_owned();
    viewer
        .show(|frame| QueuePage {
            frame,
            queue,
            here,
            own: false,
            person: String::new(),
            linked: true,
            left_out,
        })
        .await
}

/// Takes out the asks in repositories that the viewer may not see, and says so if there were any.
async fn keep_visible(viewer: &Viewer, asks: &mut Vec<AskView>) -> Result<Option<String>, Stop> {
    let subject = |ask: &AskView| SubjectRef::from(Stored { repo: ask.repo.clone(), number: ask.number });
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
    let choice = match fields.act.as_str() {
        "pass" => Choice::Pass(Some(fields.to.trim().to_owned()).filter(|to| !to.is_empty())),
        "park" => match day(&fields.until) {
            Ok(until) => Choice::Park(Some(When::On(until))),
            Err(_) => return Ok(viewer.report(&fields.next, Err::<String, _>(Declined::BadTime))),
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
    Ok(viewer.report(&fields.next, asks.and_replan(&viewer.actor, Some(&id), act).await?))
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
    Ok(viewer.report("/queue", outcome))
}
