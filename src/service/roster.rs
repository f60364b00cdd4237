//! The roster that is in force, and replacing it while the service runs.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Error, Service};
use crate::config::roster::{self, RosterFault};
use crate::config::{ConfigError, read_text};
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::RoomId;
use crate::domain::people::roster::Roster;
use crate::locks::lock;
use crate::store::Job;

#[derive(Clone)]
pub struct RosterFile {
    /// The last one that could be read.
    pub roster: Arc<Roster>,
    pub faults: Vec<RosterFault>,
    /// Why the file as it is now cannot be read.
    pub error: Option<ConfigError>,
    pub read_at: Timestamp,
    text: Option<String>,
}

impl RosterFile {
    /// With no good roster to fall back on, a file that does not parse stops the start.
    pub fn first(path: &Path, read_at: Timestamp) -> Result<Self, ConfigError> {
        let none = Self { roster: Arc::default(), faults: Vec::new(), error: None, read_at, text: None };
        let file = none.reread(path, text_of(path), read_at);
        file.error.clone().filter(|error| !error.is_missing()).map_or(Ok(file), Err)
    }

    pub fn rooms(&self) -> Vec<RoomId> {
        self.roster.rooms.iter().map(|room| room.id.clone()).collect()
    }

    fn reread(&self, path: &Path, text: Option<String>, read_at: Timestamp) -> Self {
        match roster::load(path) {
            Ok((roster, faults)) => Self { roster: Arc::new(roster), faults, error: None, read_at, text },
            Err(error) => Self { error: Some(error), text, ..self.clone() },
        }
    }
}

fn text_of(path: &Path) -> Option<String> {
    read_text(path, roster::SIZE_LIMIT).ok()
}

impl Service {
    /// Puts the file in force if it has changed.
    pub async fn reload_roster(&self) -> Result<(), Error> {
        let _alone = self.reloading.lock().await;
        let (old, path, now) = (Arc::clone(&lock(&self.roster)), self.config.roster.clone(), self.time.now());
        let reading = tokio::task::spawn_blocking(move || {
            let text = text_of(&path);
            (text != old.text).then(|| old.reread(&path, text, now))
        });
        let Ok(Some(new)) = reading.await else { return Ok(()) };
        self.rooms.send_replace(new.rooms());
        *lock(&self.roster) = Arc::new(new);
        self.apply_roster().await
    }

    /// Reports on the roster, and has everything that rests on it worked out again.
    pub(super) async fn apply_roster(&self) -> Result<(), Error> {
        let context = self.context().await?;
        let (file, map) = (&context.roster, &context.map);
        let mut changes = self.changes();
        if let Some(error) = &file.error {
            tracing::error!("{error}");
            context.raise(&mut changes, &Alert::Roster { error: error.to_string() });
        } else {
            tracing::info!(entries = map.entities().len(), rooms = map.rooms().len(), "read the roster");
            file.faults.iter().for_each(|fault| tracing::warn!("{fault}"));
            context.heal(&mut changes, |alert| match alert {
                Alert::Roster { .. } => true,
                Alert::Room { room, .. } => map.room(room).is_none(),
                Alert::Bounced { stand } => {
                    !map.named(stand).is_ok_and(|it| map.allowlisted(it) == Some(true))
                }
                Alert::Provider { provider, .. } => !self.config.providers().contains(provider),
                _ => false,
            });
        }
        if map.entities().is_empty() {
            tracing::warn!("The map is empty, so nobody can be told. Fix: add people to the roster.");
        }
        changes.mark(Job::Observe);
        self.store.commit(changes).await?;
        self.widen().await?;
        self.replan(self.store.open_subjects().await?).await?;
        self.try_again().await
    }
}
