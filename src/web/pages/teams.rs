//! The roster's teams, and those on GitHub that could be added.

use actix_web::web::Form;
use actix_web::{get, post};
use askama::Template;

use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::api::map::TeamView;
use crate::config::roster::edit::Unsaved;
use crate::domain::base::ids::RoomName;
use crate::shared::Error;
use crate::web::html::filters;
use crate::web::query::Typed;

#[derive(Template)]
#[template(path = "pages/teams.html")]
struct TeamsPage {
    frame: Frame,
    teams: Vec<TeamView>,
    /// Or why GitHub could not list them.
    offered: Result<Vec<String>, String>,
    rooms: Vec<RoomName>,
    unsaved: Option<Unsaved>,
}

#[get("/people/teams")]
pub async fn list(viewer: Viewer) -> Page {
    show(&viewer, None).await
}

#[post("/people/teams")]
pub async fn add(viewer: Viewer, Form(typed): Form<Typed>) -> Page {
    viewer.check_form(typed.get("token"))?;
    let room = Some(typed.get("room")).filter(|room| !room.is_empty()).map(RoomName::from);
    match viewer.as_operator()?.people.add_team(typed.get("github"), room).await? {
        Ok(name) => Ok(viewer.report("/people/teams", Ok::<_, &str>(format!("The team {name} is saved.")))),
        Err(unsaved) => show(&viewer, Some(unsaved)).await,
    }
}

async fn show(viewer: &Viewer, unsaved: Option<Unsaved>) -> Page {
    let features = viewer.as_operator()?;
    let offered = match features.people.teams_to_add().await {
        Err(Error::GitHub(error)) => Err(error.to_string()),
        offered => Ok(offered?),
    };
    let (context, now) = (features.map.context().await?, features.storage.now());
    let map = &context.map;
    let teams = map.teams().iter().map(|team| TeamView::of(team, map, now)).collect();
    let rooms = map.rooms().iter().map(|room| room.name.clone()).collect();
    viewer.show(|frame| TeamsPage { frame, teams, offered, rooms, unsaved }).await
}
