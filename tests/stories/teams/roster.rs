//! Keeping teams from the pages.

use std::fs;

use serde_json::json;

use super::*;

const ROSTER: &str = r#"[rooms.ops]
matrix = "!ops:example.org"
audience = "internal"

# They keep the lights on.
[teams.core]
members = ["Cy Example", "@ADA"]  # Bo joins in May
lead = "cy example"
on_call = [
  "cy",  # first
  "Ada Example",
]

[[people]]
name = "Ada Example"
github = "ada"

[[people]]
name = "Cy Example"
github = "cy"
"#;

async fn world_with(roster: &str) -> World {
    let mut world = staged(World::build()).await;
    world.write("roster.toml", roster);
    world.resume().await;
    world
}

fn roster(world: &World) -> String {
    fs::read_to_string(world.dir().join("roster.toml")).unwrap()
}

#[tokio::test]
async fn a_team_keeps_somebody_whose_name_and_login_are_changed_on_their_page() {
    let world = world_with(ROSTER).await;
    let operator = world.sign_in_as_operator().await;
    let page = operator.get("/people/edit?who=cy").await;
    let version = &page.split(r#"name="version" value=""#).nth(1).unwrap()[..32];
    let form = [("was", CY), ("version", version), ("name", "Cyd Example"), ("github", "cyd")];
    assert_says(&operator.post("/people/edit", &form).await, &["is saved"]);

    let renamed = ROSTER.replace(r#"github = "cy""#, r#"github = "cyd""#);
    let renamed = [r#""Cy Example""#, r#""cy example""#, r#""cy""#]
        .iter()
        .fold(renamed, |text, old| text.replace(old, r#""Cyd Example""#));
    assert_eq!(roster(&world), renamed);
    let team = world.get("/api/v1/map/who?about=core").await["teams"][0].take();
    assert_eq!((&team["members"], &team["lead"]), (&json!([ADA, "Cyd Example"]), &json!("Cyd Example")));
    world.abandon().await;
}

#[tokio::test]
async fn the_organisations_teams_are_offered_and_one_is_added_once() {
    let world = world_with(&ROSTER.replace('\n', "\r\n")).await;
    world.github.set_team("acme/core", &["ada"]).await;
    let operator = world.sign_in_as_operator().await;
    assert_says(&operator.get("/people").await, &["/people/teams"]);
    assert_says(&operator.get("/people/teams").await, &["<option>acme/platform<", "<option>acme/core<"]);

    let add =
        async |github, room| operator.post("/people/teams", &[("github", github), ("room", room)]).await;
    assert_says(&add("acme/platform", "nowhere").await, &["Nothing was saved", "no such room"]);
    assert_says(&add("acme/platform", "ops").await, &["The team platform is saved"]);
    assert_says(&add("acme/platform", "ops").await, &["in the roster already"]);
    assert_says(&add("acme/core", "").await, &["The team acme-core is saved"]);
    let added = "\n[teams.platform]\ngithub = \"acme/platform\"\nroom = \"ops\"\n\n[teams.acme-core]\ngithub = \"acme/core\"\n";
    assert_eq!(roster(&world), format!("{ROSTER}{added}").replace('\n', "\r\n"));
    assert_eq!(world.get("/api/v1/map/who?about=platform").await["teams"][0]["members"], json!([ADA, CY]));
    assert_says(&operator.get("/people/teams").await, &["no team that the roster lacks"]);
    world.abandon().await;
}
