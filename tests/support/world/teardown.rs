//! What must hold at the end of every story.

use std::path::Path;

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

use super::{ADMIN_TOKEN, World};
use crate::support::{discord, github, matrix, slack};

const LEFTOVERS: &str = "SELECT 'the job ' || key || ' is failing' FROM jobs WHERE failures > 0
    UNION ALL SELECT 'the notice ' || id || ' is unsettled' FROM notices WHERE settled = 0
    UNION ALL SELECT 'the notice ' || id || ' awaits an edit' FROM notices WHERE stale > 0";

impl World {
    /// Finishes a story in which these accounts have had so many pings in all.
    pub async fn finish_with(self, pings: &[(&str, usize)]) {
        self.idle().await;
        for (id, count) in pings {
            assert_eq!(self.pings(id), *count, "pings to {id}");
        }
        self.finish().await;
    }

    /// Lets a minute pass, then fails on work that is left over, on a ping that the story never
    /// looked at, and on a secret in the database or the key store.
    pub async fn finish(self) {
        self.advance("1m").await;
        assert_eq!(self.sql(LEFTOVERS).await, [""; 0], "work is left over");
        let unchecked = [self.matrix.unchecked(), self.discord.unchecked(), self.slack.unchecked()].concat();
        assert!(unchecked.is_empty(), "pings were not checked:\n{}", unchecked.join("\n"));
        self.abandon().await;
    }

    /// For a story that ends in trouble on purpose. Secrets must still not be stored.
    pub async fn abandon(mut self) {
        self.stop().await;
        let key = self.github.private_key();
        let secrets = [
            ADMIN_TOKEN,
            github::WEBHOOK_SECRET,
            matrix::TOKEN,
            discord::TOKEN,
            slack::BOT_TOKEN,
            slack::APP_TOKEN,
            "ghs_1_",
            key.lines().nth(2).unwrap(),
        ];
        self.assert_not_stored(&secrets).await;
    }

    /// Looks through the database, and every other file that the service wrote.
    pub async fn assert_not_stored(&self, texts: &[&str]) {
        let mut files = Vec::new();
        gather(self.dir(), &mut files);
        let stored = self.database_text().await + &*String::from_utf8_lossy(&files);
        for text in texts {
            assert!(!stored.contains(text), "{text:?} was stored");
        }
    }

    /// Every row of PostgreSQL, or every byte of SQLite's files.
    pub async fn database_text(&self) -> String {
        if self.postgres().is_none() {
            let files = ["standcall.db", "standcall.db-wal"]
                .map(|name| std::fs::read(self.dir().join(name)).unwrap_or_default());
            return String::from_utf8_lossy(&files.concat()).into();
        }
        let mut rows = Vec::new();
        for table in
            self.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()").await
        {
            rows.extend(self.sql(&format!("SELECT row::text FROM {table} row")).await);
        }
        rows.join("\n")
    }

    /// The first column of each row, which must be text.
    pub async fn sql(&self, query: &str) -> Vec<String> {
        let query = AssertSqlSafe(query.to_owned());
        if let Some(url) = self.postgres() {
            let mut connection = PgConnection::connect(url).await.unwrap();
            return sqlx::query_scalar(query).fetch_all(&mut connection).await.unwrap();
        }
        let url = format!("sqlite://{}", self.dir().join("standcall.db").display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        let rows = sqlx::query_scalar(query).fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        rows
    }

    fn postgres(&self) -> Option<&str> {
        self.config.get("database")?.as_str().filter(|url| url.starts_with("postgres"))
    }
}

/// The bytes of every file but the operator's own.
fn gather(dir: &Path, bytes: &mut Vec<u8>) {
    for path in std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            gather(&path, bytes);
        } else if path.extension().is_none_or(|kind| kind != "toml" && kind != "pem") {
            // SQLite removes its log when the last connection closes, which may be now.
            bytes.extend(std::fs::read(&path).unwrap_or_default());
        }
    }
}
