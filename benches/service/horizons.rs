//! 10,000 reviews that fall due together, while webhooks keep coming.

use std::time::{Duration, Instant};

use crate::figures::{Samples, judge, show};
use crate::support::process::Process;
use crate::support::world::World;
use crate::{load, site};

const NEW: usize = 300;
const HORIZON: Duration = Duration::from_mins(2);

pub async fn run() {
    let (mut world, due) = (site::site("sqlite://standcall.db").await, site::many());
    site::open(&world, 0..due).await;
    let began = Instant::now();
    let process = site::serve(&world).await;
    let (to_take_in, its_work) = (began.elapsed(), process.processor_time());
    process.terminate().await;
    // So short a stop counts as time that they had, and so all are due at the next start.
    world.configure(&format!("policy.horizon = '{}s'", HORIZON.as_secs()));
    tokio::time::sleep(HORIZON).await;

    let (began, process) = (Instant::now(), Process::serve(&world, &[]).await);
    let (mut acknowledged, mut stream) = (Samples::default(), load::connect(&process.url).await);
    for serial in due..due + NEW {
        let request = load::request(&site::open(&world, serial..serial + 1).await[0]);
        acknowledged.time(load::post(&mut stream, &request)).await;
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let questioned = "SELECT DISTINCT ask_id FROM pings WHERE done = 1 AND body LIKE '%\"question\"%'";
    while count(&world, questioned).await < due {
        assert!(began.elapsed() < 5 * HORIZON, "some were never asked");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let (to_ask, work) = (began.elapsed(), process.processor_time());
    show(
        &format!("to take in {due} and tell of them"),
        format!("{to_take_in:.0?}, {its_work:.0?} of processor"),
    );
    let figure = format!("{to_ask:.0?}, {work:.0?} of processor");
    judge("from the start until each has had its question: no more", figure, to_ask <= to_take_in);
    show("resident at its peak, MiB", process.memory("VmHWM").round());
    show("webhooks acknowledged meanwhile, ms", acknowledged);
    let told = "SELECT DISTINCT repo_id, number FROM asks JOIN pings ON ask_id = asks.id WHERE done = 1";
    let lost = due + NEW - count(&world, told).await;
    judge("  of those 300, without a mention: 0", lost, lost == 0);
}

async fn count(world: &World, rows: &str) -> usize {
    world.sql(&format!("SELECT CAST(count(*) AS TEXT) FROM ({rows})")).await[0].parse().unwrap()
}
