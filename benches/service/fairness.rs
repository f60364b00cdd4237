//! How long somebody's own ping or reply waits behind somebody else's heavy job.

use std::time::Duration;

use serde_json::json;

use crate::figures::{Samples, judge, show};
use crate::support::github::pr::NewPr;
use crate::support::world::*;
use crate::{load, mention, site};

const PINGS: usize = 40;
const REVIEWS_HELD: usize = 500;
const REPLIES: usize = 5000;

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    for _ in 0..REVIEWS_HELD {
        world.github.open(NewPr { repo: "acme/busy", reviewers: &["ada"], ..NewPr::default() }).await;
    }
    site::open(&world, 0..10).await;
    world
        .github
        .code_owners(&(0..20_000).map(|line| format!("**/x{line}/**/*.go @r1\n")).collect::<String>());
    world.github.take_webhooks();
    let process = site::serve(&world).await;
    let pings = async |round: usize| {
        let hooks = site::open(&world, 10 + round * PINGS..10 + (round + 1) * PINGS).await;
        mention::waits(&world, &[&process.url], &hooks).await
    };
    let usual = pings(0).await.median();
    show("an unrelated ping, usual median ms", format!("{usual:.1}"));
    let compare = |what: &str, waits: Samples, usual: f64| {
        let figure = format!("{:.1} ms, the slowest {:.1}", waits.median(), waits.quantile(1.0));
        judge(&format!("  behind {what}: within 3 times"), figure, waits.median() <= 3.0 * usual);
    };

    let paths: Vec<_> = (0..1000).map(|file| format!("src/a/b{file}/c.go")).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    for _ in 0..3 {
        world.github.open(NewPr { paths: &paths, ..NewPr::default() }).await;
    }
    let mut stream = load::connect(&process.url).await;
    for hook in world.github.take_webhooks() {
        load::post(&mut stream, &load::request(&hook)).await;
    }
    compare("a CODEOWNERS of 20,000 lines and 3,000 files", pings(1).await, usual);
    site::settle(&world, &process).await;

    let back =
        world.clock.time().to_zoned_datetime(jiff::tz::TimeZone::UTC).date() + jiff::Span::new().days(14);
    answered(&world, ADA_MATRIX, &format!("away until {back}")).await;
    compare("`away` from somebody with 500 reviews", pings(2).await, usual);
    site::settle(&world, &process).await;

    let keeps = async || {
        let mut waits = Samples::default();
        for stand in 2..10 {
            waits.time(answered(&world, &format!("@stand{stand}:example.org"), "keep")).await;
        }
        waits
    };
    let usual = keeps().await.median();
    show("an unrelated `keep`, usual median ms", format!("{usual:.1}"));
    let notice = world.matrix.messages_to("@stand0:example.org").remove(0);
    let reply = json!({ "msgtype": "m.text", "body": "On it", "m.relates_to": { "m.in_reply_to": { "event_id": notice.id } } });
    for _ in 0..REPLIES {
        world.matrix.post(REVIEWS, "@stand0:example.org", "m.room.message", reply.clone()).await;
    }
    compare("5,000 replies from one Stand", keeps().await, usual);
}

/// Says a command, and returns once there is an answer to it.
async fn answered(world: &World, sender: &str, command: &str) {
    let mut sent = world.matrix.sent_count();
    let said = world.matrix.say(REVIEWS, sender, command).await;
    let answering = async {
        loop {
            tokio::time::sleep(Duration::from_millis(1)).await;
            if world.matrix.sent_count() > sent {
                let all = world.matrix.messages();
                if all[sent..]
                    .iter()
                    .any(|message| message.content["m.relates_to"]["m.in_reply_to"]["event_id"] == *said)
                {
                    return;
                }
                sent = all.len();
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(120), answering).await.expect("it is answered");
}
