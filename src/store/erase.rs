//! Forgetting a person, in every table that could name them.

use jiff::Timestamp;
use serde_json::Value;

use super::sql::{Json, sql};
use super::{Changes, Error, Job, Lane, Store};
use crate::domain::base::ids::{Login, UserId};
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
const DELETED: [(&str, &str, &str); 9] = [
    ("bulletins", "id", "body"),
    ("discussions", "key", "body"),
    ("inbox", "id", "body"),
    ("alerts", "key", "body"),
    ("relays", "key", "notice"),
    ("sessions", "key", "body"),
    ("link_codes", "digest", "body"),
    ("allowlists", "stand", "stand"),
    ("facts", "id", "body"),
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
        Ok(accounts.into_iter().find(|it| it.login.folded() == login.folded()).map(|it| it.id))
    }

    /// It can be run again, and goes on from wherever it was stopped.
    pub async fn erase(&self, erasure: &Erasure, now: Timestamp) -> Result<(), Error> {
        for (place, keeps) in REWRITTEN.map(|it| (it, true)).into_iter().chain(DELETED.map(|it| (it, false)))
        {
            let mut after = Some(String::new());
            while let Some(from) = after {
                after = self.erase_some(erasure, place, keeps, &from, now).await?;
            }
        }
        let mut changes = Changes::at(now);
        changes.erase_columns(erasure);
        self.commit(changes).await?;
        if !self.is_shared() {
            // The log still holds the pages as they were.
            self.db.returning::<(i64, i64, i64)>(sql!("PRAGMA wal_checkpoint(TRUNCATE)")).await?;
        }
        Ok(())
    }

    /// Returns where to go on from.
    async fn erase_some(
        &self,
        erasure: &Erasure,
        (table, id, column): (&str, &str, &str),
        keeps: bool,
        after: &str,
        now: Timestamp,
    ) -> Result<Option<String>, Error> {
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
        let (rows, mut changes): (Vec<(String, String)>, _) = (self.db.all(select).await?, Changes::at(now));
        for (key, old) in &rows {
            let Some(mut record) = self.db.read::<Value>(old) else { continue };
            match (erasure.apply(&mut record), keeps) {
                (false, _) => {}
                // A row that has been written since was planned without them.
                (true, true) => {
                    let update =
                        format!("UPDATE {table} SET {column} = $1 WHERE {id} = $2 AND {column} = $3");
                    changes.run(sql!(update, record.to_string(), key.as_str(), old.as_str()));
                }
                (true, false) => {
                    changes.run(sql!(format!("DELETE FROM {table} WHERE {id} = $1"), key.as_str()))
                }
            }
        }
        self.commit(changes).await?;
        Ok(rows.last().map(|(key, _)| key.clone()))
    }
}

impl Changes {
    pub fn set_forgotten(&mut self, id: &Key, forgotten: bool) {
        self.new_version = true;
        let statement = match forgotten {
            true => "INSERT INTO forgotten (digest) VALUES ($1) ON CONFLICT DO NOTHING",
            false => "DELETE FROM forgotten WHERE digest = $1",
        };
        self.run(sql!(statement, id.tombstone()));
    }

    fn erase_columns(&mut self, Erasure { names, accounts, .. }: &Erasure) {
        self.new_version = true;
        for name in names {
            for column in ["requested", "recipient"] {
                self.run(sql!(
                    format!("UPDATE audit SET {column} = $2 WHERE {column} = $1"),
                    name.as_str(),
                    Erasure::NAME
                ));
            }
            let tags = "UPDATE pulls SET tags = replace(tags, $1, $2) WHERE replace(tags, $1, '') <> tags";
            self.run(sql!(tags, format!(" {name}>"), format!(" {}>", Erasure::NAME)));
            self.run(sql!("DELETE FROM pins WHERE folded_login = $1", name.as_str()));
        }

        for &account in accounts {
            for table in ["asks", "pings"] {
                self.run(sql!(
                    format!("UPDATE {table} SET holder_id = $2 WHERE holder_id = $1"),
                    account,
                    pseudonym(account)
                ));
            }
            self.run(sql!("UPDATE requests SET sender_id = 0 WHERE sender_id = $1", account));
            self.run(sql!("DELETE FROM notices WHERE lane = $1", Lane::Holder(account.into()).to_string()));
            self.run(sql!(
                "DELETE FROM jobs WHERE key = $1",
                Job::Deliver(Lane::Holder(account.into())).to_string()
            ));
        }
    }
}
