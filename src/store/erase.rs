//! Forgetting a person, in every table that could name them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use super::records::{ALSO_NAMING, Fate, RECORDS, SNAPSHOTS};
use super::sql::sql;
use super::{Changes, Error, Job, Lane, Store};
use crate::domain::base::ids::{Login, Name, UserId};
use crate::domain::people::erasure::{Erasure, pseudonym};
use crate::domain::people::fact::Key;
use crate::domain::review::reading::Tracked;

impl Store {
    /// The account with this login, if a stored pull request names it.
    pub async fn account_named(&self, login: &Login) -> Result<Option<UserId>, Error> {
        let login = login.folded();
        let mut pulls = self.scan(SNAPSHOTS);
        while let Some(cells) = pulls.next_batch().await? {
            for cell in cells.iter().filter(|cell| cell.text.to_lowercase().contains(login.as_str())) {
                let Some(Tracked { snapshot, .. }) = self.db.read(&cell.text) else { continue };
                if let Some(account) =
                    snapshot.accounts().iter().find(|account| account.login.folded() == login)
                {
                    return Ok(Some(account.id));
                }
            }
        }
        Ok(None)
    }

    /// Adds to `changes` what takes them out of every table. Returns how many rows of each table name them.
    pub async fn plan_erasure(
        &self,
        erasure: &Erasure,
        changes: &mut Changes,
    ) -> Result<BTreeMap<&'static str, usize>, Error> {
        let needles = erasure.needles();
        let mut named: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for record in RECORDS {
            let mut rows = self.scan(record.column);
            while let Some(cells) = rows.next_batch().await? {
                for cell in cells {
                    let folded = cell.text.to_lowercase();
                    if !needles.iter().any(|needle| folded.contains(needle)) {
                        continue;
                    }
                    let Some(without_them) = (record.erase)(&self.db, erasure, &cell.text) else { continue };
                    match record.fate {
                        Fate::Deleted => changes.delete_row(record.column, &cell),
                        Fate::Rewritten => {
                            changes.replace_cell(record.column, &cell, &without_them.to_string())
                        }
                    }
                    if record.column.table == "audit" {
                        changes.refile_audit_entry(&cell.key.0, &without_them);
                    }
                    named.entry(record.column.table).or_default().insert(cell.key);
                }
            }
        }
        changes.erase_columns(erasure);
        changes.drop_form_answers();
        Ok(named.into_iter().map(|(table, keys)| (table, keys.len())).collect())
    }

    pub async fn tombstones(&self) -> Result<BTreeSet<String>, Error> {
        let rows: Vec<(String,)> = self.db.all(sql!("SELECT digest FROM forgotten")).await?;
        Ok(rows.into_iter().map(|(digest,)| digest).collect())
    }

    /// The names, ids and accounts that have these digests, found by trying every value that could be one.
    pub async fn keys_with_digests(&self, digests: &HashSet<String>) -> Result<BTreeSet<Key>, Error> {
        let mut found = BTreeSet::new();
        for column in RECORDS.iter().map(|record| record.column).chain(ALSO_NAMING.iter().copied()) {
            let mut rows = self.scan(column);
            while let Some(cells) = rows.next_batch().await? {
                let mut keys = BTreeSet::new();
                for cell in cells {
                    gather_keys(
                        &serde_json::from_str(&cell.text).unwrap_or(Value::String(cell.text)),
                        &mut keys,
                    );
                }
                found.extend(keys.into_iter().filter(|key| digests.contains(&key.tombstone())));
            }
        }
        Ok(found)
    }

    /// SQLite's log still holds the pages as they were.
    pub async fn drop_old_pages(&self) -> Result<(), Error> {
        if !self.is_shared() {
            self.db.returning::<(i64, i64, i64)>(sql!("PRAGMA wal_checkpoint(TRUNCATE)")).await?;
        }
        Ok(())
    }
}

/// Everything that a value, or any part of it, could stand for.
fn gather_keys(value: &Value, keys: &mut BTreeSet<Key>) {
    match value {
        Value::String(text) => {
            keys.extend(Key::parse(text));
            keys.insert(Key::from(&Name::from(text.as_str())));
            keys.insert(Key::from(&Login::from(text.as_str())));
        }
        Value::Number(number) => keys.extend(number.as_i64().map(|id| Key::from(UserId(id)))),
        Value::Array(items) => {
            for item in items {
                gather_keys(item, keys);
            }
        }
        Value::Object(fields) => {
            for field in fields.values() {
                gather_keys(field, keys);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

impl Changes {
    pub fn add_tombstone(&mut self, tombstone: &str) {
        self.new_version = true;
        self.run(sql!("INSERT INTO forgotten (digest) VALUES ($1) ON CONFLICT DO NOTHING", tombstone));
    }

    pub fn drop_tombstone(&mut self, tombstone: &str) {
        self.new_version = true;
        self.run(sql!("DELETE FROM forgotten WHERE digest = $1", tombstone));
    }

    fn refile_audit_entry(&mut self, id: &str, entry: &Value) {
        let folded = |field: &str| entry[field].as_str().map(str::to_lowercase);
        let update = "UPDATE audit SET requested = $2, recipient = $3 WHERE id = $1";
        self.run(sql!(update, id, folded("requested"), folded("recipient")));
    }

    fn erase_columns(&mut self, Erasure { logins, accounts, .. }: &Erasure) {
        self.new_version = true;
        for login in logins {
            self.run(sql!(
                "DELETE FROM pull_people WHERE role IN ('holder', 'author') AND folded_login = $1",
                login.as_str()
            ));
            self.run(sql!("DELETE FROM pins WHERE folded_login = $1", login.as_str()));
            self.run(sql!("DELETE FROM team_members WHERE folded_login = $1", login.as_str()));
        }
        for &account in accounts {
            for table in ["asks", "pings", "review_turns"] {
                self.run(sql!(
                    format!("UPDATE {table} SET holder_id = $2 WHERE holder_id = $1"),
                    account,
                    pseudonym(account)
                ));
            }
            self.run(sql!("DELETE FROM ping_weeks WHERE holder_id = $1", account));
            self.run(sql!("DELETE FROM team_members WHERE user_id = $1", account));
            self.run(sql!("DELETE FROM aliases WHERE kind <> 'repo' AND id = $1", account));
            self.run(sql!("UPDATE requests SET sender_id = 0 WHERE sender_id = $1", account));
            self.run(sql!("DELETE FROM notices WHERE lane = $1", Lane::Holder(account.into()).to_string()));
            self.run(sql!(
                "DELETE FROM jobs WHERE key = $1",
                Job::Deliver(Lane::Holder(account.into())).to_string()
            ));
        }
    }
}
