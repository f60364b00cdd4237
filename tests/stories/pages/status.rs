//! The status page, `status`, `doctor` and `/readyz` tell the same truth.

use crate::outages::readiness;
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn whatever_needs_an_operator_is_on_every_list_until_it_is_over() {
    let world = World::build().with_gateway().start().await;
    let browser = world.browse_as_operator().await;
    let says = async |words: Option<&str>| {
        world.idle().await;
        browser.go(&(world.url() + "/status")).await;
        let page = browser.text("main").await;
        assert_eq!(page.contains("Nothing needs an operator"), words.is_none(), "{page}");
        let status = world.cli(&["status", "--check"]).await;
        assert_eq!(status.code, i32::from(words.is_some()));
        for list in
            [page, status.stdout, readiness(&world).await.to_string(), world.cli(&["doctor"]).await.stdout]
        {
            assert_says(&list.split_whitespace().collect::<Vec<_>>().join(" "), words.as_slice());
        }
    };
    says(None).await;

    world.cli(&["pause"]).await;
    says(Some("Sending is paused")).await;
    world.cli(&["resume"]).await;

    let pr = world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    says(Some("1 ping reached nobody")).await;
    pr.unrequest("zed").await;
    says(None).await;

    world.github.server.fail("graphql", usize::MAX, Fault::Reply(Reply::text(500, "")));
    pr.push().await;
    world.advance("2m").await;
    says(Some("GitHub is failing")).await;
    world.github.server.heal();
    world.advance("30m").await;
    says(None).await;

    world.github.change_installation("acme", "deleted").await;
    world.advance("1m").await;
    says(Some("not installed")).await;
    world.abandon().await;
}
