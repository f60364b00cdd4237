//! Builds the features, each from those before it.

use crate::ops::faults::Faults;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{Ops, restored};
use crate::agents::Agents;
use crate::asks::Asks;
use crate::clock::Time;
use crate::config::Config;
use crate::github::App;
use crate::metrics::Metrics;
use crate::outbox::Outbox;
use crate::people::People;
use crate::replies::Replies;
use crate::reviews::{Marks, Reviews};
use crate::shared::{
    Error, Leader, Links, LiveConfig, LivePolicies, MapCache, RosterFile, Storage, Visibility,
};
use crate::store::DataDir;

pub struct Features {
    pub storage: Storage,
    pub map: Arc<MapCache>,
    pub leader: Arc<Leader>,
    pub config: LiveConfig,
    pub links: Links,
    pub policies: LivePolicies,
    /// Once this is cancelled, no new work and no new send begins.
    pub stopping: CancellationToken,
    pub outbox: Arc<Outbox>,
    pub people: Arc<People>,
    pub asks: Arc<Asks>,
    pub reviews: Arc<Reviews>,
    pub agents: Arc<Agents>,
    pub replies: Replies,
    pub ops: Arc<Ops>,
}

impl Features {
    /// Opens the database and reads the roster. The [`Marks`] is for the worker that stores webhooks.
    pub async fn open(config: &Config, time: Time) -> Result<(Self, Marks), Error> {
        let (roster, started_at) = (RosterFile::first(config, time.now())?, time.now());
        let data_dir = DataDir::at(&config.data_dir);
        let store = Arc::new(restored::open_database(&config.database, &data_dir, started_at).await?);
        store.finish_upgrade(started_at).await?;
        let metrics = Arc::new(Metrics::new());
        let github = Arc::new(App::new(&config.github, time.clone())?.metered(metrics.meter("github")));
        let storage = Storage { store, data_dir, time, metrics };
        let live = LiveConfig::new(config);
        let map = Arc::new(MapCache::new(storage.clone(), live.clone(), roster));
        let (leader, links) = (Arc::new(Leader::default()), Links::new(&live));
        let (policies, stopping) = (live.policies(), CancellationToken::new());
        let (operator_room, sweep_every, retention) =
            (config.operator_room.clone(), config.github.sweep_every, config.retention);

        let operators = config.operators.clone();
        let visibility = Visibility::new(storage.clone(), github.clone());

        macro_rules! with {
            ($feature:ident: $($part:ident),+) => { $feature { $($part: $part.clone()),+ } };
        }
        let outbox = Arc::new(
            with!(Outbox: storage, map, leader, policies, links, operator_room, operators, started_at, stopping, visibility),
        );
        let people =
            Arc::new(People::new(&live, storage.clone(), map.clone(), leader.clone(), github.clone()));
        let (reviews, marks) = Reviews::new(&live, storage.clone(), map.clone(), github.clone());
        let reviews = Arc::new(reviews);
        let asks = Arc::new(with!(Asks: storage, map, leader, people, reviews, github, policies, links));
        let agents =
            Arc::new(with!(Agents: storage, map, leader, outbox, people, asks, reviews, policies, stopping));
        let replies = with!(Replies: storage, map, leader, outbox, people, asks, agents, policies, links);
        let faults = Arc::<Faults>::default();
        let config_seen = Arc::new(tokio::sync::Mutex::new(Some(config.digest())));
        let config = live;
        let ops = Arc::new(
            with!(Ops: storage, map, leader, people, reviews, github, policies, operator_room, sweep_every, retention, started_at, faults, config, config_seen),
        );
        Ok((
            Self {
                storage,
                map,
                leader,
                config,
                links,
                policies,
                stopping,
                outbox,
                people,
                asks,
                reviews,
                agents,
                replies,
                ops,
            },
            marks,
        ))
    }
}
