//! Answering with one tap: a button on Slack and Discord, and a reaction on Matrix.

use super::slack_listening::answer;
use super::{asked, said, slack_listening};
use crate::support::world::*;

#[tokio::test]
async fn on_slack_only_the_holders_press_counts_and_an_old_one_does_no_harm() {
    let world = World::build().policy("notify_author = false").on_slack().start().await;
    let (pr, notice) = slack_listening::asked(&world, "ada", ADA_SLACK).await;
    assert_says(&notice.labels().join(" "), &["Review Later Hand off"]);
    assert_omits(&notice.blocks.to_string(), &["reply"]);
    let press = async |user, label| answer(&world, world.slack.press(&notice, user, label)).await;
    for other in [CY_SLACK, "U0000000099"] {
        assert_says(&press(other, "Hand off").await, &["Sorry"]);
    }
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);

    assert_says(&press(ADA_SLACK, "Hand off").await, &["Handed off"]);
    world.advance("11m").await;
    let shown = world.slack.sent_to(ADA_SLACK).remove(0);
    assert_says(&shown.text, &["→ You handed off"]);
    assert_eq!(shown.labels(), [""; 0]);
    for label in ["Hand off", "Give me one more day"] {
        assert_says(&press(ADA_SLACK, label).await, &["Nothing is waiting"]);
    }
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(BO_STAND_SLACK)), (vec!["bo: solicited".into()], 1));
    world.finish().await;
}

#[tokio::test]
async fn the_home_tab_has_buttons_too_and_shows_what_came_of_a_press() {
    let world = World::plain().on_slack().start().await;
    let first = world.github.open_for(&["ada"]).await;
    let (second, _) = slack_listening::asked(&world, "ada", ADA_SLACK).await;
    world.slack.open_home(ADA_SLACK);
    world.until(async || world.slack.is_heard()).await;
    world.slack.press_in_home(ADA_SLACK, "Hand off");
    world.until(async || world.slack.home(ADA_SLACK).contains("Handed off")).await;
    let is_held =
        [world.holders(&first).await, world.holders(&second).await].map(|holders| !holders.is_empty());
    let is_shown = [&first, &second].map(|pr| world.slack.home(ADA_SLACK).contains(&pr.url()));
    assert!(is_held[0] != is_held[1] && is_shown == is_held, "{is_held:?} {is_shown:?}");
    world.finish().await;
}

#[tokio::test]
async fn on_discord_each_of_the_first_five_reviews_has_a_menu_of_its_own() {
    let world =
        World::plain().with_gateway().roster(|roster| roster.set(BO, "notify = 'person'")).start().await;
    world.until(async || world.discord.is_listening()).await;
    for _ in 0..6 {
        world.github.open_for(&["bo"]).await;
    }
    world.advance("1m").await;
    let notice = world.discord.sent_to(BO_DISCORD).remove(0);
    let press = async |user| {
        let id = world.discord.choose(&notice, user, "acme/api#2", "Hand off");
        world.until(async || world.discord.interaction(&id).answer.is_some()).await;
        assert!(world.discord.interaction(&id).ephemeral);
        world.discord.interaction(&id).answer.unwrap()
    };
    assert_says(&press("100000000000000009").await, &["Sorry"]);
    assert_says(&press(BO_DISCORD).await, &["Handed off"]);
    assert_says(&press(BO_DISCORD).await, &["Nothing is waiting"]);
    world.advance("1m").await;

    let shown = world.discord.sent_to(BO_DISCORD).remove(0);
    assert_eq!((shown.content.matches("You handed off").count(), shown.content.contains('✓')), (1, false));
    assert_omits(&shown.components.to_string(), &["acme/api#2"]);
    assert_says(&shown.components.to_string(), &["acme/api#1", "acme/api#6"]);
    world.finish().await;
}

#[tokio::test]
async fn on_matrix_a_persons_notice_names_the_reactions_and_they_are_obeyed() {
    let world = World::plain().start().await;
    let (pr, notice) = asked(&world, "di", DI_MATRIX).await;
    assert_says(&notice.text, &["💤 `later`", "⏭️ `hand off`"]);
    let horizon = async || world.asks().await[0]["horizon"].take();
    let before = horizon().await;
    world.matrix.react(&notice, DI_MATRIX, "💤").await;
    assert_ne!(horizon().await, before);

    for other in [CY_MATRIX, DI_STAND] {
        world.matrix.react(&notice, other, "⏭️").await;
    }
    assert_eq!(world.holders(&pr).await, ["di: review_requested"]);
    world.matrix.react(&notice, DI_MATRIX, "⏭").await;
    world.advance("1m").await;
    assert_says(&world.only_text(DI_MATRIX), &["→ You handed off"]);

    world.github.open_for(&["di"]).await;
    let (_, both) = asked(&world, "di", DI_MATRIX).await;
    world.matrix.react(&both, DI_MATRIX, "⏭️").await;
    world.idle().await;
    assert!(said(&world, "more than one").is_some());
    assert_omits(&asked(&world, "ada", ADA_STAND).await.1.text, &["React"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reviewer_hands_a_reply_back_and_later_takes_the_pull_request_over() {
    let world = World::build().policy("solicit = 'off'").on_slack().start().await;
    let pr = world.github.open_for(&[]).await;
    let press = async |label| {
        let notice = world.slack.sent_to(ADA_SLACK).pop().unwrap();
        answer(&world, world.slack.press(&notice, ADA_SLACK, label)).await
    };
    pr.block("ada").await;
    pr.comment("pat").await;
    world.advance("11m").await;
    press("Not mine").await;
    assert_eq!(world.holders(&pr).await, ["pat: changes_requested"]);

    world.advance("97h").await;
    assert_says(&press("I'll finish it").await, &["It is yours now"]);
    assert_eq!(world.holders(&pr).await, ["ada: changes_requested"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_strangers_home_tab_says_how_to_be_known() {
    let world = World::build().on_slack().with_github_sign_in().start().await;
    world.slack.join(TEAM, "U0000000099");
    world.slack.open_home("U0000000099");
    world.until(async || !world.slack.home("U0000000099").is_empty()).await;
    assert_says(&world.slack.home("U0000000099"), &["does not know whose account", "/link"]);
    world.finish().await;
}
