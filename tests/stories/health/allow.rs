//! An `allow` that leaves out what the App is installed on.

use crate::outages::readiness;
use crate::support::world::*;

#[tokio::test]
async fn an_allow_that_matches_nothing_is_a_problem_until_it_is_corrected() {
    let mut world = World::build().config("github = { allow = ['acne/*'] }").start().await;
    let ready = readiness(&world).await.to_string();
    assert_says(&ready, &["degraded", "`github.allow` matches none"]);
    assert_omits(&ready, &["acme"]);
    let checked = world.cli(&["status", "--check"]).await;
    assert_eq!(checked.code, 1);
    assert_says(&checked.stdout, &["installed on acme", "add \"acme/*\""]);

    world.configure("github = { allow = ['acme/*'] }");
    world.restart().await;
    let checked = world.cli(&["status", "--check"]).await;
    assert_eq!(checked.code, 0);
    assert_omits(&checked.stdout, &["allow"]);
    world.finish().await;
}

#[tokio::test]
async fn an_account_that_is_left_out_is_a_note_and_no_problem() {
    let mut world = World::build().stopped().await;
    world.github.state().repo("globex/site");
    world.resume().await;

    let checked = world.cli(&["status", "--check"]).await;
    assert_eq!(checked.code, 0);
    assert_says(&checked.stdout, &["ready", "Note: The App is installed on globex", "\"globex/*\""]);
    assert_omits(&checked.stdout, &["installed on acme"]);
    assert_omits(&readiness(&world).await.to_string(), &["globex"]);
    world.finish().await;
}
