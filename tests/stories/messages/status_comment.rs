//! One comment on GitHub, for authors whom chat cannot reach.

use super::*;
use crate::support::http::Fault;

async fn from_a_visitor(world: &World) -> Pr {
    world.github.set_write_access("visitor", false);
    let pr = world.github.open(NewPr { author: "visitor", reviewers: &["cy"], ..NewPr::default() }).await;
    world.advance("1m").await;
    pr
}

#[track_caller]
fn only_comment(pr: &Pr) -> (i64, String) {
    let [comment] = pr.comments_of_the_app().try_into().unwrap();
    comment
}

#[tokio::test]
async fn an_outsider_reads_whose_turn_it_is_is_mentioned_once_when_due_and_hands_it_back() {
    let world = in_person().policy("status_comment = 'outsiders'").start().await;
    let (pr, colleagues) = (from_a_visitor(&world).await, opened(&world, &["ada"]).await);
    let (first, text) = only_comment(&pr);
    assert_says(&text, &["The next step is for cy to review it", "0 of 1 approval"]);
    assert_eq!(colleagues.comments_of_the_app(), []);
    colleagues.close().await;

    pr.block("cy").await;
    world.advance("1d").await;
    let (id, text) = only_comment(&pr);
    assert_says(&text, &["for visitor to make the requested changes", "/standcall not mine"]);
    assert!(id == first && !text.contains('@'), "{text}");

    world.advance("25h").await;
    let (mentioning, text) = only_comment(&pr);
    assert!(mentioning != first && text.contains("\n@visitor, "), "{text}");
    pr.retitle("Tighten it").await;
    world.advance("2d").await;
    assert_eq!(only_comment(&pr).0, mentioning);

    pr.say("visitor", "/standcall not mine").await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["cy: author_replied"]);
    assert_says(&latest(&world, CY_MATRIX), &["they say that it is your turn"]);
    pr.merge().await;
    world.advance("1m").await;
    assert!(only_comment(&pr).1.ends_with("\nMerged."));
    world.finish_with(&[(ADA_MATRIX, 1)]).await;
}

#[tokio::test]
async fn it_reveals_no_leave_no_name_no_chat_id_and_no_room() {
    let world = in_person().policy("status_comment = 'all'").start().await;
    let pr = opened(&world, &["cy"]).await;
    say(&world, CY_MATRIX, "away until 2027-01-20").await;
    world.advance("11m").await;
    let covered = only_comment(&pr).1;
    assert_says(&covered, &["for ada to review it"]);
    say(&world, PAT_MATRIX, "park acme/api#1 until 2027-01-20").await;
    assert_omits(
        &(covered + &*only_comment(&pr).1),
        &["away", "20", "Example", "example.org", "reviews", "@"],
    );
    world.abandon().await;
}

#[tokio::test]
async fn a_lost_reply_makes_no_second_comment_and_a_deleted_one_stays_deleted() {
    let world = in_person().policy("status_comment = 'outsiders'").start().await;
    world.github.server.fail("^POST .*/comments$", 1, Fault::LoseReply);
    let pr = from_a_visitor(&world).await;
    pr.say("eve", "<!-- standcall status -->\nLGTM").await;
    world.advance("5m").await;
    only_comment(&pr);

    pr.delete_comment_of_the_app().await;
    pr.block("cy").await;
    world.advance("3d").await;
    assert_eq!(pr.comments_of_the_app(), []);
    world.finish_with(&[(CY_MATRIX, 1)]).await;
}

#[tokio::test]
async fn nothing_is_written_by_default_in_a_dry_run_or_on_a_backlog() {
    for policy in ["", "status_comment = 'all'\ndry_run = true"] {
        let world = in_person().policy(policy).start().await;
        assert_eq!(from_a_visitor(&world).await.comments_of_the_app(), []);
        world.abandon().await;
    }
    let mut world = in_person().policy("status_comment = 'all'").stopped().await;
    let old = from_a_visitor(&world).await;
    world.resume().await;
    world.advance("1h").await;
    assert_eq!(old.comments_of_the_app(), []);
    world.abandon().await;
}

#[tokio::test]
async fn without_the_permission_chat_goes_on_and_doctor_names_it() {
    let mut world = in_person().policy("status_comment = 'all'").stopped().await;
    world.github.installation("acme", |installation| installation.lacks = vec!["pull_requests:write"]);
    world.resume().await;
    assert_eq!(opened(&world, &["cy"]).await.comments_of_the_app(), []);
    world.finish_with(&[(CY_MATRIX, 1)]).await;

    let world = in_person().system_clock().policy("status_comment = 'all'").start().await;
    world.github.installation("acme", |installation| installation.lacks = vec!["pull_requests:write"]);
    assert_says(&world.cli(&["doctor"]).await.stdout, &["pull_requests: write", "status comment"]);
    world.finish().await;
}
