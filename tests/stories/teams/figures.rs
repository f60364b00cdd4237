//! The board, the lists and Insights, by team.

use reqwest::Method;
use serde_json::json;

use super::*;
use crate::support::postgres;

#[tokio::test]
async fn the_board_the_api_and_stuck_narrow_to_a_team() {
    let world =
        started(two_teams().with_github_sign_in().policy("solicit = 'off'\nnotify_author = false")).await;
    open(&world, "platform/a.rs", "Cache the loader", &[]).await;
    open(&world, "web/a.ts", "Use the new logo", &[]).await;
    world.advance("1h").await;
    for team in ["platform", "Platform", "acme/platform"] {
        let [pull] = world.list(&format!("/api/v1/pulls?team={team}")).await.try_into().unwrap();
        assert_eq!(pull["number"], 1);
    }
    for path in ["/api/v1/pulls?team=platfrom", "/api/v1/insights?team=platfrom"] {
        let (status, problem) = world.call(Method::GET, path, None).await;
        assert_eq!(status, 404);
        assert_says(problem["detail"].as_str().unwrap(), &["no team \"platfrom\""]);
    }
    let stuck = world.cli(&["stuck", "--team", "web"]).await.stdout;
    assert_says(&stuck, &["new logo"]);
    assert_omits(&stuck, &["loader"]);

    let eve = world.sign_in("eve").await;
    assert_says(&eve.get("/").await, &["2 pull requests", "/?team=platform", "/?team=web"]);
    let board = eve.get("/?team=web").await;
    assert_says(&board, &["1 pull request<", "new logo", "aria-current=\"true\">web<"]);
    assert_omits(&board, &["loader"]);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Chromium: run scripts/test"]
async fn a_teams_insights_equal_what_was_worked_out_by_hand_and_name_nobody() {
    const HOUR: i64 = 3600;
    for database in ["sqlite://standcall.db".to_owned(), postgres::new_database().await] {
        let world = started(two_teams().database(&database).policy("horizon = '4h'")).await;
        // Cy reviews three of Platform's four. Di is an hour late with the fourth.
        for (path, reviewer, hours) in [
            ("platform/a.rs", "cy", 1),
            ("platform/b.rs", "cy", 2),
            ("platform/c.rs", "cy", 3),
            ("platform/d.rs", "di", 5),
            ("web/a.ts", "eve", 1),
        ] {
            let pr = open(&world, path, "A change", &[reviewer]).await;
            world.advance(&format!("{hours}h")).await;
            pr.approve(reviewer).await;
            world.advance("1m").await;
            pr.merge().await;
        }
        world.advance("1h").await;

        let platform = world.get("/api/v1/insights?team=platform").await;
        let after = &platform["after"];
        assert_eq!(
            [&after["merged"], &after["first_review_seconds"], &after["first_review_p75_seconds"]],
            [4, 5 * HOUR / 2, 7 * HOUR / 2]
        );
        let reviews = json!({
            "asked": 4, "answered_when_due": 0.75, "people": 3, "busiest_share": 0.75, "even_share": 1.0 / 3.0,
        });
        assert_eq!(platform["reviews"], reviews);
        assert_eq!(platform["weeks"].as_array().unwrap().len(), 1);

        let all = world.get("/api/v1/insights").await;
        assert_eq!([&all["after"]["merged"], &all["reviews"]["asked"]], [5, 5]);
        assert_eq!(all["teams"][0], json!({ "team": "platform", "after": after, "reviews": reviews }));
        assert_eq!(all["teams"][1]["reviews"]["answered_when_due"], 1.0);
        assert_omits(&all.to_string(), &["\"cy\"", CY]);

        let printed = world.cli(&["insights", "--team", "platform"]).await.stdout;
        assert_says(&printed, &["2h 30m (3h 30m)", "75% of 4", "75% (even is 33%)"]);
        let browser = world.browse_as_operator().await;
        browser.follow("Insights").await;
        browser.keep("insights-by-team").await;
        browser.follow("platform").await;
        assert_says(&browser.text("tbody").await, &["2h 30m", "75%: 3h 30m", "75% of 4"]);
        browser.go(&(world.url() + "/?team=web&state=closed")).await;
        browser.keep("board-of-a-team").await;
        world.abandon().await;
    }
}
