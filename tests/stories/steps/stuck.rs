//! What is stuck, and who hears of it.

use serde_json::json;

use super::*;
use crate::support::mcp::Agent;

#[tokio::test]
#[ignore = "needs Chromium and the MCP client: run scripts/test"]
async fn what_is_stuck_is_one_answer_everywhere_and_one_alert() {
    let world = in_person().policy("solicit = 'off'").start().await;
    for reviewers in [&[][..], &["ada"], &[]] {
        world.github.open_for(reviewers).await;
    }
    world.advance("9m").await;
    assert_eq!((world.alerts(), world.pings(ADA_MATRIX)), (String::new(), 1));
    world.advance("1d").await;
    assert_eq!(world.matrix.messages_in(OPS).len(), 1);

    let agent = Agent::over_http(&world, "Ada's Stand").await;
    let listed = world.cli(&["stuck", "--json"]).await.json();
    assert_eq!(agent.call("stuck", json!({ "room": "reviews" })).await["pulls"], listed);
    assert_eq!(json!(world.list("/api/v1/pulls?stuck=true").await), listed);
    let board = world.browse_as_operator().await;
    board.go(&format!("{}/?stuck=true", world.url())).await;
    for answer in [
        world.alerts(),
        say(&world, CY_MATRIX, "stuck").await,
        world.cli(&["stuck"]).await.stdout,
        board.text("table").await,
    ] {
        assert_says(&answer, &["acme/api#1", "acme/api#3"]);
        assert_omits(&answer, &["acme/api#2"]);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_review_that_goes_round_and_round_is_flagged() {
    let world = in_person().policy("notify_author = false").start().await;
    let pr = world.github.open_for(&["ada"]).await;
    for _ in 0..7 {
        world.advance("30h").await;
        assert_eq!(
            world.findings(&pr).await.is_empty(),
            world.clock.time() < "2027-01-12T09:00Z".parse().unwrap()
        );
        reply(&world, ADA_MATRIX, "keep").await;
    }
    assert_says(
        &world.verdict(&pr).await["findings"].to_string(),
        &["it has waited for a review since Mon 4 Jan"],
    );
    assert_eq!((world.pings(ADA_MATRIX), world.matrix.messages_in(OPS).len()), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn an_idle_backlog_pings_nobody_and_is_announced_in_one_message() {
    let mut world = World::build().stopped().await;
    for _ in 0..3 {
        let age = jiff::SignedDuration::from_hours(24 * 40);
        world.github.open(NewPr { age, reviewers: &["ada"], ..NewPr::default() }).await;
    }
    world.resume().await;
    world.advance("3d").await;
    assert_says(&world.alerts(), &["3 pull requests are stuck", "could not be told"]);
    assert_eq!((world.matrix.messages_in(OPS).len(), world.pings(ADA_STAND)), (1, 0));
    world.finish().await;
}

#[tokio::test]
async fn a_repository_has_its_own_alert_room() {
    let world = World::plain().config("[[repos]]\nmatch = 'acme/web'\nalert_room = 'reviews'").start().await;
    for repo in ["acme/api", "acme/web"] {
        world.github.open_pr(repo, "pat").await;
    }
    world.advance("1h").await;
    let [elsewhere] = world.matrix.messages_in(REVIEWS).try_into().ok().unwrap();
    assert_eq!(
        [
            elsewhere.text.contains("acme/web#1"),
            elsewhere.text.contains("acme/api"),
            world.alerts().contains("acme/web")
        ],
        [true, false, false]
    );
    assert_says(&world.alerts(), &["acme/api#1"]);
    world.finish().await;
}

#[tokio::test]
async fn without_a_room_the_operators_hear_and_with_neither_there_is_a_warning() {
    let world = World::plain().without("operator_room").config("operators = ['ada', 'cy']").start().await;
    world.github.open_for(&[]).await;
    world.advance("1h").await;
    for operator in [ADA_MATRIX, CY_MATRIX] {
        assert_says(&world.only_text(operator), &["acme/api#1", "It has no reviewer"]);
    }
    let warning = "Nobody is told when a pull request is stuck";
    assert_omits(&world.cli(&["doctor"]).await.stdout, &[warning]);
    world.edit_roster(|roster| roster.remove(CY).set(ADA, "active = false")).await;
    assert_says(&world.cli(&["doctor"]).await.stdout, &[warning]);
    world.finish().await;
}

#[tokio::test]
async fn a_digest_comes_at_its_hour_mentions_nobody_and_is_not_sent_when_empty() {
    let morning = "digest = 'Mon-Fri 10:00'\ntimezone = 'Europe/Paris'";
    let mut world =
        World::plain().policy("horizon = '20d'").roster(|roster| roster.room("ops", morning)).start().await;
    world.advance("1m").await;
    assert_says(&say(&world, ADA_MATRIX, "digest 08:00").await, &["a digest at 08:00"]);
    let (stuck, held) = (world.github.open_for(&[]).await, world.github.open_for(&["ada"]).await);
    let digests = |world: &World, room, words| {
        let sent = world
            .matrix
            .messages_in(room)
            .into_iter()
            .filter(|message| message.text.contains(words) && message.woke.is_empty());
        sent.map(|message| message.at.strftime("%a %H:%M").to_string()).collect::<Vec<_>>()
    };
    world.advance("25h").await;
    world.restart().await;
    world.advance("24h").await;
    stuck.close().await;
    held.close().await;
    world.advance("2d").await;
    assert_eq!(digests(&world, OPS, "acme/api#1"), ["Mon 09:12", "Tue 09:00", "Wed 09:00"]);
    assert_eq!(digests(&world, REVIEWS, "Today's list for Ada Example"), ["Tue 08:00", "Wed 08:00"]);
    assert_eq!((world.matrix.messages_in(OPS).len(), world.pings(ADA_STAND)), (3, 1));
    world.finish().await;
}

#[tokio::test]
async fn nineteen_unknown_members_are_one_alert() {
    let world = World::start().await;
    for number in 0..19 {
        world.matrix.join(REVIEWS, &format!("@guest{number}:example.org")).await;
    }
    world.advance("15m").await;
    assert_eq!(world.matrix.messages_in(OPS).len(), 1);
    assert_says(&world.alerts(), &["and 18 others"]);
    world.finish().await;
}
