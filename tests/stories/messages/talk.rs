//! Talking to Standcall as one would to a person.

use super::*;

#[tokio::test]
async fn a_direct_message_that_is_not_understood_gets_an_answer_and_gives_nothing_away() {
    let world =
        World::build().on_slack().roster(|roster| roster.set(CY, "reach = ['dm:slack']")).start().await;
    let pr = opened(&world, &["cy"]).await;
    for words in ["what is this?", "Passing!", "Skip that, I'll look tomorrow"] {
        assert_says(&tell_on_slack(&world, CY_SLACK, words).await, &["did not understand", "`help`"]);
    }
    assert_says(&tell_on_slack(&world, CY_SLACK, "pass, I'll look tomorrow").await, &["two things"]);
    assert_eq!(tell_on_slack(&world, CY_SLACK, "Thanks!").await, "");
    assert_eq!(world.holders(&pr).await, ["cy: review_requested"]);

    world.slack.state().user("U0000000099");
    assert_says(&tell_on_slack(&world, "U0000000099", "hello?").await, &["does not know whose account"]);
    assert_eq!(say(&world, EVE_MATRIX, "what is this?").await, "", "a room's talk is left alone");
    world.finish().await;
}

#[tokio::test]
async fn a_reminder_comes_at_three_by_their_clock() {
    let world = in_person().roster(|roster| roster.set(CY, "timezone = 'Europe/Berlin'")).start().await;
    opened(&world, &["cy"]).await;
    assert_says(&say(&world, CY_MATRIX, "remind me at 3pm").await, &["Mon 4 Jan 15:00"]);
    world.advance("4h 58m").await;
    assert_eq!(world.pings(CY_MATRIX), 1);
    world.advance("2m").await;
    world.finish_with(&[(CY_MATRIX, 2)]).await;
}

#[tokio::test]
async fn sick_today_moves_their_review_and_says_only_that_they_are_away() {
    let world = in_person().start().await;
    let pr = opened(&world, &["cy"]).await;
    let answer = say(&world, CY_MATRIX, "sick today").await;
    assert_says(&answer, &["is away on Mon 4 Jan"]);
    assert_says(&say(&world, DI_MATRIX, "away today").await, &["is away on Mon 4 Jan"]);
    world.advance("11m").await;
    assert_eq!(world.holders(&pr).await, ["ada: solicited"]);
    assert_omits(&(answer + &*world.only_text(PAT_MATRIX)), &["sick"]);

    world.advance("1d").await;
    let next = opened(&world, &["cy"]).await;
    assert_eq!(world.holders(&next).await, ["cy: review_requested"]);
    world.abandon().await;
}

#[tokio::test]
async fn help_lists_only_what_applies() {
    let world = in_person().config("operators = ['ada']").start().await;
    let plain = say(&world, CY_MATRIX, "help").await;
    assert_says(&plain, &["`later`", "`hand off`", "`mine`", "`settings`"]);
    assert_omits(&plain, &["Stand", "any review", "request#", "`fine`", "`link", "`sign in`"]);
    assert_says(&say(&world, ADA_MATRIX, "help").await, &["your Stand", "moves any review"]);
    world.finish().await;
}
