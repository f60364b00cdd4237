//! Approvals that come with remarks, and approvals that go stale.

use super::*;

#[tokio::test]
async fn a_nit_and_its_fix_are_one_ping_and_keep_the_approval() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.approve_with_threads("ada", 2).await;
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example approved, with 2 comments to answer"]);
    assert_eq!(world.verdict(&pr).await["headline"], "Approved, and waiting on cy");

    pr.push().await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["cy: ready_to_merge"]);
    assert_eq!((world.pings(CY_MATRIX), world.pings(ADA_STAND)), (1, 1));

    pr.push_change("src/more.rs").await;
    world.advance("11m").await;
    assert_eq!(
        world.holders(&pr).await,
        ["ada: stale_approval"],
        "a further change is one that nobody has seen"
    );
    world.finish_with(&[(ADA_STAND, 2)]).await;
}

#[tokio::test]
async fn an_author_who_answers_the_nits_and_then_mends_a_check_hears_that_it_can_merge() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.required_check("tests", "FAILURE").await;
    world.advance("11m").await;
    pr.approve_with_threads("ada", 1).await;
    world.advance("1m").await;
    pr.reply_in(0, "cy", "It is meant that way.").await;
    world.advance("1h").await;
    assert_eq!(world.pings(CY_MATRIX), 2);

    pr.required_check("tests", "SUCCESS").await;
    world.advance("1m").await;
    assert_says(world.texts(CY_MATRIX).last().unwrap(), &["is ready for you to merge"]);
    world.finish_with(&[(CY_MATRIX, 3), (ADA_STAND, 2)]).await;
}

#[tokio::test]
async fn a_question_that_was_settled_before_the_approval_excuses_no_later_push() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    for (login, words) in [("ada", "Is this safe?"), ("cy", "Yes, it is locked.")] {
        pr.say(login, words).await;
        world.advance("1m").await;
    }
    pr.approve("ada").await;
    world.advance("1m").await;
    pr.push().await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["ada: stale_approval"]);
    world.finish_with(&[(ADA_STAND, 1), (CY_MATRIX, 2)]).await;
}

#[tokio::test]
async fn an_approver_whom_github_still_counts_can_say_fine_for_this_head() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.approve("ada").await;
    world.advance("1m").await;
    pr.push().await;
    world.advance("11m").await;
    assert_says(&latest(&world, ADA_STAND), &["GitHub still counts it", "fine"]);
    assert_says(&world.only_text(CY_MATRIX), &["GitHub still counts"]);

    reply(&world, ADA_STAND, "fine").await;
    pr.rebase().await;
    world.advance("1h").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["cy: ready_to_merge".into()], 2));
    pr.push_change("src/more.rs").await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["ada: stale_approval".into()], 3));
    world.finish().await;
}

#[tokio::test]
async fn fine_does_not_stand_in_for_an_approval_that_github_wants() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    reply(&world, ADA_STAND, "fine").await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    assert_says(&everything_said(&world), &["Approve it on GitHub instead"]);
    world.finish().await;
}

#[tokio::test]
async fn an_answer_in_a_thread_that_must_be_resolved_goes_to_the_approver() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.require_resolved_threads();
    pr.approve_with_threads("ada", 1).await;
    world.advance("1m").await;
    pr.reply_in(0, "cy", "It has to be this way round.").await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["ada: author_replied"]);
    assert_says(&latest(&world, ADA_STAND), &["until your thread is resolved, and they have replied"]);
    world.advance("49h").await;
    assert_eq!(
        (world.pings(CY_MATRIX), world.pings(ADA_MATRIX)),
        (1, 1),
        "it is she who is asked when it is due"
    );

    pr.resolve(0, "ada").await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["cy: ready_to_merge"]);
    world.finish_with(&[(ADA_STAND, 3), (CY_MATRIX, 2)]).await;
}

#[tokio::test]
async fn an_answer_in_any_other_approvers_thread_is_news_to_her_and_holds_nothing_up() {
    let world = World::start().await;
    let pr = opened(&world, &["ada"]).await;
    pr.approve_with_threads("ada", 1).await;
    world.advance("1m").await;
    pr.reply_in(0, "cy", "It has to be this way round.").await;
    world.advance("11m").await;
    assert_says(&world.texts(ADA_STAND)[1], &["Cy Example answered in your thread"]);
    assert_eq!((world.holders(&pr).await, world.pings(CY_MATRIX)), (vec!["cy: ready_to_merge".into()], 1));
    world.finish().await;
}
