//! What the log and the metrics say.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::http::{Fault, Reply};
use crate::support::matrix::SEND;
use crate::support::process::Process;
use crate::support::world::*;

/// Zero if it is not there.
async fn metric(world: &World, name: &str) -> f64 {
    world.idle().await;
    let (_, text) = world.call(Method::GET, "/metrics", None).await;
    let value = text.as_str().unwrap().lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    value.map_or(0.0, |value| value.parse().unwrap())
}

#[tokio::test]
async fn calls_are_timed_and_their_failures_counted_by_provider() {
    let world = World::start().await;
    let down = || Fault::Reply(Reply::json(502, json!({})));
    let limited = Reply::json(429, json!({ "errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 20_000 }));
    world.github.server.fail("graphql", 1, down());
    world.matrix.server.fail(SEND, 1, Fault::Reply(limited));
    world.github.open_for(&["ada", "bo"]).await;
    world.advance("10m").await;
    assert_eq!([ADA_STAND, BO_STAND].map(|id| world.pings(id)), [1, 1]);

    for provider in ["github", "matrix", "discord"] {
        let calls = format!("standcall_provider_call_seconds_count{{provider=\"{provider}\"}}");
        assert!(metric(&world, &calls).await > 0.0, "{provider}");
    }
    for (provider, cause, count) in
        [("github", "unreachable", 1.0), ("matrix", "rate_limited", 1.0), ("discord", "unreachable", 0.0)]
    {
        let failures =
            format!("standcall_provider_failures_total{{provider=\"{provider}\",cause=\"{cause}\"}}");
        assert_eq!(metric(&world, &failures).await, count, "{failures}");
    }
    world.finish().await;
}

#[tokio::test]
async fn an_audit_entry_is_counted_only_once_it_is_stored() {
    let world = World::build().policy("dry_run = true").start().await;
    let withheld = "standcall_audit_entries_total{outcome=\"withheld\"}";
    world.sql("CREATE TRIGGER refuse BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'no room'); END").await;
    world.github.open_for(&["ada"]).await;
    world.advance("5m").await;
    assert!(metric(&world, "standcall_failed_jobs_total").await > 0.0);
    assert_eq!(metric(&world, withheld).await, 0.0);

    world.sql("DROP TRIGGER refuse").await;
    world.advance("15m").await;
    assert_eq!(world.outcomes("ada").await, ["withheld: dry_run"]);
    assert_eq!(metric(&world, withheld).await, 1.0);
    world.finish().await;
}

#[tokio::test]
async fn each_line_of_the_log_names_its_webhook_job_or_chat_event() {
    let world = World::build().system_clock().policy("settle = '1s'").stopped().await;
    let mut command = world.command();
    command.args(["serve", "--log-format", "json"]).env("STANDCALL_LOG", "debug");
    let mut process = Process::spawn(command, world.dir().join("serve.log"));
    world.github.send_webhooks_to(Some(process.printed(r"is serving at (http://[0-9.:]+)").await));
    world.github.open_for(&["ada"]).await;
    process.printed(r#"("message":"audit")"#).await;
    world.matrix.reply(&world.matrix.messages_to(ADA_STAND)[0], ADA_STAND, "keep").await;
    process
        .printed(r#"("name":"chat_event","provider":"matrix","room"|"room":"[^"]+","name":"chat_event")"#)
        .await;

    let (_, log) = process.terminate().await;
    let spans: Vec<Value> =
        log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["span"].take()).collect();
    let has = |name: &str, field: &str, value: &str| {
        spans
            .iter()
            .any(|span| span["name"] == name && span[field].as_str().is_some_and(|text| text.contains(value)))
    };
    assert!(has("webhook", "pull", "acme/api#1"), "{log}");
    assert!(has("job", "pull", "acme/api#1"), "{log}");
    assert!(has("job", "lane", ""), "{log}");
    assert!(has("chat_event", "room", REVIEWS), "{log}");
}
