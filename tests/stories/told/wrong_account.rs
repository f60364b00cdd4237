//! A message to somebody else's account tells nobody.

use crate::support::world::*;

const WRONG: &str = "@samuel:example.org";
const RIGHT: &str = "@sam:example.org";

async fn with_both_in_the_room(world: Builder) -> World {
    let world = world.start().await;
    for id in [WRONG, RIGHT] {
        world.matrix.join(REVIEWS, id).await;
    }
    world
}

fn with_the_wrong_id() -> Builder {
    World::build().roster(|roster| {
        roster.person("Sam", &format!("github = 'sam'\nmatrix = '{WRONG}'\nreach = ['reviews']"))
    })
}

#[track_caller]
fn assert_only_sam_is_asked(world: &World) {
    let first_word = world.only_text(RIGHT);
    assert_says(&first_word, &["acme/api#1"]);
    assert_omits(&first_word, &["unless you keep it"]);
    for withdrawn in world.texts(WRONG) {
        assert_says(&withdrawn, &["meant for another account"]);
        assert_omits(&withdrawn, &["acme/api", "Tighten"]);
    }
}

#[tokio::test]
async fn a_corrected_id_is_told_afresh_and_has_a_whole_horizon() {
    // The second time, the wrong account has been asked whether to keep it, too.
    for (unnoticed, pings) in [("1d 23h", 1), ("2d 1h", 2)] {
        let world = with_both_in_the_room(with_the_wrong_id()).await;
        let pr = world.github.open_for(&["sam"]).await;
        world.advance(unnoticed).await;
        world.edit_roster(|roster| roster.set("Sam", &format!("matrix = '{RIGHT}'"))).await;
        world.advance("1d 23h").await;

        assert_only_sam_is_asked(&world);
        assert_eq!(world.pings(WRONG), pings);
        assert_eq!(world.findings(&pr).await, [""; 0]);
        world.advance("2h").await;
        assert_says(&world.texts(RIGHT)[1], &["unless you keep it"]);
        world.abandon().await;
    }
}

#[tokio::test]
async fn undoing_a_wrong_merge_and_making_the_right_one_tells_the_right_person() {
    let world = with_both_in_the_room(World::build().policy("solicit = 'off'")).await;
    world.map(&["merge", WRONG, "github:sam"]).await;
    world.github.open_for(&["sam"]).await;
    world.advance("1d").await;
    assert_says(&world.only_text(WRONG), &["acme/api#1"]);

    world.map(&["undo"]).await;
    world.map(&["merge", RIGHT, "github:sam"]).await;
    world.advance("1d 12h").await;
    assert_only_sam_is_asked(&world);
    world.abandon().await;
}

#[tokio::test]
async fn a_second_account_or_a_passing_fault_in_the_roster_repeats_nothing() {
    let world = World::start().await;
    world.github.open_for(&["cy"]).await;
    world.advance("1h").await;
    for keys in ["discord = '100000000000000007'", "matrix = 'cy'", &format!("matrix = '{CY_MATRIX}'")] {
        world.edit_roster(|roster| roster.set(CY, keys)).await;
        world.advance("1h").await;
    }
    assert_says(&world.only_text(CY_MATRIX), &["acme/api#1"]);
    world.finish().await;
}
