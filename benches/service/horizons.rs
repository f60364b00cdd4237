//! 10,000 reviews that fall due together, while webhooks keep coming.

use std::time::{Duration, Instant};

use crate::figures::{Samples, judge, show};
use crate::support::process::Process;
use crate::support::world::World;
use crate::{load, site};

const DUE: usize = 10_000;
const NEW: usize = 300;
const HORIZON: Duration = Duration::from_mins(2);

pub async fn run() {
    let mut world = site::site("sqlite://standcall.db").await;
    site::open(&world, 0..DUE).await;
    site::serve(&world).await.terminate().await;
    // So short a stop counts as time that they had, and so all are due at the next start.
    world.configure(&format!("policy.horizon = '{}s'", HORIZON.as_secs()));
    tokio::time::sleep(HORIZON).await;

    let (began, process) = (Instant::now(), Process::serve(&world, &[]).await);
    let (mut acknowledged, mut stream) = (Samples::default(), load::connect(&process.url).await);
    for serial in DUE..DUE + NEW {
        let request = load::request(&site::open(&world, serial..serial + 1).await[0]);
        acknowledged.time(load::post(&mut stream, &request)).await;
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let questioned = "SELECT DISTINCT ask_id FROM pings WHERE done = 1 AND body LIKE '%\"question\"%'";
    while count(&world, questioned).await < DUE {
        assert!(began.elapsed() < 5 * HORIZON, "some were never asked");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    show("seconds from the start until all 10,000 have had their question", began.elapsed().as_secs());
    show("resident at its peak, MiB", process.memory("VmHWM").round());
    show("webhooks acknowledged meanwhile, ms", acknowledged);
    let told = "SELECT DISTINCT repo_id, number FROM asks JOIN pings ON ask_id = asks.id WHERE done = 1";
    let lost = DUE + NEW - count(&world, told).await;
    judge("  of those 300, without a mention: 0", lost, lost == 0);
}

async fn count(world: &World, rows: &str) -> usize {
    world.sql(&format!("SELECT CAST(count(*) AS TEXT) FROM ({rows})")).await[0].parse().unwrap()
}
