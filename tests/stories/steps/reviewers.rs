//! Whose turn it is among reviewers, and who is picked.

use super::*;

#[tokio::test]
async fn a_reviewers_own_push_is_no_news_to_him_and_others_read_who_pushed() {
    let world = in_person().policy("notify_author = false").start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("bo").await;
    pr.block("ada").await;
    pr.push_as("bo").await;
    world.advance("1h").await;
    assert_says(&world.only_text(ADA_MATRIX), &["Bo Example has pushed since"]);
    assert_eq!(world.pings(BO_DISCORD), 0);
    pr.push().await;
    world.advance("1h").await;
    assert_says(&world.only_text(BO_DISCORD), &["the code has changed since"]);
    world.finish().await;
}

#[tokio::test]
async fn a_full_teams_request_stays_in_the_team() {
    let world = in_person().policy("max_open_asks = 1").start().await;
    world.github.set_team("acme/auth", &["ada", "cy"]).await;
    for reviewer in ["ada", "ada", "cy"] {
        world.github.open_for(&[reviewer]).await;
    }
    world.advance("1m").await;
    let pr = world.github.open_for(&["acme/auth"]).await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_MATRIX)), (vec!["cy: solicited".into()], 1));
    assert_says(&latest(&world, CY_MATRIX), &["everybody in the team is full"]);
    world.finish().await;
}

#[tokio::test]
async fn whoever_covers_for_an_away_reviewer_keeps_it_and_the_author_is_told_why() {
    let world = in_person().roster(|roster| roster.set(ADA, "away_until = 2027-01-05")).start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("11m").await;
    let news = world.only_text(PAT_MATRIX);
    assert_says(&news, &["goes to Bo Example", "Ada Example is away until Tuesday"]);
    assert_says(&world.only_text(BO_DISCORD), &["Ada Example is away"]);
    assert_omits(&world.only_text(BO_DISCORD), &["open ask"]);
    world.advance("1d").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_MATRIX)), (vec!["bo: solicited".into()], 0));
    pr.close().await;
    world.advance("1m").await;
    assert_eq!(world.only_text(PAT_MATRIX), news, "what was said of a hand-over stays");
    world.finish().await;
}

#[tokio::test]
async fn a_review_that_returns_to_its_first_reviewer_pings_her_and_the_author_reads_her_name() {
    for cover_leaves in ["pass", "away until 2027-02-01", "is deactivated"] {
        let world = in_person().roster(|roster| roster.set(BO, "active = false")).start().await;
        let pr = world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        say(&world, ADA_MATRIX, "away until tomorrow").await;
        world.advance("1d").await;
        assert_eq!(world.holders(&pr).await, ["cy: solicited"]);

        if cover_leaves == "is deactivated" {
            world.edit_roster(|roster| roster.set(CY, "active = false")).await;
        } else {
            reply(&world, CY_MATRIX, cover_leaves).await;
        }
        world.advance("11m").await;
        assert_eq!(world.holders(&pr).await, ["ada: review_requested"], "{cover_leaves}");
        assert_eq!(world.pings(ADA_MATRIX), 2, "{cover_leaves}");
        assert_says(&latest(&world, PAT_MATRIX), &["goes to Ada Example"]);
        world.abandon().await;
    }
}

#[tokio::test]
async fn a_second_hand_over_names_who_is_next_as_the_first_did() {
    let world = in_person().start().await;
    say(&world, ADA_MATRIX, "ooo until 2027-01-20").await;
    world.github.open_for(&["ada"]).await;
    world.advance("49h").await;
    assert_says(&latest(&world, BO_DISCORD), &["It goes to Cy Example"]);
    world.advance("2d").await;
    assert_says(&latest(&world, PAT_MATRIX), &["goes to Cy Example", "Bo Example's review is overdue"]);
    assert_eq!(world.pings(CY_MATRIX), 1);
    world.finish().await;
}

#[tokio::test]
async fn an_older_request_is_dropped_if_untold_and_optional_if_told_and_a_newer_one_is_told() {
    let world = in_person().policy("notify_author = false").start().await;
    let pr = world.github.open_for(&["ada", "cy"]).await;
    world.advance("1m").await;
    pr.request("bo").await;
    pr.approve("ada").await;
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["so yours is optional"]);
    pr.request("eve").await;
    world.advance("1m").await;
    assert_eq!([ADA_MATRIX, BO_DISCORD, EVE_MATRIX].map(|id| world.pings(id)), [1, 0, 1]);
    world.finish().await;
}

#[tokio::test]
async fn no_review_falls_due_while_the_author_has_a_block_to_answer() {
    let world = in_person().policy("notify_author = false").start().await;
    let pr = world.github.open_for(&["ada", "bo", "cy"]).await;
    world.advance("1d").await;
    pr.block("ada").await;
    pr.block("bo").await;
    world.advance("3d").await;
    assert_says(&world.only_text(CY_MATRIX), &["not due for now"]);
    pr.push().await;
    world.advance("1h").await;
    assert_says(&world.only_text(CY_MATRIX), &["by Mon 11 Jan 09:00"]);
    assert_eq!([ADA_MATRIX, BO_DISCORD].map(|id| world.pings(id)), [2, 2]);
    world.finish().await;
}

#[tokio::test]
async fn after_two_removed_requests_the_author_is_asked_instead() {
    let world = in_person().policy("solicit = 'request'").start().await;
    let pr = world.github.open_for(&[]).await;
    for (login, id) in [("ada", ADA_MATRIX), ("bo", BO_DISCORD)] {
        world.advance("5m").await;
        assert_eq!(pr.requested(), [""; 0], "a pick waits for grace");
        world.advance("6m").await;
        assert_eq!(pr.requested(), [login]);
        pr.unrequest(login).await;
        world.idle().await;
        assert_says(&world.only_text(id), &["Your review is no longer requested"]);
    }
    world.advance("1h").await;
    assert_eq!((pr.requested().len(), world.holders(&pr).await), (0, vec!["pat: needs_reviewer".into()]));
    assert_says(&world.only_text(PAT_MATRIX), &["two requests were removed"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reply_in_one_thread_is_one_reviewers_turn_and_not_mine_hands_it_back() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    for reviewer in ["ada", "cy"] {
        pr.open_thread(reviewer).await;
        pr.block(reviewer).await;
    }
    world.advance("1h").await;
    pr.reply_in_thread_of("cy").await;
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["cy: author_replied", "pat: changes_requested"]);
    assert_eq!([ADA_MATRIX, CY_MATRIX, PAT_MATRIX].map(|id| world.pings(id)), [0, 1, 1]);
    assert_says(&reply(&world, CY_MATRIX, "not mine").await, &["back with the author"]);
    world.advance("1m").await;
    assert_says(&world.texts(PAT_MATRIX)[1], &["Ada Example and Cy Example asked you for changes"]);
    pr.push().await;
    world.advance("11m").await;
    assert_eq!([ADA_MATRIX, CY_MATRIX].map(|id| world.pings(id)), [1, 2]);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_leaves_the_roster_stops_holding_it_at_once() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&["cy"]).await;
    world.advance("1h").await;
    assert_eq!(world.pings(CY_MATRIX), 1);
    world.edit_roster(|roster| roster.remove(CY)).await;
    world.advance("1m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_MATRIX)), (vec!["ada: solicited".into()], 1));
    assert_says(&world.only_text(PAT_MATRIX), &["goes to Ada Example", "is no longer in the roster"]);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_loses_write_access_loses_the_review_and_a_requested_reader_keeps_it() {
    let world = World::start().await;
    world.github.set_write_access("eve", false);
    let (pr, for_a_reader) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["eve"]).await);
    world.advance("1m").await;
    world.github.remove_write_access("ada").await;
    world.advance("11m").await;
    assert_eq!(
        [world.holders(&pr).await, world.holders(&for_a_reader).await],
        [["bo: solicited"], ["eve: review_requested"]]
    );
    assert_says(
        &world.only_text(PAT_STAND),
        &["goes to Bo Example", "Ada Example no longer has write access"],
    );
    world.finish_with(&[(ADA_STAND, 1), (BO_STAND, 1), (EVE_STAND, 1), (EVE_MATRIX, 1)]).await;
}

#[tokio::test]
async fn the_only_code_owner_passes_and_the_author_hears_just_that() {
    let world = in_person().start().await;
    world.github.code_owners("* @ada");
    world.github.configure("acme/api", |settings| settings.code_owner_review = true);
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    reply(&world, ADA_MATRIX, "pass").await;
    world.advance("11m").await;
    assert_says(
        &world.only_text(PAT_MATRIX),
        &["Ada Example handed it off · It needs an approval by ada, and nobody else"],
    );
    world.abandon().await;
}

#[tokio::test]
async fn a_draft_title_is_a_draft_and_an_ignored_author_hides_no_request_made_by_hand() {
    let world = in_person().policy("draft_titles = ['WIP']\nignore_authors = ['dependabot']").start().await;
    let draft =
        world.github.open(NewPr { title: "wip: tokens", reviewers: &["ada"], ..NewPr::default() }).await;
    let ignored = open_by(&world, DEPENDABOT, &["ada"]).await;
    ignored.request_as("pat", "cy").await;
    world.advance("1m").await;
    assert_eq!(
        [&world.verdict(&draft).await["state"], &world.verdict(&ignored).await["state"]],
        ["draft", "ignored"]
    );
    assert_eq!([ADA_MATRIX, CY_MATRIX].map(|id| world.pings(id)), [0, 1]);
    draft.retitle("Wipe old tokens").await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_MATRIX), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_stack_comes_bottom_first() {
    let world = in_person().start().await;
    let bottom = world.github.open(NewPr { draft: true, reviewers: &["ada"], ..NewPr::default() }).await;
    world.github.open_above(&bottom, NewPr { reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("5s").await;
    bottom.ready().await;
    world.advance("1m").await;
    let notice = world.only_text(ADA_MATRIX);
    assert!(notice.find("acme/api#1").unwrap() < notice.find("acme/api#2").unwrap(), "{notice}");
    world.finish().await;
}
