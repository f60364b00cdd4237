//! A team's members follow GitHub.

use serde_json::json;

use super::*;

async fn by(world: &World, author: &str) -> Pr {
    world.github.open(NewPr { author, reviewers: &["eve"], ..NewPr::default() }).await
}

#[tokio::test]
async fn members_follow_a_webhook_a_sweep_and_the_roster() {
    let world = started(two_teams()).await;
    let (cys, bos, strangers) = (by(&world, "cy").await, by(&world, "bo").await, by(&world, "zed").await);
    assert_eq!(teams_of(&world, &cys).await, json!(["platform"]));
    assert_eq!(teams_of(&world, &bos).await, json!([]));

    world.github.set_team("acme/platform", &["bo", "zed"]).await;
    for (pr, teams) in [(&cys, json!([])), (&bos, json!(["platform"])), (&strangers, json!(["platform"]))] {
        assert_eq!(teams_of(&world, pr).await, teams);
    }

    world.github.state().teams[0].members.clear();
    world.advance("13h").await;
    assert_eq!(teams_of(&world, &bos).await, json!([]));

    world.github.set_team("acme/security", &["cy"]).await;
    world.edit_roster(|roster| roster.team("security", "github = '@Acme/Security'")).await;
    assert_eq!(teams_of(&world, &cys).await, json!(["security"]));
    world.abandon().await;
}

#[tokio::test]
async fn somebody_who_is_forgotten_is_not_read_back_in() {
    let mut world =
        staged(two_teams().roster(|roster| roster.person("Quentin", "github = 'quentin-q'"))).await;
    world.github.set_team("acme/platform", &["ada", "quentin-q"]).await;
    world.resume().await;
    let stored = async || world.sql("SELECT folded_login FROM team_members ORDER BY folded_login").await;
    assert_eq!(stored().await, ["ada", "quentin-q"]);
    assert_eq!(world.cli(&["map", "export", "Quentin"]).await.json()["teams"], json!(["platform"]));

    world.map(&["forget", "Quentin", "--yes"]).await;
    assert_eq!(stored().await, ["ada"]);
    world.advance("13h").await;
    assert_eq!(stored().await, ["ada"]);
    world.abandon().await;
}

#[tokio::test]
async fn doctor_says_which_teams_have_nobody_and_why() {
    let world = started(two_teams().system_clock().roster(|roster| {
        roster.room("web", "audience = 'mixed'");
        roster.team("typo", "github = 'acme/platfrom'").team("elsewhere", "github = 'other/core'");
        roster.team("empty", "github = 'acme/empty'").team("new", "github = 'acme/new'")
    }))
    .await;
    world.github.set_team("acme/empty", &[]).await;
    world.github.set_team("acme/new", &["ada", "zed"]).await;
    let report = world.cli(&["doctor"]).await;
    assert_eq!(report.code, 1);
    assert_says(
        &report.stdout,
        &[
            "The team platform has 3 members",
            "The team web has 2 members",
            "acme/platfrom: GitHub has no such team",
            "Standcall watches no repository of other",
            "The team empty has no members",
            "are never picked: zed",
            "web gets no card for a private repository",
        ],
    );
    world.github.installation("acme", |installation| installation.lacks.push("members"));
    let report = world.cli(&["doctor", "--json"]).await.stdout;
    assert_says(&report, &["acme/platform: the App may not see them"]);
    world.abandon().await;
}
