//! The real binary, on a network that is left through a proxy.

use crate::support::process::Process;
use crate::support::proxy::Proxy;
use crate::support::world::*;

/// Every stand-in is behind TLS. Each address comes with a name for a failure to show.
async fn behind_tls() -> (World, Proxy, Vec<(&'static str, String)>) {
    let world = World::build().on_slack().with_gateway().system_clock().policy("settle = '0s'");
    let mut world = world.stopped().await;
    let mut proxy = Proxy::start(world.dir()).await;
    let mut addresses = Vec::new();
    for (key, url) in [
        ("github.api_url", world.github.url()),
        ("matrix.homeserver", world.matrix.url()),
        ("discord.api_url", world.discord.url()),
        ("slack.api_url", world.slack.url()),
    ] {
        let secured = proxy.secure(&url).await;
        world.configure(&format!("{key} = '{secured}'"));
        addresses.push((key, secured));
    }
    let plain = world.slack.state().sockets.url.clone().unwrap();
    let socket = proxy.secure(&plain).await;
    world.slack.state().sockets.url = Some(socket.clone());
    let plain = world.discord.state().gateway_url.clone().unwrap();
    let gateway = proxy.secure(&plain).await;
    world.discord.state().gateway_url = Some(gateway.clone());
    addresses.extend([("Slack's socket", socket), ("Discord's gateway", gateway)]);
    (world, proxy, addresses)
}

/// Reviews are asked for on Slack, Discord and Matrix, and answered on the two that have a socket.
async fn work_with(world: &World, proxy: &Proxy, no_proxy: &str) -> Process {
    let mut command = world.command();
    command.arg("serve").env("SSL_CERT_FILE", &proxy.certificate);
    command.env("HTTPS_PROXY", proxy.url()).env("NO_PROXY", no_proxy);
    let mut process = Process::spawn(command, world.dir().join("serve.log"));
    world.github.send_webhooks_to(Some(process.printed("is serving at (http://[0-9.:]+)").await));
    world.until(async || world.slack.is_listening() && world.discord.is_listening()).await;

    world.github.open_for(&["ada", "di"]).await;
    world.until(async || world.pings(ADA_SLACK) == 1 && world.pings(DI_MATRIX) == 1).await;
    world.slack.reply(&world.slack.sent_to(ADA_SLACK)[0], ADA_SLACK, "keep");
    world.until(async || world.slack.sent().iter().any(|message| message.text.contains("Kept"))).await;

    // What is said while the gateway is down comes once its session is resumed.
    proxy.cut(world.discord.state().gateway_url.as_ref().unwrap());
    world.until(async || !world.discord.is_listening() || world.discord.state().resumes > 0).await;
    let asked = world.discord.slash(CHANNEL, BO_DISCORD, "help", &[]);
    world.until(async || world.discord.interaction(&asked).answer.is_some()).await;
    let (identifies, resumes) = {
        let state = world.discord.state();
        (state.identifies, state.resumes)
    };
    assert_eq!((identifies, resumes), (1, 1));
    assert_omits(&process.log(), &["the-proxys-password"]);
    process
}

#[tokio::test]
#[ignore = "needs openssl: run scripts/test"]
async fn github_every_provider_and_both_sockets_are_reached_through_https_proxy() {
    let (world, proxy, addresses) = behind_tls().await;
    let _process = work_with(&world, &proxy, "").await;
    for (name, address) in addresses {
        let traffic = proxy.traffic(&address);
        assert!(traffic.all > 0 && traffic.through_the_proxy >= traffic.all, "{name}: {traffic:?}");
    }
}

#[tokio::test]
#[ignore = "needs openssl: run scripts/test"]
async fn a_host_in_no_proxy_is_reached_directly() {
    let (world, proxy, addresses) = behind_tls().await;
    let _process = work_with(&world, &proxy, "git.example.org, 127.0.0.1").await;
    for (name, address) in addresses {
        let traffic = proxy.traffic(&address);
        assert!(traffic.all > 0 && traffic.through_the_proxy == 0, "{name}: {traffic:?}");
    }
}
