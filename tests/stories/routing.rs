//! Who is mentioned and where, or why nobody is.

use serde_json::json;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn each_allowlist_state_has_its_own_mention() {
    let world = World::start().await;
    world.github.open_for(&["ada", "di", "eve"]).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(ADA_MATRIX)), (1, 0));
    assert_eq!((world.pings(DI_STAND), world.pings(DI_MATRIX)), (0, 1));
    assert_eq!(world.outcomes("di").await, ["confirmed: off_allowlist"]);
    assert_eq!(world.matrix.messages_to(EVE_STAND)[0].id, world.matrix.messages_to(EVE_MATRIX)[0].id);
    world.finish().await;
}

#[tokio::test]
async fn one_refusal_holds_up_nobody_else_is_logged_once_and_heals() {
    let world = World::build().start().await;
    let pr = world.github.open_for(&["bo", "zed"]).await;
    world.advance("1d").await;
    assert_eq!(world.pings(BO_STAND), 1);
    assert_eq!(world.outcomes("zed").await, ["refused: unknown_recipient"]);
    assert_eq!(world.findings(&pr).await, ["holder_not_told"]);
    assert_says(&world.alerts(), &["zed was not told about acme/api#1", "Fix: Add them to the roster"]);
    assert_says(&world.only_text(PAT_STAND), &["zed could not be told"]);

    world.matrix.join(REVIEWS, "@zed:example.org").await;
    let zed = "github = 'zed'\nmatrix = '@zed:example.org'\nreach = ['reviews']\nnotify = 'person'";
    world.edit_roster(|roster| roster.person("Zed Example", zed)).await;
    assert_eq!(world.pings("@zed:example.org"), 1);
    assert_eq!(world.findings(&pr).await, [""; 0]);
    world.finish().await;
}

#[tokio::test]
async fn every_refusal_names_its_reason_and_sends_nothing() {
    type Edit = fn(&mut Roster) -> &mut Roster;
    let cases: [(Edit, &str); 8] = [
        (|roster| roster.remove("Ada's Stand").set(ADA, "notify = 'stand'"), "no_stand"),
        (|roster| roster.person("Ada Twin", "github = 'ADA'"), "ambiguous_recipient"),
        (|roster| roster.set("Ada's Stand", "active = false").set(ADA, "notify = 'stand'"), "inactive"),
        (|roster| roster.set(ADA, "relay = false"), "not_relay_eligible"),
        (|roster| roster.set("Ada's Stand", "matrix = 'ada-stand'"), "invalid_id"),
        (|roster| roster.set("Ada's Stand", "reach = ['ops']"), "not_in_room"),
        (|roster| roster.unset("Ada's Stand", "reach"), "no_route"),
        (
            |roster| {
                roster.set("Ada's Stand", "allowlisted = false").unset(ADA, "reach").unset(ADA, "matrix")
            },
            "off_allowlist",
        ),
    ];
    for (edit, reason) in cases {
        let world = World::build().roster(edit).start().await;
        world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        assert_eq!(world.outcomes("ada").await, [format!("refused: {reason}")]);
        assert!(world.matrix.messages_in(REVIEWS).is_empty());
        world.finish().await;
    }
}

#[tokio::test]
async fn notify_chooses_between_the_person_and_their_stand() {
    for (notify, expected) in [("person", [1, 0, 1]), ("both", [1, 1, 1]), ("either", [0, 1, 1])] {
        let world = World::build().policy(&format!("notify = '{notify}'")).start().await;
        world.github.open_for(&["ada", "cy"]).await;
        world.advance("1m").await;
        assert_eq!([ADA_MATRIX, ADA_STAND, CY_MATRIX].map(|id| world.pings(id)), expected, "{notify}");
        world.finish().await;
    }
}

#[tokio::test]
async fn somebody_who_is_not_in_a_room_is_reached_at_the_next_place() {
    let world = World::build()
        .policy("notify = 'person'")
        .roster(|roster| roster.set(CY, "reach = ['ops', 'dm:matrix']").set(BO, "reach = ['dm:discord']"));
    let world = world.start().await;
    world.github.open_for(&["bo", "cy"]).await;
    world.advance("1m").await;
    assert!(![OPS, REVIEWS].contains(&world.matrix.messages_to(CY_MATRIX)[0].room.as_str()));
    assert_eq!(world.discord.sent_to(BO_DISCORD)[0].channel, world.discord.direct(BO_DISCORD));
    for login in ["bo", "cy"] {
        assert_eq!(world.outcomes(login).await, ["confirmed"]);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_stand_that_joins_its_room_gets_the_ask_that_was_refused() {
    let world = World::start().await;
    world.matrix.leave(REVIEWS, ADA_STAND).await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    world.matrix.join(REVIEWS, ADA_STAND).await;
    assert_eq!(world.outcomes("ada").await, ["refused: not_in_room", "confirmed"]);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_renamed_account_is_followed_and_whoever_takes_its_login_inherits_nothing() {
    let world = World::build().roster(|roster| roster.set(BO, "github = 'BO'")).start().await;
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    world.github.rename_user("bo", "rob");
    world.github.open_for(&["bo"]).await;
    world.github.open_for(&["rob"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(BO_STAND), 2);
    assert_eq!(world.outcomes("bo").await, ["confirmed", "refused: unknown_recipient"]);
    assert_eq!(world.outcomes("rob").await, ["confirmed"]);
    world.finish().await;
}

#[tokio::test]
async fn an_agent_with_its_own_account_is_asked_itself() {
    let world =
        World::build().roster(|roster| roster.set("Ada's Stand", "github = 'ada-stand[bot]'")).start().await;
    let pr = world.github.open_for(&["ada-stand[bot]"]).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.findings(&pr).await.len()), (1, 0));
    world.finish().await;
}

const SECRETS: [&str; 5] = ["takeover", "Initech", "pat", "token.rs", "#1"];

async fn open_secret(world: &World, reviewers: &[&str]) -> crate::support::github::pr::Pr {
    let pr = world
        .github
        .open(NewPr { repo: "acme/takeover", title: "Buy Initech", reviewers, ..NewPr::default() })
        .await;
    world.advance("1m").await;
    pr
}

#[tokio::test]
async fn a_room_that_may_not_hear_of_a_private_repository_gets_a_bare_ask() {
    for room in ["audience = 'mixed'", "repos = ['acme/api']"] {
        let world =
            World::build().roster(|roster| roster.room("reviews", room).room("ops", room)).start().await;
        let pr = open_secret(&world, &["ada", "zed"]).await;
        assert_says(
            &world.only_text(ADA_STAND),
            &["review is needed on a pull request in a private repository", "/pulls/review-requested"],
        );
        assert_says(&world.alerts(), &["zed was not told about a private pull request"]);
        pr.retitle("Buy Initech today").await;
        pr.close().await;
        world.advance("1m").await;
        assert_omits(&format!("{:?}", world.matrix.messages()), &SECRETS);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_private_repository_takes_another_route_if_there_is_one() {
    let world = World::build().roster(|roster| {
        roster.room("reviews", "audience = 'mixed'").set("Ada's Stand", "reach = ['reviews', 'dm:matrix']")
    });
    let world = world.start().await;
    open_secret(&world, &["ada"]).await;
    assert_says(&world.only_text(ADA_STAND), &["Buy Initech"]);
    assert!(world.matrix.messages_in(REVIEWS).is_empty());

    world.github.configure("acme/api", |repo| repo.public = true);
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&world.matrix.messages_in(REVIEWS)[0].text, &["Tighten token expiry"]);
    assert_eq!(world.pings(ADA_STAND), 2);
    world.finish().await;
}

#[tokio::test]
async fn a_room_that_became_public_hears_no_more_even_by_an_edit() {
    let world = World::start().await;
    let pr = open_secret(&world, &["ada"]).await;
    assert_says(&world.only_text(ADA_STAND), &["Buy Initech"]);
    world.matrix.set_state(REVIEWS, "m.room.join_rules", json!({ "join_rule": "public" })).await;
    pr.retitle("Buy Initech for a dollar").await;
    pr.request("di").await;
    world.advance("1m").await;
    assert_omits(&world.only_text(ADA_STAND), &SECRETS);
    assert_omits(&world.only_text(DI_MATRIX), &SECRETS);
    world.finish().await;
}

#[tokio::test]
async fn a_repository_that_turns_private_is_no_longer_named_in_a_mixed_room() {
    let world = World::build().roster(|roster| roster.room("reviews", "audience = 'mixed'")).start().await;
    world.github.configure("acme/takeover", |repo| repo.public = true);
    open_secret(&world, &["ada"]).await;
    assert_says(&world.only_text(ADA_STAND), &["Buy Initech"]);
    world.github.change_repo("acme/takeover", "privatized").await;
    world.advance("1m").await;
    assert_omits(&world.only_text(ADA_STAND), &SECRETS);
    world.finish().await;
}

#[tokio::test]
async fn a_stand_and_its_owner_share_a_bare_ask_too() {
    let world = World::build().roster(|roster| roster.room("reviews", "audience = 'mixed'")).start().await;
    open_secret(&world, &["eve"]).await;
    assert_eq!(world.matrix.messages_to(EVE_STAND)[0].id, world.matrix.messages_to(EVE_MATRIX)[0].id);
    world.finish().await;
}
