//! Asking the map, and settling what it is unsure of.

use actix_web::http::StatusCode;
use actix_web::web::Form;
use actix_web::{get, post};
use askama::Template;
use serde::Deserialize;

use super::viewer::{Frame, Viewer};
use super::{Page, Stop, words};
use crate::api::map::{Answer, Done, Index, Review};
use crate::domain::people::correction::Corrected;
use crate::domain::people::fact::Predicate;
use crate::people::{Correction, Question};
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
    corrections: Vec<(String, Corrected)>,
}

#[derive(Template)]
#[template(path = "pages/confirm.html")]
struct ConfirmPage {
    frame: Frame,
    fields: Fields,
    words: String,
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
    let corrections = viewer.features.people.corrections().await?;
    viewer.show(|frame| ReviewPage { frame, review: unsettled, corrections }).await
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
    #[serde(default)]
    confirmed: bool,
}

/// A correction is first only described, on a page whose form confirms it.
#[post("/map/review")]
pub async fn correct(viewer: Viewer, Form(fields): Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    let (people, by) = (&viewer.as_operator()?.people, viewer.actor.account().map(|_| viewer.actor.label()));
    let (id, other) = (fields.id.clone(), fields.other.clone());
    let correction = match (fields.act.as_str(), fields.predicate) {
        ("merge", _) => Correction::Merge { id, into: other },
        ("split", _) => Correction::Split { id, from: other },
        ("role", _) => Correction::Role { id, role: other },
        ("drop", Some(predicate)) => Correction::Drop { subject: id, predicate, object: Some(other) },
        ("undo", _) => Correction::Undo { id: Some(id) },
        _ => return Err(Stop::new(StatusCode::BAD_REQUEST, "A fact can be merged, split or dropped.")),
    };
    let done = match fields.confirmed {
        true => people.correct_map(by, &correction).await,
        false => match people.preview_correction(&correction).await {
            Ok(Done { changed: 1.., notes }) => {
                return viewer.show(|frame| ConfirmPage { frame, fields, words: notes.join(" ") }).await;
            }
            nothing => nothing,
        },
    };
    let outcome = done.map(|done| done.notes.join(" "));
    Ok(viewer.report_keeping("/map/review", outcome, &fields.id, &[(&fields.act, &fields.other)]))
}
