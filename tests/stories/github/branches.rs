//! A policy for the pull requests onto some branches.

use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

async fn open_onto(world: &World, base_branch: &str, reviewer: &str) -> Pr {
    world.github.open(NewPr { base_branch, reviewers: &[reviewer], ..NewPr::default() }).await
}

#[tokio::test]
async fn a_release_branch_has_its_own_policy_until_the_pull_request_leaves_it() {
    let entry = "[[repos]]\nmatch = 'acme/*'\nbase = 'release/*'\nnotify = 'person'\ncheck_run = 'report'";
    let world = World::build().config(entry).start().await;
    let usual = open_onto(&world, "main", "eve").await;
    let release = open_onto(&world, "release/2.1", "ada").await;
    world.advance("1m").await;
    assert_eq!([ADA_MATRIX, ADA_STAND, EVE_STAND].map(|id| world.pings(id)), [1, 0, 1]);
    assert_eq!([release.check_runs().len(), usual.check_runs().len()], [1, 0]);

    release.retarget().await;
    world.advance("1m").await;
    assert_eq!(release.check_runs().len(), 0);
    world.abandon().await;
}

#[tokio::test]
async fn one_branch_can_be_live_while_the_rest_is_a_dry_run() {
    let entry = "[[repos]]\nmatch = 'acme/api'\nbase = ['stable', 'refs/heads/release/*']\ndry_run = false";
    let world = World::build().policy("dry_run = true").config(entry).start().await;
    let usual = open_onto(&world, "main", "cy").await;
    let release = open_onto(&world, "release/2.1", "cy").await;
    world.advance("1m").await;
    let text = world.only_text(CY_MATRIX);
    assert_says(&text, &[&release.url()]);
    assert_omits(&text, &[&usual.url()]);

    world.advance("14d").await;
    assert_says(&world.alerts(), &[&release.name()]);
    assert_omits(&world.alerts(), &[&usual.name()]);
    world.abandon().await;
}
