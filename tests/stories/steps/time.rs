//! People's time: leave, holidays, pauses, bots and what is urgent.

use super::*;

#[tokio::test]
async fn leave_that_is_booked_ahead_counts_only_when_it_comes() {
    let world = in_person().policy("notify_author = false\nhorizon = '30d'").start().await;
    let answer = say(&world, ADA_MATRIX, "away from 2027-02-01 until 2027-02-08").await;
    assert_says(&answer, &["Mon 1 Feb", "Mon 8 Feb"]);
    let pr = world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_MATRIX)), (vec!["ada: solicited".into()], 1));
    world.advance("28d").await;
    assert_eq!((world.holders(&pr).await, world.pings(BO_DISCORD)), (vec!["bo: solicited".into()], 1));
    world.finish().await;
}

#[tokio::test]
async fn holidays_leave_and_a_pause_do_not_count() {
    let calendar = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT  \r\nDTSTART;VALUE=DATE:20200105\r\nDTEND;VALUE=DATE:20200107\r\n\
                    RRULE:FREQ=YEARLY\r\nSUMMARY:Two days\r\n  off\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";
    let world = World::build().policy("settle = '0s'").start().await;
    world.write("days.ics", calendar);
    let booked = "holidays = [2027-01-05]\naway = [{ from = 2027-01-06, until = 2027-01-07 }]";
    world.edit_roster(|roster| roster.set(ADA, "holidays = 'days.ics'").set(BO, booked)).await;
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.idle().await;
    assert_says(&world.only_text(ADA_STAND), &["by Friday 09:00"]);
    assert_says(&world.only_text(BO_STAND), &["by Friday 09:00"]);
    pr.unrequest("bo").await;
    world.advance("3d").await;
    world.cli(&["pause"]).await;
    world.advance("5d").await;
    world.cli(&["resume"]).await;
    world.advance("23h").await;
    assert_eq!(
        (world.verdict(&pr).await["holders"][0]["due"].as_str(), world.pings(ADA_STAND)),
        (Some("2027-01-13T09:00:00Z"), 1)
    );
    world.finish().await;
}

#[tokio::test]
async fn a_calendar_that_cannot_be_used_is_named_with_its_fix_and_disables_nobody() {
    let world = World::start().await;
    let event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;VALUE=DATE:20261126\nRRULE:FREQ=YEARLY;BYMONTH=13\nEND:VEVENT\nEND:VCALENDAR\n";
    world.write("rule.ics", event);
    world.write("list.ics", "2027-01-05, New Year");
    world.edit_roster(|roster| roster.set(ADA, "holidays = ['rule.ics', 'list.ics', 'lost.ics']")).await;
    assert_says(
        &world.get("/api/v1/status").await.to_string(),
        &["whose rule of repetition cannot be read", "list.ics", "lost.ics cannot be read"],
    );
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn ten_bots_pull_requests_are_one_ping_a_day_and_take_nobodys_capacity() {
    let world = in_person()
        .policy("bots = 'batch'\nnotify_author = false")
        .roster(|roster| roster.set(ADA, "owns = ['acme/api']"))
        .start()
        .await;
    for _ in 0..10 {
        open_by(&world, DEPENDABOT, &["ada", "cy"]).await;
        world.advance("15m").await;
    }
    assert_eq!([ADA_MATRIX, CY_MATRIX].map(|id| world.pings(id)), [1, 1]);
    assert_says(
        &world.cli(&["explain", "acme/api#2", "--person", "cy"]).await.stdout,
        &["for their next notice, or their next working day"],
    );
    world.github.open_for(&[]).await;
    world.advance("11m").await;
    assert_says(&world.texts(ADA_MATRIX)[1], &["10 reviews", "acme/api#11", "acme/api#10"]);
    world.advance("22h").await;
    assert_says(&world.texts(CY_MATRIX)[1], &["9 reviews"]);
    assert_eq!(world.pings(ADA_MATRIX), 2);
    world.finish().await;
}

#[tokio::test]
async fn an_urgent_label_skips_grace_and_the_cap_and_is_news_once() {
    let policy = "urgent_labels = ['hotfix']\nmax_open_asks = 1\nnotify_author = false";
    let world =
        in_person().policy(policy).roster(|roster| roster.set(CY, "owns = ['acme/api']")).start().await;
    let usual = world.github.open_for(&["cy"]).await;
    world.advance("3h").await;
    let hotfix = world.github.open(NewPr { draft: true, ..NewPr::default() }).await;
    hotfix.label("HotFix").await;
    hotfix.ready().await;
    world.advance("1m").await;
    assert_says(&world.texts(CY_MATRIX)[1], &["acme/api#2", "Urgent", "by Monday 14:00"]);
    for _ in 0..2 {
        usual.label("hotfix").await;
        world.advance("1m").await;
        usual.unlabel("hotfix").await;
    }
    assert_eq!(world.pings(CY_MATRIX), 3);
    assert_omits(&latest(&world, CY_MATRIX), &["unless you keep it"]);
    world.finish().await;
}

#[tokio::test]
async fn an_away_blocker_is_called_away_with_the_date() {
    let world = in_person().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    pr.push().await;
    assert_says(&say(&world, ADA_MATRIX, "ooo until friday").await, &["back on Fri 8 Jan"]);
    world.advance("11m").await;
    assert_says(
        &(world.only_text(PAT_MATRIX) + world.alerts().as_str()),
        &["asked for changes and is away until Friday", "acme/api#1” and is away until Fri 8 Jan"],
    );
    world.abandon().await;
}

#[tokio::test]
async fn a_blocker_who_comes_back_comments_and_leaves_again_is_reported_again() {
    let world = in_person().start().await;
    let reports = || world.alerts().matches("ada asked for changes to “acme/api#1”").count();
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    pr.push().await;
    say(&world, ADA_MATRIX, "ooo until tomorrow").await;
    world.advance("1d").await;
    assert_eq!(reports(), 1);

    pr.remark("ada").await;
    pr.push().await;
    world.advance("1h").await;
    say(&world, ADA_MATRIX, "ooo until friday").await;
    world.advance("11m").await;
    assert_eq!(reports(), 2);
    assert_says(&world.alerts(), &["acme/api#1” and is away until Fri 8 Jan"]);

    // It has been stuck all along, so this is no news.
    pr.remark("ada").await;
    world.advance("1h").await;
    assert_eq!(reports(), 2);
    world.abandon().await;
}
