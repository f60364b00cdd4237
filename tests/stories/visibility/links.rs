//! A self-link and a session last only while their grounds do.

use super::{leave_the_organisation, link, slash};
use crate::support::world::*;

const ZED: &str = "U0000000021";
const DI_SLACK: &str = "U0000000022";

async fn is_linked(world: &World, id: &str) -> bool {
    let answer = world.get(&format!("/api/v1/map/who?about=slack:{id}")).await;
    answer["matches"].to_string().contains("\"name:")
}

async fn scene() -> World {
    let world = World::build().on_slack().with_github_sign_in().start().await;
    for (login, id) in [("zed", ZED), ("di", DI_SLACK)] {
        assert_says(&link(&world, login, id).await, &["now linked"]);
        assert!(is_linked(&world, id).await);
    }
    world
}

#[tokio::test]
async fn the_setting_ends_the_links_that_it_no_longer_allows_and_the_operator_can_undo_that() {
    for (setting, dis_stays) in [("off", false), ("roster", true)] {
        let mut world = scene().await;
        let zed = world.sign_in("zed").await;
        world.configure(&format!("self_link = '{setting}'"));
        world.restart().await;
        assert!(!is_linked(&world, ZED).await, "{setting}");
        assert_eq!(is_linked(&world, DI_SLACK).await, dis_stays, "{setting}");
        assert_says(&slash(&world, ZED, "stuck").await, &["does not know whose account"]);

        world.configure("self_link = 'members'");
        world.restart().await;
        assert_says(&world.map(&["undo"]).await, &["no longer allows"]);
        assert!(is_linked(&world, ZED).await && is_linked(&world, DI_SLACK).await);
        assert_omits(&zed.get("/queue").await, &["Sign out"]);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_leaver_who_says_nothing_loses_their_link_unless_the_roster_has_them() {
    let world = scene().await;
    leave_the_organisation(&world, "zed");
    leave_the_organisation(&world, "di");
    world.advance("13h").await;
    assert_eq!([is_linked(&world, ZED).await, is_linked(&world, DI_SLACK).await], [false, true]);
    let review = world.sign_in("boss").await.get("/map/review").await;
    assert_says(&review, &["The links that zed made have ended, because they have left the organisation"]);
    world.finish().await;
}

#[tokio::test]
async fn a_new_login_or_a_missing_permission_is_not_taken_for_leaving() {
    let world = scene().await;
    world.github.rename_user("zed", "zed-new");
    world.advance("13h").await;
    assert!(is_linked(&world, ZED).await);
    world.github.installation("acme", |installation| installation.lacks.push("members"));
    world.advance("13h").await;
    assert!(is_linked(&world, ZED).await);
    world.abandon().await;
}

#[tokio::test]
async fn a_guest_on_slack_can_neither_make_a_link_nor_keep_one() {
    let world = scene().await;
    world.slack.change_user(DI_SLACK, |user| user.guest = true);
    world.advance("13h").await;
    assert_eq!([is_linked(&world, ZED).await, is_linked(&world, DI_SLACK).await], [true, false]);
    assert_says(&link(&world, "di", DI_SLACK).await, &["not linked", "guest"]);
    assert!(!is_linked(&world, DI_SLACK).await);
    world.finish().await;
}

#[tokio::test]
async fn a_session_that_has_ended_stays_ended_when_the_person_is_back() {
    let mut world = World::build().with_github_sign_in().start().await;
    let mut visitors = Vec::new();
    for login in ["cy", "di", "zed", "boss"] {
        let visitor = world.sign_in(login).await;
        assert_says(&visitor.get("/queue").await, &["Sign out"]);
        visitors.push((login, visitor));
    }
    world.edit_roster(|roster| roster.remove(CY).set(DI, "active = false")).await;
    world.edit_roster(|roster| roster.person(CY, "github = 'cy'").set(DI, "active = true")).await;

    leave_the_organisation(&world, "zed");
    world.advance("10m").await;
    assert_omits(&visitors[2].1.get("/queue").await, &["Sign out"]);
    world.github.set_write_access("zed", true);

    for operators in ["[]", "['boss']"] {
        world.configure(&format!("operators = {operators}"));
        world.restart().await;
    }
    for (login, visitor) in visitors {
        assert!(!visitor.get("/queue").await.contains("Sign out"), "{login}");
        assert_says(&world.sign_in(login).await.get("/queue").await, &["Sign out"]);
    }
    world.finish().await;
}
