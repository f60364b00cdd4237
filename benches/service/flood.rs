//! Good webhooks among 200 huge, badly signed ones and a sender that never finishes.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::figures::{Samples, judge, show};
use crate::{load, site};

const HUGE: usize = 25 << 20;

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    let good: Vec<_> = site::open(&world, 0..100).await.iter().map(load::request).collect();
    let (process, body, over) = (site::serve(&world).await, vec![b' '; HUGE], Cell::new(false));
    let before = process.memory("VmRSS");

    // The status, if an answer came before the connection was closed.
    let send = async |sent: usize| {
        let mut stream = load::connect(&process.url).await;
        let head = load::head("0", &format!("sha256={}", "0".repeat(64)), HUGE);
        stream.write_all(head.as_bytes()).await.ok()?;
        stream.write_all(&body[..sent]).await.ok();
        let mut status = [0; 12];
        stream.read_exact(&mut status).await.ok()?;
        Some(String::from_utf8_lossy(&status[9..]).into_owned())
    };
    let flood = async {
        let answers = tokio::join!(send(HUGE / 2), join_all((0..200).map(|_| send(HUGE))));
        over.set(true);
        answers
    };
    let meanwhile = async {
        let (mut stream, mut waits) = (load::connect(&process.url).await, Samples::default());
        for request in good.iter().cycle().take_while(|_| !over.get()) {
            waits.time(load::post(&mut stream, request)).await;
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        waits
    };
    let ((slow, huge), waits) = tokio::join!(flood, meanwhile);
    let refused = huge.iter().flatten().filter(|status| *status == "401").count();
    show(
        "huge ones refused for their signature, and timed out",
        format!("{refused} and {}", huge.len() - refused),
    );
    show("the slow sender's answer", slow.unwrap_or_else(|| "none".into()));
    show("good ones, all acknowledged", waits.0.len());
    show("  ms", format!("{waits}, p99 {:.0}", waits.quantile(0.99)));
    let peak = process.memory("VmHWM");
    judge(
        "resident before and at its peak, MiB, of 5,000 sent: under 500",
        format!("{before:.0} and {peak:.0}"),
        peak < 500.0,
    );
}
