//! Random histories against the real service, judged by an oracle that shares no code with it.
//!
//! A seed fixes what everybody does, the service too. STANDCALL_TEST_SEED replays one, and
//! STANDCALL_TEST_HISTORIES sets how many pull requests are played from there.

mod oracle;
mod people;
mod story;

use std::panic::AssertUnwindSafe;

use fastrand::Rng;
use futures_util::FutureExt;
use serde_json::json;

use self::oracle::Oracle;
use self::people::{AUTHOR, Map, REVIEWERS};
use self::story::{Deed, Story};
use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::{NewPr, Pr};
use crate::support::http::{Fault, Reply};
use crate::support::world::World;
use crate::support::{is_racing, matrix, setting};

/// Few enough that no notice is cut short, which would hide lines from the oracle.
const AT_ONCE: usize = 14;
const GENERATIONS: usize = 6;
const ROUNDS: usize = 6;
/// How many histories the test suite plays.
const QUICK_RUN: u64 = 168;

#[tokio::test]
async fn a_short_run_keeps_the_three_promises_and_repeats() {
    let (first, second) = (play(1, 1).await, play(1, 1).await);
    if !is_racing() {
        assert_eq!(first.transcript, second.transcript);
    }
}

#[tokio::test]
#[ignore = "takes a minute: run scripts/test"]
async fn random_histories_keep_the_three_promises() {
    let (first, wanted) = (setting("SEED").unwrap_or(2), setting("HISTORIES").unwrap_or(QUICK_RUN));
    let (mut histories, mut pings) = (0, 0);
    for seed in first.. {
        pings += play(seed, GENERATIONS).await.pings;
        histories += (AT_ONCE * GENERATIONS) as u64;
        if histories >= wanted {
            return println!("seeds {first} to {seed}: {histories} histories, {pings} pings, no violation");
        }
    }
}

/// Returns the oracle, with all that it judged.
async fn play(seed: u64, generations: usize) -> Oracle {
    let mut simulation = Simulation::start(seed).await;
    let run = async {
        for _ in 0..generations {
            simulation.generation().await;
        }
    };
    let is_sound = AssertUnwindSafe(run).catch_unwind().await.is_ok();
    let Simulation { world, oracle, .. } = simulation;
    if setting("TRANSCRIPT").is_some() {
        println!("{}", oracle.transcript.join("\n"));
    }
    assert!(
        is_sound && oracle.pings > 0,
        "replay with STANDCALL_TEST_SEED={seed} STANDCALL_TEST_TRANSCRIPT=1"
    );
    world.abandon().await;
    oracle
}

struct Simulation {
    world: World,
    random: Rng,
    map: Map,
    oracle: Oracle,
}

impl Simulation {
    async fn start(seed: u64) -> Self {
        let (mut random, map) = (Rng::with_seed(seed), Map::default());
        let solicit = random.choice(["ask", "off"]).unwrap();
        let policy = format!("solicit = '{solicit}'\nmax_pings = 1000\nmax_open_asks = 100");
        let world = World::build().on_slack().config("github.sweep_every = '30m'").policy(&policy);
        let world = if is_racing() { world } else { world.config("jobs_at_once = 1") };
        let mut world = world.roster(|roster| roster.replace(&map.text())).stopped().await;
        people::seat(&world);
        let required = random.u32(1..=2);
        for repo in ["acme/api", oracle::PRIVATE] {
            world.github.configure(repo, |settings| {
                (settings.public, settings.rulesets) = (repo != oracle::PRIVATE, vec![required])
            });
        }
        world.github.installation("acme", |installation| installation.hourly_limit = 100_000);
        world.resume().await;
        world.github.webhooks_are(Webhooks::Held);
        Self { world, random, map, oracle: Oracle::new(required) }
    }

    /// Some pull requests live their lives amid trouble, and are judged once it has passed.
    async fn generation(&mut self) {
        let mut prs = Vec::new();
        for _ in 0..AT_ONCE {
            let repo = self.random.choice(["acme/api", oracle::PRIVATE]).unwrap();
            let (count, draft) = (self.random.usize(0..=2), self.random.u8(..10) == 0);
            let reviewers = self.random.choose_multiple(REVIEWERS, count);
            let new =
                NewPr { repo, author: AUTHOR, title: "x", reviewers: &reviewers, draft, ..NewPr::default() };
            let pr = self.world.github.open(new).await;
            self.oracle.stories.insert(pr.name(), Story::opened(&reviewers, draft));
            prs.push(pr);
        }
        for _ in 0..ROUNDS {
            self.trouble().await;
            let span = self.random.choice(["1s", "21s", "22s", "3m", "11m"]).unwrap();
            self.world.advance(span).await;
            self.oracle.observe(&self.world, &self.map);
            for pr in &prs {
                self.act(pr).await;
            }
        }

        self.deliver_webhooks().await;
        for server in [
            &self.world.github.server,
            &self.world.matrix.server,
            &self.world.discord.server,
            &self.world.slack.server,
        ] {
            server.heal();
        }
        // A sweep, the author's grace, and the longest wait for a retry.
        self.world.advance("55m").await;
        self.oracle.observe(&self.world, &self.map);
        self.oracle.judge(&self.world, &self.map).await;
        for pr in &prs {
            pr.close().await;
            self.oracle.stories.get_mut(&pr.name()).unwrap().open = false;
        }
    }

    /// Somebody does something on GitHub, or nobody does.
    async fn act(&mut self, pr: &Pr) {
        let (story, who) =
            (self.oracle.stories.get_mut(&pr.name()).unwrap(), self.random.choice(REVIEWERS).unwrap());
        let asked = self.random.choice(story.involved()).unwrap_or(who);
        let deed = match self.random.u8(..24) {
            _ if !story.open => return,
            0..=2 => Deed::Request(who),
            3 => Deed::Request(asked),
            4 => Deed::Unrequest(asked),
            5..=7 => Deed::Approve(asked),
            8..=9 => Deed::Block(asked),
            10 => Deed::Remark(asked),
            11..=13 => Deed::Push,
            14 => Deed::Rebase,
            15 => Deed::Reply,
            16 => Deed::Draft(!story.draft),
            17 if self.random.u8(..3) == 0 => Deed::Merge,
            _ => return,
        };
        story.add(deed);
        self.oracle.note(&self.world, format!("{}: {deed:?}", pr.name()));
        match deed {
            Deed::Request(who) => pr.request(who).await,
            Deed::Unrequest(who) => pr.unrequest(who).await,
            Deed::Approve(who) => pr.approve(who).await,
            Deed::Block(who) => pr.block(who).await,
            Deed::Remark(who) => pr.remark(who).await,
            Deed::Push => pr.push().await,
            Deed::Rebase => pr.rebase().await,
            Deed::Reply => pr.comment(AUTHOR).await,
            Deed::Draft(true) => pr.draft().await,
            Deed::Draft(false) => pr.ready().await,
            Deed::Merge => pr.merge().await,
        }
    }

    async fn trouble(&mut self) {
        let (random, world) = (&mut self.random, &mut self.world);
        let routes = [
            (&world.matrix.server, matrix::SEND),
            (&world.discord.server, "^(POST|PATCH) .*/messages"),
            (&world.slack.server, "/chat.(postMessage|update)$"),
            (&world.github.server, "graphql|compare"),
        ];
        for (server, route) in routes {
            let limit = json!({ "errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 3000, "retry_after": 3, "global": false, "message": "" });
            let faults = [
                ("a lost reply", Fault::LoseReply),
                ("a lost reply", Fault::LoseReply),
                ("a dropped request", Fault::Drop),
                ("502", Fault::Reply(Reply::text(502, ""))),
                ("429", Fault::Reply(Reply::json(429, limit))),
            ];
            if random.u8(..3) == 0 {
                let (times, (name, fault)) = (random.usize(1..=3), random.choice(faults).unwrap());
                self.oracle.note(world, format!("{times} times on {route}: {name}"));
                server.fail(route, times, fault);
            }
        }
        if random.u8(..12) == 0 {
            self.oracle.note(world, "the service stops".into());
            world.stop().await;
            world.matrix.forget_transactions();
            world.advance(random.choice(["1s", "2m", "20m"]).unwrap()).await;
            world.resume().await;
        }
        self.deliver_webhooks().await;
        if self.random.u8(..3) == 0 {
            self.world.idle().await;
            self.oracle.observe(&self.world, &self.map);
            if let Some(leaver) = self.map.edit(&mut self.random) {
                self.oracle.note_departure(leaver);
            }
            self.oracle.note(&self.world, format!("the roster is now {:?}", self.map));
            self.oracle.note_edit(&self.map);
            self.world.edit_roster(|roster| roster.replace(&self.map.text())).await;
        }
    }

    /// In any order. Some are lost, and some come twice.
    async fn deliver_webhooks(&mut self) {
        let mut hooks = self.world.github.take_webhooks();
        hooks.extend(self.random.choose_multiple(self.world.github.recent_webhooks(), 2));
        self.random.shuffle(&mut hooks);
        for hook in hooks {
            if self.random.u8(..8) > 0 {
                assert_eq!(self.world.github.deliver(&hook).await, Some(202));
                if !is_racing() {
                    self.world.idle().await;
                }
            }
        }
    }
}
