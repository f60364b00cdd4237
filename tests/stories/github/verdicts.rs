//! The verdict is GitHub's, and an approval goes stale for what its giver would care about.

use serde_json::json;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

const TWO_FILES: &[&str] = &["src/auth/token.rs", "web/app.js"];

#[tokio::test]
async fn an_owner_whom_we_cannot_match_leaves_nothing_waiting_and_the_disagreement_shows() {
    // GitHub lists the team as no owner, so there we agree.
    for (owners, disagrees) in [("/src/ @acme/readers", false), ("/src/ ada@example.org @bo", true)] {
        let world = World::plain().start().await;
        world.github.set_team("acme/readers", &["bo"]).await;
        world.github.code_owners(owners);
        world.github.configure("acme/api", |repo| {
            (repo.code_owner_review, repo.read_only_teams) = (true, vec!["acme/readers"]);
        });
        let pr = world.github.open_for(&[]).await;
        pr.approve("ada").await;
        pr.nudge().await;
        world.advance("1m").await;
        assert_eq!(world.verdict(&pr).await["state"], "ready", "{owners}");
        let explained = world.cli(&["explain", &pr.name()]).await.stdout;
        let metrics = world.get("/metrics").await;
        let counted =
            metrics.as_str().unwrap().contains("standcall_github_disagreements_total{github=\"approved\"} 1");
        assert_eq!([explained.contains("met, says GitHub"), counted], [disagrees; 2], "{explained}");
        world.finish().await;
    }
}

#[tokio::test]
async fn whoever_pressed_update_branch_has_still_approved_the_last_push() {
    let world = World::plain().start().await;
    world.github.configure("acme/api", |repo| repo.last_push_approval = true);
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr.update_branch("ada").await;
    world.advance("1m").await;
    assert_eq!(world.verdict(&pr).await["state"], "ready");
    world.finish().await;
}

#[tokio::test]
async fn copilots_approval_counts_only_where_github_counts_it() {
    for (counts, state, fresh) in [(false, "waiting", 0), (true, "ready", 1)] {
        let world = World::plain().start().await;
        world.github.configure("acme/api", |repo| repo.copilot_approves = counts);
        let pr = world.github.open_for(&[]).await;
        pr.approve("copilot-pull-request-reviewer[bot]").await;
        let verdict = world.verdict(&pr).await;
        assert_eq!((&verdict["state"], &verdict["approvals"]["fresh"]), (&json!(state), &json!(fresh)));
        world.finish().await;
    }
}

#[tokio::test]
async fn an_enterprises_ruleset_counts() {
    let world = World::start().await;
    world.github.configure("acme/api", |repo| (repo.rulesets, repo.enterprise_ruleset) = (vec![], Some(3)));
    let pr = world.github.open_for(&[]).await;
    assert_eq!(world.verdict(&pr).await["approvals"]["required"], 3);
    world.finish().await;
}

#[tokio::test]
async fn a_conflict_stands_while_github_works_it_out_and_is_then_read_again() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.set_conflicts(true);
    pr.nudge().await;
    world.advance("1m").await;
    pr.with(|pull| (pull.unknown, pull.conflicts) = (true, false));
    pr.nudge().await;
    assert_eq!(world.verdict(&pr).await["cost"]["conflicts"], true);
    pr.with(|pull| pull.unknown = false);
    world.advance("1m").await;
    assert_eq!(world.verdict(&pr).await["cost"]["conflicts"], false);

    pr.with(|pull| pull.unknown = true);
    let before = world.github.reads("Pull");
    pr.nudge().await;
    world.advance("6h").await;
    assert_eq!(world.github.reads("Pull") - before, 4, "it gives up asking");
    world.finish().await;
}

#[tokio::test]
async fn files_that_graphql_cannot_list_still_need_their_team() {
    let world = World::start().await;
    world.github.set_team("acme/security", &["eve"]).await;
    world.github.configure("acme/api", |repo| repo.required_teams = vec![("acme/security", "src/**", 1)]);
    let pr = world.github.open_for(&[]).await;
    pr.with(|pull| pull.huge = true);
    pr.approve("ada").await;
    world.advance("5s").await;
    let verdict = world.verdict(&pr).await;
    assert_eq!((&verdict["state"], &verdict["cost"]["files"]), (&json!("waiting"), &json!(1)));
    world.finish().await;
}

#[tokio::test]
async fn an_owned_approval_goes_stale_only_for_what_is_theirs_or_nobodys() {
    let world = World::build()
        .policy("stale = 'owned'")
        .roster(|roster| roster.set(EVE, "owns = ['acme/api:/ops/']"));
    let world = world.start().await;
    world.github.code_owners("/src/ @ada\n/web/ @bo\n");
    let cases = [
        ("ada", "web/app.js", "ready"),
        ("ada", "ops/deploy.sh", "ready"),
        ("ada", "src/auth/token.rs", "waiting"),
        ("ada", "README.md", "waiting"),
        ("eve", "ops/deploy.sh", "waiting"),
    ];
    for (approver, path, state) in cases {
        let pr = world.github.open(NewPr { paths: TWO_FILES, ..NewPr::default() }).await;
        pr.approve(approver).await;
        pr.rebase().await;
        pr.push_only(path).await;
        world.advance("5s").await;
        assert_eq!(world.verdict(&pr).await["state"], state, "{approver}, {path}");
        pr.close().await;
    }
    world.finish().await;
}

#[tokio::test]
async fn a_notice_says_which_of_their_files_changed() {
    let world = World::start().await;
    world.github.code_owners("/src/ @ada\n/web/ @bo\n");
    let paths = &["src/auth/token.rs", "src/untouched.rs", "web/app.js"];
    let pr = world.github.open(NewPr { paths, ..NewPr::default() }).await;
    pr.approve("ada").await;
    pr.push_only("web/app.js").await;
    pr.push_only("src/auth/token.rs").await;
    world.advance("1h").await;
    let notice = world.only_text(ADA_STAND);
    assert_says(&notice, &["Changed among your files: src/auth/token.rs"]);
    assert_omits(&notice, &["app.js", "untouched"]);
    world.finish().await;
}

/// The findings on a pull request that Ada has approved, in a world that `prepare` has changed.
async fn found_once_approved(prepare: impl AsyncFnOnce(&World)) -> Vec<String> {
    let world = World::plain().start().await;
    prepare(&world).await;
    let pr = world.github.open_for(&[]).await;
    pr.open_thread("ada").await;
    pr.approve("ada").await;
    world.advance("1m").await;
    let findings = world.findings(&pr).await;
    world.abandon().await;
    findings
}

#[tokio::test]
async fn a_block_that_only_github_sees_stops_the_merge() {
    let block = async |world: &World| world.github.configure("acme/api", |repo| repo.unseen_block = true);
    assert_eq!(found_once_approved(block).await, ["cannot_merge"]);
}

#[tokio::test]
async fn an_enterprises_rule_on_threads_stops_the_merge() {
    let rule = async |world: &World| {
        world.github.configure("acme/api", |repo| {
            (repo.enterprise_ruleset, repo.enterprise_threads) = (Some(1), true)
        });
    };
    assert_eq!(found_once_approved(rule).await, ["cannot_merge"]);
}

#[tokio::test]
async fn a_required_team_whose_members_are_hidden_stops_the_merge() {
    let hide = async |world: &World| {
        world.github.set_team("acme/security", &["eve"]).await;
        world.github.configure("acme/api", |repo| repo.required_teams = vec![("acme/security", "*", 1)]);
        world.github.installation("acme", |app| app.lacks.push("members"));
    };
    assert_eq!(found_once_approved(hide).await, ["cannot_merge"]);
}
