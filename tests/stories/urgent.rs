//! A team's own due time, its lead, and who hears of urgent work at night.

use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

const OFFICE: &str = "hours = 'Mon-Fri 09:00-17:00'\nnotify = 'person'";

/// Ada, Cy and Eve own the code, and work office hours like Pat, the author.
fn with_team(keys: &str) -> Builder {
    let team = format!("members = ['ada', '{CY}', 'eve']\nowns = ['acme/api:/src/']\n{keys}");
    World::build().roster(|roster| {
        roster.set(ADA, OFFICE).set(CY, OFFICE).set(EVE, OFFICE).set(PAT, OFFICE).team("platform", &team)
    })
}

async fn hotfix(world: &World, reviewers: &[&str]) -> Pr {
    let pr = world.github.open_for(reviewers).await;
    pr.label("hotfix").await;
    world.advance("1m").await;
    pr
}

#[tokio::test]
async fn a_hotfix_at_night_wakes_whoever_is_on_call_that_week() {
    for (night, login, id) in
        [("2027-01-05T23:00Z", "cy", CY_MATRIX), ("2027-01-12T23:00Z", "eve", EVE_MATRIX)]
    {
        let world = with_team("on_call = ['eve', 'cy']").at(night).start().await;
        let pr = hotfix(&world, &["ada"]).await;
        assert_eq!(
            world.holders(&pr).await,
            ["ada: review_requested".to_owned(), format!("{login}: solicited")]
        );
        assert_says(&world.only_text(id), &["you are on call for platform", "Urgent:", "day 01:00 UTC"]);
        world.finish_with(&[(ADA_MATRIX, 0), (PAT_MATRIX, 0)]).await;
    }
}

#[tokio::test]
async fn the_next_in_the_rota_is_woken_when_the_first_passes() {
    let world = with_team("on_call = ['eve', 'cy']").at("2027-01-05T23:00Z").start().await;
    let pr = hotfix(&world, &[]).await;
    world.matrix.say(REVIEWS, CY_MATRIX, "pass").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["eve: solicited"]);
    world.finish_with(&[(CY_MATRIX, 1), (EVE_MATRIX, 1)]).await;
}

#[tokio::test]
async fn nobody_on_call_is_disturbed_while_its_reviewer_is_at_work() {
    let world = with_team("on_call = ['eve', 'cy']").start().await;
    let pr = hotfix(&world, &["ada"]).await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    world.finish_with(&[(ADA_MATRIX, 1)]).await;
}

#[tokio::test]
async fn with_nobody_on_call_its_author_hears_at_once_who_is_back_when() {
    let world = with_team("").at("2027-01-05T23:00Z").start().await;
    hotfix(&world, &["ada"]).await;
    assert_says(
        &world.only_text(PAT_MATRIX),
        &["Nobody is at work to review", "Ada Example is back on Wednesday 09:00"],
    );
    assert_eq!(world.pings(ADA_MATRIX), 0);
    world.advance("10h").await;
    world.finish_with(&[(ADA_MATRIX, 1), (PAT_MATRIX, 1)]).await;
}

#[tokio::test]
async fn a_teams_horizon_is_for_its_members_on_its_pull_requests() {
    let world = with_team("horizon = '4h'").start().await;
    let theirs = world.github.open_for(&["ada", "bo"]).await;
    let others =
        world.github.open(NewPr { paths: &["web/app.js"], reviewers: &["cy"], ..NewPr::default() }).await;
    world.advance("1m").await;
    assert_eq!(world.verdict(&theirs).await["teams"], serde_json::json!(["platform"]));
    assert_eq!(world.verdict(&others).await["teams"], serde_json::json!([]));
    assert_says(&world.only_text(ADA_MATRIX), &["by Monday 13:00"]);
    for id in [BO_STAND, CY_MATRIX] {
        assert_says(&world.only_text(id), &["by Wednesday 09:00"]);
    }
    world.finish().await;
}

#[tokio::test]
async fn the_lead_hears_once_and_in_person_before_the_room_does() {
    let lead = "hours = 'Mon-Fri 13:00-21:00'";
    let world = with_team("lead = 'di'").roster(|roster| roster.set(DI, lead)).start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    world.advance("97h").await;
    assert_eq!(world.verdict(&pr).await["stuck"], true);
    assert_eq!((world.pings(DI_MATRIX), world.alerts()), (0, String::new()));

    world.advance("4h").await;
    assert_says(
        &world.only_text(DI_MATRIX),
        &["platform, which you lead", "the requested changes", "It is with Ada Example now"],
    );
    assert_says(&world.alerts(), &["acme/api#1"]);
    world.advance("20d").await;
    assert_eq!(world.texts(DI_MATRIX).iter().filter(|text| text.contains("which you lead")).count(), 1);
    world.abandon().await;
}
