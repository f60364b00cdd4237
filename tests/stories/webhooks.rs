//! What GitHub sends, and what becomes of repositories and installations.

use reqwest::Method;

use crate::support::github::WEBHOOK_SECRET;
use crate::support::github::hooks::{Hook, Webhooks, signature};
use crate::support::github::pr::NewPr;
use crate::support::world::*;

async fn post(world: &World, secret: &str, kind: &str, body: Vec<u8>) -> u16 {
    let request = world.request(Method::POST, "/webhooks/github").header("content-type", kind);
    let request = request
        .header("x-github-event", "pull_request")
        .header("x-hub-signature-256", signature(secret, &body));
    request.body(body).send().await.unwrap().status().as_u16()
}

const JSON: &str = "application/json";

#[tokio::test]
async fn only_a_signed_readable_body_is_accepted() {
    let world = World::start().await;
    world.github.webhooks_are(Webhooks::Lost);
    world.github.open_for(&["ada"]).await;
    let body = world.github.last_webhook().body;

    assert_eq!(post(&world, "another secret", JSON, body.clone().into()).await, 401);
    assert_eq!(post(&world, "another secret", JSON, b"{".into()).await, 401, "it is not even parsed");
    assert_eq!(post(&world, WEBHOOK_SECRET, JSON, b"{\"action\":".into()).await, 400);
    assert_eq!(post(&world, WEBHOOK_SECRET, JSON, vec![0xff; 100]).await, 400);
    let unsigned = world.request(Method::POST, "/webhooks/github").body(body.clone()).send().await.unwrap();
    assert_eq!(unsigned.status(), 401);
    world.advance("1m").await;
    assert_eq!(world.github.reads("Pull"), 0);

    let form = serde_urlencoded::to_string([("payload", body)]).unwrap();
    assert_eq!(post(&world, WEBHOOK_SECRET, "application/x-www-form-urlencoded", form.into()).await, 202);
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_body_may_be_25_mib_and_no_more() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let world = World::start().await;
    let mut body = br#"{"action":"milestoned"}"#.to_vec();
    body.resize(25 << 20, b' ');
    assert_eq!(post(&world, WEBHOOK_SECRET, JSON, body).await, 202);

    let mut socket = tokio::net::TcpStream::connect(world.replicas[0].addr()).await.unwrap();
    let head =
        format!("POST /webhooks/github HTTP/1.1\r\nhost: x\r\ncontent-length: {}\r\n\r\n", (25 << 20) + 1);
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413", "it is refused before it is sent");
    drop(socket);
    world.finish().await;
}

#[tokio::test]
async fn unknown_events_and_other_owners_are_accepted_and_never_read() {
    let world = World::start().await;
    let hook = Hook { event: "sponsorship", guid: "1".into(), body: r#"{"action":"created"}"#.into() };
    assert_eq!(world.github.deliver(&hook).await, Some(202));
    world.github.open(NewPr { repo: "other/api", reviewers: &["ada"], ..NewPr::default() }).await;
    world.github.repeat_last_webhook().await;
    world.advance("1d").await;
    assert_eq!((world.github.reads("Pull"), world.github.server.calls("other/api")), (0, 0));
    assert_eq!(world.call(Method::GET, "/api/v1/pulls/other/api/1", None).await.0, 404);
    world.finish().await;
}

#[tokio::test]
async fn a_burst_on_one_pull_request_costs_three_reads_and_one_token() {
    let world = World::start().await;
    world.github.webhooks_are(Webhooks::Racing);
    world.github.open_for(&["ada"]).await;
    for _ in 0..100 {
        world.github.repeat_last_webhook().await;
    }
    world.advance("1m").await;
    assert!(world.github.reads("Pull") <= 3);
    assert_eq!(world.github.server.calls("access_tokens"), 1);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_snapshot_that_is_behind_its_webhook_is_read_again() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    pr.lag(2);
    pr.approve("ada").await;
    world.advance("10s").await;
    assert_eq!(world.verdict(&pr).await["state"], "ready");
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_renamed_or_transferred_repository_keeps_its_asks() {
    let world = World::build().config("github.allow = ['acme/*', 'apex/*']").start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    for (from, to) in [("acme/api", "acme/core"), ("acme/core", "apex/core")] {
        world.github.move_repo(from, to).await;
        world.advance("13h").await;
        assert_says(&world.only_text(ADA_STAND), &["needs your review", &pr.url()]);
        assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    }
    world.finish().await;
}

#[tokio::test]
async fn what_the_app_can_no_longer_see_has_no_holder() {
    for loss in ["uninstalled", "deleted", "archived", "moved away", "no longer allowed"] {
        let mut world = World::start().await;
        world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        match loss {
            "uninstalled" => world.github.change_installation("acme", "deleted").await,
            "moved away" => world.github.move_repo("acme/api", "other/api").await,
            "no longer allowed" => {
                world.configure("github.allow = ['acme/web']");
                world.restart().await;
            }
            action => world.github.change_repo("acme/api", action).await,
        }
        world.advance("5d").await;
        assert_says(&world.only_text(ADA_STAND), &["no longer follows"]);
        world.finish().await;
    }
}

#[tokio::test]
async fn enterprise_server_has_its_own_paths() {
    let mut world = World::build().stopped().await;
    world.configure(&format!("github.api_url = '{}/api/v3'", world.github.url()));
    world.resume().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    assert_eq!(world.github.server.calls("^[A-Z]+ /api/(v3/|graphql$)"), world.github.server.calls(""));
    world.finish().await;
}

#[tokio::test]
async fn a_webhook_that_cannot_be_stored_gets_503_and_no_false_202() {
    let world = World::start().await;
    world.sql("CREATE TRIGGER full BEFORE INSERT ON jobs BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END").await;
    world.github.webhooks_are(Webhooks::Lost);
    world.github.open_for(&["ada"]).await;
    assert_eq!(world.github.deliver(&world.github.last_webhook()).await, Some(503));
    world.sql("DROP TRIGGER full").await;
    world.github.repeat_last_webhook().await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}
