//! The roster that is in force.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::config::roster::{self, RosterFault};
use crate::config::{ConfigError, read_text};
use crate::domain::base::provider::RoomId;
use crate::domain::people::roster::Roster;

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

    /// `None` unless the file has changed since this was read from it.
    pub fn successor(&self, path: &Path, now: Timestamp) -> Option<Self> {
        let text = text_of(path);
        (text != self.text).then(|| self.reread(path, text, now))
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
