//! The one view of the map and the settings that a job works from.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use super::roster::RosterFile;
use super::{Error, Service};
use crate::domain::asks::alert::Alert;
use crate::domain::base::account::Account;
use crate::domain::people::map::Map;
use crate::domain::people::routing::Terrain;
use crate::locks::lock;
use crate::store::{Changes, Setting, Settings};

pub struct Context {
    pub map: Map,
    pub downtime: Vec<Range<Timestamp>>,
    pub settings: Settings,
    /// What is wrong now, and since when.
    pub alerts: Vec<(Alert, Timestamp)>,
    pub roster: Arc<RosterFile>,
    version: i64,
}

impl Context {
    pub fn is_paused(&self) -> bool {
        self.settings.get(Setting::PausedAt).is_some()
    }

    /// Raises a lasting alert, unless it stands already.
    pub fn raise(&self, changes: &mut Changes, alert: &Alert) {
        if !self.alerts.iter().any(|(standing, _)| standing == alert) {
            let (problem, fix) = alert.words(false);
            tracing::warn!("{} Fix: {fix}", problem.plain());
            changes.raise(alert);
        }
    }

    /// Ends the lasting alerts that `healed` picks.
    pub fn heal(&self, changes: &mut Changes, healed: impl Fn(&Alert) -> bool) {
        for (alert, _) in self.alerts.iter().filter(|(alert, _)| healed(alert)) {
            tracing::info!("No longer so: {}", alert.words(false).0.plain());
            changes.heal(alert);
        }
    }
}

impl Service {
    /// Costs one small query, unless something has changed since the last call.
    pub(super) async fn context(&self) -> Result<Arc<Context>, Error> {
        let version = self.store.version().await?;
        let mut cached = self.context.lock().await;
        let roster = Arc::clone(&lock(&self.roster));
        let current = |it: &&Arc<Context>| it.version >= version && Arc::ptr_eq(&it.roster, &roster);
        if let Some(context) = cached.as_ref().filter(current) {
            return Ok(Arc::clone(context));
        }
        let store = &self.store;
        let (learned, downtime, settings, alerts) = tokio::try_join!(
            store.learned(self.time.now()),
            store.downtime(),
            store.settings(),
            store.lasting_alerts()
        )?;
        let map = Map::new(Arc::clone(&roster.roster), learned);
        Ok(Arc::clone(cached.insert(Arc::new(Context { map, downtime, settings, alerts, roster, version }))))
    }

    /// The context, once every roster login among `accounts` is pinned to its numeric id.
    pub(super) async fn context_knowing(&self, accounts: &[&Account]) -> Result<Arc<Context>, Error> {
        let context = self.context().await?;
        let new: Vec<_> = accounts.iter().filter(|account| context.map.needs_pin(account)).collect();
        if new.is_empty() {
            return Ok(context);
        }
        self.write(|changes| new.into_iter().for_each(|account| changes.pin(account))).await?;
        self.context().await
    }

    /// What is known about chat without looking.
    pub(super) fn terrain(&self) -> Terrain {
        Terrain { providers: self.config.providers(), ..Terrain::default() }
    }
}
