//! A fair share of the reviews.

use std::collections::BTreeMap;

use jiff::SignedDuration;

use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

const FIVE: [&str; 5] = ["ada", "bo", "cy", "di", "eve"];

/// Opens a pull request, whose pick approves it at once. Gives their login.
async fn pick(world: &World, reviewers: &[&str]) -> String {
    let pr = world.github.open_for(reviewers).await;
    let login = world.holders(&pr).await[0].replace(": solicited", "");
    pr.approve(&login).await;
    pr.merge().await;
    login
}

fn tally(picks: &[String]) -> BTreeMap<&str, usize> {
    FIVE.map(|login| (login, picks.iter().filter(|pick| *pick == login).count())).into()
}

#[tokio::test]
async fn five_equals_who_all_answer_at_once_share_a_hundred_requests() {
    let world = World::start().await;
    world.github.set_team("acme/auth", &FIVE).await;
    let mut picks = Vec::new();
    for _ in 0..20 {
        for _ in 0..5 {
            picks.push(pick(&world, &["acme/auth"]).await);
        }
        world.advance("1d").await;
    }
    assert!(tally(&picks).values().all(|count| (16..=24).contains(count)), "{:?}", tally(&picks));
    world.abandon().await;
}

#[tokio::test]
async fn picks_that_are_made_side_by_side_put_nobody_over_their_cap() {
    let world = World::build().policy("max_open_asks = 2").start().await;
    world.github.set_team("acme/auth", &FIVE).await;
    world.github.webhooks_are(Webhooks::Racing);
    let (mut prs, mut picks) = (Vec::new(), Vec::new());
    for _ in 0..10 {
        prs.push(world.github.open_for(&["acme/auth"]).await);
    }
    for pr in &prs {
        picks.push(world.holders(pr).await[0].replace(": solicited", ""));
    }
    assert_eq!(tally(&picks).into_values().collect::<Vec<_>>(), [2; 5]);
    world.abandon().await;
}

#[tokio::test]
async fn with_no_team_and_no_history_the_first_few_do_not_keep_it() {
    let world = World::start().await;
    let mut picks = Vec::new();
    for _ in 0..25 {
        picks.push(pick(&world, &[]).await);
    }
    assert_eq!(tally(&picks).into_values().collect::<Vec<_>>(), [5; 5]);
    world.abandon().await;
}

#[tokio::test]
async fn somebody_back_from_leave_is_not_flooded_to_catch_up() {
    let leave = "away = [{ from = 2027-01-05, until = 2027-01-18 }]";
    let world = World::build().roster(|roster| roster.set(ADA, leave)).start().await;
    world.github.set_team("acme/auth", &["ada", "bo", "cy"]).await;
    let mut picks = Vec::new();
    for days in [1, 1, 1, 1, 3, 1, 1, 1, 1, 3, 1, 1] {
        for _ in 0..3 {
            picks.push(pick(&world, &["acme/auth"]).await);
        }
        world.advance(&format!("{days}d")).await;
    }
    let since_her_return = tally(&picks[30..]);
    assert!((1..=3).contains(&since_her_return["ada"]), "{since_her_return:?}");
    world.abandon().await;
}

#[tokio::test]
async fn knowledge_chooses_the_pool_and_the_message_says_whose_turn_it_is() {
    let mut world = World::build().stopped().await;
    for reviewer in ["ada", "ada", "bo", "cy"].repeat(3) {
        let age = SignedDuration::from_hours(48);
        world.github.merged_earlier(NewPr { reviewers: &[reviewer], age, ..NewPr::default() });
    }
    world.resume().await;
    let mut picks = Vec::new();
    for _ in 0..7 {
        picks.push(pick(&world, &[]).await);
    }
    assert_eq!(tally(&picks).into_values().collect::<Vec<_>>(), [3, 2, 2, 0, 0]);

    let suggested = world.cli(&["suggest", "acme/api", "src/auth/token.rs", "--author", "pat"]).await.stdout;
    assert_says(&suggested, &["1. ada (Ada Example)\n", "bo (Bo Example), who is next in turn"]);
    world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_says(&world.only_text(BO_STAND), &["Why you: you are next in turn; you reviewed"]);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_takes_no_reviews_is_not_picked_when_the_others_are_full() {
    let world =
        World::build().policy("max_open_asks = 1").roster(|roster| roster.set(ADA, "max_open_asks = 0"));
    let world = world.start().await;
    world.github.set_team("acme/auth", &["ada", "cy"]).await;
    for _ in 0..3 {
        let pr = world.github.open_for(&["acme/auth"]).await;
        assert_eq!(world.holders(&pr).await, ["cy: solicited"]);
    }
    world.abandon().await;
}
