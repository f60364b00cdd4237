//! Webhooks acknowledged, and memory, beside Probot and an earlier release. They take turns, and each rests before the
//! next runs.

use std::time::Duration;

use crate::figures::{Samples, judge, show};
use crate::load::{self, ROUNDS, Rounds};
use crate::support::process::Process;
use crate::support::world::World;
use crate::{probot, site};

/// A release that has taken in 1,000 pull requests, and been restarted.
struct Contender {
    world: World,
    process: Process,
    /// Each names a new head, and has to be written.
    pushes: Vec<Vec<u8>>,
    rounds: Rounds,
}

impl Contender {
    async fn start(world: World) -> Self {
        let hooks = site::open(&world, 0..1000).await;
        let pushes = (0..3).flat_map(|push| hooks.iter().map(move |hook| load::push(hook, push))).collect();
        site::serve(&world).await.terminate().await;
        let process = site::serve(&world).await;
        assert!(world.discord.is_listening() && world.slack.is_listening());
        assert!(world.matrix.sent_count() >= 1000);
        Self { world, process, pushes, rounds: Rounds::default() }
    }

    async fn take_a_turn(&mut self) {
        self.rounds.add(&[&self.process.url], &self.pushes).await;
        site::settle(&self.world, &self.process).await;
    }

    fn calls(&self) -> usize {
        let world = &self.world;
        [&world.github.server, &world.discord.server, &world.slack.server].iter().map(|to| to.calls("")).sum()
    }
}

pub async fn run() {
    let mut earlier = match site::for_an_earlier_release().await {
        Some(world) => Some(Contender::start(world).await),
        None => None,
    };
    let mut ours = Contender::start(site::site("sqlite://standcall.db").await).await;
    let probot = probot::serve(&ours.world).await;

    let (called, used) = (ours.calls(), ours.process.processor_time());
    tokio::time::sleep(Duration::from_secs(10)).await;
    let (calls, time) = (ours.calls() - called, ours.process.processor_time() - used);
    show("in ten idle seconds", format!("{calls} calls, {time:?} of processor time"));
    let before = earlier.as_ref().map(|earlier| &earlier.process);
    show_memory("resident then", "VmRSS", &ours.process, &probot, before);
    show_memory("of that, the program's own file", "RssFile", &ours.process, &probot, before);

    // The first round only warms each of them up.
    let mut theirs = Rounds::default();
    for round in 0..=ROUNDS {
        for contender in earlier.iter_mut().chain([&mut ours]) {
            contender.take_a_turn().await;
            if round == 0 {
                contender.rounds = Rounds::default();
            }
        }
        theirs.add(&[&probot.url], &ours.pushes).await;
        if round == 0 {
            theirs = Rounds::default();
        }
    }
    show_rounds("Probot", &theirs, &theirs);
    show_rounds("this release", &ours.rounds, &theirs);
    if let Some(earlier) = &earlier {
        show_rounds("the earlier release", &earlier.rounds, &theirs);
        let ratio = times(&ours.rounds.per_second, &earlier.rounds.per_second);
        judge("this release's rate, times the earlier one's: 1", &ratio, ratio.median() >= 1.0);
    }
    let before = earlier.as_ref().map(|earlier| &earlier.process);
    show_memory("resident at the peak", "VmHWM", &ours.process, &probot, before);
}

fn show_memory(what: &str, key: &str, ours: &Process, probot: &Process, earlier: Option<&Process>) {
    let earlier = earlier.map(|earlier| format!(", earlier {:.1}", earlier.memory(key))).unwrap_or_default();
    show(
        &format!("{what}, MiB"),
        format!("{:.1}, Probot {:.1}{earlier}", ours.memory(key), probot.memory(key)),
    );
}

fn show_rounds(whose: &str, rounds: &Rounds, probots: &Rounds) {
    show(&format!("{whose}: acknowledged a second"), &rounds.per_second);
    show("  times Probot's", times(&rounds.per_second, &probots.per_second));
    show("  p99, ms", &rounds.p99);
}

/// Round by round.
fn times(of: &Samples, to: &Samples) -> Samples {
    of.0.iter().zip(&to.0).map(|(of, to)| of / to).collect()
}
