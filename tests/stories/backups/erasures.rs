//! Whoever was forgotten stays forgotten.

use super::back_up;
use crate::support::world::*;

const CY_AS_STORED: [&str; 4] = [CY, "cy example", CY_MATRIX, r#""login":"cy""#];

#[tokio::test]
async fn a_restore_does_not_bring_back_somebody_who_was_forgotten_since() {
    let mut world = World::start().await;
    world.github.open_for(&["cy", "ada"]).await;
    world.advance("1m").await;
    assert_eq!([CY_MATRIX, ADA_STAND].map(|id| world.pings(id)), [1, 1]);
    back_up(&world).await;
    assert_says(&world.database_text().await, &CY_AS_STORED);
    world.map(&["forget", CY, "--yes"]).await;
    world.edit_roster(|roster| roster.remove(CY)).await;
    world.stop().await;

    world.resume_restored("old.db").await;
    world.advance("1m").await;
    assert_omits(&world.database_text().await, &CY_AS_STORED);
    assert_eq!(world.outcomes("ada").await, ["confirmed"], "nobody else is touched");
    world.abandon().await;
}

#[tokio::test]
async fn somebody_who_was_admitted_again_is_not_erased_by_a_restore() {
    let mut world = World::start().await;
    world.map(&["forget", CY, "--yes"]).await;
    let account = format!("github_id:{}", world.github.state().user("cy").id);
    for id in ["github:cy", CY_MATRIX, &account] {
        world.map(&["admit", id]).await;
    }
    world.github.open_for(&["cy"]).await;
    world.advance("1m").await;
    back_up(&world).await;
    world.stop().await;

    world.resume_restored("old.db").await;
    assert_eq!(world.outcomes("cy").await, ["confirmed"]);
    assert_eq!(world.pings(CY_MATRIX), 1);
    world.finish().await;
}

#[tokio::test]
async fn without_a_terminal_nobody_is_forgotten_unasked() {
    let world = World::start().await;
    let ran = world.cli(&["map", "forget", CY]).await;
    assert_eq!(ran.code, 2);
    assert_says(&ran.stderr, &["This would forget", CY, "Nothing was forgotten", "--yes"]);
    assert_eq!(world.sql("SELECT digest FROM forgotten").await, [""; 0]);
    world.finish().await;
}
