//! The roster that is in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;

use crate::config::roster::{self, RosterFault, last_good};
use crate::config::{Config, ConfigError};
use crate::domain::base::provider::RoomId;
use crate::domain::people::roster::Roster;

#[derive(Clone)]
pub struct RosterFile {
    /// The last one that could be read.
    pub roster: Arc<Roster>,
    pub faults: Vec<RosterFault>,
    /// Why the file as it is now cannot be used.
    pub error: Option<ConfigError>,
    pub read_at: Timestamp,
    /// The file as it was last seen.
    text: Option<String>,
    /// When each of its calendar files had last been written.
    calendars: Vec<Option<SystemTime>>,
    data_dir: PathBuf,
}

impl RosterFile {
    /// With no good roster to fall back on, a file that does not parse stops the start.
    pub fn first(config: &Config, read_at: Timestamp) -> Result<Self, ConfigError> {
        let copy = last_good::load(config);
        let has_last_good = copy.is_some();
        let (roster, faults) = copy.unwrap_or_default();
        let data_dir = config.data_dir.clone();
        let calendars = written_at(&roster);
        let earlier =
            Self { roster: Arc::new(roster), faults, error: None, read_at, text: None, calendars, data_dir };
        let file = earlier.followed_by(&config.roster, roster::text_of(&config.roster), read_at);
        match file.error {
            Some(error) if !has_last_good && !error.is_missing() => Err(error),
            _ => Ok(file),
        }
    }

    pub fn rooms(&self) -> Vec<RoomId> {
        self.roster.rooms.iter().map(|room| room.id.clone()).collect()
    }

    /// `None` unless the file, or a calendar that it names, has changed since this was read from it.
    pub fn successor(&self, path: &Path, now: Timestamp) -> Option<Self> {
        let text = roster::text_of(path);
        let has_new_days = self.error.is_none() && written_at(&self.roster) != self.calendars;
        if text.as_ref().ok() == self.text.as_ref() && !has_new_days {
            return None;
        }
        Some(self.followed_by(path, text, now))
    }

    fn followed_by(&self, path: &Path, text: Result<String, ConfigError>, read_at: Timestamp) -> Self {
        let text = match text {
            Ok(text) => text,
            Err(error) => return Self { error: Some(error), text: None, ..self.clone() },
        };
        let (roster, faults) = match last_good::succeeding(&self.roster, path, &text) {
            Ok(read) => read,
            Err(error) => return Self { error: Some(error), text: Some(text), ..self.clone() },
        };
        if let Err(error) = last_good::keep(&self.data_dir, &text) {
            tracing::warn!(
                "No copy of the roster can be kept in {} ({error}), so a start has none to fall back on. \
                 Fix: let Standcall write to `data_dir`.",
                self.data_dir.display()
            );
        }
        let data_dir = self.data_dir.clone();
        let calendars = written_at(&roster);
        Self { roster: Arc::new(roster), faults, error: None, read_at, text: Some(text), calendars, data_dir }
    }
}

fn written_at(roster: &Roster) -> Vec<Option<SystemTime>> {
    roster.holidays.files.iter().map(|file| file.path.metadata().ok()?.modified().ok()).collect()
}
