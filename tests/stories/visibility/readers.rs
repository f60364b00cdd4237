//! Somebody is shown a private repository only while GitHub lets them read it.

use reqwest::Method;
use serde_json::json;

use super::{leave_the_organisation, link, shut_out, slash};
use crate::support::github::pr::NewPr;
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

const ZED: &str = "U0000000021";
const LEE: &str = "U0000000022";
const GUS: &str = "U0000000023";
const KIM: &str = "U0000000024";
const ACCESS: &str = "^GET .*/(collaborators|memberships)";

/// acme/api#1 is stuck, and acme/api#2 waits for these reviewers.
async fn open_two(world: &World, reviewers: &[&str]) {
    let stuck = NewPr { title: "Rotate the secrets", reviewers: &["unmapped"], ..NewPr::default() };
    world.github.open(stuck).await;
    world.github.open_for(reviewers).await;
    world.advance("1h").await;
}

#[tokio::test]
async fn every_page_command_and_tab_names_a_private_repository_to_exactly_its_readers() {
    let world = World::build().on_slack().with_github_sign_in().start().await;
    for (login, id) in [("zed", ZED), ("lee", LEE), ("gus", GUS)] {
        assert_says(&link(&world, login, id).await, &["now linked"]);
    }
    let principals = [
        ("ada", ADA_SLACK, true, "is in the roster"),
        ("zed", ZED, true, "linked himself"),
        ("bo", BO_SLACK, false, "is a member without this repository"),
        ("cy", CY_SLACK, false, "has left, and is still in the roster"),
        ("lee", LEE, false, "linked herself, and has left"),
        ("gus", GUS, false, "linked himself, and is now a guest"),
        ("kim", KIM, false, "only signed in, and has left"),
    ];
    open_two(&world, &principals.map(|(login, ..)| login)).await;
    let mut visitors = Vec::new();
    for (login, id, ..) in principals {
        world.slack.state().user(id);
        let visitor = world.sign_in(login).await;
        assert_says(&visitor.get("/pulls/acme/api/2").await, &["Tighten"]);
        visitors.push(visitor);
    }

    shut_out(&world, "bo", "acme/api");
    for login in ["cy", "lee", "kim"] {
        leave_the_organisation(&world, login);
    }
    world.slack.change_user(GUS, |user| user.guest = true);
    world.advance("10m").await;

    for ((login, id, sees, who), visitor) in principals.into_iter().zip(visitors) {
        for (command, title) in [("stuck", "Rotate"), ("queue", "Tighten")] {
            let answer = slash(&world, id, command).await;
            assert_eq!(answer.contains(title), sees, "{login} {who}, and says {command}: {answer}");
            assert_eq!(answer.contains("acme/api"), sees, "{login} {who}, and says {command}: {answer}");
        }
        world.slack.open_home(id);
        world.until(async || !world.slack.home(id).is_empty()).await;
        assert_eq!(world.slack.home(id).contains("Tighten"), sees, "{login} {who}, and opens Home");
        for path in ["/", "/?search=2", "/?repo=acme/api", "/queue", "/pulls/acme/api/2"] {
            assert_eq!(visitor.get(path).await.contains("Tighten"), sees, "{login} {who}, and opens {path}");
        }
    }
    world.abandon().await;
}

#[tokio::test]
async fn an_agent_is_told_only_of_what_its_owner_may_read() {
    let world = World::start().await;
    open_two(&world, &["ada"]).await;
    world.github.open(NewPr { author: "ada", title: "Her own", ..NewPr::default() }).await;
    world.idle().await;
    let token = world.token("Ada's Stand", &[]).await;
    let calls = [
        ("stuck", json!({}), "Rotate"),
        ("asks", json!({}), "Tighten"),
        ("asks", json!({}), "Her own"),
        ("inbox", json!({}), "Tighten"),
        ("lookup", json!({}), "acme/api"),
        ("lookup", json!({ "since": "2027-01-01T00:00:00Z" }), "acme/api"),
        ("who_is", json!({ "about": "github:pat" }), "acme/api"),
        ("who_is", json!({ "about": "acme/api#2", "question": "where" }), REVIEWS),
        ("explain_pull", json!({ "pull": "acme/api#2" }), "Tighten"),
        ("find_collaborators", json!({ "about": "acme/api#2" }), "fits best"),
    ];
    for may_read in [true, false] {
        for (tool, arguments, secret) in &calls {
            let path = format!("/api/v1/tools/{tool}");
            let (_, answer) = world.call_as(&token, Method::POST, &path, Some(arguments.clone())).await;
            assert_eq!(answer.to_string().contains(secret), may_read, "{tool} {arguments}: {answer}");
        }
        shut_out(&world, "ada", "acme/api");
        world.advance("10m").await;
    }
    world.abandon().await;
}

#[tokio::test]
async fn a_digest_lists_what_its_reader_may_read_and_waits_for_github() {
    let world = World::build().roster(|roster| roster.set(CY, "digest = 'Mon-Fri 10:00'")).start().await;
    world.github.open_for(&["cy"]).await;
    world
        .github
        .open(NewPr { repo: "acme/web", title: "Restyle", reviewers: &["cy"], ..NewPr::default() })
        .await;
    world.advance("45m").await;
    let digests = || {
        let texts = world.matrix.messages_in(REVIEWS).into_iter().map(|message| as_seen(&message.text));
        texts.filter(|text| text.contains("Today's list for Cy Example")).collect::<Vec<_>>()
    };
    shut_out(&world, "cy", "acme/api");
    world.github.server.fail(ACCESS, 100, Fault::Reply(Reply::text(503, "")));
    world.advance("16m").await;
    assert_eq!(digests(), [""; 0]);

    world.github.server.heal();
    world.advance("10m").await;
    let [digest] = digests().try_into().unwrap();
    assert_says(&digest, &["Restyle"]);
    assert_omits(&digest, &["Tighten", "acme/api"]);
    world.abandon().await;
}

#[tokio::test]
async fn without_githubs_word_private_repositories_are_hidden_and_no_link_ends() {
    let world = World::build().on_slack().with_github_sign_in().start().await;
    link(&world, "zed", ZED).await;
    world.github.configure("acme/docs", |settings| settings.public = true);
    world.github.open(NewPr { repo: "acme/docs", title: "Explain it", ..NewPr::default() }).await;
    open_two(&world, &["zed"]).await;
    let zed = world.sign_in("zed").await;
    world.advance("10m").await;

    world.github.server.fail(ACCESS, 100, Fault::Reply(Reply::text(503, "")));
    let shown = [zed.get("/").await, zed.get("/queue").await, slash(&world, ZED, "stuck").await];
    assert_says(&shown[0], &["Explain it"]);
    for text in shown {
        assert_says(&text, &["GitHub did not say what you may read"]);
        assert_omits(&text, &["Tighten", "Rotate", "Nothing is"]);
    }
    assert_says(&slash(&world, ZED, "snooze acme/api#2 1d").await, &["1 day more"]);

    world.github.server.heal();
    world.advance("1m").await;
    assert_says(&slash(&world, ZED, "stuck").await, &["Rotate"]);
    world.abandon().await;
}

#[tokio::test]
async fn one_call_answers_for_a_whole_team_until_github_announces_a_change() {
    let world = World::build().with_github_sign_in().start().await;
    open_two(&world, &["ada"]).await;
    let before = world.github.server.calls(ACCESS);
    for login in LOGINS {
        let visitor = world.sign_in(login).await;
        for path in ["/", "/pulls/acme/api/2"] {
            assert_says(&visitor.get(path).await, &["Tighten"]);
        }
    }
    assert_eq!(world.github.server.calls(ACCESS) - before, 1);

    shut_out(&world, "cy", "acme/api");
    world.github.set_team("acme/platform", &["ada"]).await;
    assert_omits(&world.sign_in("cy").await.get("/").await, &["Tighten"]);
    world.abandon().await;
}

#[tokio::test]
async fn access_follows_the_account_when_its_login_passes_to_somebody_else() {
    let world = World::build().on_slack().start().await;
    open_two(&world, &["ada", "cy"]).await;
    // Neither is a writer now, so GitHub is asked about each by login.
    for (old, new) in [("ada", "ada-new"), ("cy", "cy-new")] {
        world.github.rename_user(old, new);
        world.github.set_write_access(new, false);
    }
    shut_out(&world, "cy-new", "acme/api");
    world.github.set_write_access("cy", true);
    assert_says(&slash(&world, ADA_SLACK, "stuck").await, &["Rotate"]);
    assert_omits(&slash(&world, CY_SLACK, "stuck").await, &["Rotate"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_hidden_repository_looks_like_one_that_does_not_exist() {
    let world = World::build().on_slack().with_github_sign_in().start().await;
    shut_out(&world, "cy", "acme/api");
    open_two(&world, &["ada"]).await;
    let cy = world.sign_in("cy").await;
    let main = |page: String| page.split("<main").nth(1).unwrap().to_owned();
    for path in ["/pulls/acme/api/2", "/?repo=acme/api", "/?search=acme/api", "/?search=acme/api%232"] {
        let unknown = main(cy.get(&path.replace("api", "xyz")).await);
        assert_eq!(main(cy.get(path).await), unknown.replace("xyz", "api"), "{path}");
    }
    for command in ["take acme/api#2", "mute acme/api#2", "park acme/api#2 friday"] {
        let unknown = slash(&world, CY_SLACK, &command.replace("api", "xyz")).await;
        assert_eq!(slash(&world, CY_SLACK, command).await, unknown, "{command}");
    }
    world.abandon().await;
}
