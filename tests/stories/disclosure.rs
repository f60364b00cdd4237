//! What was public once is not repeated after it has become private.

use crate::support::world::*;

#[tokio::test]
async fn a_repository_that_turns_private_leaves_no_title_in_a_mixed_room() {
    let world = World::plain()
        .roster(|roster| roster.room("reviews", "audience = 'mixed'").room("ops", "audience = 'mixed'"));
    let world = world.start().await;
    world.github.configure("acme/api", |settings| settings.public = true);
    let merged = world.github.open_for(&["ada", "zed"]).await;
    let (reviewed, waiting) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["ada"]).await);
    world.advance("1m").await;
    merged.merge().await;
    reviewed.approve("ada").await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["acme/api#1", "acme/api#2", "Tighten"]);
    assert_says(&world.alerts(), &["acme/api#1"]);

    world.github.change_repo("acme/api", "privatized").await;
    world.advance("1m").await;
    assert_omits(&(world.only_text(ADA_STAND) + world.alerts().as_str()), &["acme/api", "Tighten"]);
    waiting.approve("ada").await;
    world.advance("1m").await;
    assert_omits(&world.only_text(ADA_STAND), &["acme/api", "Tighten"]);
    world.finish().await;
}
