//! One replica on PostgreSQL and two, in turns.

use crate::figures::{Samples, show};
use crate::load::{self, Rounds};
use crate::support::postgres;
use crate::{mention, site};

const ROUNDS: usize = 3;

pub async fn run() {
    let world = site::site(&postgres::new_database().await).await;
    let requests: Vec<_> = site::open(&world, 0..1000).await.iter().map(load::request).collect();
    let leader = site::serve(&world).await;
    let mut measured = <[(Rounds, Samples); 2]>::default();
    for turn in 0..2 * ROUNDS {
        let second = if turn % 2 == 1 { Some(site::serve(&world).await) } else { None };
        let urls: Vec<_> = second.iter().chain([&leader]).map(|process| process.url.as_str()).collect();
        let (rounds, mentions) = &mut measured[turn % 2];
        let hooks = site::open(&world, 1000 + turn * 20..1020 + turn * 20).await;
        mentions.0.extend(mention::waits(&world, &urls, &hooks).await.0);
        rounds.add(&urls, &requests).await;
        site::settle(&world, &leader).await;
        if let Some(second) = second {
            second.terminate().await;
        }
    }
    for (name, (rounds, mentions)) in ["one replica", "two replicas"].into_iter().zip(measured) {
        show(&format!("{name}: acknowledged a second"), rounds.per_second);
        show("  p99, ms", rounds.p99);
        show("  webhook to mention, ms", mentions);
    }
}
