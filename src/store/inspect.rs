//! A look at the database that changes nothing, beside a running service or without one.

use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::db::{Db, Engine, postgres};
use super::migrations::migrator;
use super::sql::sql;
use super::sqlite::{self, Connections};
use super::{Error, Store};
use crate::config::Database;

impl Store {
    /// For reading only: it takes no lock and runs no migration. `None` if the database has never been used.
    pub async fn inspect(database: &Database) -> Result<Option<Self>, Error> {
        let (db, has_schema) = match database {
            Database::Sqlite(path) => {
                let file = |source| Error::File { path: path.clone(), source };
                if !path.try_exists().map_err(file)? {
                    return path.with_file_name(".").metadata().map(|_| None).map_err(file);
                }
                sqlite::refuse_if_empty(path)?;
                let options =
                    SqliteConnectOptions::new().filename(path).read_only(true).disable_statement_logging();
                let open = || Connections::open(&options, 1);
                let (writer, readers) = (open().await?, open().await?);
                let db = Db::from(Engine::Sqlite {
                    path: path.clone(),
                    writer,
                    line: Default::default(),
                    readers,
                    lock: None,
                });
                match db.first::<(String,)>(sql!("PRAGMA quick_check(1)")).await? {
                    Some((damage,)) if damage != "ok" => {
                        return Err(Error::Damaged { database: path.display().to_string(), cause: damage });
                    }
                    _ => (db, sql!("SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations'")),
                }
            }
            Database::Postgres(url) => (
                Db::from(Engine::Postgres(postgres(url).await?)),
                sql!("SELECT 1 WHERE to_regclass('_sqlx_migrations') IS NOT NULL"),
            ),
        };
        if db.first::<(i32,)>(has_schema).await?.is_none() {
            return Ok(None);
        }
        let applied: Vec<(i64, Vec<u8>)> =
            db.all(sql!("SELECT version, checksum FROM _sqlx_migrations")).await?;
        for (version, checksum) in &applied {
            if !migrator().iter().any(|ours| ours.version == *version && *ours.checksum == **checksum) {
                return Err(Error::Schema(format!("it has a migration {version} that this version lacks")));
            }
        }
        Ok((!applied.is_empty()).then(|| Self::on(db)))
    }
}
