//! What can go wrong with the database, and what to do about it.

use std::path::{Path, PathBuf};

use sqlx::migrate::MigrateError;

const RESTORE: &str = "put a backup in its place, and start with `standcall serve --restored`. \
    With no backup, move it away and start with that flag too, so that nobody is pinged again.";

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
    #[error(
        "{0} is empty, which no Standcall leaves it.\nFix: if Standcall has never run here, delete it. Otherwise {RESTORE}"
    )]
    Empty(PathBuf),
    #[error("{database} is damaged: {cause}.\nFix: {RESTORE}")]
    Damaged { database: String, cause: String },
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
