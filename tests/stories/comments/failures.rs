//! Red checks, conflicts and the merge queue.

use super::*;

#[tokio::test]
async fn a_red_check_during_review_is_the_authors_and_no_review_falls_due_meanwhile() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.required_check("tests", "FAILURE").await;
    world.advance("9m").await;
    assert_eq!(world.pings(CY_MATRIX), 0);
    world.advance("2m").await;
    assert_says(&world.only_text(CY_MATRIX), &["needs a fix: `tests` failed"]);
    world.advance("3d").await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested", "cy: checks_failing"]);
    assert_eq!((world.pings(ADA_STAND), world.alerts()), (1, String::new()));
    world.finish_with(&[(CY_MATRIX, 2)]).await;
}

#[tokio::test]
async fn red_again_after_a_push_is_a_new_turn_and_a_flap_is_not() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    for (outcome, lasts, pings) in [
        ("FAILURE", "5m", 0),
        ("SUCCESS", "1h", 0),
        ("FAILURE", "1h", 1),
        ("SUCCESS", "1h", 1),
        ("FAILURE", "1h", 1),
    ] {
        pr.required_check("tests", outcome).await;
        world.advance(lasts).await;
        assert_eq!(world.pings(CY_MATRIX), pings, "{outcome} for {lasts}");
    }
    pr.push().await;
    pr.required_check("tests", "FAILURE").await;
    world.advance("1h").await;
    assert_eq!((world.pings(CY_MATRIX), world.alerts()), (2, String::new()));
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_conflict_that_lasts_through_pushes_is_one_ping() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.set_conflicts(true);
    for _ in 0..3 {
        pr.push().await;
        world.advance("1h").await;
    }
    assert_says(&world.only_text(CY_MATRIX), &["it conflicts with its base branch"]);
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn each_fall_out_of_the_merge_queue_is_a_ping() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.approve("ada").await;
    for falls in 1..=2 {
        pr.enqueue().await;
        world.advance("3h").await;
        pr.throw_from_queue().await;
        world.advance("1m").await;
        assert_eq!(world.pings(CY_MATRIX), falls);
        assert_says(&latest(&world, CY_MATRIX), &["fell out of the merge queue"]);
    }
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn what_a_merge_bot_drops_from_its_queue_is_the_authors_and_never_ready_to_merge() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.approve("ada").await;
    world.advance("1h").await;
    pr.optional_check("integration", "FAILURE").await;
    pr.label_as("mergify[bot]", "dequeued").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["cy: labelled"]);
    assert_says(&world.texts(CY_MATRIX)[1], &["It is labelled `dequeued`", "`integration` failed"]);
    let page = world.cli(&["explain", &pr.name()]).await.stdout;
    assert_omits(
        &[world.texts(CY_MATRIX).concat(), page].concat().to_lowercase(),
        &["ready to merge", "ready for you to merge"],
    );
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_red_check_that_github_would_overlook_is_named() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.optional_check("lint", "FAILURE").await;
    pr.approve("ada").await;
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example approved", "can be merged, but `lint` failed"]);
    assert_omits(&world.only_text(CY_MATRIX), &["ready to merge", "ready for you to merge"]);
    assert_eq!(world.verdict(&pr).await["headline"], "Approved, with 1 red check");
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_required_check_that_never_reports_is_named() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.require_check("licence");
    pr.required_check("tests", "SUCCESS").await;
    pr.approve("ada").await;
    world.advance("49h").await;
    assert_says(&world.only_text(CY_MATRIX), &["`licence` has never reported"]);
    assert_omits(&world.only_text(CY_MATRIX), &["checks pass"]);
    world.finish_with(&[(ADA_STAND, 1)]).await;
}
