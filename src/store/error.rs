//! What can go wrong with the database, and what to do about it.

use std::path::{Path, PathBuf};

use sqlx::migrate::MigrateError;

const RESTORE: &str = "run `standcall restore FILE` with your latest backup. If you have none, run `standcall restore --without-backup`.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The lease ran out, and somebody else may have the job now.
    #[error("the job's lease was lost")]
    LeaseLost,
    /// The same chat event or answer has been acted on before.
    #[error("that has been heard already")]
    AlreadyHeard,
    /// A row that the changes relied on is no longer as it was read.
    #[error("somebody else got there first")]
    Changed,
    #[error(
        "{0} is in use by another Standcall.\nFix: stop that one, or use PostgreSQL to run several replicas."
    )]
    InUse(PathBuf),
    #[error("cannot use {path}: {source}.\nFix: make sure that its folder exists and may be written to.")]
    File { path: PathBuf, source: std::io::Error },
    #[error("{0} is empty, which no Standcall leaves it.\nFix: {RESTORE}")]
    Empty(PathBuf),
    #[error("{database} is damaged: {cause}.\nFix: stop Standcall, move the database away, and {RESTORE}")]
    Damaged { database: String, cause: String },
    #[error(
        "{database} holds nothing, but this installation has had data, as {sign} shows. \
         Starting afresh would ping everybody again.\n\
         Fix: if `database` was changed by mistake, set it back. To move to this one, name the SQLite file that was in \
         use as the backup. Otherwise {RESTORE}"
    )]
    Afresh { database: String, sign: PathBuf },
    #[error(
        "{0} holds data already, and a restore overwrites none.\n\
         Fix: stop Standcall and move that database away, or set `database` to a new one."
    )]
    Occupied(String),
    #[error(
        "{path} cannot be restored: {cause}.\n\
         Fix: name a file that `standcall backup FILE` made, or a SQLite database of Standcall's."
    )]
    NoBackup { path: PathBuf, cause: String },
    #[error(
        "{0} should say who was forgotten, and cannot be read.\n\
         Fix: put back a copy of it. If there is none, delete it, and after a restore forget that person again."
    )]
    LostErasure(PathBuf),
    #[error(
        "PostgreSQL says: {0}.\n\
         Fix: correct `database`, or create it. `standcall restore FILE` creates it and fills it from a backup."
    )]
    NoSuchDatabase(String),
    #[error(
        "the database's schema is not this version's: {0}.\nFix: run the newest Standcall that has opened it."
    )]
    Schema(String),
    #[error("the database failed: {0}")]
    Database(String),
}

impl Error {
    pub(super) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Damaged { cause, .. } => Self::Damaged { database: path.display().to_string(), cause },
            other => other,
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let Some(found) = error.as_database_error() else { return Self::Database(error.to_string()) };
        if found.code().as_deref() == Some("3D000") {
            return Self::NoSuchDatabase(found.message().into());
        }
        // SQLite's codes for a corrupt file and for no database, and PostgreSQL's for a lost table and for corruption.
        let is_damage = matches!(
            found.code().as_deref(),
            Some("11" | "267" | "779" | "26" | "42P01" | "XX001" | "XX002")
        ) || found.message().starts_with("no such table");
        match is_damage {
            true => Self::Damaged { database: "the database".into(), cause: found.message().into() },
            false => Self::Database(error.to_string()),
        }
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMismatch(_) | MigrateError::VersionMissing(_) => {
                Self::Schema(error.to_string())
            }
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            _ => Self::Database(error.to_string()),
        }
    }
}
