//! `/api/v1/map`

use actix_web::web::{Data, Json, Path, ReqData};
use actix_web::{HttpRequest, get, post};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Answer;
use crate::api::map::{self, Done, Dossier, Index, News, Review, RosterEntries};
use crate::domain::people::principal::Principal;
use crate::people::{Correction, Import, People, Question, Report};
use crate::web::caller::Operator;
use crate::web::problem::Problem;
use crate::web::query;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct About {
    /// A name, a native id, a room, or some work such as `acme/api#7` or `acme/api:/src/auth/`.
    about: String,
    /// The room that the answer is for. An agent must name one.
    room: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Here {
    /// The room that the answer is for. An agent must name one.
    room: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Since {
    /// The room that the answer is for. An agent must name one.
    room: Option<String>,
    /// The `as_of` of the call before. The default is a day ago.
    since: Option<Timestamp>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Person {
    /// A name or a native id.
    person: String,
}

/// Ask the map. A miss has no matches, and says when each source was last read
#[utoipa::path(get, path = "/map/{question}", params(("question" = inline(Question), Path), About), responses(
    (status = 200, description = "The answer", body = map::Answer),
    (status = 403, description = "The token's agent is not in that room", body = Problem),
))]
#[get("/map/{question}")]
pub async fn ask(
    people: Data<People>,
    caller: ReqData<Principal>,
    question: Path<Question>,
    request: HttpRequest,
) -> Answer<map::Answer> {
    let About { about, room } = query::whole(&request)?;
    Ok(Json(people.ask_map(&caller, *question, &about, room.as_deref()).await?))
}

/// A few dozen lines: priorities, unknowns, recent people, active rooms and open work
#[utoipa::path(get, path = "/map/index", params(Here), responses((status = 200, description = "The index", body = Index)))]
#[get("/map/index")]
pub async fn index(people: Data<People>, caller: ReqData<Principal>, request: HttpRequest) -> Answer<Index> {
    let Here { room } = query::whole(&request)?;
    Ok(Json(people.map_index(&caller, room.as_deref()).await?))
}

/// Only what has changed
#[utoipa::path(get, path = "/map/changes", params(Since), responses((status = 200, description = "The changes", body = News)))]
#[get("/map/changes")]
pub async fn changes(people: Data<People>, caller: ReqData<Principal>, request: HttpRequest) -> Answer<News> {
    let Since { room, since } = query::whole(&request)?;
    Ok(Json(people.map_news(&caller, room.as_deref(), since).await?))
}

/// Record what was seen. A repeat changes nothing
#[utoipa::path(post, path = "/map/observations", request_body = Report, responses(
    (status = 200, description = "Recorded", body = Done),
    (status = 422, description = "Nothing was recorded", body = Problem),
))]
#[post("/map/observations")]
pub async fn observe(people: Data<People>, caller: ReqData<Principal>, report: Json<Report>) -> Answer<Done> {
    Ok(Json(people.report(&caller, &report).await?))
}

/// Unknowns, candidate links and contradictions
#[utoipa::path(get, path = "/map/review", responses((status = 200, description = "What is unsettled", body = Review)))]
#[get("/map/review")]
pub async fn review(people: Operator<People>) -> Answer<Review> {
    Ok(Json(people.review_map().await?))
}

/// Say what a merge, split, role, drop or forget would do, and change nothing
#[utoipa::path(post, path = "/map/preview", request_body = Correction, responses((status = 200, description = "What it would do", body = Done)))]
#[post("/map/preview")]
pub async fn preview(people: Operator<People>, correction: Json<Correction>) -> Answer<Done> {
    Ok(Json(people.preview_correction(&correction).await?))
}

/// Merge, split, role, drop, undo, forget, admit or sweep
#[utoipa::path(post, path = "/map/settle", operation_id = "settle", request_body = Correction, responses((status = 200, description = "Done", body = Done)))]
#[post("/map/settle")]
pub async fn correct(people: Operator<People>, correction: Json<Correction>) -> Answer<Done> {
    Ok(Json(people.correct_map(None, &correction).await?))
}

/// Preview or apply another tool's list of people
#[utoipa::path(post, path = "/map/import", request_body = Import, responses(
    (status = 200, description = "What it does", body = Done),
    (status = 422, description = "It failed its checks", body = Problem),
))]
#[post("/map/import")]
pub async fn import(people: Operator<People>, file: Json<Import>) -> Answer<Done> {
    Ok(Json(people.import(&file).await?))
}

/// All that is kept about one person and their agents
#[utoipa::path(get, path = "/map/export", params(Person), responses((status = 200, description = "Their data", body = Dossier)))]
#[get("/map/export")]
pub async fn export(people: Operator<People>, request: HttpRequest) -> Answer<Dossier> {
    let Person { person } = query::whole(&request)?;
    Ok(Json(people.export_person(&person).await?))
}

/// What has been linked or imported, as entries for the roster
#[utoipa::path(get, path = "/map/roster", responses((status = 200, description = "The entries", body = RosterEntries)))]
#[get("/map/roster")]
pub async fn roster(people: Operator<People>) -> Answer<RosterEntries> {
    Ok(Json(RosterEntries { toml: people.export_roster().await? }))
}
