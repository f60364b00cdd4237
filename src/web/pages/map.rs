//! Asking the map, and settling what it is unsure of.

use actix_web::http::StatusCode;
use actix_web::web::Form;
use actix_web::{get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::{Page, Stop, words};
use crate::api::map::{Answer, Index, Review};
use crate::domain::people::fact::{Fact, Predicate};
use crate::domain::people::observation::Observation;
use crate::people::{Correction, Question, Report};
use crate::web::html::filters;
use crate::web::query;

const QUESTIONS: [(Question, &str); 5] = [
    (Question::Who, "Who is"),
    (Question::Room, "Who is in the room"),
    (Question::Owner, "Who owns"),
    (Question::Where, "Where do people discuss"),
    (Question::Reach, "Where do I reach"),
];

#[derive(Template)]
#[template(path = "pages/map.html")]
struct MapPage {
    frame: Frame,
    question: Question,
    about: String,
    answer: Option<Answer>,
    index: Index,
}

#[derive(Template)]
#[template(path = "pages/review.html")]
struct ReviewPage {
    frame: Frame,
    review: Review,
}

#[derive(Deserialize)]
struct Asked {
    question: Option<Question>,
    #[serde(default)]
    about: String,
}

fn who(id: &impl ToString) -> String {
    words::address("/map", [("about", &*id.to_string())])
}

/// A link's two ends, with the one that a merge would move first.
fn ends(link: &Fact) -> (&str, &str) {
    let (subject, object) = (link.subject.as_str(), link.object.as_str());
    if link.subject.on("github").is_some() && !object.starts_with("name:") {
        (object, subject)
    } else {
        (subject, object)
    }
}

#[get("/map")]
pub async fn show(viewer: Viewer) -> Page {
    let (features, caller) = (viewer.as_operator()?, &viewer.actor);
    let Asked { question, about } = query::whole(&viewer.request)?;
    let question = question.unwrap_or(Question::Who);
    let answer = match about.as_str() {
        "" => None,
        about => Some(features.people.ask_map(caller, question, about, None).await?),
    };
    let index = features.people.map_index(caller, None).await?;
    viewer.show(|frame| MapPage { frame, question, about, answer, index }).await
}

#[get("/map/review")]
pub async fn review(viewer: Viewer) -> Page {
    let unsettled = viewer.as_operator()?.people.review_map().await?;
    viewer.show(|frame| ReviewPage { frame, review: unsettled }).await
}

#[derive(Deserialize)]
pub struct Fields {
    #[serde(default)]
    token: String,
    act: String,
    id: String,
    #[serde(default)]
    other: String,
    predicate: Option<Predicate>,
}

#[post("/map/review")]
pub async fn correct(viewer: Viewer, fields: Form<Fields>) -> Page {
    let Fields { token, act, id, other, predicate } = fields.into_inner();
    viewer.check_form(&token)?;
    let (features, by) = (viewer.as_operator()?, viewer.actor.account().map(|_| viewer.actor.label()));
    let done = match (act.as_str(), predicate) {
        ("merge", _) => features.people.correct_map(by, &Correction::Merge { id, into: other }).await,
        ("split", _) => features.people.correct_map(by, &Correction::Split { id, from: other }).await,
        ("drop", Some(predicate)) => {
            features
                .people
                .correct_map(by, &Correction::Drop { subject: id, predicate, object: Some(other) })
                .await
        }
        ("role", _) => {
            let role = Observation {
                subject: id,
                predicate: Predicate::Role,
                object: other,
                detail: None,
                confidence: None,
                expires_in: None,
            };
            features
                .people
                .report(&viewer.actor, &Report { room: None, observations: vec![role], retract: false })
                .await
        }
        _ => return Err(Stop::new(StatusCode::BAD_REQUEST, "A fact can be merged, split or dropped.")),
    };
    Ok(viewer
        .report("/map/review", done.map(|done| done.notes.into_iter().next().unwrap_or("Noted.".into()))))
}
