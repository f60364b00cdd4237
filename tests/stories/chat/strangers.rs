//! What somebody who is not in the map can make the bot do.

use super::said;
use crate::support::world::*;

fn stranger(number: usize) -> String {
    format!("@stranger{number}:example.org")
}

#[tokio::test]
async fn strangers_get_few_conversations_and_somebody_in_the_map_still_gets_theirs() {
    let world = World::start().await;
    let room = |number: usize| format!("!invited{number}:example.org");
    let joined =
        |numbers: std::ops::Range<usize>| numbers.filter(|at| world.matrix.has_bot(&room(*at))).count();
    for number in 0..30 {
        world.matrix.invite_direct(&room(number), &stranger(if number < 10 { 0 } else { number })).await;
    }
    world.matrix.invite_direct("!with-ada:example.org", ADA_MATRIX).await;
    world.until(async || world.matrix.has_bot("!with-ada:example.org")).await;
    assert_eq!((joined(0..10), joined(0..30)), (2, 5));

    // An invitation that had to wait is taken up later.
    world.advance("1m").await;
    world.until(async || joined(0..30) == 6).await;
    assert_eq!(joined(0..10), 2);
    world.abandon().await;
}

#[tokio::test]
async fn wrong_codes_cost_few_requests_and_a_right_one_still_links() {
    let world = World::build().with_github_sign_in().roster(|roster| roster.unset(CY, "matrix"));
    let world = world.start().await;
    let direct = "!direct-with-a-stranger:example.org";
    world.matrix.invite_direct(direct, &stranger(0)).await;
    world.until(async || world.matrix.has_bot(direct)).await;
    for _ in 0..20 {
        world.matrix.say(direct, &stranger(0), "link x").await;
    }
    world.idle().await;
    assert_eq!(world.matrix.messages_in(direct).len(), 3);
    let requests = world.matrix.server.calls("with-a-stranger");
    assert!(requests < 40, "{requests} requests");

    for number in 1..10 {
        world.matrix.join(REVIEWS, &stranger(number)).await;
        world.matrix.say(REVIEWS, &stranger(number), "link x").await;
    }
    world.idle().await;
    assert_eq!(world.matrix.messages().iter().filter(|sent| sent.text.contains("code is wrong")).count(), 5);

    let page = world.sign_in("cy").await.post("/link", &[("stand", "false")]).await;
    let code = &page.split("<pre>link ").nth(1).unwrap()[..12];
    world.matrix.say(REVIEWS, CY_MATRIX, &format!("link {code}")).await;
    world.idle().await;
    assert!(said(&world, "is now linked").is_some());
    world.abandon().await;
}
