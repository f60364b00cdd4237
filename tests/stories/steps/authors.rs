//! The author's steps, and who gets them when the author does not take them.

use super::*;

#[tokio::test]
async fn the_approver_is_asked_to_merge_for_an_outsider_or_a_bot() {
    let world = World::start().await;
    world.github.set_write_access("visitor", false);
    for (author, why) in [("visitor", "visitor, who has no write access"), (DEPENDABOT, "is a bot")] {
        let pr = open_by(&world, author, &[]).await;
        pr.approve("ada").await;
        world.advance("1m").await;
        assert_eq!(world.holders(&pr).await, ["ada: ready_to_merge"]);
        assert_says(&latest(&world, ADA_MATRIX), &["is ready for you to merge", why]);
    }
    assert_eq!(world.pings(ADA_STAND), 0, "a Stand might merge");
    world.finish().await;
}

#[tokio::test]
async fn approved_with_conflicts_is_never_ready_to_merge() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.set_conflicts(true);
    pr.approve("ada").await;
    world.advance("1h").await;
    assert_says(&world.only_text(PAT_MATRIX), &["it conflicts with its base branch"]);
    assert_omits(&world.only_text(PAT_MATRIX), &["ready for you to merge"]);
    let verdict = world.verdict(&pr).await;
    assert_eq!(
        [&verdict["state"], &verdict["holders"][0]["step"], &verdict["holders"][0]["due"]],
        ["ready", "fix", "2027-01-06T09:10:01Z"]
    );
    assert_eq!(world.findings(&pr).await, ["cannot_merge"]);
    assert_eq!((&verdict["stuck"], world.alerts()), (&false.into(), String::new()), "pat has it");
    world.finish().await;
}

#[tokio::test]
async fn a_later_red_is_a_ping_and_a_flaky_check_is_not() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.required_check("tests", "SUCCESS").await;
    pr.approve("ada").await;
    for (outcome, pings) in [("SUCCESS", 1), ("FAILURE", 2), ("PENDING", 2), ("SUCCESS", 2), ("FAILURE", 2)] {
        pr.required_check("tests", outcome).await;
        world.advance("30m").await;
        assert_eq!(world.pings(PAT_MATRIX), pings, "at {outcome}");
    }
    assert_says(&latest(&world, PAT_MATRIX), &["needs a fix: `tests` failed"]);
    assert_eq!(world.alerts(), "");
    world.finish().await;
}

#[tokio::test]
async fn github_gets_one_horizon_to_merge_it_by_itself() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.auto_merge(true).await;
    pr.approve("ada").await;
    world.advance("47h").await;
    assert_eq!(
        (world.verdict(&pr).await["parked"]["reason"].as_str(), world.pings(PAT_MATRIX)),
        (Some("github"), 0)
    );
    world.advance("2h").await;
    assert_says(&world.only_text(PAT_MATRIX), &["have not finished in time"]);
    assert_eq!(world.findings(&pr).await, ["cannot_merge"]);
    world.finish().await;
}

#[tokio::test]
async fn a_silent_author_is_asked_once_and_then_the_reviewer_takes_it_over() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    world.advance("49h").await;
    assert_says(
        &world.texts(PAT_MATRIX)[1],
        &["has waited 2 days for your answer", "It goes to Ada Example"],
    );
    assert_eq!((world.findings(&pr).await, world.alerts()), (vec!["overdue".into()], String::new()));
    world.advance("2d").await;
    assert_eq!(world.holders(&pr).await, ["ada: needs_decision"]);
    assert_says(
        &world.only_text(ADA_MATRIX),
        &["Pat Example's pull request", "has waited for the requested changes since Monday", "take"],
    );
    assert_omits(&world.texts(PAT_MATRIX).concat(), &["✓", "✅"]);

    assert_says(&reply(&world, ADA_MATRIX, "I'll take it, thanks").await, &["It is yours now"]);
    assert_eq!(world.holders(&pr).await, ["ada: changes_requested"]);
    pr.push_as("ada").await;
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_MATRIX), 1, "she knows what she has done");
    pr.approve("ada").await;
    world.advance("1m").await;
    assert_says(&world.texts(ADA_MATRIX)[1], &["ready for you to merge"]);
    assert_eq!(
        (
            world.pings(PAT_MATRIX),
            world.pings(PAT_STAND),
            world.pings(ADA_STAND),
            world.matrix.messages_in(OPS).len()
        ),
        (2, 0, 0, 1)
    );
    world.finish().await;
}

#[tokio::test]
async fn the_decision_goes_to_the_approver_before_somebody_who_only_made_an_aside() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.say("eve", "We did the same in the mobile app.").await;
    pr.approve("ada").await;
    world.advance("97h").await;
    assert_eq!(world.holders(&pr).await, ["ada: needs_decision"]);
    world.finish_with(&[(PAT_MATRIX, 2), (ADA_MATRIX, 1), (EVE_MATRIX, 0)]).await;
}

#[tokio::test]
async fn a_merge_that_nobody_makes_goes_to_the_approver_and_is_then_flagged_for_good() {
    let world = in_person().policy("solicit = 'off'").start().await;
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    world.advance("97h").await;
    assert_eq!(world.holders(&pr).await, ["ada: needs_decision"]);
    world.advance("21d").await;
    assert_eq!((world.pings(PAT_MATRIX), world.pings(ADA_MATRIX), world.holders(&pr).await.len()), (2, 2, 0));
    assert_says(&world.verdict(&pr).await["findings"].to_string(), &["overdue", "nobody is left to take it"]);
    assert_eq!(world.matrix.messages_in(OPS).len(), 1);
    world.finish().await;
}

#[tokio::test]
async fn an_author_who_is_not_in_the_map_gets_the_outsiders_horizon() {
    let world = in_person().start().await;
    let pr = open_by(&world, "visitor", &[]).await;
    pr.block("ada").await;
    world.advance("13d").await;
    assert_eq!(
        (world.holders(&pr).await, world.findings(&pr).await, world.alerts()),
        (vec!["visitor: changes_requested".into()], vec![], String::new())
    );
    world.advance("25h").await;
    assert_says(
        &world.only_text(ADA_MATRIX),
        &["visitor's pull request needs your decision", "since Mon 4 Jan"],
    );
    world.finish().await;
}

#[tokio::test]
async fn an_away_author_is_not_pinged_and_hears_once_on_their_return() {
    let world = in_person().start().await;
    let (near, far) = (open_by(&world, "pat", &[]).await, open_by(&world, "cy", &[]).await);
    say(&world, PAT_MATRIX, "away until tomorrow").await;
    say(&world, CY_MATRIX, "away until next week").await;
    near.block("eve").await;
    far.block("ada").await;
    world.advance("1h").await;
    assert_eq!(
        [world.holders(&near).await, world.holders(&far).await],
        [["pat: changes_requested"], ["ada: needs_decision"]]
    );
    assert_says(&world.only_text(ADA_MATRIX), &["Cy Example is away"]);
    assert_says(&reply(&world, ADA_MATRIX, "park until next week").await, &["Parked until Mon 11 Jan"]);
    assert_eq!(world.pings(PAT_MATRIX), 0);
    world.advance("1d").await;
    assert_eq!(world.pings(PAT_MATRIX), 1);
    near.close().await;
    world.advance("6d").await;
    assert_says(&world.only_text(CY_MATRIX), &["Ada Example asked you for changes"]);
    assert_eq!(world.pings(ADA_MATRIX), 1);
    world.finish().await;
}

#[tokio::test]
async fn with_no_approval_required_being_ready_is_no_news_until_it_is_due() {
    let world = in_person().policy("required_approvals = 0").start().await;
    world.github.configure("acme/api", |settings| settings.rulesets.clear());
    let pr = world.github.open_for(&[]).await;
    world.advance("47h").await;
    assert_eq!((world.holders(&pr).await, world.pings(PAT_MATRIX)), (vec!["pat: ready_to_merge".into()], 0));
    world.advance("2h").await;
    assert_says(&world.only_text(PAT_MATRIX), &["It needs no approval"]);
    world.finish().await;
}

#[tokio::test]
async fn a_coding_agents_pull_request_is_its_assignees_who_is_never_picked() {
    let world = in_person().roster(|roster| roster.set(ADA, "owns = ['acme/api']")).start().await;
    let pr = open_by(&world, "copilot-swe-agent[bot]", &[]).await;
    pr.assign("ada").await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(BO_DISCORD)), (vec!["bo: solicited".into()], 1));
    pr.block("bo").await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_MATRIX), &["Bo Example asked you for changes"]);
    world.finish().await;
}

#[tokio::test]
async fn a_review_bots_block_is_the_authors_and_stuck_only_a_horizon_after_the_answer() {
    let world = in_person().start().await;
    world.github.set_write_access("linter[bot]", true);
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr.block("linter[bot]").await;
    world.advance("1h").await;
    assert_says(&world.only_text(PAT_MATRIX), &["asked you for changes"]);
    pr.comment("pat").await;
    world.advance("47h").await;
    assert_eq!(
        (world.findings(&pr).await, world.alerts(), world.pings(PAT_MATRIX)),
        (vec![], String::new(), 1)
    );
    world.advance("2h").await;
    assert_says(&world.texts(PAT_MATRIX)[1], &["is blocked"]);
    world.finish().await;
}
