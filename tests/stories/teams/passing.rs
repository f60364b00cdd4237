//! Giving something to a team.

use reqwest::Method;
use serde_json::json;

use super::*;

/// Cy is asked, and answers in these words.
async fn cy_says(world: &World, words: &str) -> Pr {
    let pr = world.github.open_for(&["cy"]).await;
    world.advance("1m").await;
    world.matrix.reply(&world.matrix.messages_to(CY_MATRIX).pop().unwrap(), CY_MATRIX, words).await;
    world.advance("1m").await;
    pr
}

#[tokio::test]
async fn a_pass_to_a_team_goes_round_its_members_by_either_of_its_names() {
    let world = started(two_teams()).await;
    let mut holders = Vec::new();
    for team in ["@acme/platform", "Platform", "acme/platform", "platform"] {
        let pr = cy_says(&world, &format!("pass to {team}")).await;
        holders.extend(world.holders(&pr).await);
    }
    holders.sort();
    assert_eq!(holders, ["ada: solicited", "ada: solicited", "di: solicited", "di: solicited"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_team_that_only_github_has_works_too_and_one_with_nobody_free_is_refused() {
    let world = started(two_teams().roster(|roster| roster.set(EVE, "away_until = 2027-02-01"))).await;
    world.github.set_team("acme/security", &["bo", "zed"]).await;
    let pr = cy_says(&world, "pass to @acme/security").await;
    assert_eq!(world.holders(&pr).await, ["bo: solicited"]);

    for (team, answer) in [("web", "Nobody in that team can take it"), ("@acme/nothing", "no team has")] {
        let pr = cy_says(&world, &format!("pass to {team}")).await;
        assert_eq!(world.holders(&pr).await, ["cy: review_requested"]);
        assert_says(&shown_in(&world, REVIEWS), &[answer]);
    }
    world.abandon().await;
}

#[tokio::test]
async fn an_agent_looks_a_team_up_and_asks_it() {
    let world = started(two_teams().roster(|roster| {
        roster.team("platform", &format!("lead = '{ADA}'"));
        roster.team("solo", &format!("members = ['{CY}']"))
    }))
    .await;
    let token = world.token("Pat's Stand", &[]).await;
    let call = async |tool: &str, arguments| {
        let path = format!("/api/v1/tools/{tool}");
        let (status, answer) = world.call_as(&token, Method::POST, &path, Some(arguments)).await;
        assert_eq!(status, 200, "{answer}");
        answer
    };
    let team = call("who_is", json!({ "about": "@acme/platform" })).await["teams"][0].take();
    assert_eq!((&team["members"], &team["lead"]), (&json!([ADA, CY, DI]), &json!(ADA)));
    assert_eq!(call("who_is", json!({ "about": "eve" })).await["teams"][0]["name"], "web");
    let owner = call("who_is", json!({ "about": "acme/api:web/a.ts", "question": "owner" })).await;
    assert_eq!(owner["teams"][0]["name"], "web");
    assert_says(&world.map(&["who", "platform"]).await, &["platform (team)", "lead Ada Example"]);
    let outside = world.map(&["who", "platform", "--room", "slack:C0000000009"]).await;
    assert_omits(&outside, &["Ada"]);

    let pr = world.github.open_for(&["eve"]).await;
    world.idle().await;
    call("respond", json!({ "subject": pr.name(), "action": "add_reviewer", "to": "solo" })).await;
    assert_eq!(world.holders(&pr).await, ["eve: review_requested", "cy: solicited"]);
    let request =
        call("ask", json!({ "to": "solo", "subject": "Is the queue safe?", "horizon": "1d" })).await;
    assert_eq!(request["holder"], CY);
    assert_eq!(call("stuck", json!({ "team": "web" })).await["pulls"], json!([]));
    world.abandon().await;
}
