//! Forgetting a person, in every table that could name them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use super::sql::{Json, sql};
use super::{Changes, Error, Job, Lane, Store};
use crate::domain::base::ids::{Login, Name, UserId};
use crate::domain::people::erasure::{Erasure, pseudonym};
use crate::domain::people::fact::Key;
use crate::domain::review::reading::Tracked;

/// Table, unique column and JSON column of what stays, without them in it.
const REWRITTEN: [(&str, &str, &str); 10] = [
    ("requests", "CAST(number AS TEXT)", "body"),
    ("pulls", "sort_key", "body"),
    ("pulls", "sort_key", "verdict"),
    ("pulls", "sort_key", "published"),
    ("asks", "id", "body"),
    ("responses", "id", "body"),
    ("decisions", "id", "body"),
    ("notices", "id", "body"),
    ("audit", "id", "body"),
    ("merges", "repo_id || ' ' || number", "body"),
];
/// The same, for what goes if they are in it.
const DELETED: [(&str, &str, &str); 13] = [
    ("instructions", "id", "body"),
    ("bulletins", "id", "body"),
    ("discussions", "key", "body"),
    ("inbox", "id", "body"),
    ("alerts", "key", "body"),
    ("relays", "key", "notice"),
    ("sessions", "key", "body"),
    ("link_codes", "digest", "body"),
    ("allowlists", "stand", "stand"),
    ("silent_stands", "stand", "stand"),
    ("stand_tests", "stand", "stand"),
    ("unsettled", "message", "body"),
    ("facts", "id", "body"),
];
/// The same, for the other places that may be the only one to name somebody.
const ALSO_NAMING: [(&str, &str, &str); 7] = [
    ("pins", "folded_login", "folded_login"),
    ("pins", "folded_login", "CAST(user_id AS TEXT)"),
    ("aliases", "kind || ' ' || alias", "alias"),
    ("aliases", "kind || ' ' || alias", "CAST(id AS TEXT)"),
    ("preferences", "name", "name"),
    ("corrections", "id", "body"),
    ("tokens", "id", "body"),
];
const AT_ONCE: u32 = 500;

impl Store {
    /// The account with this login, if a stored pull request names it.
    pub async fn account_named(&self, login: &Login) -> Result<Option<UserId>, Error> {
        let select = sql!(
            "SELECT body FROM pulls WHERE lower(body) LIKE $1 LIMIT 20",
            format!("%\"login\":\"{}\"%", login.folded())
        );
        let rows: Vec<(Json<Tracked>,)> = self.db.all(select).await?;
        let accounts = rows.iter().flat_map(|(tracked,)| tracked.0.snapshot.accounts());
        Ok(accounts
            .into_iter()
            .find(|account| account.login.folded() == login.folded())
            .map(|account| account.id))
    }

    /// Adds to `changes` what takes them out of every table. Returns how many rows of each table name them.
    pub async fn plan_erasure(
        &self,
        erasure: &Erasure,
        changes: &mut Changes,
    ) -> Result<BTreeMap<&'static str, usize>, Error> {
        let mut rows: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let places =
            REWRITTEN.map(|place| (place, true)).into_iter().chain(DELETED.map(|place| (place, false)));
        for (place @ (table, id, column), stays) in places {
            let mut after = String::new();
            loop {
                let found = self.rows_like(erasure, place, &after).await?;
                let Some((last, _)) = found.last() else { break };
                after.clone_from(last);
                for (key, old) in found {
                    let Some(mut record) = self.db.read::<Value>(&old).filter(Value::is_object) else {
                        continue;
                    };
                    if !erasure.apply(&mut record) {
                        continue;
                    } else if !stays {
                        changes.run(sql!(format!("DELETE FROM {table} WHERE {id} = $1"), key.as_str()));
                    } else {
                        // A row that is written meanwhile is left for the next pass.
                        let update =
                            format!("UPDATE {table} SET {column} = $1 WHERE {id} = $2 AND {column} = $3");
                        changes.run(sql!(update, record.to_string(), key.as_str(), old));
                    }
                    if table == "audit" {
                        let [requested, recipient] = ["requested", "recipient"]
                            .map(|field| record[field].as_str().map(str::to_lowercase));
                        changes.run(sql!(
                            "UPDATE audit SET requested = $2, recipient = $3 WHERE id = $1",
                            key.as_str(),
                            requested,
                            recipient
                        ));
                    }
                    rows.entry(table).or_default().insert(key);
                }
            }
        }
        changes.erase_columns(erasure);
        Ok(rows.into_iter().map(|(table, keys)| (table, keys.len())).collect())
    }

    pub async fn tombstones(&self) -> Result<BTreeSet<String>, Error> {
        let rows: Vec<(String,)> = self.db.all(sql!("SELECT digest FROM forgotten")).await?;
        Ok(rows.into_iter().map(|(digest,)| digest).collect())
    }

    /// The names, ids and accounts that have these digests, found by trying every value that could be one.
    pub async fn keys_with_digests(&self, digests: &HashSet<String>) -> Result<BTreeSet<Key>, Error> {
        let mut found = BTreeSet::new();
        for (table, id, column) in REWRITTEN.into_iter().chain(DELETED).chain(ALSO_NAMING) {
            let select = format!(
                "SELECT {id}, {column} FROM {table} WHERE {id} > $1 AND {column} IS NOT NULL ORDER BY {id} LIMIT {AT_ONCE}"
            );
            let mut after = String::new();
            loop {
                let rows: Vec<(String, String)> = self.db.all(sql!(select.clone(), after.as_str())).await?;
                let Some((last, _)) = rows.last() else { break };
                after.clone_from(last);
                let mut keys = BTreeSet::new();
                for (_, text) in rows {
                    gather_keys(&serde_json::from_str(&text).unwrap_or(Value::String(text)), &mut keys);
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

    /// Some rows that may concern them, with their keys.
    async fn rows_like(
        &self,
        erasure: &Erasure,
        (table, id, column): (&str, &str, &str),
        after: &str,
    ) -> Result<Vec<(String, String)>, Error> {
        let mut select =
            sql!(format!("SELECT {id}, {column} FROM {table} WHERE {id} > $1 AND (1 = 0"), after);
        for needle in erasure.needles() {
            select.text.to_mut().push_str(&format!(" OR lower({column})"));
            // A database's lower() may know only ASCII, so any other letter matches anything.
            select.push(
                " LIKE ?",
                format!("%{}%", needle.replace(|c: char| !c.is_ascii() || c == '\\' || c == '"', "%")),
            );
        }
        select.text.to_mut().push_str(&format!(") ORDER BY {id} LIMIT {AT_ONCE}"));
        self.db.all(select).await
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

    fn erase_columns(&mut self, Erasure { logins, names, ids, accounts }: &Erasure) {
        self.new_version = true;
        let names = names.iter().map(|name| Key::from(&Name::from(name.as_str())));
        ids.iter().cloned().chain(names).for_each(|key| self.drop_corrections_of(&key));
        for login in logins {
            self.run(sql!(
                "DELETE FROM pull_people WHERE role IN ('holder', 'author') AND folded_login = $1",
                login.as_str()
            ));
            self.run(sql!("DELETE FROM pins WHERE folded_login = $1", login.as_str()));
        }
        for &account in accounts {
            for table in ["asks", "pings"] {
                self.run(sql!(
                    format!("UPDATE {table} SET holder_id = $2 WHERE holder_id = $1"),
                    account,
                    pseudonym(account)
                ));
            }
            self.run(sql!("DELETE FROM ping_weeks WHERE holder_id = $1", account));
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
