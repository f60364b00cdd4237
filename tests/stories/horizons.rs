//! What time does to an ask.

use crate::support::world::*;

#[tokio::test]
async fn a_blocker_who_never_looks_again_is_told_asked_once_and_then_reported() {
    let world = World::start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    world.advance("45m").await;
    assert_says(&world.only_text(PAT_STAND), &["Ada Example asked you for changes"]);
    pr.push().await;
    world.advance("11m").await;
    assert_says(&world.only_text(ADA_STAND), &["You asked for changes, and the code has changed since"]);

    for approver in ["bo", "di", "eve"] {
        world.advance("12h").await;
        pr.approve(approver).await;
    }
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (1, 0), "approvals are no news to her");
    world.advance("13h").await;
    let hashes = regex::Regex::new("[0-9a-f]{40}").unwrap();
    insta::assert_snapshot!(hashes.replace_all(&world.only_text(ADA_MATRIX), "HASH"));
    assert_eq!(world.pings(ADA_STAND), 2);
    assert_eq!(world.alerts(), "", "she hears before the room does");

    world.advance("2d").await;
    assert_says(&world.texts(PAT_STAND)[1], &["is blocked", "Ada Example asked for changes"]);
    assert_says(&world.alerts(), &["ada asked for changes to “acme/api#1” and has not lifted that"]);
    assert!(world.findings(&pr).await.contains(&"holder_not_told".into()));

    // The author and then each approver is asked what becomes of it, and after that there is silence.
    world.advance("40d").await;
    let said = (world.matrix.sent_count(), world.discord.sent().len());
    world.advance("21d").await;
    assert_eq!(
        (world.matrix.sent_count(), world.discord.sent().len()),
        said,
        "nobody is ever asked for an update"
    );
    assert_eq!([ADA_STAND, ADA_MATRIX, PAT_STAND, BO_STAND].map(|id| world.pings(id)), [2, 1, 3, 0]);
    world.abandon().await;
}

#[tokio::test]
async fn a_second_silent_horizon_moves_it_to_who_was_named_and_tells_the_author() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("49h").await;
    assert_says(&world.only_text(ADA_MATRIX), &["It goes to Bo Example"]);
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (2, 0));
    world.advance("2d").await;
    assert_eq!((world.pings(BO_STAND), world.silence(&pr, "ada").await), (1, "lapsed".into()));
    assert_says(&world.only_text(PAT_STAND), &["goes to Bo Example", "Ada Example's review is overdue"]);

    pr.unrequest("ada").await;
    pr.request("ada").await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 3, "a new request makes it hers again");
    assert_eq!(world.pings(ADA_MATRIX), 2, "her Stand was silent, so she is mentioned with it");
    world.finish().await;
}

#[tokio::test]
async fn a_horizon_passes_only_if_a_fresh_snapshot_agrees() {
    let world = World::plain().config("github.sweep_every = '30d'").start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    world.github.webhooks_are(crate::support::github::hooks::Webhooks::Lost);
    pr.approve("ada").await;
    world.advance("3d").await;
    assert_says(&world.only_text(ADA_STAND), &["You approved"]);
    world.finish().await;
}

#[tokio::test]
async fn a_working_day_crosses_a_weekend_and_a_clock_change() {
    let berlin = "timezone = 'Europe/Berlin'\nhours = 'Mon-Fri 09:00-17:00'";
    let world = World::build().at("2026-10-23T16:00+02:00").policy("horizon = '1d'\nsettle = '0s'");
    let world = world.roster(|roster| roster.set(ADA, berlin)).start().await;
    world.github.open_for(&["ada"]).await;
    assert_eq!(world.asks().await[0]["horizon"], "2026-10-26T15:00:00Z");
    assert_says(&world.only_text(ADA_STAND), &["by Monday 16:00\n"]);
    world.finish().await;
}

#[tokio::test]
async fn three_horizons_of_eight_hours_are_three_working_days() {
    let office = "hours = 'Mon-Fri 09:00-17:00'";
    let world = World::build().policy("horizon = '8h'").roster(|roster| roster.set(CY, office)).start().await;
    let pr = world.github.open_for(&["cy"]).await;
    for _ in 0..3 {
        world.advance("3h").await;
        assert_eq!(world.verdict(&pr).await["stuck"], false, "at {}", world.clock.time());
        for _ in 0..2 {
            world.matrix.say(REVIEWS, CY_MATRIX, "keep").await;
            world.advance("4h").await;
        }
        world.advance("13h").await;
    }
    assert_eq!(world.verdict(&pr).await["stuck"], true);
    world.finish_with(&[(CY_MATRIX, 1)]).await;
}

#[tokio::test]
async fn a_person_is_pinged_in_their_hours_and_their_stand_at_once() {
    let hours = "hours = 'Mon-Fri 09:00-17:00'";
    let world = World::build().at("2027-01-09T12:00Z").roster(|roster| roster.set(EVE, hours)).start().await;
    world.github.open_for(&["eve"]).await;
    world.advance("44h").await;
    assert_eq!((world.pings(EVE_STAND), world.pings(EVE_MATRIX)), (1, 0));
    world.advance("1h").await;
    assert_eq!((world.pings(EVE_STAND), world.pings(EVE_MATRIX)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn no_horizon_runs_on_a_ready_pull_request() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    pr.approve("bo").await;
    world.advance("14d").await;
    assert_omits(&world.only_text(ADA_STAND), &["due "]);
    assert_eq!(world.pings(ADA_MATRIX), 0);
    assert_eq!(world.pings(BO_DISCORD), 2, "its approver was asked what becomes of it");
    world.finish().await;
}

#[tokio::test]
async fn downtime_does_not_count() {
    let mut world = World::start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    world.stop().await;
    world.advance("2d").await;
    world.resume().await;
    world.advance("46h").await;
    assert_eq!(world.pings(ADA_MATRIX), 0);
    world.advance("2h").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (2, 1));
    world.finish().await;
}

#[tokio::test]
async fn a_holder_who_was_never_told_gets_no_question_and_somebody_else_is_asked() {
    let world = World::build().policy("notify_author = false").start().await;
    let pr = world.github.open_for(&["zed"]).await;
    world.advance("47h").await;
    assert_eq!(world.pings(ADA_STAND), 0);
    world.advance("2h").await;
    assert_says(&world.only_text(ADA_STAND), &["needs your review", "Why you"]);
    assert_eq!(world.findings(&pr).await, ["holder_not_told"]);
    world.finish().await;
}
