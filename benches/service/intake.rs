//! Webhooks acknowledged, and memory, beside Probot. The two take turns, and each rests before the other runs.

use std::time::Duration;

use crate::figures::{Samples, judge, show};
use crate::load::{self, ROUNDS, Rounds};
use crate::{probot, site};

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    let hooks = site::open(&world, 0..1000).await;
    let repeats: Vec<_> = hooks.iter().map(load::request).collect();
    let pushes: Vec<_> =
        (0..3).flat_map(|push| hooks.iter().map(move |hook| load::push(hook, push))).collect();
    let first = site::serve(&world).await;
    show("resident once it has taken in 1,000 pull requests, MiB", first.memory("VmRSS").round());
    first.terminate().await;
    let (ours, theirs) = (site::serve(&world).await, probot::serve(&world).await);
    assert!(world.discord.is_listening() && world.slack.is_listening() && world.matrix.sent_count() >= 1000);

    let calls = || {
        [&world.github.server, &world.discord.server, &world.slack.server]
            .map(|server| server.calls(""))
            .iter()
            .sum::<usize>()
    };
    let (called, used) = (calls(), ours.processor_time());
    tokio::time::sleep(Duration::from_secs(10)).await;
    show(
        "in ten idle seconds",
        format!("{} calls, {:?} of processor time", calls() - called, ours.processor_time() - used),
    );
    let [idle, their_idle] = [&ours, &theirs].map(|process| process.memory("VmRSS"));
    judge(
        "resident then, after a restart, MiB: below Probot's",
        format!("{idle:.0} against {their_idle:.0}"),
        idle < their_idle,
    );
    show(
        "  of that, the program's own file",
        format!("{:.0} against {:.0}", ours.memory("RssFile"), theirs.memory("RssFile")),
    );

    // The first round only warms each of them up.
    let (mut measured, mut reads) = (<[Rounds; 3]>::default(), Samples::default());
    for round in 0..=ROUNDS {
        if round == 1 {
            (measured, reads) = Default::default();
        }
        for (rounds, requests) in measured.iter_mut().zip([&pushes, &repeats]) {
            let before = world.github.reads("Pull");
            rounds.add(&[&ours.url], requests).await;
            reads.0.push((world.github.reads("Pull") - before) as f64);
        }
        site::settle(&world, &ours).await;
        measured[2].add(&[&theirs.url], &pushes).await;
    }
    let [pushed, repeated, them] = measured;
    show("Probot: acknowledged a second", &them.per_second);
    show("  p99, ms", &them.p99);
    let times =
        |of: &Samples, to: &Samples| of.0.iter().zip(&to.0).map(|(of, to)| of / to).collect::<Samples>();
    for (what, us) in
        [("each names a new head, and is written", pushed), ("most find their mark there already", repeated)]
    {
        let (faster, sooner) = (times(&us.per_second, &them.per_second), times(&them.p99, &us.p99));
        show(&format!("{what}: a second"), &us.per_second);
        judge("  times Probot's: 5.5", &faster, faster.median() >= 5.5);
        show("  p99, ms", &us.p99);
        judge("  times sooner than Probot's: 4", &sooner, sooner.median() >= 4.0);
    }
    show("pull requests read during a round", reads);
    let [peak, their_peak] = [&ours, &theirs].map(|process| process.memory("VmHWM"));
    judge(
        "resident at its peak, MiB: below Probot's",
        format!("{peak:.0} against {their_peak:.0}"),
        peak < their_peak,
    );
}
