//! Plain comments and threads.

use super::*;

#[tokio::test]
async fn a_question_in_a_plain_comment_is_the_authors_turn_and_its_asker_is_not_chased() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.say("ada", "Why does this retry twice?").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["cy: feedback"]);
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example left 1 comment for you to answer"]);

    world.advance("3d").await;
    assert_eq!([ADA_STAND, ADA_MATRIX, BO_STAND].map(|id| world.pings(id)), [1, 0, 0]);
    pr.say("cy", "The first try warms the cache.").await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["ada: author_replied"]);
    assert_says(&world.texts(ADA_STAND)[1], &["You commented, and they have replied"]);
    world.assert_not_stored(&["retry twice", "warms the cache"]).await;
    world.finish_with(&[(CY_MATRIX, 2)]).await;
}

#[tokio::test]
async fn a_comment_that_may_need_nothing_is_no_ping_until_it_is_due() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.say("ada", "The old code had the same limit.").await;
    world.advance("47h").await;
    assert_eq!((world.holders(&pr).await, world.pings(CY_MATRIX)), (vec!["cy: feedback".into()], 0));
    assert_says(
        &world.cli(&["explain", &pr.name()]).await.stdout,
        &["paused:  the comment may need no answer"],
    );
    world.advance("2h").await;
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example left 1 comment", "not mine"]);

    reply(&world, CY_MATRIX, "not mine").await;
    world.advance("11m").await;
    assert_says(&world.texts(ADA_STAND)[1], &["Cy Example needs another look", "say that it is your turn"]);
    world.finish().await;
}

#[tokio::test]
async fn such_a_comment_rides_along_with_the_authors_next_notice() {
    let world = World::start().await;
    let quiet = opened(&world, &["ada"]).await;
    quiet.say("ada", "The old code had the same limit.").await;
    let blocked = opened(&world, &["bo"]).await;
    blocked.block("bo").await;
    world.advance("1m").await;
    assert_says(
        &world.only_text(CY_MATRIX),
        &["Ada Example left 1 comment", "Bo Example asked you for changes"],
    );
    world.finish_with(&[(ADA_STAND, 1), (BO_STAND, 1)]).await;
}

#[tokio::test]
async fn commands_thanks_bots_and_words_for_others_are_no_remarks() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    for (login, words) in [
        ("eve", "/retest"),
        ("eve", "Thanks!"),
        ("eve", "@ada could you look at the tests?"),
        ("deploy-bot", "Is the preview what you expected?"),
        ("coverage[bot]", "Coverage fell by 2%. Is that intended?"),
    ] {
        pr.say(login, words).await;
        world.advance("1m").await;
        assert_eq!(world.holders(&pr).await, ["ada: review_requested"], "{words}");
    }
    assert_eq!((world.pings(CY_MATRIX), world.pings(ADA_STAND)), (0, 1));
    world.finish().await;
}

#[tokio::test]
async fn the_turn_returns_once_every_thread_is_answered() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.review_with_threads("ada", "COMMENTED", &["Rename this.", "This leaks.", "Is this needed?"]).await;
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example left 3 comments"]);
    pr.reply_in(0, "cy", "I prefer the old name.").await;
    pr.resolve(1, "cy").await;
    world.advance("1h").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["cy: feedback".into()], 1));
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example left 1 comment"]);

    pr.reply_in(2, "cy", "Yes, for the cache.").await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["ada: author_replied".into()], 2));
    world.finish().await;
}

#[tokio::test]
async fn a_bots_commit_answers_nothing() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.block("ada").await;
    world.advance("1m").await;
    pr.push_as("formatter[bot]").await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["cy: changes_requested"]);
    assert_eq!((world.pings(CY_MATRIX), world.pings(ADA_STAND)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn a_passer_by_displaces_no_pick_gets_no_due_time_and_is_first_for_a_vacancy() {
    let world = World::start().await;
    let pr = opened(&world, &[]).await;
    world.advance("10m").await;
    pr.review("eve", "COMMENTED", "Have you thought of a cache?").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["ada: solicited", "cy: feedback"]);
    pr.say("cy", "thanks!").await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["ada: solicited"]);
    assert_eq!((world.silence(&pr, "eve").await, world.pings(EVE_STAND)), ("passer_by".into(), 0));

    reply(&world, ADA_STAND, "pass").await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["eve: solicited"]);
    assert_says(&world.only_text(EVE_STAND), &["you commented on it"]);
    world.finish_with(&[(CY_MATRIX, 2), (EVE_MATRIX, 1), (ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_passer_by_who_still_waits_for_an_answer_is_not_the_one_to_be_picked() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.say("eve", "Have you thought of a cache?").await;
    world.advance("1m").await;
    reply(&world, ADA_STAND, "pass").await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["bo: solicited", "cy: feedback"]);
    world.finish_with(&[(CY_MATRIX, 2), (BO_STAND, 1), (ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_passer_bys_aside_is_told_once_and_never_chased() {
    let world = World::build().policy("horizon = '1d'").start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.say("eve", "We did the same in the mobile app.").await;
    pr.label("hold").await;
    pr.approve("ada").await;
    world.advance("20d").await;
    assert_says(
        &world.only_text(CY_MATRIX),
        &["Ada Example approved, with 1 comment from Eve Example to answer"],
    );
    assert_eq!((world.pings(EVE_MATRIX), world.alerts()), (0, String::new()));
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_comment_after_passing_takes_the_review_from_nobody() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    reply(&world, ADA_STAND, "pass").await;
    world.advance("11m").await;
    pr.say("ada", "Bo knows this code better than I do.").await;
    world.advance("1m").await;
    pr.push().await;
    world.advance("1h").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["bo: solicited".into()], 1));
    world.finish_with(&[(CY_MATRIX, 1), (BO_STAND, 1)]).await;
}

#[tokio::test]
async fn lgtm_is_no_approval_and_gets_one_hint() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    for _ in 0..2 {
        pr.say("ada", "LGTM").await;
        world.advance("1h").await;
    }
    assert_eq!(world.holders(&pr).await, ["ada: review_unfinished"]);
    assert_eq!((world.pings(ADA_STAND), world.pings(CY_MATRIX)), (2, 0));
    assert_says(
        &latest(&world, ADA_STAND),
        &["still needs your approval", "A comment does not count as one"],
    );
    world.finish().await;
}

#[tokio::test]
async fn a_blocker_who_writes_only_lgtm_hears_that_her_block_stands() {
    let world = World::start().await;
    let pr = opened(&world, &["ada", "bo"]).await;
    pr.block("ada").await;
    world.advance("1m").await;
    pr.push().await;
    world.advance("1h").await;
    pr.approve("bo").await;
    pr.say("ada", "LGTM").await;
    world.advance("11m").await;
    assert_eq!(
        (world.holders(&pr).await, world.pings(ADA_STAND)),
        (vec!["ada: review_unfinished".into()], 3)
    );
    assert_says(&latest(&world, ADA_STAND), &["A comment does not lift your request for changes"]);
    world.finish_with(&[(CY_MATRIX, 1), (BO_STAND, 1)]).await;
}

#[tokio::test]
async fn an_authors_label_keeps_it_theirs_until_it_is_removed() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.label_as("ada", "S-waiting-on-author").await;
    world.advance("1h").await;
    assert_says(&world.only_text(CY_MATRIX), &["It is labelled `S-waiting-on-author`"]);
    pr.push().await;
    world.advance("3d").await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested", "cy: labelled"]);
    assert_eq!(world.pings(ADA_STAND), 1, "her review does not fall due meanwhile");

    pr.unlabel("S-waiting-on-author").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    world.finish_with(&[(CY_MATRIX, 2)]).await;
}
