//! What a maintainer asks: the commands and the API behind them.

use jiff::SignedDuration;
use reqwest::Method;

use crate::support::github::pr::{NewPr, Pr};
use crate::support::github::{PERSONAL_TOKEN, hooks};
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

/// Ada was told, Bo has approved, and Zed is not in the map.
async fn scene() -> (World, Pr) {
    let world = World::plain().start().await;
    world.github.require_approvals(2);
    let pr = world.github.open_for(&["ada", "zed"]).await;
    // An approval moves the clock by a second, and the asks' times must not depend on who is quicker.
    world.idle().await;
    pr.approve("bo").await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    (world, pr)
}

#[tokio::test]
async fn explain_follows_each_login_to_its_receipt_or_to_the_reason_for_silence() {
    let (world, pr) = scene().await;
    let tree = world.cli(&["explain", &pr.url()]).await.stdout;
    let message = &world.matrix.messages_to(ADA_STAND)[0].id;
    insta::assert_snapshot!(tree.replace(message, "$id").replace(&pr.head()[..7], "HEAD"));

    let about = async |person| world.cli(&["explain", "ACME/api#1", "--person", person]).await;
    assert_says(&about("bo example").await.stdout, &["no ping: their approval stands"]);
    assert_says(&about("eve").await.stdout, &["not requested, not picked"]);
    assert_eq!((about("Nemo").await.code, world.cli(&["explain", "acme/api#9"]).await.code), (1, 1));
    assert_eq!(world.cli(&["explain", "7"]).await.code, 2);
    world.finish().await;
}

#[tokio::test]
async fn audit_and_asks_filter_and_print_tables_json_and_csv() {
    let (world, _) = scene().await;
    let refused = world.cli(&["audit", "acme/api#1", "--outcome", "refused"]).await.stdout;
    assert_says(&refused, &["zed", "unknown_recipient", "Fix: Add them to the roster"]);
    assert_omits(&refused, &[ADA]);
    let entries =
        world.cli(&["audit", "--person", "ada example", "--since", "2027-01-04", "--json"]).await.json();
    assert_eq!(entries["items"].as_array().unwrap().len(), 1);
    assert_says(&world.cli(&["audit", "--until", "2027-01-04"]).await.stdout, &["No entry matches"]);

    let csv = world.cli(&["audit", "--csv", "--person", "ada"]).await.stdout;
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!((rows.len(), &rows[0][6]), (1, &*format!("'{ADA_STAND}")));

    assert_says(&world.cli(&["asks"]).await.stdout, &["not told: unknown_recipient", "2027-01-06"]);
    let cut = world.cli(&["asks", "--limit", "1"]).await;
    assert_eq!((cut.stdout.lines().count(), cut.stderr.contains("--limit")), (2, true));
    assert_eq!(world.cli(&["asks", "--person", ADA, "--json"]).await.json()["items"][0]["state"], "told");
    world.finish().await;
}

#[tokio::test]
async fn a_title_cannot_move_the_terminals_cursor() {
    let world = World::start().await;
    world
        .github
        .open(NewPr { title: "a\u{1b}[2J\u{9b}\rb\u{202e}", reviewers: &["zed"], ..NewPr::default() })
        .await;
    for command in [&["asks"][..], &["asks", "--json"], &["explain", "acme/api#1"]] {
        let ran = world.cli(command).await;
        assert_eq!(ran.code, 0);
        assert_omits(&ran.stdout, &["\u{1b}", "\u{9b}", "\r", "\u{202e}"]);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_command_finds_the_service_from_elsewhere_and_says_when_it_cannot() {
    let mut world = World::start().await;
    let from_afar = async |token| {
        let mut command = world.command();
        command
            .current_dir("/")
            .arg("status")
            .env("STANDCALL_URL", world.url())
            .env("STANDCALL_TOKEN", token);
        world.run(command).await
    };
    assert_says(&from_afar(ADMIN_TOKEN).await.stdout, &["people 6, agents 5", "listening"]);
    assert_eq!(from_afar("wrong").await.code, 2);
    world.stop().await;
    let ran = world.cli(&["asks"]).await;
    assert_eq!((ran.code, ran.stderr.contains("standcall serve")), (1, true));
}

#[tokio::test]
async fn every_route_of_the_api_is_described_and_needs_the_token() {
    let (world, _) = scene().await;
    let described = world.get("/api/v1/openapi.json").await;
    let paths = described["paths"].as_object().unwrap();
    assert!(paths.contains_key("/tell") && paths.contains_key("/map/{question}"));
    for (path, methods) in paths {
        let method: Method =
            methods.as_object().unwrap().keys().next().unwrap().to_uppercase().parse().unwrap();
        let path = format!(
            "/api/v1{}",
            path.replace("{owner}/{repo}/{number}", "acme/api/1").replace("{question}", "who")
        );
        let refused = world.request(method.clone(), &path).bearer_auth("wrong").send().await.unwrap();
        assert_eq!(
            (refused.status().as_u16(), &refused.headers()["content-type"]),
            (401, &"application/problem+json".parse().unwrap())
        );
        assert_omits(&world.call(method, &path, None).await.1.to_string(), &["no such route"]);
    }
    let references = regex::Regex::new("#/components/schemas/([^\"]+)").unwrap();
    for name in references.captures_iter(&described.to_string()) {
        assert!(described["components"]["schemas"].get(&name[1]).is_some(), "{} is not described", &name[1]);
    }
    world.finish().await;
}

#[tokio::test]
async fn lists_are_paged_and_a_wrong_query_says_what_is_wrong() {
    let (world, _) = scene().await;
    let first = world.get("/api/v1/audit?limit=2").await;
    let rest = world.get(&format!("/api/v1/audit?cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!(
        [first["items"].as_array().unwrap().clone(), rest["items"].as_array().unwrap().clone()].concat(),
        world.audit().await
    );
    assert!(rest["next"].is_null());
    for (query, word) in [("limit=1001", "1000"), ("outcome=lost", "confirmed"), ("persn=ada", "person")] {
        let (status, problem) = world.call(Method::GET, &format!("/api/v1/audit?{query}"), None).await;
        assert_eq!((status, problem["reason"].as_str()), (400, Some("invalid_request")));
        assert_says(problem["detail"].as_str().unwrap(), &[word]);
    }
    assert_eq!(world.list("/api/v1/pulls?finding=holder_not_told&holder=ADA").await.len(), 1);
    assert_eq!(world.list("/api/v1/pulls?finding=queued_on_nobody").await.len(), 0);
    world.finish().await;
}

#[tokio::test]
async fn metrics_count_what_happened_and_name_nobody() {
    let (world, _) = scene().await;
    let text = world.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    assert_says(
        &text,
        &[
            "standcall_findings{kind=\"holder_not_told\"} 1",
            "standcall_audit_entries_total{outcome=\"refused\"} 1",
        ],
    );
    assert_omits(&text, &["acme", "ada"]);
    let rules = include_str!("../../deploy/prometheus/alerts.yaml");
    for metric in regex::Regex::new("standcall_[a-z_]+").unwrap().find_iter(rules) {
        assert_says(&text, &[metric.as_str()]);
    }
    world.finish().await;
}

async fn scan(world: &World, arguments: &[&str]) -> Ran {
    let mut command = world.command();
    command.current_dir("/").arg("scan").args(arguments);
    command.env("GITHUB_TOKEN", PERSONAL_TOKEN).env("GITHUB_API_URL", world.github.url());
    world.run(command).await
}

#[tokio::test]
async fn scan_runs_the_gate_with_nothing_but_a_token() {
    let world = World::build().system_clock().stopped().await;
    let age = SignedDuration::from_hours(73);
    world.github.open(NewPr { age, reviewers: &["ada"], ..NewPr::default() }).await;
    world.github.open(NewPr { age, repo: "acme/web", title: "Forgotten", ..NewPr::default() }).await;
    let stale = world.github.open(NewPr { age, ..NewPr::default() }).await;
    stale.approve("bo").await;
    stale.push().await;

    let all = scan(&world, &["acme"]).await;
    assert_eq!(all.code, 0, "{}", all.stderr);
    assert_says(all.stdout.lines().nth(1).unwrap(), &["acme/web#1", "queued on nobody", "Forgotten"]);
    assert_says(
        &all.stdout,
        &["ada (3d 1h)", "short of approvals, stale approval", "3 open pull requests: 1 queued on nobody"],
    );
    assert_eq!(
        scan(&world, &["https://github.com/acme/api/pulls", "--json"]).await.json()["items"][0]["number"],
        2
    );
    for (arguments, code) in [
        (["acme", "--fail-on=queued_on_nobody"], 1),
        (["acme/api", "--fail-on=queued_on_nobody"], 0),
        (["acme/nothing", "--json"], 1),
    ] {
        assert_eq!(scan(&world, &arguments).await.code, code, "{arguments:?}");
    }
    assert_eq!(world.cli(&["scan", "acme"]).await.code, 2, "there is no token");

    world.github.server.fail("/compare/", usize::MAX, Fault::Reply(Reply::text(502, "")));
    let partial = scan(&world, &["acme/api"]).await;
    assert_eq!(partial.code, 1);
    assert_says(&partial.stderr, &["acme/api#2 could not be read"]);
}

#[tokio::test]
async fn doctor_passes_a_sound_installation_and_gives_each_fault_its_fix() {
    let mut world =
        World::build().system_clock().roster(|roster| roster.set(CY, "notify = 'person'")).start().await;
    let healthy = world.cli(&["doctor"]).await;
    assert_eq!(healthy.code, 0, "{}", healthy.stdout);

    world.github.open_for(&["zed", "bo"]).await;
    world.idle().await;
    world.github.rename_user("bo", "rob");
    world.github.installation("acme", |installation| installation.lacks = vec!["contents"]);
    world.discord.hide_history(CHANNEL);
    world.matrix.leave(REVIEWS, ADA_STAND).await;
    world.edit_roster(|roster| roster.set(DI, "matrix = 'di'").set(EVE, "github = 'evee'")).await;
    world.configure("github.webhook_secret = 'another'");
    world.restart().await;
    world.github.deliver(&hooks::Hook { guid: "new".into(), ..world.github.last_webhook() }).await;

    let ran = world.cli(&["doctor", "--json"]).await;
    assert_eq!(ran.code, 1);
    let expected = [
        "permission contents",
        "got the answer 401",
        "history of the room channel",
        "Ada's Stand is not in the room",
        "Di Example: matrix",
        "\\\"evee\\\"",
        "zed is not in the map",
        "is now called \\\"rob",
    ];
    assert_says(&ran.stdout, &expected);
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|check| check["status"] == "ok" || check["fix"].as_str() > Some(""))
    );
}
