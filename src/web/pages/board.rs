//! Every open pull request that the viewer may see, with what waits on nobody first.

use actix_web::get;
use askama::Template;
use strum::VariantArray;

use super::Page;
use super::viewer::{Frame, Viewer};
use super::words::{self, Tone};
use crate::api::{PullFilter, PullView, RequestFilter, RequestView, Window};
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::TeamName;
use crate::domain::people::clearance::INCOMPLETE;
use crate::domain::people::team::Team;
use crate::domain::review::verdict::State;
use crate::reviews::Whose;
use crate::shared::Error;
use crate::web::html::filters;
use crate::web::problem::Problem;
use crate::web::query::{self, Typed};

#[derive(Template)]
#[template(path = "pages/board.html")]
struct Board {
    frame: Frame,
    typed: Typed,
    whose: Whose,
    /// Each with the address of its view, and whether that is this one.
    teams: Vec<(TeamName, String, bool)>,
    /// Some room or operator hears of what is flagged.
    reports_flags: bool,
    unowned: Vec<RequestView>,
    found: Result<Found, String>,
}

impl Board {
    fn without_team(&self) -> String {
        words::with_filter(&self.typed, "/", &["team"], ("team", ""))
    }
}

struct Found {
    tiles: Vec<Tile>,
    count: i64,
    pulls: Vec<PullView>,
    more: Option<String>,
    incomplete: bool,
    /// Why a name that was typed may have found nothing.
    doubts: Vec<String>,
}

/// A count that is also a filter.
struct Tile {
    label: &'static str,
    count: i64,
    tone: &'static str,
    chosen: bool,
    link: String,
}

#[get("/")]
pub async fn show(viewer: Viewer) -> Page {
    board(viewer, Whose::Everybodys).await
}

#[get("/mine")]
pub async fn mine(viewer: Viewer) -> Page {
    board(viewer, Whose::Own).await
}

async fn board(viewer: Viewer, whose: Whose) -> Page {
    let typed = Typed::asked(&viewer.request);
    let found = super::or_typo(find(&viewer, whose, &typed).await)?;
    let mut unowned = Vec::new();
    let mut reports_flags = true;
    if let Ok(features) = viewer.as_operator()
        && whose == Whose::Everybodys
    {
        let filter = RequestFilter { open: Some(true), unowned: Some(true) };
        unowned = features.asks.requests(&filter, &Window::first(10)).await?.items;
        reports_flags = features.outbox.reports_flags().await?;
    }
    let teams = if whose == Whose::Everybodys { views_of_teams(&viewer, &typed).await? } else { Vec::new() };
    viewer.show(|frame| Board { frame, typed, whose, teams, reports_flags, unowned, found }).await
}

/// The viewer's own teams come first.
async fn views_of_teams(viewer: &Viewer, typed: &Typed) -> Result<Vec<(TeamName, String, bool)>, Error> {
    if viewer.actor.is_outsider() {
        return Ok(Vec::new());
    }
    let context = viewer.features.map.context().await?;
    let map = &context.map;
    let mut teams: Vec<_> = map.teams().iter().collect();
    teams.sort_by_key(|team| !viewer.actor.entity().is_some_and(|own| map.is_member(team, own)));
    let chosen = map.team_called(typed.get("team")).map(|team| &team.name);
    let view = |team: &Team| {
        let link = words::with_filter(typed, "/", &["team"], ("team", team.name.as_str()));
        (team.name.clone(), link, chosen == Some(&team.name))
    };
    Ok(teams.into_iter().map(view).collect())
}

async fn find(viewer: &Viewer, whose: Whose, typed: &Typed) -> Result<Found, Problem> {
    let (filter, window): (PullFilter, _) = query::list(&viewer.request)?;
    let crate::reviews::Board { page, tally, incomplete } =
        viewer.features.reviews.board(&viewer.actor, whose, &filter, &window).await?;
    let mut doubts = Vec::new();
    if page.items.is_empty() {
        for key in ["holder", "author"] {
            doubts.extend(viewer.features.people.doubt_about(&viewer.actor, typed.get(key)).await?);
        }
    }
    let here = viewer.request.path();
    let tile = |label, tone, count, key, value: &str| {
        let chosen = typed.get(key) == value;
        let link =
            words::with_filter(typed, here, &["stuck", "finding"], (key, if chosen { "" } else { value }));
        Tile { label, count, tone: if count > 0 { tone } else { "plain" }, chosen, link }
    };
    let stuck = tile("Stuck", "bad", tally.count(None, Some(true)), "stuck", "true");
    let findings = FindingKind::VARIANTS.iter().map(|&kind| {
        tile(kind.words(), kind.tone(), tally.count(Some(kind), None), "finding", &kind.to_string())
    });
    Ok(Found {
        tiles: [stuck].into_iter().chain(findings).collect(),
        count: tally.count(filter.finding, filter.stuck),
        more: page.next.map(|cursor| words::same_filters(&viewer.request, here, Some(&cursor))),
        pulls: page.items,
        incomplete,
        doubts,
    })
}
