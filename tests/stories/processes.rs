//! The real binary, stopped and killed. STANDCALL_TEST_KILLS sets how often, with ten pull requests each.

use std::collections::BTreeMap;
use std::time::Duration;

use regex::Regex;

use crate::support::github::pr::NewPr;
use crate::support::http::Fault;
use crate::support::process::Process;
use crate::support::world::*;
use crate::support::{matrix, postgres, setting, slack};

const POST: &str = "^POST .*/messages$";
const PEOPLE: usize = 60;

#[tokio::test]
async fn sigterm_finishes_the_send_that_is_in_flight() {
    let world = World::plain().system_clock().policy("settle = '0s'").stopped().await;
    let process = Process::serve(&world, &["--log-format", "json"]).await;
    world.discord.server.fail(POST, 1, Fault::Late(Duration::from_secs(2)));
    world.github.open_for(&["bo"]).await;
    world.until(async || world.pings(BO_STAND) == 1).await;

    let (status, log) = process.terminate().await;
    assert!(status.success(), "{log}");
    assert_eq!(world.sql("SELECT outcome FROM audit").await, ["confirmed"]);
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()), "{log}");
    assert_omits(&log, &["Tighten", ADMIN_TOKEN, "ghs_"]);
}

#[tokio::test]
async fn an_edit_of_the_roster_is_noticed_without_a_restart() {
    let world = World::plain().system_clock().policy("settle = '0s'\nnotify = 'stand'").stopped().await;
    let _process = Process::serve(&world, &[]).await;
    world.github.open_for(&["cy"]).await;
    world.until(async || world.alerts().contains("they have no Stand")).await;
    world.edit_roster(|roster| roster.set(CY, "notify = 'person'")).await;
    world.until(async || world.pings(CY_MATRIX) == 1).await;

    // An editor may also write to the file in place.
    world.github.open_for(&["zed"]).await;
    world.until(async || world.alerts().contains("zed was not told")).await;
    let path = world.dir().join("roster.toml");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(r#""cy""#, r#""zed""#)).unwrap();
    world.until(async || world.pings(CY_MATRIX) == 2).await;
}

#[tokio::test]
#[ignore = "waits for leases to run out: run scripts/test"]
async fn kill_nine_loses_nothing_and_repeats_nothing_on_sqlite() {
    survive(World::plain(), 1).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn kill_nine_loses_nothing_and_repeats_nothing_on_two_replicas() {
    survive(World::plain().database(&postgres::new_database().await), 2).await;
}

fn id(person: usize) -> String {
    match person % 3 {
        0 => format!("@r{person}:example.org"),
        1 => format!("4{person:017}"),
        _ => format!("U4{person:09}"),
    }
}

async fn survive(builder: Builder, replicas: usize) {
    let (kills, mut random) = (setting("KILLS").unwrap_or(3), fastrand::Rng::with_seed(9));
    let builder = builder
        .on_slack()
        .system_clock()
        .config("github.sweep_every = '5s'")
        .policy("settle = '0s'\nnotify = 'person'");
    let world = builder.stopped().await;
    world.github.installation("acme", |installation| installation.hourly_limit = 1_000_000);
    for person in 0..PEOPLE {
        let (provider, room) = [("matrix", "reviews"), ("discord", "channel"), ("slack", "team")][person % 3];
        match provider {
            "matrix" => world.matrix.join(REVIEWS, &id(person)).await,
            "discord" => world.discord.join(CHANNEL, &id(person)),
            _ => world.slack.add_channel(TEAM, &[&id(person)]),
        }
        let keys = format!("github = 'r{person}'\n{provider} = '{}'\nreach = ['{room}']", id(person));
        world.edit_roster(|roster| roster.person(&format!("R{person} Example"), &keys)).await;
    }
    let mut processes = Vec::new();
    for _ in 0..replicas {
        processes.push(Process::serve(&world, &[]).await);
    }
    world
        .until(async || !world.sql("SELECT swept FROM repos WHERE swept IS NOT NULL").await.is_empty())
        .await;

    let (mut expected, mut caught_sending) = (BTreeMap::new(), 0);
    let sent = |provider: usize| {
        [world.slack.sent().len(), world.matrix.messages_in(REVIEWS).len(), world.discord.sent().len()]
            [provider]
    };
    let posts = [
        (&world.slack.server, slack::POST),
        (&world.matrix.server, matrix::SEND),
        (&world.discord.server, POST),
    ];
    for provider in (0..posts.len()).cycle().take(kills as usize) {
        // The provider takes this message and is slow to say so, which is the worst moment to die.
        let (server, route) = posts[provider];
        server.fail(route, 1, Fault::Late(Duration::from_secs(5)));
        let before = sent(provider);
        for _ in 0..10 {
            world.github.send_webhooks_to(Some(random.choice(&processes).unwrap().url.clone()));
            let person = expected.len() % PEOPLE;
            let pr = world
                .github
                .open(NewPr { title: "x", reviewers: &[&format!("r{person}")], ..NewPr::default() })
                .await;
            expected.insert((pr.number, id(person)), 1);
        }
        world.until(async || sent(provider) > before).await;
        tokio::time::sleep(Duration::from_millis(random.u64(..100))).await;
        drop(processes.swap_remove(random.usize(..replicas)));
        caught_sending +=
            usize::from(!world.sql("SELECT id FROM notices WHERE settled = 0").await.is_empty());
        processes.push(Process::serve(&world, &[]).await);
    }

    let unfinished = "SELECT id FROM pings WHERE done = 0 UNION ALL SELECT id FROM notices WHERE settled = 0";
    world
        .until(async || pings(&world).len() >= expected.len() && world.sql(unfinished).await.is_empty())
        .await;
    assert_eq!(pings(&world), expected);
    println!(
        "{kills} kills, {caught_sending} with a notice unsettled, {} pull requests: none lost, none twice",
        expected.len()
    );
}

/// How often each id was woken for each pull request.
fn pings(world: &World) -> BTreeMap<(u32, String), usize> {
    let on_matrix = world.matrix.messages_in(REVIEWS).into_iter().map(|message| (message.woke, message.text));
    let on_discord = world.discord.sent().into_iter().map(|message| (message.pinged, message.content));
    let on_slack = world.slack.sent().into_iter().map(|message| (message.pinged, message.text));
    let (address, mut pings) = (Regex::new("/pull/([0-9]+)").unwrap(), BTreeMap::new());
    for (woke, text) in on_matrix.chain(on_discord).chain(on_slack) {
        for (found, id) in address
            .captures_iter(&text)
            .flat_map(|found| woke.iter().map(move |id| (found[1].parse().unwrap(), id)))
        {
            *pings.entry((found, id.clone())).or_default() += 1;
        }
    }
    pings
}
