//! The first start after a restore looks in chat for what was said since.

use super::back_up;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn whoever_heard_is_not_pinged_again_and_whoever_did_not_is() {
    for world in [World::build(), World::build().on_slack()] {
        let mut world = world.start().await;
        let told = |world: &World| {
            let ids = [[ADA_STAND, ADA_SLACK], [BO_STAND, BO_STAND_SLACK], [CY_MATRIX, CY_SLACK]];
            ids.map(|on_either| on_either.iter().map(|id| world.pings(id)).sum::<usize>())
        };
        world.github.open_for(&["ada"]).await;
        back_up(&world).await;
        world.github.open_for(&["bo"]).await;
        world.advance("1h").await;
        world.stop().await;
        world.github.open_for(&["cy"]).await;
        world.advance("10m").await;
        assert_eq!(told(&world), [1, 1, 0]);

        world.resume_restored("old.db").await;
        world.advance("1h").await;
        assert_eq!(told(&world), [1, 1, 1]);
        for (login, outcome) in
            [("ada", "withheld: restored"), ("bo", "withheld: restored"), ("cy", "confirmed")]
        {
            assert_eq!(world.outcomes(login).await, [outcome]);
        }
        world.finish().await;
    }
}

#[tokio::test]
async fn a_message_about_another_pull_request_tells_nobody_of_this_one() {
    let mut world = World::start().await;
    back_up(&world).await;
    let title = format!("Prepare for {}/acme/api/pull/2", world.github.url());
    world.github.open(NewPr { title: &title, reviewers: &["ada"], ..NewPr::default() }).await;
    let second = world.github.open_for(&["bo"]).await;
    world.advance("10m").await;
    world.stop().await;
    second.request("ada").await;

    world.resume_restored("old.db").await;
    world.advance("10m").await;
    let [_, news] = world.texts(ADA_STAND).try_into().unwrap();
    assert_says(&news, &["api#2"]);
    assert_omits(&news, &["api#1"]);
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_message_that_is_found_can_be_answered_and_is_kept_up_to_date() {
    let mut world = World::start().await;
    back_up(&world).await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("10m").await;
    world.stop().await;
    world.resume_restored("old.db").await;
    world.advance("10m").await;

    world.matrix.reply(&world.matrix.messages_to(ADA_STAND)[0], ADA_STAND, "pass to bo").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["bo: solicited"]);
    assert_says(&world.only_text(ADA_STAND), &["You handed off"]);
    assert_eq!(world.pings(BO_STAND), 1);
    world.abandon().await;
}

#[tokio::test]
async fn two_turns_on_one_pull_request_are_not_taken_for_all_of_a_message() {
    let mut world = World::build().policy("notify = 'person'").start().await;
    let (passed, other) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["di"]).await);
    world.advance("1m").await;
    world.matrix.say(REVIEWS, ADA_MATRIX, "pass to cy").await;
    world.idle().await;
    back_up(&world).await;
    passed.say("eve", "Is this safe?").await;
    other.approve("di").await;
    world.advance("1m").await;
    assert_says(&world.only_text(PAT_MATRIX), &["goes to Cy Example", "left 1 comment", "acme/api#2"]);

    world.stop().await;
    other.merge().await;
    world.resume_restored("old.db").await;
    world.advance("11m").await;
    passed.push().await;
    world.advance("1m").await;
    assert_says(&world.only_text(PAT_MATRIX), &["acme/api#2"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_message_that_lost_its_mention_to_an_edit_is_found_too() {
    let mut world = World::start().await;
    back_up(&world).await;
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("10m").await;
    pr.push_change("src/more.rs").await;
    world.advance("20m").await;
    assert_omits(&world.discord.sent()[0].content, &[BO_STAND]);
    world.stop().await;

    world.resume_restored("old.db").await;
    world.advance("1h").await;
    assert_eq!(world.pings(BO_STAND), 1);
    assert_eq!(world.outcomes("bo").await, ["withheld: restored"]);
    world.finish().await;
}

#[tokio::test]
async fn a_turn_that_came_back_while_the_service_was_down_is_told() {
    let mut world = World::start().await;
    back_up(&world).await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("10m").await;
    world.stop().await;
    pr.block("ada").await;
    world.advance("10m").await;
    pr.push_change("src/fix.rs").await;
    world.advance("10m").await;

    world.resume_restored("old.db").await;
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_STAND), 2);
    world.finish().await;
}

#[tokio::test]
async fn what_chat_cannot_settle_is_flagged_until_it_can() {
    let mut world = World::build().on_slack().start().await;
    back_up(&world).await;
    let heard = world.github.open_for(&["ada"]).await;
    world.advance("10m").await;
    world.stop().await;
    let unheard = world.github.open_for(&["cy"]).await;
    world.advance("10m").await;
    let manifest = world.slack.state().manifest.clone();
    world.slack.withhold_scope("groups:history");

    world.resume_restored("old.db").await;
    world.advance("1m").await;
    world.github.open_for(&["bo"]).await;
    world.advance("5m").await;
    assert_eq!([ADA_SLACK, CY_SLACK, BO_STAND_SLACK].map(|id| world.pings(id)), [1, 0, 1]);
    for (pr, login) in [(&heard, "ada"), (&unheard, "cy")] {
        assert!(world.findings(pr).await.contains(&"holder_not_told".into()));
        assert_eq!(world.outcomes(login).await, ["unknown: may_have_heard"]);
    }
    assert_says(&world.alerts(), &["the database was restored"]);

    world.slack.state().manifest = manifest;
    world.advance("12h").await;
    assert_eq!([ADA_SLACK, CY_SLACK].map(|id| world.pings(id)), [1, 1]);
    for pr in [&heard, &unheard] {
        assert!(!world.findings(pr).await.contains(&"holder_not_told".into()));
    }
    world.abandon().await;
}

#[tokio::test]
async fn with_no_backup_at_all_chat_is_enough() {
    let mut world = World::start().await;
    world.github.open_for(&["ada", "bo"]).await;
    world.advance("1d").await;
    world.stop().await;
    world.resume_restored("--without-backup").await;
    world.advance("1h").await;
    assert_eq!([ADA_STAND, BO_STAND].map(|id| world.pings(id)), [1, 1]);
    assert_eq!(world.outcomes("ada").await, ["withheld: restored"]);
    world.finish().await;
}
