//! Time zone, hours, digest, place and picks are each person's own to set.

use super::*;

#[tokio::test]
async fn their_own_zone_and_hours_decide_when_they_are_pinged_and_outlast_a_restart() {
    let mut world = in_person().roster(|roster| roster.set(CY, "timezone = 'Europe/London'")).start().await;
    assert_says(&say(&world, CY_MATRIX, "timezone Atlantis").await, &["No one time zone"]);
    assert_says(
        &say(&world, CY_MATRIX, "timezone new york").await,
        &["America/New_York", "Mon-Fri 09:00-18:00"],
    );
    assert_says(&say(&world, CY_MATRIX, "hours Mon, Tue 10am - 4pm").await, &["Mon-Tue 10:00-16:00"]);
    world.restart().await;
    opened(&world, &["cy"]).await;
    world.advance("5h").await;
    assert_eq!(world.pings(CY_MATRIX), 0);

    say(&world, CY_MATRIX, "hours default").await;
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["by Wednesday 09:01\n"]);
    world.finish().await;
}

#[tokio::test]
async fn somebody_with_only_a_slack_id_gets_direct_messages_in_the_zone_of_their_profile() {
    let mut world = World::build()
        .on_slack()
        .roster(|roster| roster.unset(CY, "reach").unset(CY, "matrix"))
        .stopped()
        .await;
    world.slack.state().user(CY_SLACK).zone = Some("America/New_York");
    world.resume().await;
    opened(&world, &["cy"]).await;
    assert_eq!(world.pings(CY_SLACK), 0, "it is four in the morning there");
    world.advance("5h").await;
    assert!(world.slack.sent_to(CY_SLACK)[0].channel.starts_with('D'));

    world.slack.change_user(CY_SLACK, |user| user.zone = Some("Asia/Tokyo"));
    world.until(async || tell_on_slack(&world, CY_SLACK, "settings").await.contains("Asia/Tokyo")).await;
    world.finish().await;
}

#[tokio::test]
async fn they_choose_between_a_direct_message_and_a_room() {
    let world = World::build().on_slack().start().await;
    let channel_of_the_next = async || {
        opened(&world, &["cy"]).await;
        world.slack.sent_to(CY_SLACK).pop().unwrap().channel
    };
    assert_says(&tell_on_slack(&world, CY_SLACK, "tell me directly").await, &["by direct message on Slack"]);
    assert!(channel_of_the_next().await.starts_with('D'));
    assert_says(&tell_on_slack(&world, CY_SLACK, "tell me in ops").await, &["cannot be told there"]);

    let settings = world.slack.slash(TEAM, CY_SLACK, "settings");
    answer_to(&world, settings).await;
    answer_to(&world, world.slack.press_in_answer(settings, CY_SLACK, "In the room team")).await;
    assert_eq!(channel_of_the_next().await, TEAM);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_is_not_to_be_picked_still_gets_what_is_requested_of_them() {
    let world = in_person().roster(|roster| roster.set(CY, "max_open_asks = 0")).start().await;
    assert_says(&say(&world, ADA_MATRIX, "Don’t pick me").await, &["You are not picked"]);
    assert_says(&say(&world, CY_MATRIX, "pick me").await, &["Only an operator"]);
    let (unasked, asked) = (opened(&world, &[]).await, opened(&world, &["ada"]).await);
    world.advance("11m").await;
    assert_eq!(
        [world.holders(&unasked).await, world.holders(&asked).await],
        [["bo: solicited"], ["ada: review_requested"]]
    );
    assert_says(&say(&world, ADA_MATRIX, "pick me").await, &["You may be picked"]);
    world.finish_with(&[(ADA_MATRIX, 1), (BO_DISCORD, 1)]).await;
}

#[tokio::test]
async fn a_week_that_begins_on_sunday_has_its_digests_and_its_next_week_then() {
    let world = in_person().at("2027-01-07T07:00:00Z").policy("horizon = '20d'");
    let world = world.roster(|roster| roster.set(CY, "hours = 'Sun-Thu 08:00-17:00'")).start().await;
    say(&world, CY_MATRIX, "digest 09:00").await;
    opened(&world, &["cy"]).await;
    world.advance("4d").await;
    let digests = world.matrix.messages().into_iter().filter(|message| message.text.contains("Today's list"));
    assert_eq!(
        digests.map(|digest| digest.at.strftime("%a").to_string()).collect::<Vec<_>>(),
        ["Thu", "Sun"]
    );

    world.advance("3d").await;
    assert_says(&say(&world, CY_MATRIX, "away until next week").await, &["back on Sun 17 Jan"]);
    world.abandon().await;
}

#[tokio::test]
async fn their_page_saves_only_what_they_changed_and_keeps_what_it_refuses() {
    let world = in_person()
        .with_github_sign_in()
        .roster(|roster| roster.set(CY, "timezone = 'Europe/London'"))
        .start()
        .await;
    let cy = world.sign_in("cy").await;
    let save = async |hours| {
        let fields =
            [("timezone", "Europe/London"), ("hours", hours), ("digest", "8am"), ("place", "reviews")];
        cy.post("/preferences", &fields).await
    };
    assert_says(&save("9 to 5").await, &["cannot be read"]);
    assert_says(&save("Mon-Thu 10:00-15:00").await, &["Mon-Thu", "digest at 08", "You are not picked"]);

    world.edit_roster(|roster| roster.set(CY, "timezone = 'Europe/Paris'")).await;
    assert_says(&cy.get("/queue").await, &["value=\"Europe/Paris\"", "Mon-Thu 10:00-15:00"]);
    world.finish().await;
}
