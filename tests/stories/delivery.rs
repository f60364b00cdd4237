//! A notice is sent once, whatever the provider does.

use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use crate::support::discord::{self, Quirk};
use crate::support::http::{Fault, Reply};
use crate::support::matrix;
use crate::support::world::*;

const POST: &str = "^POST .*/messages$";

async fn problems(world: &World) -> String {
    world.get("/readyz").await["problems"].to_string()
}

#[tokio::test]
async fn a_lost_reply_is_settled_by_the_same_send() {
    let world = World::start().await;
    world.matrix.server.fail(matrix::SEND, 1, Fault::LoseReply);
    world.discord.server.fail(POST, 1, Fault::LoseReply);
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.advance("20s").await;
    assert_eq!(world.findings(&pr).await, ["holder_not_told"; 2]);
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    for login in ["ada", "bo"] {
        assert_eq!(world.outcomes(login).await, ["unknown: no_reply", "confirmed"]);
    }
    assert_eq!(world.alerts(), "");
    world.finish().await;
}

#[tokio::test]
async fn past_the_providers_window_the_room_is_searched() {
    for fault in [Fault::LoseReply, Fault::Drop] {
        let mut world = World::start().await;
        world.matrix.server.fail(matrix::SEND, 1, fault.clone());
        world.discord.server.fail(POST, 1, fault);
        world.github.open_for(&["ada", "bo"]).await;
        world.advance("20s").await;
        world.stop().await;
        world.advance("2h").await;
        world.matrix.forget_transactions();
        world.resume().await;
        world.advance("1m").await;
        assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
        assert_eq!(world.outcomes("bo").await.last().unwrap(), "confirmed");
        world.finish().await;
    }
}

#[tokio::test]
async fn with_history_unreadable_it_stays_unknown_and_is_never_sent_blind() {
    let mut world = World::plain().start().await;
    world.discord.hide_history(CHANNEL);
    world.discord.server.fail(POST, 1, Fault::LoseReply);
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("20s").await;
    world.stop().await;
    world.advance("10m").await;
    world.resume().await;
    world.advance("1d").await;
    assert_eq!(world.discord.server.calls(POST), 1);
    assert_eq!(world.outcomes("bo").await, ["unknown: no_reply", "unknown: history_unreadable"]);
    assert_eq!(world.findings(&pr).await, ["holder_not_told"]);
    assert_says(&world.alerts(), &["Let the bot read the room's history"]);

    world.discord.join(CHANNEL, discord::BOT);
    world.advance("12h").await;
    assert_eq!((world.pings(BO_STAND), world.findings(&pr).await.len()), (1, 0));
    world.finish().await;
}

#[tokio::test]
async fn an_ask_that_ended_meanwhile_is_dropped_before_a_late_send() {
    for fault in [
        Fault::Drop,
        Fault::Reply(Reply::json(429, json!({ "retry_after": 5, "global": false, "message": "" }))),
    ] {
        let world = World::start().await;
        world.discord.server.fail(POST, 1, fault);
        let (ends, stays) = (world.github.open_for(&["bo"]).await, world.github.open_for(&["bo"]).await);
        world.advance("20s").await;
        ends.close().await;
        world.advance("5m").await;
        assert_says(&world.only_text(BO_STAND), &["needs your review", &stays.url()]);
        assert_omits(&world.only_text(BO_STAND), &["api#1"]);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_route_that_changes_while_a_send_is_in_doubt_settles_that_send_first() {
    let world = World::start().await;
    world.matrix.server.fail(matrix::SEND, 1, Fault::LoseReply);
    world.github.open_for(&["ada"]).await;
    world.advance("20s").await;
    world.edit_roster(|roster| roster.set(ADA, "notify = 'person'")).await;
    world.advance("5m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (1, 0));
    world.finish().await;
}

#[tokio::test]
async fn an_owner_who_must_now_hear_too_is_not_left_out_of_a_send_that_never_arrived() {
    let world = World::start().await;
    world.matrix.server.fail(matrix::SEND, 1, Fault::Drop);
    world.github.open_for(&["ada"]).await;
    world.advance("20s").await;
    world.edit_roster(|roster| roster.unset("Ada's Stand", "allowlisted")).await;
    world.advance("5m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn a_rate_limit_is_a_floor_and_holds_up_no_other_provider() {
    let world = World::start().await;
    world.matrix.rate_limit(1, Duration::from_secs(90));
    world.github.open_for(&["ada", "bo"]).await;
    world.advance("20s").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (0, 1));
    world.advance("89s").await;
    assert_eq!(world.matrix.server.calls(matrix::SEND), 1);
    world.advance("5s").await;
    assert_eq!(world.outcomes("ada").await, ["confirmed"]);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn an_endless_429_from_discord_is_given_up_and_tried_again_at_the_sweep() {
    let world = World::start().await;
    world.discord.server.fail(POST, usize::MAX, Fault::Reply(Reply::text(429, "")));
    world.github.open_for(&["bo"]).await;
    world.advance("3h").await;
    assert!(world.discord.server.calls(POST) < 12, "the waits double");
    assert_eq!(world.outcomes("bo").await, ["failed: rate_limited"]);
    world.discord.server.heal();
    world.advance("10h").await;
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn retries_end_and_what_was_not_sent_goes_at_a_later_sweep() {
    let world = World::start().await;
    // Until what the start read of the channel is too old to go by.
    world.advance("1m").await;
    world.discord.server.fail("", usize::MAX, Fault::Reply(Reply::text(503, "")));
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    assert_eq!(world.outcomes("bo").await, ["failed: unreachable"]);
    assert_eq!(world.findings(&pr).await, ["holder_not_told"]);
    let attempts = world.discord.server.calls("/channels/");
    world.advance("5h").await;
    assert_eq!(world.discord.server.calls("/channels/"), attempts);

    world.discord.server.heal();
    world.advance("7h").await;
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_provider_that_always_answers_a_send_with_500_is_not_asked_for_ever() {
    let world = World::start().await;
    world.discord.server.fail(POST, usize::MAX, Fault::Reply(Reply::text(500, "")));
    world.github.open_for(&["bo"]).await;
    world.advance("2h").await;
    let attempts = world.discord.server.calls(POST);
    world.advance("5h").await;
    assert_eq!(world.discord.server.calls(POST), attempts);
    world.discord.server.heal();
    world.advance("6h").await;
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_receipt_is_only_as_good_as_what_it_proves() {
    let cases = [
        (Quirk::NoId, "unconfirmed"),
        (Quirk::Mentions(BO_DISCORD.into()), "mismatch: wrong_recipient"),
        (Quirk::InChannel("300000000000000009".into()), "mismatch: wrong_room"),
    ];
    for (quirk, outcome) in cases {
        let world = World::plain().start().await;
        world.discord.misreport(quirk);
        world.github.open_for(&["bo"]).await;
        world.advance("1d").await;
        assert_eq!(world.outcomes("bo").await, [outcome]);
        assert_eq!(world.pings(BO_STAND), 1);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_conversation_with_somebody_else_gets_nothing() {
    let world = World::build()
        .roster(|roster| roster.set(BO, "notify = 'person'\nreach = ['dm:discord']"))
        .start()
        .await;
    world.discord.misreport(Quirk::ConversationWith("100000000000000009".into()));
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    assert_eq!(world.outcomes("bo").await, ["mismatch: wrong_recipient"]);
    assert!(world.discord.sent().is_empty());
    world.finish().await;
}

#[tokio::test]
async fn closed_direct_messages_lead_to_the_next_place() {
    let world = World::build()
        .roster(|roster| roster.set(BO, "notify = 'person'\nreach = ['dm:discord', 'channel']"))
        .start()
        .await;
    world.discord.state().user(BO_DISCORD).refuses_direct_messages = true;
    world.github.open_for(&["bo"]).await;
    world.advance("20s").await;
    assert_eq!(world.discord.sent_to(BO_DISCORD)[0].channel, CHANNEL);
    world.finish().await;
}

#[tokio::test]
async fn a_revoked_token_is_one_alert_and_heals_without_a_restart() {
    let world = World::start().await;
    world.discord.revoke_token();
    world.github.open_for(&["bo"]).await;
    world.advance("25h").await;
    assert_eq!(world.alerts().matches("Nothing can be sent on discord").count(), 1);
    assert_says(&problems(&world).await, &["rejected the bot's token"]);

    world.discord.restore_token();
    world.advance("12h").await;
    assert_eq!((world.pings(BO_STAND), problems(&world).await), (1, "[]".into()));
    world.finish().await;
}

#[tokio::test]
async fn a_room_that_the_bot_was_removed_from_is_an_alert_until_it_is_invited_back() {
    let world = World::start().await;
    world.matrix.leave(REVIEWS, matrix::BOT).await;
    world.github.open_for(&["ada", "bo"]).await;
    world.advance("1m").await;
    assert_says(&world.alerts(), &["Nothing can be sent to the room reviews", "Invite the bot"]);
    assert_says(&problems(&world).await, &["the room reviews"]);
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (0, 1));

    world.matrix.invite(REVIEWS, matrix::BOT).await;
    world.until(async || world.pings(ADA_STAND) == 1).await;
    assert_eq!(problems(&world).await, "[]");
    world.finish().await;
}

#[tokio::test]
async fn a_pause_outlasts_a_restart_and_resume_sends_what_is_still_wanted() {
    let mut world = World::start().await;
    assert_says(&world.cli(&["pause"]).await.stdout, &["paused"]);
    let (stays, ends) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["bo"]).await);
    world.advance("1h").await;
    world.restart().await;
    ends.close().await;
    world.advance("3d").await;
    assert_eq!(world.holders(&stays).await, ["ada: review_requested"]);
    let (status, refusal) =
        world.call(Method::POST, "/api/v1/tell", Some(json!({ "to": ADA, "text": "Hi" }))).await;
    assert_eq!((status, &refusal["reason"]), (422, &json!("paused")));
    assert!(world.matrix.messages().is_empty());

    assert!(world.cli(&["resume", "--json"]).await.json()["paused_at"].is_null());
    world.idle().await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 0));
    world.finish().await;
}

#[tokio::test]
async fn an_edit_that_fails_is_made_later_and_a_deleted_message_is_let_be() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.advance("1m").await;
    world.discord.delete(&world.discord.sent_to(BO_STAND)[0]);
    world.matrix.server.fail(matrix::SEND, 2, Fault::Drop);
    pr.merge().await;
    world.advance("5m").await;
    assert_says(&world.only_text(ADA_STAND), &["merged"]);
    assert_eq!(world.discord.sent().len(), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_start_from_an_old_backup_pings_nobody_for_what_they_may_have_heard() {
    let mut world = World::start().await;
    let settling = world.github.open_for(&["ada"]).await;
    assert!(world.cli(&["backup", "old.db", "--json"]).await.json()["bytes"].as_u64() > Some(0));
    assert_eq!(world.cli(&["backup", "old.db"]).await.code, 2, "it never overwrites");
    world.github.open_for(&["bo"]).await;
    world.advance("1h").await;
    world.stop().await;

    world.resume_restored("old.db").await;
    world.advance("1h").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    assert_eq!(world.outcomes("bo").await, ["withheld: restored"]);

    settling.request("di").await;
    world.advance("2d").await;
    assert_eq!(
        [ADA_STAND, ADA_MATRIX, BO_STAND, BO_DISCORD].map(|id| world.pings(id)),
        [2, 1, 2, 1],
        "horizons run"
    );
    assert_eq!(world.pings(DI_MATRIX), 1);
    world.abandon().await;
}
