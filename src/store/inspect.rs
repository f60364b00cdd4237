//! A look at the database that changes nothing, beside a running service or without one.

use std::path::Path;

use super::db::{Db, Engine, postgres};
use super::migrations::{APPLIED, format_of, is_current};
use super::sql::sql;
use super::sqlite::{self, Connections};
use super::{DataDir, Error, Store};
use crate::config::Database;

pub enum Inspected {
    Unused,
    /// An earlier release wrote it, and it cannot be read until a start has migrated it.
    Earlier,
    /// For reading only.
    Current(Box<Store>),
}

impl Store {
    /// It takes no lock and runs no migration.
    pub async fn inspect(database: &Database) -> Result<Inspected, Error> {
        if is_unused(database).await? {
            return Ok(Inspected::Unused);
        }
        let db = match database {
            Database::Sqlite(path) => inspect_file(path).await?,
            Database::Postgres(url) => Db::from(Engine::Postgres(postgres(url).await?)),
        };
        if is_current(format_of(&db.all(sql!(APPLIED)).await?)?) {
            return Ok(Inspected::Current(Box::new(Self::on(db))));
        }
        db.close().await;
        Ok(Inspected::Earlier)
    }
}

/// A new database would have lost the log and the tokens, and would ping everybody again.
pub async fn refuse_to_start_afresh(database: &Database, data_dir: &DataDir) -> Result<(), Error> {
    // The signs come first, since another replica leaves one only after it has set the database up.
    let (name, lock) = match database {
        Database::Sqlite(path) => (path.display().to_string(), sqlite::sign_of_data(path)),
        Database::Postgres(_) => ("The PostgreSQL database".to_owned(), None),
    };
    match data_dir.sign_of_data().or(lock) {
        Some(sign) if is_unused(database).await? => Err(Error::Afresh { database: name, sign }),
        _ => Ok(()),
    }
}

/// Whether no start and no restore has ever filled it.
pub async fn is_unused(database: &Database) -> Result<bool, Error> {
    match database {
        Database::Sqlite(path) => {
            let file = |source| Error::File { path: path.clone(), source };
            path.with_file_name(".").metadata().map_err(file)?;
            Ok(!path.try_exists().map_err(file)?)
        }
        Database::Postgres(url) => {
            let pool = postgres(url).await?;
            let unused = sqlx::query_scalar("SELECT to_regclass('settings') IS NULL").fetch_one(&pool).await;
            pool.close().await;
            Ok(unused?)
        }
    }
}

async fn inspect_file(path: &Path) -> Result<Db, Error> {
    sqlite::refuse_if_empty(path)?;
    let options = sqlite::read_only(path);
    let db = Db::from(Engine::Sqlite {
        path: path.to_owned(),
        writer: Connections::open(&options, 1).await?,
        line: Default::default(),
        readers: Connections::open(&options, 1).await?,
        lock: None,
    });
    match db.first::<(String,)>(sql!("PRAGMA quick_check(1)")).await? {
        Some((damage,)) if damage != "ok" => {
            Err(Error::Damaged { database: path.display().to_string(), cause: damage })
        }
        _ => Ok(db),
    }
}
