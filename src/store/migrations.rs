//! The schema, as the migrations that are built into the binary.

use sqlx::SqlStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

use super::Error;

/// Each migration that a database has had, with its checksum.
pub const APPLIED: &str = "SELECT version, checksum FROM _sqlx_migrations";

/// A database keeps the checksum of each one that it has had, so a released one never changes.
const ALL: [(&str, &str); 3] = [
    ("core", include_str!("../../migrations/0001_core.sql")),
    ("people", include_str!("../../migrations/0002_people.sql")),
    ("steps", include_str!("../../migrations/0003_steps.sql")),
];

pub fn migrator() -> Migrator {
    let migration = |((name, sql), version): ((&'static str, &'static str), i64)| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    };
    Migrator::with_migrations(ALL.into_iter().zip(1..).map(migration).collect())
}

/// The number of the latest migration among these, if this version knows them all.
pub fn format_of(applied: &[(i64, Vec<u8>)]) -> Result<i64, Error> {
    let migrator = migrator();
    for (version, checksum) in applied {
        if !migrator.iter().any(|ours| ours.version == *version && *ours.checksum == **checksum) {
            return Err(Error::Schema(format!("it has a migration {version} that this version lacks")));
        }
    }
    Ok(applied.iter().map(|(version, _)| *version).max().unwrap_or(0))
}

pub fn is_current(format: i64) -> bool {
    format == ALL.len() as i64
}
