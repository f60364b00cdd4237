//! Copies tables between the two kinds of database. It knows none by name: the SQLite side describes them.

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, PgConnection, Row, SqliteConnection};

use crate::store::Error;

/// Times the columns of any table, this is fewer parameters than either database allows.
const ROWS_AT_ONCE: usize = 200;

pub struct Table {
    name: String,
    columns: Vec<Column>,
    /// The tables that its foreign keys point to.
    parents: Vec<String>,
}

struct Column {
    name: String,
    /// Every column is `BIGINT` or `TEXT`.
    is_text: bool,
}

/// Each comes after those that it points to.
pub async fn of(connection: &mut SqliteConnection) -> Result<Vec<Table>, Error> {
    let ours = "SELECT name FROM sqlite_master
                WHERE type = 'table' AND name <> '_sqlx_migrations' AND name NOT LIKE 'sqlite%'";
    let names: Vec<String> = sqlx::query_scalar(ours).fetch_all(&mut *connection).await?;
    let mut left = Vec::new();
    for name in names {
        left.push(describe(connection, name).await?);
    }
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let waits = |table: &Table| left.iter().any(|other| table.parents.contains(&other.name));
        let next = left.iter().position(|table| !waits(table)).unwrap_or(0);
        ordered.push(left.remove(next));
    }
    Ok(ordered)
}

async fn describe(connection: &mut SqliteConnection, name: String) -> Result<Table, Error> {
    let columns = sqlx::query_as("SELECT name, type FROM pragma_table_info($1)").bind(name.as_str());
    let columns: Vec<(String, String)> = columns.fetch_all(&mut *connection).await?;
    let parents =
        sqlx::query_scalar(r#"SELECT "table" FROM pragma_foreign_key_list($1)"#).bind(name.as_str());
    let parents = parents.fetch_all(connection).await?;
    let columns = columns.into_iter().map(|(name, kind)| Column { name, is_text: kind == "TEXT" }).collect();
    Ok(Table { name, columns, parents })
}

/// The same method for each direction. What a migration has put in the target's table is replaced.
macro_rules! copy {
    ($method:ident: $source:ty => $target:ty) => {
        pub async fn $method(&self, source: &mut $source, target: &mut $target) -> Result<(), Error> {
            let clear = format!("DELETE FROM {}", quoted(&self.name));
            sqlx::query(AssertSqlSafe(clear)).execute(&mut *target).await?;
            let mut batches =
                sqlx::query(AssertSqlSafe(self.select())).fetch(source).try_chunks(ROWS_AT_ONCE);
            while let Some(rows) = batches.try_next().await.map_err(|failure| failure.1)? {
                let mut insert = sqlx::query(AssertSqlSafe(self.insert(rows.len())));
                for row in &rows {
                    for (index, column) in self.columns.iter().enumerate() {
                        insert = if column.is_text {
                            insert.bind(row.try_get::<Option<String>, _>(index)?)
                        } else {
                            insert.bind(row.try_get::<Option<i64>, _>(index)?)
                        };
                    }
                }
                insert.persistent(false).execute(&mut *target).await?;
            }
            Ok(())
        }
    };
}

impl Table {
    copy!(copy_to_postgres: SqliteConnection => PgConnection);
    copy!(copy_to_sqlite: PgConnection => SqliteConnection);

    fn column_list(&self) -> String {
        self.columns.iter().map(|column| quoted(&column.name)).collect::<Vec<_>>().join(", ")
    }

    fn select(&self) -> String {
        format!("SELECT {} FROM {}", self.column_list(), quoted(&self.name))
    }

    fn insert(&self, rows: usize) -> String {
        let width = self.columns.len();
        let parameters: Vec<_> = (1..=rows * width).map(|number| format!("${number}")).collect();
        let rows: Vec<_> = parameters.chunks(width).map(|row| format!("({})", row.join(", "))).collect();
        format!("INSERT INTO {} ({}) VALUES {}", quoted(&self.name), self.column_list(), rows.join(", "))
    }
}

/// The names come from a file, so they are never trusted to be plain.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
