//! Insights, against figures that are worked out by hand from a played history.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::github::PERSONAL_TOKEN;
use crate::support::github::pr::NewPr;
use crate::support::postgres;
use crate::support::world::*;

const HOUR: i64 = 3600;

/// The median with the 75th percentile, and the waits, in hours.
fn merges(
    merged: u32,
    first_review: [f64; 2],
    merge: [f64; 2],
    [reviewer, author, merging, nobody]: [f64; 4],
) -> Value {
    let seconds = |hours: f64| (hours * HOUR as f64).round() as i64;
    json!({
        "merged": merged,
        "first_review_seconds": seconds(first_review[0]),
        "first_review_p75_seconds": seconds(first_review[1]),
        "merge_seconds": seconds(merge[0]),
        "merge_p75_seconds": seconds(merge[1]),
        "waited_seconds": {
            "reviewer": seconds(reviewer), "author": seconds(author), "merge": seconds(merging), "nobody": seconds(nobody),
        },
    })
}

/// Standcall is installed on Monday 11 January, after a week without it.
async fn played(database: &str) -> World {
    let mut world = World::plain().database(database).stopped().await;
    // Only a bot is asked for 20 hours. It is reviewed 10 hours later, and merged 2 hours after that.
    let old = world.github.open_for(&["copilot-pull-request-reviewer[bot]"]).await;
    world.advance("20h").await;
    old.request("ada").await;
    world.advance("10h").await;
    old.approve("ada").await;
    world.advance("2h").await;
    old.merge().await;
    world.advance("136h").await;
    world.resume().await;

    // Approved after 10 minutes, and merged at 1 hour 59.
    let quick = world.github.open_for(&["ada"]).await;
    let by_a_bot = world.github.open_pr("acme/api", "dependabot[bot]").await;
    world.advance("10m").await;
    quick.approve("ada").await;
    world.advance("109m").await;
    quick.merge().await;
    by_a_bot.merge().await;

    // A draft for 5 hours, blocked after 10 more, mended in 3, approved in 1, and merged in half of one.
    let slow = world
        .github
        .open(NewPr { repo: "acme/web", draft: true, reviewers: &["ada"], ..NewPr::default() })
        .await;
    world.advance("5h").await;
    slow.ready().await;
    world.advance("10h").await;
    slow.block("ada").await;
    world.advance("3h").await;
    slow.push().await;
    world.advance("1h").await;
    slow.approve("ada").await;
    world.advance("30m").await;
    slow.merge().await;

    // Bo lets one fall due, and is asked about it.
    world.github.open_for(&["bo"]).await;
    world.advance("49h").await;
    world
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Chromium: run scripts/test"]
async fn the_api_the_command_and_the_page_equal_what_was_worked_out_by_hand() {
    for database in ["sqlite://standcall.db".to_owned(), postgres::new_database().await] {
        let world = played(&database).await;
        let all = world.get("/api/v1/insights?since=2027-01-04").await;
        let (quick, minutes) = (119.0 / 60.0, 10.0 / 60.0);
        assert_eq!(all["before"], merges(1, [30.0; 2], [32.0; 2], [10.0, 0.0, 2.0, 20.0]));
        let waits = [minutes + 11.0, 3.0, quick - minutes + 0.5, 0.0];
        let of_two = |less: f64, more: f64| [(less + more) / 2.0, (less + 3.0 * more) / 4.0];
        assert_eq!(all["after"], merges(2, of_two(minutes, 10.0), of_two(quick, 14.5), waits));
        let week = |week: &Value| {
            json!([week["week"], week["before"], week["merged"], week["overdue"], week["pings_per_person"]])
        };
        // Ada's Stand had three notices and Bo's two.
        assert_eq!([ADA_STAND, BO_STAND, BO_DISCORD].map(|id| world.pings(id)), [3, 2, 1]);
        assert_eq!(
            all["weeks"].as_array().unwrap().iter().map(week).collect::<Value>(),
            json!([["2027-01-04", true, 1, null, null], ["2027-01-11", false, 2, 1, 2.5]])
        );
        for (dates, counts) in [("since=2027-01-11&until=2027-01-13", [0, 4]), ("since=2027-01-13", [1, 1])] {
            let part = world.get(&format!("/api/v1/insights?{dates}")).await["weeks"][0].take();
            assert_eq!([&part["overdue"], &part["pings"]], counts, "{dates}");
        }
        let web = world.cli(&["insights", "acme/web", "--since", "2027-01-11", "--json"]).await.json();
        assert_eq!(web["after"], merges(1, [10.0; 2], [14.5; 2], [11.0, 3.0, 0.5, 0.0]));
        assert_eq!((&web["weeks"][0]["pings"], &web["weeks"][0]["overdue"]), (&json!(2), &json!(0)));
        assert_says(&world.cli(&["insights"]).await.stdout, &["2026-10-12", "With Standcall", "5h 5m"]);

        let browser = world.browse_as_operator().await;
        browser.follow("Insights").await;
        browser.keep("insights").await;
        assert_says(&browser.text("tbody").await, &["1d 6h → 5h 5m", "1d 8h → 1h 59m", "62% → 0%"]);
        assert_eq!(browser.texts(".chart").await.len(), 5);
        world.finish().await;
    }
}

#[tokio::test]
async fn scan_gives_the_last_ninety_days_before_anything_is_installed() {
    let world = World::build().system_clock().stopped().await;
    for days in (1..=45).chain([91]) {
        world.github.merged_earlier(NewPr {
            age: SignedDuration::from_hours(24 * days),
            reviewers: &["ada"],
            ..NewPr::default()
        });
    }
    let mut scan = world.command();
    scan.args(["scan", "acme", "--history", "--json"]);
    scan.env("GITHUB_TOKEN", PERSONAL_TOKEN).env("GITHUB_API_URL", world.github.url());
    let history = world.run(scan).await.json();
    let weekly = history["weeks"].as_array().unwrap().iter().map(|week| week["merged"].as_u64().unwrap());
    assert_eq!((&history["before"]["merged"], weekly.sum(), world.github.points()), (&json!(45), 45_u64, 3));
}
