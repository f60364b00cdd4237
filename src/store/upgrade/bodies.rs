//! Rewrites the JSON that formats 1 and 2 stored, so that nothing else meets an old shape.

use jiff::Timestamp;
use serde_json::Value;

use super::rewrite::{Key, Rewrite};
use super::{github, ledger, messages, people};
use crate::store::rows::Column;
use crate::store::sql::sql;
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
        self.fill_notice_repos(now).await?;
        let mut changes = Changes::at(now);
        changes.run(sql!("DELETE FROM settings WHERE name = 'old_bodies'"));
        self.commit(changes).await
    }

    async fn rewrite_column(&self, rewrite: &Rewrite, now: Timestamp) -> Result<(), Error> {
        let Rewrite { table, key, column, change } = *rewrite;
        let column = Column { table, key, name: column };
        let mut rows = self.scan(column);
        while let Some(cells) = rows.next_batch().await? {
            let mut changes = Changes::at(now);
            for cell in cells {
                let Some(mut body) = self.db.read::<Value>(&cell.text) else { continue };
                change(&mut body);
                changes.replace_cell(column, &cell, &body.to_string());
            }
            self.commit(changes).await?;
        }
        Ok(())
    }

    async fn fill_notice_repos(&self, now: Timestamp) -> Result<(), Error> {
        let mut rows = self.scan(Column { table: "notices", key: Key::Text("id"), name: "body" });
        while let Some(cells) = rows.next_batch().await? {
            let mut changes = Changes::at(now);
            for notice in cells.iter().filter_map(|cell| self.db.read(&cell.text)) {
                changes.note_repos_in(&notice);
            }
            self.commit(changes).await?;
        }
        Ok(())
    }
}
