//! `standcall doctor --stand`

use super::*;

/// Runs the test on Eve's Stand, which answers with what `answer` makes of the command that it is asked for.
async fn tested(world: &World, wait: &str, answer: impl Fn(&str) -> Option<String>) -> Ran {
    let before = world.pings(EVE_STAND);
    let answering = async {
        world.until(async || world.pings(EVE_STAND) > before).await;
        let test = world.matrix.messages_to(EVE_STAND).pop().unwrap();
        world.matrix.react(&test, EVE_STAND, "✅").await;
        if let Some(words) = answer(test.text.split('`').nth(1).unwrap()) {
            says(world, EVE_STAND, &words).await;
        }
    };
    let arguments = ["doctor", "--stand", "Eve's Stand", "--wait", wait];
    tokio::join!(world.cli(&arguments), answering).0
}

#[tokio::test]
async fn only_a_deliberate_answer_passes() {
    let world = World::start().await;
    let silent = tested(&world, "1", |_| None).await;
    assert_eq!(silent.code, 1);
    assert_says(&silent.stderr, &["has not answered", "Fix:"]);
    for words in ["Here is your pairing code: 123456", "confirm 12"] {
        assert_eq!(tested(&world, "1", |_| Some(words.into())).await.code, 1);
        assert_eq!(world.get("/api/v1/stands/test?stand=eve").await["result"], "other_words");
    }
    assert_says(&world.cli(&["doctor"]).await.stdout, &["not known whether Eve's Stand", "doctor --stand"]);

    let passed = tested(&world, "120", |command| Some(format!("`{command}`"))).await;
    assert_eq!(passed.code, 0, "{}", passed.stderr);
    assert_says(&passed.stdout, &["it hears Standcall"]);
    assert_eq!(asked(&world, "eve", EVE_STAND).await.1.woke, [EVE_STAND]);

    let bounced = tested(&world, "120", |_| Some("👋 Not you.\n_(automated notice)_".into())).await;
    assert_says(&bounced.stderr, &["turned the test away"]);
    world.abandon().await;
}

#[tokio::test]
async fn only_the_operator_can_test_and_only_a_stand() {
    let world = World::start().await;
    for (name, why) in [("cy", "they have no Stand"), ("nobody", "No one entry")] {
        assert_says(&world.cli(&["doctor", "--stand", name]).await.stderr, &[why]);
    }
    let token = world.token("Pat's Stand", &[]).await;
    let (status, _) =
        world.call_as(&token, Method::POST, "/api/v1/stands/test", Some(json!({ "stand": "ada" }))).await;
    assert_eq!((status, world.matrix.sent_count()), (403, 0));
    world.finish().await;
}
