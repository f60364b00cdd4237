//! The one view of the map and the settings that a job works from.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tokio::sync::watch;

use super::error::{Error, quoted};
use super::live_config::LiveConfig;
use super::roster_file::RosterFile;
use super::storage::Storage;
use crate::chat::ChatError;
use crate::domain::asks::alert::Alert;
use crate::domain::base::account::Account;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::{Provider, RoomId};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::domain::people::routing::Reachability;
use crate::domain::people::team::Team;
use crate::locks::lock;
use crate::store::{Changes, Job, Lane, Setting, Settings};

pub struct Context {
    pub map: Map,
    /// A pause that has not ended reaches to the end of time.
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

    pub fn is_down(&self, provider: Provider) -> bool {
        self.alerts
            .iter()
            .any(|(alert, _)| matches!(alert, Alert::Provider { provider: down, .. } if *down == provider))
    }

    pub fn schedule_digests(&self, changes: &mut Changes) {
        for subscriber in self.map.subscribers() {
            if let Some(at) = subscriber.due(changes.now()).or_else(|| subscriber.next(changes.now())) {
                changes.mark_at(Job::Deliver(Lane::for_digest(&subscriber)), at);
            }
        }
    }

    /// Has the members of GitHub's teams read again, or dropped once the roster no longer names those.
    pub fn schedule_teams(&self, changes: &mut Changes) {
        let names_one = self.map.teams().iter().any(|team| team.github.is_some());
        if names_one || !self.map.members_on_github().is_empty() {
            changes.mark(Job::Teams);
        }
    }

    pub fn team(&self, typed: &str) -> Result<&Team, Error> {
        self.map.team_called(typed).ok_or_else(|| {
            Error::NotFound(format!(
                "The roster has no team {}. Give the NAME of a [teams.NAME] header, or its name on GitHub.",
                quoted(typed)
            ))
        })
    }

    /// A Stand has given a deliberate sign, so its owner need not be mentioned beside it.
    pub fn note_sign_of(&self, changes: &mut Changes, stand: &Entity) {
        if self.map.is_silent(stand) {
            changes.set_silent(stand, false);
        }
    }

    /// Raises a lasting alert, unless it stands already.
    pub fn raise(&self, changes: &mut Changes, alert: &Alert) {
        if !self.alerts.iter().any(|(active, _)| active == alert) {
            let (problem, fix) = alert.words(false);
            tracing::warn!("{} Fix: {}", problem.plain(), fix.plain());
            changes.raise(alert);
        }
    }

    /// Ends the lasting alerts that `healed` picks.
    pub fn heal(&self, changes: &mut Changes, healed: impl Fn(&Alert) -> bool) {
        for (alert, since) in self.alerts.iter().filter(|(alert, _)| healed(alert)) {
            if let Alert::Provider { provider, cause: Cause::Unreachable | Cause::RateLimited } = *alert {
                changes.raise(&Alert::Outage { provider, since: *since, until: changes.now() });
            }
            tracing::info!("No longer so: {}", alert.words(false).0.plain());
            changes.heal(alert);
        }
    }

    /// Raises or ends the alerts that a call to `room` proves or disproves.
    pub fn note_health(&self, changes: &mut Changes, room: &RoomId, error: Option<&ChatError>) {
        match (error, self.map.room(room)) {
            (None, _) => self.heal(changes, |alert| match alert {
                Alert::Room { room: alerted, .. } => alerted == room,
                Alert::Provider { provider, .. } => *provider == room.provider,
                _ => false,
            }),
            (Some(error @ ChatError::Unauthorized), _) => {
                self.raise(changes, &Alert::Provider { provider: room.provider, cause: error.cause() });
            }
            (Some(error @ ChatError::Forbidden(_)), Some(known)) => {
                let (room, name) = (room.clone(), known.name.clone());
                self.raise(changes, &Alert::Room { room, name, cause: error.cause() });
            }
            _ => {}
        }
    }
}

pub struct MapCache {
    storage: Storage,
    config: LiveConfig,
    roster: Mutex<Arc<RosterFile>>,
    rooms: watch::Sender<Vec<RoomId>>,
    context: tokio::sync::Mutex<Option<Arc<Context>>>,
}

impl MapCache {
    pub fn new(storage: Storage, config: LiveConfig, roster: RosterFile) -> Self {
        let rooms = watch::Sender::new(roster.rooms());
        Self { storage, config, rooms, roster: Mutex::new(Arc::new(roster)), context: Default::default() }
    }

    /// Those that are configured.
    pub fn providers(&self) -> Vec<Provider> {
        self.config.get().providers()
    }

    pub fn roster(&self) -> Arc<RosterFile> {
        Arc::clone(&lock(&self.roster))
    }

    pub fn replace_roster(&self, roster: RosterFile) {
        self.rooms.send_replace(roster.rooms());
        *lock(&self.roster) = Arc::new(roster);
    }

    pub fn watch_rooms(&self) -> watch::Receiver<Vec<RoomId>> {
        self.rooms.subscribe()
    }

    /// Costs one small query, unless something has changed since the last call.
    pub async fn context(&self) -> Result<Arc<Context>, Error> {
        let version = self.storage.store.version().await?;
        let mut cached = self.context.lock().await;
        let roster = self.roster();
        let current =
            |context: &&Arc<Context>| context.version >= version && Arc::ptr_eq(&context.roster, &roster);
        if let Some(context) = cached.as_ref().filter(current) {
            return Ok(Arc::clone(context));
        }
        let store = &self.storage.store;
        let (learned, silent_stands, mut downtime, settings, alerts) = tokio::try_join!(
            store.learned(self.storage.now()),
            store.silent_stands(),
            store.downtime(),
            store.settings(),
            store.lasting_alerts()
        )?;
        downtime.extend(settings.get(Setting::PausedAt).map(|since| since..Timestamp::MAX));
        let stated = Arc::clone(&roster.roster);
        let map = match cached.as_ref() {
            Some(last) => last.map.renewed(stated, learned),
            None => Map::new(stated, learned),
        };
        let map = map.with_silent(silent_stands);
        Ok(Arc::clone(cached.insert(Arc::new(Context { map, downtime, settings, alerts, roster, version }))))
    }

    /// For saying what is wrong: if the database cannot give all of it, what it last gave, and why.
    pub async fn context_or_last(&self) -> Result<(Arc<Context>, Option<Error>), Error> {
        self.storage.store.version().await?;
        match self.context().await {
            Ok(context) => Ok((context, None)),
            Err(error) => match self.context.lock().await.clone() {
                Some(last) => Ok((last, Some(error))),
                None => Err(error),
            },
        }
    }

    /// The context, once every roster login among `accounts` is pinned to its numeric id, and every rename is noted.
    pub async fn context_knowing(&self, accounts: &[&Account]) -> Result<Arc<Context>, Error> {
        let (context, mut changes) = (self.context().await?, self.storage.changes());
        for account in accounts {
            if context.map.needs_pin(account) {
                changes.pin(account);
                context
                    .map
                    .behind(*account)
                    .iter()
                    .for_each(|entity| changes.note_name(&entity.name, account.id));
            } else if context.map.has_a_new_login(account) {
                changes.note_login(account);
            }
        }
        if changes.is_empty() {
            return Ok(context);
        }
        self.storage.store.commit(changes).await?;
        self.context().await
    }

    /// What is known about chat without looking.
    pub fn reachability(&self) -> Reachability {
        Reachability { providers: self.providers(), ..Reachability::default() }
    }
}
