//! When a Stand's owner hears of its work.

use super::*;

#[tokio::test]
async fn a_stand_hands_a_review_to_its_owner_who_then_holds_it() {
    let world = World::start().await;
    let (pr, _) = asked(&world, "ada", ADA_STAND).await;
    world.advance("1d").await;
    says(&world, ADA_STAND, "I have been through it; over to you").await;
    world.advance("1d 23h").await;
    assert_says(
        &world.only_text(ADA_MATRIX),
        &["acme/api#1", "handed this to you, and says: I have been through it"],
    );
    assert_omits(&world.only_text(ADA_STAND), &["Submit your review", "To answer here"]);
    assert_eq!(call(&world, "Ada's Stand", "inbox", json!({})).await.1["items"], json!([]));

    world.advance("2h").await;
    assert_eq!((world.pings(ADA_MATRIX), world.pings(ADA_STAND)), (2, 1), "only she is asked when it is due");
    assert!(is_adas(&world, &pr).await);
    world.abandon().await;
}

#[tokio::test]
async fn it_can_hand_over_by_a_tool_or_by_its_owners_name_and_only_once() {
    let world = World::start().await;
    asked(&world, "ada", ADA_STAND).await;
    let to_owner =
        json!({ "subject": "acme/api#1", "action": "to_owner", "note": "Mind @room and the tests" });
    for result in ["It is with your owner now.", "It is with your owner already."] {
        assert_eq!(call(&world, "Ada's Stand", "respond", to_owner.clone()).await.1["result"], result);
        world.advance("2m").await;
    }
    assert_says(&world.only_text(ADA_MATRIX), &["Mind @room and the tests"]);
    assert!(!world.matrix.messages_to(ADA_MATRIX)[0].text.contains("@room"), "its words are inert");

    let (_, notice) = asked(&world, "ada", ADA_STAND).await;
    replies(&world, &notice, ADA_STAND, "pass to Ada Example").await;
    world.advance("1m").await;
    assert_says(&world.texts(ADA_MATRIX)[1], &["acme/api#2", "Your Stand has handed this to you."]);
    world.finish().await;
}

#[tokio::test]
async fn it_keeps_the_review_if_its_owner_cannot_be_told() {
    let world = World::build().roster(|roster| roster.unset(ADA, "matrix").unset(ADA, "reach")).start().await;
    asked(&world, "ada", ADA_STAND).await;
    let to_owner = json!({ "subject": "acme/api#1", "action": "to_owner" });
    let (status, problem) = call(&world, "Ada's Stand", "respond", to_owner).await;
    assert_eq!(status, 422);
    assert_says(problem["detail"].as_str().unwrap(), &["Your owner cannot be told"]);
    world.abandon().await;
}

/// Whom the notice of one more review wakes.
async fn next_notice_wakes(world: &World) -> Vec<String> {
    asked(world, "ada", ADA_STAND).await.1.woke
}

#[tokio::test]
async fn the_owner_of_a_silent_stand_is_mentioned_beside_it_until_it_gives_a_sign() {
    for sign in ["a command", "a tool call", "a review"] {
        let world = World::start().await;
        let (first, _) = asked(&world, "ada", ADA_STAND).await;
        world.advance("1d").await;
        assert_eq!(next_notice_wakes(&world).await, [ADA_STAND]);
        world.advance("1d").await;
        assert_eq!(next_notice_wakes(&world).await, [ADA_STAND, ADA_MATRIX]);
        assert_says(&world.cli(&["doctor"]).await.stdout, &["Ada's Stand has let a due time pass"]);

        let notice = world.matrix.messages_to(ADA_STAND).pop().unwrap();
        replies(&world, &notice, ADA_STAND, "The model is overloaded.").await;
        world.matrix.reply(&notice, ADA_MATRIX, "keep").await;
        assert_eq!(
            next_notice_wakes(&world).await,
            [ADA_STAND, ADA_MATRIX],
            "neither is a sign of the Stand's"
        );
        match sign {
            "a command" => replies(&world, &notice, ADA_STAND, "keep").await,
            "a review" => first.approve("ada").await,
            _ => drop(
                call(&world, "Ada's Stand", "respond", json!({ "subject": "acme/api#1", "action": "keep" }))
                    .await,
            ),
        }
        assert_eq!(next_notice_wakes(&world).await, [ADA_STAND], "after {sign}");
        world.abandon().await;
    }
}

#[tokio::test]
async fn a_stand_that_answered_and_ran_late_is_not_silent() {
    let world = World::start().await;
    let (_, notice) = asked(&world, "ada", ADA_STAND).await;
    replies(&world, &notice, ADA_STAND, "keep").await;
    world.advance("2d 1h").await;
    assert_eq!(world.pings(ADA_MATRIX), 1, "it is due");
    assert_eq!(next_notice_wakes(&world).await, [ADA_STAND]);
    world.abandon().await;
}

#[tokio::test]
async fn an_owner_decides_whom_their_stand_hears_from_and_the_stand_does_not() {
    let world = World::build()
        .roster(|roster| roster.set("Ada's Stand", r#"accepts = ["Eve's Stand"]"#))
        .start()
        .await;
    let reaches = async |sender| {
        call(&world, sender, "tell", json!({ "to": "Ada's Stand", "text": "Hello" })).await.0 == 200
    };
    let steps = [
        (ADA_STAND, "accept anybody", [false, true]),
        (EVE_MATRIX, "accept pat", [false, true]),
        (ADA_MATRIX, "accept Pat’s Stand", [true, true]),
        (ADA_MATRIX, "refuse eve", [true, false]),
        (ADA_MATRIX, "accept anybody", [true, true]),
        (ADA_MATRIX, "accept nobody", [false, false]),
        (ADA_MATRIX, "accept pat", [true, false]),
    ];
    for (speaker, words, heard) in steps {
        world.matrix.say(REVIEWS, speaker, words).await;
        world.let_settle().await;
        assert_eq!([reaches("Pat's Stand").await, reaches("Eve's Stand").await], heard, "{speaker}: {words}");
    }
    assert_says(&world.map(&["who", "Ada's Stand"]).await, &["accepts name:Pat's Stand"]);
    world.abandon().await;
}
