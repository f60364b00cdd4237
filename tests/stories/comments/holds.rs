//! Merges that are on hold, and drafts that somebody waits for.

use super::*;

#[tokio::test]
async fn nobody_is_ever_told_to_merge_what_is_on_hold_and_its_author_is_asked_once() {
    for (label, title) in [("do-not-merge/hold", "Try a new cache"), ("api", "DO NOT MERGE: try a new cache")]
    {
        let world = World::build().config("github.sweep_every = '30d'").start().await;
        let pr =
            world.github.open(NewPr { author: "cy", title, reviewers: &["ada"], ..NewPr::default() }).await;
        pr.label(label).await;
        world.advance("1m").await;
        assert_eq!(world.pings(ADA_STAND), 1, "the review goes on");
        pr.approve("ada").await;
        world.advance("29d").await;
        let verdict = world.verdict(&pr).await;
        assert_eq!([&verdict["headline"], &verdict["parked"]["reason"]], ["Approved, and on hold", "hold"]);
        assert_eq!((world.holders(&pr).await.len(), world.pings(CY_MATRIX)), (0, 0));

        world.advance("40d").await;
        assert_says(&world.only_text(CY_MATRIX), &["on hold for 30 days", "Do you still want"]);
        assert_eq!((world.pings(ADA_MATRIX), world.alerts()), (0, String::new()));

        pr.unlabel(label).await;
        pr.retitle("Try a new cache").await;
        world.advance("1m").await;
        assert_says(&world.texts(CY_MATRIX)[1], &["ready for you to merge"]);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_pull_request_onto_anothers_branch_waits_for_it_and_blames_nobody() {
    let world = World::build().policy("horizon = '1h'").start().await;
    world.github.open(NewPr { draft: true, ..NewPr::default() }).await;
    let upper = world.github.open(NewPr { author: "cy", base_branch: "topic-1", ..NewPr::default() }).await;
    upper.approve("ada").await;
    world.advance("1d").await;
    assert_eq!(world.verdict(&upper).await["parked"]["reason"], "stack");
    assert_eq!((world.pings(CY_MATRIX), world.alerts()), (0, String::new()));
    world.finish().await;
}

#[tokio::test]
async fn a_colleagues_stalled_merge_is_a_decision_for_the_approver_in_person() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.approve("ada").await;
    world.advance("97h").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["ada: needs_decision".into()], 1));
    assert_says(&world.only_text(ADA_MATRIX), &["has waited for its merge since Monday", "take"]);
    assert_omits(&world.only_text(ADA_MATRIX), &["for you to merge"]);
    world.finish_with(&[(CY_MATRIX, 2)]).await;
}

#[tokio::test]
async fn a_block_that_a_bot_turns_into_a_draft_is_told_and_waits_on_somebody_after_the_fix() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.block("ada").await;
    world.advance("5s").await;
    pr.draft_as("github-actions[bot]").await;
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example asked you for changes"]);

    pr.push().await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["cy: still_a_draft"]);
    assert_says(&world.texts(CY_MATRIX)[1], &["made your pull request a draft", "mark it ready"]);
    pr.ready().await;
    world.advance("11m").await;
    assert_eq!(
        (world.holders(&pr).await, world.pings(ADA_STAND)),
        (vec!["ada: finding_addressed".into()], 2)
    );
    world.finish().await;
}

#[tokio::test]
async fn a_draft_of_the_authors_own_with_nothing_to_answer_is_their_own_business() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.draft().await;
    world.advance("10d").await;
    assert_eq!((world.holders(&pr).await.len(), world.pings(CY_MATRIX)), (0, 0));
    world.finish_with(&[(ADA_STAND, 1)]).await;
}
