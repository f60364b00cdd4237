//! Putting a name on a vacancy.

use jiff::SignedDuration;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

fn reviewed(world: &World, reviewer: &str, path: &str, times: i64) {
    for day in 1..=times {
        let age = SignedDuration::from_hours(24 * day);
        world.github.merged_earlier(NewPr {
            paths: &[path],
            reviewers: &[reviewer],
            age,
            ..NewPr::default()
        });
    }
}

#[tokio::test]
async fn a_vacancy_goes_to_whoever_knows_the_code_and_says_why() {
    let mut world = World::build().stopped().await;
    reviewed(&world, "bo", "src/auth/login.rs", 6);
    reviewed(&world, "ada", "docs/index.md", 6);
    world.resume().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_says(&world.only_text(BO_STAND), &["reviewed 6 PRs under src/auth in the last 90 days"]);
    assert_eq!((world.findings(&pr).await.len(), pr.requested().len()), (0, 0));

    let ranked =
        world.cli(&["suggest", "acme/api", "docs/install.md", "--author", "pat", "--json"]).await.json();
    assert_eq!(ranked["items"][0]["login"], "ada");
    assert_says(&world.cli(&["suggest", &pr.name()]).await.stdout, &["1. bo (Bo Example)", "under src/auth"]);
    world.finish().await;
}

#[tokio::test]
async fn expertise_is_learned_as_pull_requests_merge() {
    let world = World::start().await;
    let best = async || {
        world.cli(&["suggest", "acme/api", "src/auth/x.rs", "--author", "pat", "--json"]).await.json()["items"][0]["login"].take()
    };
    assert_eq!(best().await, "ada");
    let pr = world.github.open_for(&[]).await;
    pr.approve("eve").await;
    pr.merge().await;
    assert_eq!(best().await, "eve");
    world.finish().await;
}

#[tokio::test]
async fn responsibility_comes_before_expertise() {
    let mut world = World::build().stopped().await;
    reviewed(&world, "ada", "src/auth/login.rs", 9);
    world.github.code_owners("* @eve\n/src/auth/ @bo\n");
    world.resume().await;
    world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_says(&world.only_text(BO_STAND), &["you are a code owner"]);

    world.edit_roster(|roster| roster.set(DI, "owns = ['acme/api:/src/auth/']")).await;
    world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_says(&world.only_text(DI_MATRIX), &["you own acme/api:/src/auth/"]);
    world.finish().await;
}

#[tokio::test]
async fn an_author_who_adds_a_reviewer_moments_later_gets_no_other() {
    let world = World::build().policy("solicit = 'request'").start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("5s").await;
    pr.request("bo").await;
    world.advance("1h").await;
    assert_eq!((world.pings(BO_STAND), pr.requested()), (1, vec!["bo".into()]));
    world.finish().await;
}

#[tokio::test]
async fn solicit_request_asks_on_github_too_and_that_is_no_second_ping() {
    let world = World::build().policy("solicit = 'request'").start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("1h").await;
    pr.push().await;
    world.advance("1h").await;
    assert_eq!((world.pings(ADA_STAND), pr.requested()), (1, vec!["ada".into()]));
    assert_eq!(world.github.server.calls("requested_reviewers"), 1);
    world.finish().await;
}

#[tokio::test]
async fn without_the_write_permission_a_pick_is_still_asked_in_chat() {
    let world = World::build().policy("solicit = 'request'\ncheck_run = 'report'").start().await;
    world.github.installation("acme", |installation| {
        installation.lacks = vec!["pull_requests:write", "checks:write"]
    });
    world.github.open_for(&[]).await;
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_team_becomes_one_person_and_never_the_author() {
    let world = World::start().await;
    world.github.set_team("acme/auth", &["pat", "bo", "di"]).await;
    let named_too = world.github.open_for(&["acme/auth", "bo"]).await;
    world.advance("1h").await;
    assert_eq!(world.holders(&named_too).await, ["bo: review_requested"]);

    world.github.open(NewPr { reviewers: &["acme/auth"], paths: &["web/app.js"], ..NewPr::default() }).await;
    world.advance("20s").await;
    assert_says(&world.only_text(DI_MATRIX), &["For acme/auth"]);
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn nobody_is_picked_for_their_own_or_their_agents_pull_request() {
    let world = World::build().roster(|roster| {
        roster.set(ADA, "github = 'ADA'\nowns = ['acme/*']").set("Ada's Stand", "github = 'ada-stand[bot]'")
    });
    let world = world.start().await;
    for author in ["ada", "ada-stand[bot]"] {
        let holders = world.holders(&world.github.open_pr("acme/api", author).await).await;
        assert!(holders.len() == 1 && !holders[0].starts_with("ada"), "{holders:?}");
    }
    world.finish().await;
}

#[tokio::test]
async fn each_rule_gets_its_own_reviewer_and_one_person_may_serve_several() {
    let world = World::start().await;
    world.github.set_team("acme/security", &["eve"]).await;
    world.github.code_owners("/src/auth/ @bo\n");
    world.github.configure("acme/api", |repo| {
        (repo.code_owner_review, repo.required_teams) = (true, vec![("acme/security", "src/**", 1)]);
    });
    let pr = world.github.open_for(&[]).await;
    let mut holders = world.holders(&pr).await;
    holders.sort();
    assert_eq!(holders, ["bo: solicited", "eve: solicited"]);
    pr.approve("bo").await;
    assert_eq!(world.holders(&pr).await, ["eve: solicited"]);
    pr.close().await;
    world.finish().await;
}

#[tokio::test]
async fn the_last_push_needs_somebody_elses_approval() {
    let world = World::build().policy("stale = 'never'\nnotify_author = false").start().await;
    world.github.configure("acme/api", |repo| repo.last_push_approval = true);
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr.push_as("ada").await;
    world.advance("11m").await;
    assert_says(&world.only_text(BO_STAND), &["an approval of the last push"]);
    world.finish().await;
}

#[tokio::test]
async fn picks_spread_the_load_and_with_nobody_left_the_author_is_asked() {
    let world = World::build()
        .policy("max_open_asks = 1")
        .roster(|roster| roster.remove(EVE).remove(CY).set(DI, "away_until = 2027-01-05"));
    let world = world.start().await;
    let mut prs = Vec::new();
    for _ in 0..3 {
        prs.push(world.github.open_for(&[]).await);
        world.idle().await;
    }
    world.advance("11m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    assert_says(&world.only_text(PAT_STAND), &["api#3", "nobody is free to ask"]);
    assert_eq!(world.findings(&prs[2]).await, ["queued_on_nobody"]);

    world.advance("1d").await;
    assert_eq!((world.pings(DI_MATRIX), world.holders(&prs[2]).await), (1, vec!["di: solicited".into()]));
    world.finish().await;
}

#[tokio::test]
async fn the_check_run_shows_the_holder_and_fails_only_if_told_to() {
    for (mode, waiting) in [("report", "neutral"), ("enforce", "failure")] {
        let world = World::plain().policy(&format!("check_run = '{mode}'")).start().await;
        let pr = world.github.open_for(&["ada"]).await;
        world.advance("1h").await;
        let [run] = &pr.check_runs()[..] else { panic!("not one run") };
        assert_eq!((run.conclusion.as_str(), run.title.as_str()), (waiting, "Waiting on ada"));
        assert_omits(&format!("{run:?}"), &["example.org", "Stand ", ADA]);
        assert_eq!(world.github.server.calls("check-runs"), 1, "its own webhook starts no loop");

        pr.approve("ada").await;
        world.idle().await;
        assert_eq!(pr.check_runs()[0].conclusion, "success");
        assert_eq!(world.pings(ADA_STAND), 1);
        world.finish().await;
    }
}
