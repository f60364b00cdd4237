//! The roster that stays in force when its file cannot be used. A copy is kept, so that it outlasts a restart.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use super::{RosterFault, parse, text_of};
use crate::config::Config;
use crate::config::error::{ConfigError, Place, Problem};
use crate::domain::people::roster::Roster;

const COPY: &str = "last-good-roster.toml";

/// `None` before any roster has been in force.
pub fn load(config: &Config) -> Option<(Roster, Vec<RosterFault>)> {
    parse(&config.roster, text_of(&config.data_dir.join(COPY)).ok()?).ok()
}

/// The file as it is now, if it may take the last good one's place.
pub fn successor(config: &Config) -> Result<(Roster, Vec<RosterFault>), ConfigError> {
    let (earlier, _) = load(config).unwrap_or_default();
    succeeding(&earlier, &config.roster, &text_of(&config.roster)?)
}

/// The roster that is to replace `earlier`. A file that has lost everybody at once is taken for an
/// accident, unless it says `people = []`.
pub fn succeeding(
    earlier: &Roster,
    path: &Path,
    text: &str,
) -> Result<(Roster, Vec<RosterFault>), ConfigError> {
    let (roster, faults) = parse(path, text.to_owned())?;
    if !roster.entities.is_empty() || earlier.entities.is_empty() {
        return Ok((roster, faults));
    }
    if !faults.is_empty() {
        let problems = faults.into_iter().map(|fault| Problem::new(fault.place, fault.cause, fault.fix));
        return Err(ConfigError { problems: problems.collect(), missing: false });
    }
    let is_meant = text.parse::<toml::Table>().is_ok_and(|file| file.contains_key("people"));
    let only_one_was_left = earlier.entities.iter().filter(|entity| entity.person().is_some()).count() <= 1;
    let the_last_was_removed = only_one_was_left && !text.trim().is_empty();
    if is_meant || the_last_was_removed {
        return Ok((roster, faults));
    }
    Err(ConfigError::new(
        Place::file(path),
        "it suddenly lists nobody",
        "put the entries back. If nobody is to be listed, write `people = []` as its first line.",
    ))
}

/// All at once, and for this user alone, since it lists everybody's accounts.
pub fn keep(data_dir: &Path, text: &str) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(data_dir)?;
    // Replicas may share the folder.
    let draft = data_dir.join(format!("{:x}-{COPY}", fastrand::u64(..)));
    let mut file = File::options().mode(0o600).write(true).create_new(true).open(&draft)?;
    let kept = file.write_all(text.as_bytes()).and_then(|()| fs::rename(&draft, data_dir.join(COPY)));
    if kept.is_err() {
        fs::remove_file(&draft).ok();
    }
    kept
}
