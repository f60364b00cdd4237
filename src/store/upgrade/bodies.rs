//! Rewrites the JSON that formats 1 and 2 stored, so that nothing else meets an old shape.

use jiff::Timestamp;
use serde_json::Value;

use super::rewrite::{Key, Rewrite};
use super::{AT_ONCE, github, ledger, messages, people};
use crate::store::sql::{Arg, Sql, sql};
use crate::store::{Changes, Error, Store};

impl Store {
    pub(super) async fn rewrite_bodies(&self, now: Timestamp) -> Result<(), Error> {
        let mark = sql!("SELECT value FROM settings WHERE name = 'old_bodies'");
        if self.db.first::<(i64,)>(mark).await?.is_none() {
            return Ok(());
        }
        for rewrite in [github::REWRITES, ledger::REWRITES, messages::REWRITES, people::REWRITES].concat() {
            self.rewrite_column(&rewrite, now).await?;
        }
        self.upgrade_messages(now).await?;
        self.check_slack_keys(now).await?;
        let mut changes = Changes::at(now);
        changes.run(sql!("DELETE FROM settings WHERE name = 'old_bodies'"));
        self.commit(changes).await
    }

    async fn rewrite_column(&self, rewrite: &Rewrite, now: Timestamp) -> Result<(), Error> {
        let Rewrite { table, key, column, change } = *rewrite;
        let (key_columns, parameters) = key.in_sql();
        let mut after = key.lowest();
        loop {
            let select = format!(
                "SELECT {}, {column} FROM {table} WHERE ({key_columns}) > ({parameters}) AND {column} IS NOT NULL \
                 ORDER BY {key_columns} LIMIT {AT_ONCE}",
                key.selected(),
            );
            let rows: Vec<(String, i64, i64, String)> =
                self.db.all(Sql { text: select.into(), args: after.clone() }).await?;
            if rows.is_empty() {
                return Ok(());
            }
            let mut changes = Changes::at(now);
            for (text, first, second, json) in rows {
                after = match key {
                    Key::Text(_) => vec![Arg::from(text.as_str())],
                    Key::Number(_) => vec![Arg::from(first)],
                    Key::Pull => vec![Arg::from(first), Arg::from(second)],
                };
                let Some(mut body) = self.db.read::<Value>(&json) else { continue };
                change(&mut body);
                let mut args = after.clone();
                args.push(Arg::from(body.to_string().as_str()));
                let update = format!(
                    "UPDATE {table} SET {column} = ${} WHERE ({key_columns}) = ({parameters})",
                    args.len()
                );
                changes.run(Sql { text: update.into(), args });
            }
            self.commit(changes).await?;
        }
    }
}
