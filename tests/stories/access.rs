//! Who may do what. A name or a login that matches somebody else's grants nothing.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::world::*;

const KIM: &str = "@kim:example.org";
const STRANGER: &str = "@stranger:example.org";

/// The roster's `kim` is `kim-w` on GitHub, and holds a review and a customer's request.
/// The member whose login is `kim` is somebody else.
async fn scene() -> (World, String) {
    let kim = format!("github = 'kim-w'\nmatrix = '{KIM}'\nreach = ['reviews']\nnotify = 'person'");
    let boss = "github = 'boss'\nmatrix = '@boss:example.org'";
    let world =
        World::plain().with_github_sign_in().roster(|roster| roster.person("kim", &kim).person("Boss", boss));
    let world = world.start().await;
    for id in [KIM, STRANGER, "@boss:example.org"] {
        world.matrix.join(REVIEWS, id).await;
    }
    world.github.open_for(&["kim-w"]).await;
    world.map(&["note", "name:kim", "may_commit", "*"]).await;
    let request = json!({ "room": "reviews", "to": "kim-w", "subject": "Export", "horizon": "1d", "customer": "globex", "next_action": "Estimate" });
    let token = world.token("Pat's Stand", &[]).await;
    assert_eq!(world.call_as(&token, Method::POST, "/api/v1/tools/ask", Some(request)).await.0, 200);
    world.advance("1m").await;
    assert_eq!(world.pings(KIM), 1);
    let review = world.list("/api/v1/asks?subject=acme/api%231").await.remove(0);
    (world, review["id"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn every_page_and_form_is_open_to_exactly_those_it_is_for() {
    let (world, ask) = scene().await;
    let notice = world.audit().await.into_iter().find(|entry| entry["target"] == KIM).unwrap();
    let notice = format!("/n/{}", notice["notice"].as_str().unwrap());
    // The operator, the holder, somebody else in the roster, a guest with the holder's name, and nobody.
    // Then three who have left since they signed in: from the organisation though not from the roster,
    // from the organisation as a guest, and from the roster.
    let logins = ["boss", "kim-w", "cy", "kim", "outsider", "eve", "zed", "di"];
    world.github.set_write_access("outsider", false);
    let mut visitors = Vec::new();
    for login in logins {
        visitors.push(world.sign_in(login).await);
    }
    for leaver in ["eve", "zed"] {
        world.github.set_write_access(leaver, false);
        world.github.configure("acme/api", |settings| settings.closed_to.push(leaver));
    }
    world.edit_roster(|roster| roster.remove(DI)).await;
    world.advance("10m").await;
    let pages = [
        ("/", "Tighten", "YYYYNNNN"),
        ("/pulls/acme/api/1", "Tighten", "YYYYNNNN"),
        ("/pulls/acme/api/1", KIM, "YYNNNNNN"),
        (&notice, "Tighten", "YYNNNNNN"),
        ("/queue", "Tighten", "NYNNNNNN"),
        ("/queue?person=kim-w", "Tighten", "YYNNNNNN"),
        ("/requests", "Export", "YNNNNNNN"),
        ("/requests/1", "Export", "YYNNNNNN"),
        ("/audit", "acme/api#1", "YNNNNNNN"),
        ("/audit.csv", "acme/api#1", "YNNNNNNN"),
        ("/insights", "kim 1", "YNNNNNNN"),
        ("/people", ADA_MATRIX, "YNNNNNNN"),
        ("/people/edit?who=ada", ADA_MATRIX, "YNNNNNNN"),
        ("/map?about=ada", ADA_MATRIX, "YNNNNNNN"),
        ("/map/review", STRANGER, "YNNNNNNN"),
        ("/status", "Pause", "YNNNNNNN"),
        ("/settings", "acme/*", "YNNNNNNN"),
        ("/settings/watched", "acme/*", "YNNNNNNN"),
        ("/link", "link", "YYYYNYNN"),
    ];
    let respond = format!("/asks/{ask}");
    let forms: [(&str, &[_], _, _); 6] = [
        (&respond, &[("act", "keep")], "=done", "YYNNNNNN"),
        ("/requests/1", &[("change", "committed"), ("link", "https://example.org/1")], "=done", "NYNNNNNN"),
        ("/away", &[("act", "back")], "=done", "YYYNNYNN"),
        ("/status", &[("paused", "false")], "=done", "YNNNNNNN"),
        (
            "/map/review",
            &[("act", "role"), ("id", "slack:U01"), ("other", "internal"), ("confirmed", "true")],
            "=done",
            "YNNNNNNN",
        ),
        ("/people/edit", &[("name", "Zed")], "=done", "YNNNNNNN"),
    ];
    for (column, login) in logins.into_iter().enumerate() {
        let visitor = &visitors[column];
        let allowed = |row: &str| row.as_bytes()[column] == b'Y';
        for (path, shown, row) in pages {
            assert_eq!(visitor.get(path).await.contains(shown), allowed(row), "{login} at {path}");
        }
        for (path, fields, done, row) in forms {
            assert_eq!(visitor.post(path, fields).await.contains(done), allowed(row), "{login} posts {path}");
        }
    }
    world.abandon().await;
}

#[tokio::test]
async fn every_route_and_tool_is_open_to_exactly_the_tokens_it_is_for() {
    let (world, _) = scene().await;
    let described = world.get("/api/v1/openapi.json").await;
    let scopes = ["read", "observe", "ask", "send", "coordinate", "outreach"];
    let mut tokens = vec![("nobody", "no-such-token".to_owned()), ("operator", ADMIN_TOKEN.to_owned())];
    for scope in scopes {
        tokens.push((scope, world.token("Ada's Stand", &[scope]).await));
    }
    for (path, methods) in described["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let description = operation["description"].as_str().unwrap_or_default();
            let needs = match path.as_str() {
                "/map/{question}" | "/map/index" | "/map/changes" => "read",
                "/map/observations" => "observe",
                "/tell" => "send",
                "/tools" => "any",
                tool if tool.starts_with("/tools/") => scopes
                    .into_iter()
                    .find(|scope| description.ends_with(&format!("Its scope is {scope}.")))
                    .unwrap(),
                _ => "operator",
            };
            let query = match path.as_str() {
                "/map/{question}" => "?about=ada&room=reviews",
                "/map/index" | "/map/changes" => "?room=reviews",
                _ => "",
            };
            let address =
                format!("/api/v1{}{query}", path.replace("{number}", "1").replace("{question}", "who"));
            // An unknown field stops a tool after its guard and before its work.
            let body: Value = if needs == "observe" && !path.starts_with("/tools/") {
                json!({ "room": "reviews", "observations": [] })
            } else {
                json!({ "unknown": true })
            };
            for (holder, token) in
                tokens.iter().filter(|(holder, _)| !(*holder == "operator" && path == "/pause"))
            {
                let method = method.to_uppercase().parse().unwrap();
                let (status, _) = world.call_as(token, method, &address, Some(body.clone())).await;
                let expected = match *holder {
                    "nobody" => Some(401),
                    holder if holder == "operator" || holder == needs || needs == "any" => None,
                    _ => Some(403),
                };
                assert_eq!(
                    [401, 403].into_iter().find(|refusal| *refusal == status),
                    expected,
                    "{holder} at {address}"
                );
            }
        }
    }
    world.abandon().await;
}

#[tokio::test]
async fn every_chat_command_is_obeyed_for_exactly_those_it_is_for() {
    // The operator, the holder, somebody else, somebody else's Stand, and a stranger.
    let senders = ["@boss:example.org", KIM, CY_MATRIX, ADA_STAND, STRANGER];
    let commands = [
        ("keep acme/api#1", "Kept", "YYNNN"),
        ("snooze acme/api#1 1d", "1 day more", "YYNNN"),
        ("queue", "Tighten", "NYNNN"),
        ("commit request#1 https://example.org/1", "Recorded", "NYNNN"),
        ("done request#1", "closed with its outcome", "YYNNN"),
        ("pass acme/api#1 to nobody", "Nobody in the roster", "YYNNN"),
        ("personality terse", "Noted", "NNNYN"),
        ("back", "Welcome back", "YYYYN"),
        ("help", "what you can say to me", "YYYYN"),
    ];
    let (world, _) = scene().await;
    for (command, obeyed, row) in commands {
        for (sender, allowed) in senders.into_iter().zip(row.chars()) {
            let before = world.matrix.messages_in(REVIEWS).len();
            world.matrix.say(REVIEWS, sender, command).await;
            world.let_settle().await;
            let answers: String =
                world.matrix.messages_in(REVIEWS)[before..].iter().map(|sent| as_seen(&sent.text)).collect();
            assert_eq!(answers.contains(obeyed), allowed == 'Y', "{sender} says {command}: {answers}");
        }
    }
    world.abandon().await;
}

#[tokio::test]
async fn a_session_from_before_joining_the_roster_ends_on_leaving_it() {
    let world = World::build().with_github_sign_in().start().await;
    let zed = world.sign_in("zed").await;
    assert_says(&zed.get("/queue").await, &["Sign out"]);
    world.edit_roster(|roster| roster.person("Zed", "github = 'zed'")).await;
    world.edit_roster(|roster| roster.remove("Zed")).await;
    assert_omits(&zed.get("/queue").await, &["Sign out"]);
    world.finish().await;
}

#[tokio::test]
async fn a_token_does_not_pass_to_another_agent_of_the_same_name() {
    let scout = |owner: &str, id: &str| format!("owner = '{owner}'\nmatrix = '{id}'\nreach = ['reviews']");
    let world =
        World::build().roster(|roster| roster.agent("Scout", &scout(CY, "@scout:example.org"))).start().await;
    let token = world.token("Scout", &[]).await;
    let status = async || world.call_as(&token, Method::POST, "/api/v1/tools/inbox", Some(json!({}))).await.0;
    assert_eq!(status().await, 200);
    for (owner, id, expected) in
        [(PAT, "@scout:example.org", 401), (CY, "@other:example.org", 401), (CY, "@scout:example.org", 200)]
    {
        world.edit_roster(|roster| roster.remove("Scout").agent("Scout", &scout(owner, id))).await;
        assert_eq!(status().await, expected, "{owner}'s {id}");
    }
    let newcomer = scout(CY, "@other:example.org");
    world.edit_roster(|roster| roster.set("Scout", "name = 'Ranger'").agent("Scout", &newcomer)).await;
    assert_eq!(status().await, 200, "it stays with its agent, whoever has the old name");
    world.finish().await;
}

#[tokio::test]
async fn a_token_of_the_first_release_stays_with_the_agent_that_has_its_name_at_the_upgrade() {
    let mut world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    world.stop().await;
    world.sql("UPDATE tokens SET body = json_remove(body, '$.made_for')").await;
    world.resume().await;
    let status = async || world.call_as(&token, Method::POST, "/api/v1/tools/inbox", Some(json!({}))).await.0;
    assert_eq!(status().await, 200);
    world.edit_roster(|roster| roster.set("Ada's Stand", &format!("owner = '{CY}'"))).await;
    assert_eq!(status().await, 401);
    world.finish().await;
}
