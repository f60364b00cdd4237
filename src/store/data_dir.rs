//! What is kept beside the database, in `data_dir`, because a restore must not undo it.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::sql::json;
use super::{Error, sqlite};
use crate::domain::base::text::digest;

const VERSION: &str = "database-version";
const ERASURES: &str = "forgotten";

#[derive(Clone)]
pub struct DataDir(PathBuf);

/// One erasure. It holds only digests, which are enough to find the same person in a backup.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Erased {
    pub at: Timestamp,
    /// Those that the database keeps too, so that the ids are not learned again.
    pub tombstones: Vec<String>,
    /// Of their names, which somebody else may have one day.
    pub names: Vec<String>,
}

impl DataDir {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// The version that the database was last seen to have. `None` if this installation has never had one.
    pub fn seen_version(&self) -> Option<i64> {
        let text = fs::read_to_string(self.0.join(VERSION)).ok()?;
        Some(text.trim().parse().unwrap_or(0))
    }

    pub fn note_version(&self, version: i64) -> Result<(), Error> {
        write(&self.0, VERSION, &format!("{version}\n"))
    }

    /// A file that shows that this installation has had a database. Earlier releases noted none, but by default
    /// they kept theirs beside this folder.
    pub(super) fn sign_of_data(&self) -> Option<PathBuf> {
        let candidates = [self.0.with_file_name("standcall.db"), self.0.join(VERSION)];
        candidates.into_iter().find(|path| path.metadata().is_ok_and(|file| file.len() > 0))
    }

    pub fn erasures(&self) -> Result<Vec<Erased>, Error> {
        let folder = self.0.join(ERASURES);
        let unreadable = |source| Error::File { path: folder.clone(), source };
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut erasures = Vec::new();
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                let erased = serde_json::from_slice(&fs::read(&path).map_err(unreadable)?);
                erasures.push(erased.map_err(|_| Error::LostErasure(path))?);
            }
        }
        Ok(erasures)
    }

    /// Each has a file of its own, so that replicas never write the same one.
    pub fn keep_erasure(&self, erased: &Erased) -> Result<(), Error> {
        write(&self.0.join(ERASURES), &erased.file_name(), &json(erased))
    }

    pub fn drop_erasure(&self, erased: &Erased) -> Result<(), Error> {
        let path = self.0.join(ERASURES).join(erased.file_name());
        sqlite::remove_if_there(&path).map_err(|source| Error::File { path, source })
    }
}

impl Erased {
    fn file_name(&self) -> String {
        format!("{}.json", digest(&json(self)))
    }
}

/// All of it or nothing, and only for its owner to read.
fn write(folder: &Path, name: &str, text: &str) -> Result<(), Error> {
    let path = folder.join(name);
    let attempt = || -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    };
    attempt().map_err(|source| Error::File { path, source })
}
