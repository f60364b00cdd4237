//! What people really write back.

use super::*;

#[tokio::test]
async fn a_person_may_be_polite_and_a_stand_may_not() {
    let world = World::plain().roster(|roster| roster.set(CY, "notify = 'person'")).start().await;
    let pr = world.github.open_for(&["ada", "cy"]).await;
    world.advance("1m").await;
    reply(&world, ADA_STAND, "pass please, no time").await;
    world.let_settle().await;
    assert_says(&latest(&world, ADA_STAND), &["Nothing has changed"]);
    for talk in ["Keep in mind that it is Friday", "take a look", "back to you"] {
        assert_eq!(reply(&world, CY_MATRIX, talk).await, "", "{talk}");
    }
    assert_says(&reply(&world, CY_MATRIX, "keep, or pass?").await, &["could mean two things"]);
    assert_says(&reply(&world, CY_MATRIX, "keep it").await, &["Kept"]);
    assert_says(&reply(&world, CY_MATRIX, "snooze 7d").await, &["7 days"]);
    assert_says(&reply(&world, CY_MATRIX, "queue?").await, &["acme/api#1"]);
    assert_says(&reply(&world, CY_MATRIX, "pass to ada").await, &["it is theirs already"]);
    assert_says(&reply(&world, CY_MATRIX, "Pass please, no time").await, &["Handed off"]);
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reminder_is_one_ping_at_the_time_that_was_understood() {
    let world = in_person().start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&reply(&world, ADA_MATRIX, "remind me tomorrow").await, &["Tue 5 Jan 09:00"]);
    world.advance("30h").await;
    assert_says(&world.texts(ADA_MATRIX)[1], &["Reminder: ", "by Wednesday 09:00"]);
    assert_says(&reply(&world, ADA_MATRIX, "snooze until friday").await, &["Fri 8 Jan 17:00"]);
    world.advance("3d").await;
    assert_eq!(world.pings(ADA_MATRIX), 2);
    world.finish().await;
}

#[tokio::test]
async fn parking_stops_the_clock_and_the_flags_until_its_date_or_a_request() {
    let world = in_person().policy("solicit = 'off'").start().await;
    let pr = world.github.open_for(&[]).await;
    assert_says(&say(&world, CY_MATRIX, "park acme/api#1 until friday").await, &["Nothing is waiting there"]);
    assert_says(&say(&world, PAT_MATRIX, "park acme/api#1 until 2027-03-01").await, &["at most 30 days"]);
    assert_says(&say(&world, PAT_MATRIX, "park acme/api#1 until friday").await, &["Parked until Fri 8 Jan"]);
    world.advance("3d").await;
    assert_eq!((world.findings(&pr).await, world.alerts()), (vec![], String::new()));
    world.advance("25h").await;
    assert_says(&world.alerts(), &["It has no reviewer"]);
    say(&world, PAT_MATRIX, "park acme/api#1 for 20d").await;
    world.advance("1m").await;
    pr.request("ada").await;
    world.advance("1m").await;
    assert_eq!((world.verdict(&pr).await["parked"].is_null(), world.pings(ADA_MATRIX)), (true, 1));
    world.finish().await;
}

#[tokio::test]
async fn mute_passes_what_they_hold_and_lasts_until_a_new_request() {
    let world = in_person().policy("solicit = 'off'\nnotify_author = false").start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&reply(&world, ADA_MATRIX, "mute").await, &["Muted", "handed off"]);
    pr.remark("ada").await;
    pr.push().await;
    world.advance("1h").await;
    assert_eq!((world.pings(ADA_MATRIX), world.silence(&pr, "ada").await), (1, "muted".into()));
    pr.request("ada").await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_MATRIX), 2);
    world.finish().await;
}

#[tokio::test]
async fn an_operator_reassigns_and_everybody_reads_that_it_was_moved() {
    let world = in_person().policy("solicit = 'off'").config("operators = ['eve']").start().await;
    world.github.open_for(&["ada"]).await;
    let vacant = world.github.open_for(&[]).await;
    world.advance("1m").await;
    assert_says(
        &say(&world, CY_MATRIX, "reassign acme/api#1 to cy").await,
        &["only its author or an operator"],
    );
    assert_says(&say(&world, EVE_MATRIX, "reassign acme/api#1 to cy").await, &["Handed off to Cy Example"]);
    assert_says(&say(&world, EVE_MATRIX, "reassign acme/api#2 to di").await, &["goes to Di Example"]);
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["You were asked for by name"]);
    assert_says(&world.only_text(ADA_MATRIX), &["was given to somebody else"]);
    assert_says(&world.only_text(PAT_MATRIX), &["goes to Cy Example", "It was moved from Ada Example"]);
    assert_eq!((world.holders(&vacant).await, world.pings(DI_MATRIX)), (vec!["di: solicited".into()], 1));
    world.finish().await;
}

#[tokio::test]
async fn a_form_sent_twice_snoozes_once_and_the_page_books_leave_ahead() {
    let world = World::build().with_github_sign_in().start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let (ada, ask) = (world.sign_in("ada").await, world.asks().await.remove(0));
    let form = format!("/asks/{}", ask["id"].as_str().unwrap());
    for _ in 0..2 {
        ada.post(&form, &[("act", "snooze"), ("next", "/queue")]).await;
    }
    world.idle().await;
    assert_eq!(
        (world.asks().await[0]["horizon"].as_str(), world.pings(ADA_STAND)),
        (Some("2027-01-07T09:00:20Z"), 1)
    );
    for (from, until) in [("2027-02-01", "2027-02-08"), ("2027-03-01", "2027-03-03")] {
        ada.post("/away", &[("act", "away"), ("from", from), ("until", until)]).await;
    }
    assert_says(&ada.get("/queue").await, &["2027-02-01 until 2027-02-08, 2027-03-01 until 2027-03-03"]);
    ada.post("/away", &[("act", "cancel")]).await;
    assert_omits(&ada.get("/queue").await, &["Booked"]);
    world.finish().await;
}
