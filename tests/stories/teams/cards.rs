//! A team's room has one card for each of its pull requests, and its alerts.

use jiff::SignedDuration;
use serde_json::json;

use super::*;
use crate::support::http::Fault;
use crate::support::matrix::SEND;

#[tokio::test]
async fn a_card_wakes_nobody_and_is_edited_until_the_merge_across_a_restart() {
    let mut world = started(two_teams().config("retention = '2d'")).await;
    let pr = world.github.open(NewPr { paths: &["platform/a.rs"], draft: true, ..NewPr::default() }).await;
    world.advance("1h").await;
    assert_eq!(shown_in(&world, PLATFORM), "");

    pr.ready().await;
    pr.request("cy").await;
    world.advance("1m").await;
    assert_says(
        &shown_in(&world, PLATFORM),
        &["For platform, from Pat Example", "Tighten", "Waiting on Cy Example"],
    );
    assert_says(&world.sign_in_as_operator().await.get("/pulls/acme/api/1").await, &["Card: confirmed"]);
    pr.block("cy").await;
    world.restart().await;
    world.advance("1m").await;
    assert_says(&shown_in(&world, PLATFORM), &["Waiting on Pat Example"]);

    world.advance("3d").await;
    pr.push().await;
    pr.approve("cy").await;
    pr.merge().await;
    world.advance("1m").await;
    let [card] = world.matrix.messages_in(PLATFORM).try_into().ok().unwrap();
    assert_says(&card.text, &["✓", "is merged"]);
    assert_omits(&card.text, &["I'll take it"]);
    assert!(card.woke.is_empty());
    assert_eq!(shown_in(&world, WEB), "");
    world.abandon().await;
}

#[tokio::test]
async fn a_pull_request_of_two_teams_is_in_both_rooms_until_it_is_only_ones() {
    let world = started(two_teams()).await;
    world.github.code_owners("/shared/ @acme/platform");
    let pr = world.github.open(NewPr { paths: &["shared/a.rs", "web/b.ts"], ..NewPr::default() }).await;
    world.advance("1m").await;
    assert_says(&shown_in(&world, WEB), &["For web"]);

    world.edit_roster(|roster| roster.team("web", "owns = []")).await;
    pr.merge().await;
    world.advance("1m").await;
    assert_says(&shown_in(&world, WEB), &["no longer this team's"]);
    assert_says(&shown_in(&world, PLATFORM), &["✓", "is merged"]);
    world.abandon().await;
}

#[tokio::test]
async fn whoever_takes_it_is_its_reviewer_with_no_ping_and_the_pick_is_let_go() {
    for by_reaction in [true, false] {
        let world = started(two_teams().roster(|roster| roster.set(CY, "max_open_asks = 0"))).await;
        let pr = open(&world, "platform/a.rs", "Cache the loader", &["acme/platform"]).await;
        world.advance("1m").await;
        let [pick] = world.holders(&pr).await.try_into().unwrap();
        assert_ne!(pick, "cy: solicited");
        let card = cards_in(&world, PLATFORM).await.remove(0);
        assert_says(&card.text, &["react 🙋"]);

        world.matrix.reply(&card, CY_MATRIX, "Nice, I wanted this last week").await;
        world.matrix.react(&card, CY_MATRIX, "👀").await;
        world.matrix.react(&card, ADA_STAND, "🙋").await;
        assert_eq!(world.holders(&pr).await, [pick]);
        assert_eq!(world.matrix.messages_in(PLATFORM).len(), 1);

        if by_reaction {
            world.matrix.react(&card, CY_MATRIX, "🙋🏽").await;
        } else {
            world.matrix.reply(&card, CY_MATRIX, "I'll take it").await;
        }
        world.advance("1h").await;
        assert_eq!(world.holders(&pr).await, ["cy: solicited"]);
        assert!(world.asks().await.iter().any(|ask| ask["end"] == "not_needed"));
        let card = cards_in(&world, PLATFORM).await.remove(0);
        assert_says(&card.text, &["Waiting on Cy Example"]);
        assert_omits(&card.text, &["I'll take it"]);
        assert_eq!(world.pings(CY_MATRIX), 0);

        world.advance("2d").await;
        assert_says(&world.only_text(CY_MATRIX), &["You offered to review"]);
        world.abandon().await;
    }
}

#[tokio::test]
async fn its_author_and_a_reader_hear_why_they_cannot_take_it() {
    let world = started(two_teams()).await;
    world.github.remove_write_access("eve").await;
    let pr = open(&world, "platform/a.rs", "Cache the loader", &["cy"]).await;
    world.advance("1m").await;
    let card = cards_in(&world, PLATFORM).await.remove(0);
    for person in [PAT_MATRIX, EVE_MATRIX] {
        world.matrix.react(&card, person, "🙋").await;
    }
    assert_eq!(world.holders(&pr).await, ["cy: review_requested"]);
    assert_says(
        &shown_in(&world, PLATFORM),
        &[
            "Pat Example cannot take it: it is their own",
            "Eve Example cannot take it: they have no write access",
        ],
    );
    world.abandon().await;
}

#[tokio::test]
async fn on_slack_it_is_taken_with_a_button() {
    let team = format!("members = ['{ADA}', '{CY}']\nroom = 'team'\nowns = ['acme/api']");
    let world = World::build().on_slack().roster(|roster| roster.team("core", &team));
    let world = world.roster(|roster| roster.set(CY, "max_open_asks = 0")).start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["ada: solicited"]);
    let card = || world.slack.sent().into_iter().find(|message| message.text.contains("For core")).unwrap();
    let press = world.slack.press(&card(), CY_SLACK, "I'll take it");
    world.until(async || world.slack.answer(press).is_some()).await;
    assert_says(&world.slack.answer(press).unwrap(), &["Cy Example is its reviewer now"]);
    assert_eq!(world.holders(&pr).await, ["cy: solicited"]);
    assert!(card().labels().is_empty() && card().pinged.is_empty());
    world.abandon().await;
}

#[tokio::test]
async fn a_backlog_a_dry_run_and_a_new_team_bring_no_cards_until_a_pull_request_moves() {
    let mut world = staged(two_teams().policy("dry_run = true")).await;
    let age = SignedDuration::from_hours(5);
    let old = world.github.open(NewPr { paths: &["platform/a.rs"], age, ..NewPr::default() }).await;
    world.resume().await;
    let during = open(&world, "platform/b.rs", "Opened in the dry run", &["cy"]).await;
    world.advance("1h").await;
    world.configure("policy.dry_run = false");
    world.restart().await;
    world.edit_roster(|roster| roster.team("web", "owns = ['acme/api']")).await;
    old.label("stale").await;
    world.advance("13h").await;
    assert_eq!([cards_in(&world, PLATFORM).await.len(), cards_in(&world, WEB).await.len()], [0, 0]);

    during.push().await;
    world.advance("1m").await;
    for room in [PLATFORM, WEB] {
        let [card] = cards_in(&world, room).await.try_into().ok().unwrap();
        assert_says(&card.text, &["Opened in the dry run"]);
    }
    world.abandon().await;
}

#[tokio::test]
async fn a_card_is_sent_once_when_the_homeservers_answer_is_lost() {
    let world = started(two_teams().policy("solicit = 'off'\nnotify_author = false")).await;
    world.matrix.server.fail(SEND, 1, Fault::LoseReply);
    let pr = open(&world, "platform/a.rs", "Cache the loader", &[]).await;
    world.advance("5m").await;
    pr.close().await;
    world.advance("1m").await;
    let [card] = world.matrix.messages_in(PLATFORM).try_into().ok().unwrap();
    assert_says(&card.text, &["is closed"]);
    world.finish().await;
}

#[tokio::test]
async fn a_room_that_is_not_internal_has_cards_only_while_the_repository_is_public() {
    let world = started(two_teams().roster(|roster| roster.room("platform", "audience = 'mixed'"))).await;
    open(&world, "platform/a.rs", "Rotate the secrets", &["cy"]).await;
    world.advance("1m").await;
    assert_eq!(shown_in(&world, PLATFORM), "");

    world.github.change_repo("acme/api", "publicized").await;
    let public = open(&world, "platform/b.rs", "Mend a typo", &["cy"]).await;
    world.advance("1m").await;
    assert_says(&shown_in(&world, PLATFORM), &["Mend a typo"]);
    world.github.change_repo("acme/api", "privatized").await;
    public.retitle("Mend the leak").await;
    world.advance("1m").await;
    assert_eq!(shown_in(&world, PLATFORM), "A pull request in a private repository\n");
    world.abandon().await;
}

#[tokio::test]
async fn a_room_that_was_opened_to_anybody_learns_nothing_from_an_edit() {
    let world = started(two_teams()).await;
    let pr = open(&world, "platform/a.rs", "Rotate the secrets", &["cy"]).await;
    world.advance("1m").await;
    world.matrix.set_state(PLATFORM, "m.room.join_rules", json!({ "join_rule": "public" })).await;
    pr.retitle("Rotate the leaked key").await;
    world.advance("1m").await;
    assert_eq!(shown_in(&world, PLATFORM), "A pull request in a private repository\n");
    world.abandon().await;
}

#[tokio::test]
async fn what_is_stuck_goes_to_its_own_teams_room_and_digest_and_the_rest_to_the_operators() {
    let world = two_teams().policy("solicit = 'off'\nnotify_author = false");
    let world = started(world.roster(|roster| roster.room("platform", "digest = '11:00'"))).await;
    open(&world, "platform/a.rs", "Cache the loader", &[]).await;
    open(&world, "web/a.ts", "Use the new logo", &[]).await;
    world.github.open(NewPr { author: "bo", title: "Nobody's team", ..NewPr::default() }).await;
    world.advance("3h").await;
    let (platform, web) = (shown_in(&world, PLATFORM), shown_in(&world, WEB));
    assert_eq!([&platform, &web].map(|room| room.matches("is stuck").count()), [2, 1]);
    assert_omits(&platform, &["logo", "Nobody's team"]);
    assert_omits(&web, &["loader", "Nobody's team"]);
    assert_says(&world.alerts(), &["Nobody's team"]);
    assert_omits(&world.alerts(), &["loader", "logo"]);
    world.finish().await;
}
