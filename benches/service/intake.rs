//! Webhooks acknowledged, and memory, beside Probot. The two take turns, and each rests before the other runs.

use std::time::Duration;

use crate::figures::{Samples, judge, show};
use crate::load::{self, ROUNDS, Rounds};
use crate::{probot, site};

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    let requests: Vec<_> = site::open(&world, 0..1000).await.iter().map(load::request).collect();
    let (ours, theirs) = (site::serve(&world).await, probot::serve(&world).await);
    assert!(world.discord.is_listening() && world.matrix.sent_count() >= 1000);
    let [idle, their_idle] = [&ours, &theirs].map(|it| it.memory("VmRSS"));
    judge(
        "resident when idle, MiB: below Probot's",
        format!("{idle:.0} against {their_idle:.0}"),
        idle < their_idle,
    );

    let calls = || [&world.github.server, &world.discord.server].map(|it| it.calls("")).iter().sum::<usize>();
    let (called, used) = (calls(), ours.processor_time());
    tokio::time::sleep(Duration::from_secs(10)).await;
    show(
        "in ten idle seconds",
        format!("{} calls, {:?} of processor time", calls() - called, ours.processor_time() - used),
    );

    // The first round only warms each of them up.
    let (mut measured, mut reads) = (<[Rounds; 2]>::default(), Samples::default());
    for round in 0..=ROUNDS {
        if round == 1 {
            (measured, reads) = Default::default();
        }
        let before = world.github.reads("Pull");
        measured[0].add(&[&ours.url], &requests).await;
        reads.0.push((world.github.reads("Pull") - before) as f64);
        site::settle(&world, &ours).await;
        measured[1].add(&[&theirs.url], &requests).await;
    }
    let [us, them] = measured;
    let times =
        |of: &Samples, to: &Samples| of.0.iter().zip(&to.0).map(|(of, to)| of / to).collect::<Samples>();
    let (faster, sooner) = (times(&us.per_second, &them.per_second), times(&them.p99, &us.p99));
    show("acknowledged a second", format!("{} against {}", us.per_second, them.per_second));
    judge("  times Probot's: 4", &faster, faster.median() >= 4.0);
    show("p99, ms", format!("{} against {}", us.p99, them.p99));
    judge("  times sooner than Probot's: 4", &sooner, sooner.median() >= 4.0);
    show("pull requests read during a round", reads);
    let [peak, their_peak] = [&ours, &theirs].map(|it| it.memory("VmHWM"));
    judge(
        "resident at its peak, MiB: below Probot's",
        format!("{peak:.0} against {their_peak:.0}"),
        peak < their_peak,
    );
}
