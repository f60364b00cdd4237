//! The little that every job needs, and that each replica therefore keeps a copy of.
//! Any change to it moves one version number on.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::Timestamp;

use super::sql::{Json, json, sql, time};
use super::{Changes, Error, Store};
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::{Name, UserId};
use crate::domain::base::provider::ChatId;
use crate::domain::people::map::Learned;
use crate::domain::people::preferences::Preferences;
use crate::domain::people::roster::Entity;

/// Each is a moment, or unset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Setting {
    PausedAt,
    /// When the latest sweep began.
    SweptAt,
    /// If the next sweep has not begun by now, the service was down.
    AliveUntil,
    /// All that was said in chat until then has been heard.
    HeardUntil,
    RestoredAt,
    /// The backup that was restored then knows nothing of what happened after this.
    KnownUntil,
    /// Since when pings and overdue pull requests are counted by week.
    CountingSince,
}

#[derive(Default)]
pub struct Settings(HashMap<Setting, Timestamp>);

impl Settings {
    pub fn get(&self, setting: Setting) -> Option<Timestamp> {
        self.0.get(&setting).copied()
    }
}

impl Store {
    pub async fn version(&self) -> Result<i64, Error> {
        Ok(self
            .db
            .first(sql!("SELECT value FROM settings WHERE name = 'version'"))
            .await?
            .map_or(0, |(version,)| version))
    }

    pub async fn settings(&self) -> Result<Settings, Error> {
        let rows: Vec<(String, i64)> = self.db.all(sql!("SELECT name, value FROM settings")).await?;
        Ok(Settings(rows.into_iter().filter_map(|(name, at)| Some((name.parse().ok()?, time(at)))).collect()))
    }

    pub async fn silent_stands(&self) -> Result<HashSet<ChatId>, Error> {
        let rows: Vec<(Json<ChatId>,)> = self.db.all(sql!("SELECT stand FROM silent_stands")).await?;
        Ok(rows.into_iter().map(|(Json(stand),)| stand).collect())
    }

    pub async fn learned(&self, now: Timestamp) -> Result<Learned, Error> {
        let pins: Vec<(String, i64)> = self.db.all(sql!("SELECT folded_login, user_id FROM pins")).await?;
        let allowlists: Vec<(Json<ChatId>, i64)> =
            self.db.all(sql!("SELECT stand, allowed FROM allowlists")).await?;
        let preferences: Vec<(String, Json<Preferences>)> =
            self.db.all(sql!("SELECT name, body FROM preferences")).await?;
        let profile_zones: Vec<(Json<ChatId>, String)> =
            self.db.all(sql!("SELECT account, zone FROM profile_zones")).await?;
        let forgotten: Vec<(String,)> = self.db.all(sql!("SELECT digest FROM forgotten")).await?;
        let aliases: Vec<(String, String, i64)> =
            self.db.all(sql!("SELECT kind, alias, id FROM aliases WHERE kind <> 'repo'")).await?;
        let of_kind = |wanted: &'static str| {
            aliases
                .iter()
                .filter(move |(kind, ..)| kind == wanted)
                .map(|(_, alias, id)| (alias.as_str(), *id))
        };
        Ok(Learned {
            names: of_kind("name").map(|(name, id)| (name.into(), UserId(id))).collect(),
            logins: of_kind("login").map(|(login, id)| (login.into(), UserId(id))).collect(),
            marks: of_kind("mark").map(|(name, mark)| (name.into(), mark)).collect(),
            successors: of_kind("successor").map(|(name, id)| (name.into(), id.into())).collect(),
            profile_zones: profile_zones.into_iter().map(|(Json(account), zone)| (account, zone)).collect(),
            team_members: self.team_members().await?,
            facts: self.shaping_facts(now).await?,
            forgotten: forgotten.into_iter().map(|(digest,)| digest).collect(),
            pins: pins.into_iter().map(|(login, user)| (login.into(), UserId(user))).collect(),
            preferences: preferences.into_iter().map(|(name, Json(chosen))| (name.into(), chosen)).collect(),
            allowlists: allowlists.into_iter().map(|(Json(stand), allowed)| (stand, allowed == 1)).collect(),
        })
    }

    pub async fn downtime(&self) -> Result<Vec<Range<Timestamp>>, Error> {
        let rows = self.db.all(sql!("SELECT started_at, ended_at FROM downtimes")).await?;
        Ok(rows.into_iter().map(|(start, end)| time(start)..time(end)).collect())
    }

    /// Where the replica that is connected to chat can be reached.
    pub async fn leader(&self) -> Result<Option<String>, Error> {
        Ok(self.db.first(sql!("SELECT url FROM leader")).await?.map(|(url,)| url))
    }
}

impl Changes {
    pub fn set(&mut self, setting: Setting, to: Option<Timestamp>) {
        self.new_version = true;
        self.run(match to {
            Some(at) => sql!("INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2", setting.to_string(), at),
            None => sql!("DELETE FROM settings WHERE name = $1", setting.to_string()),
        });
    }

    /// The first account seen with a login keeps it.
    pub fn pin(&mut self, account: &Account) {
        self.new_version = true;
        let insert = "INSERT INTO pins (folded_login, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.run(sql!(insert, account.login.folded().as_str(), account.id));
    }

    pub fn note_login(&mut self, account: &Account) {
        self.set_alias("login", account.login.folded().as_str(), Some(account.id.0));
    }

    pub fn note_name(&mut self, name: &Name, id: UserId) {
        self.set_alias("name", name.as_str(), Some(id.0));
    }

    pub fn set_mark(&mut self, name: &Name, mark: Option<i64>) {
        self.set_alias("mark", name.as_str(), mark);
    }

    pub fn set_successor(&mut self, former: &Name, successor: Option<HolderId>) {
        self.set_alias("successor", former.as_str(), successor.map(i64::from));
    }

    fn set_alias(&mut self, kind: &str, alias: &str, id: Option<i64>) {
        self.new_version = true;
        let upsert = "INSERT INTO aliases (kind, alias, id) VALUES ($1, $2, $3) ON CONFLICT (kind, alias) DO UPDATE SET id = $3";
        self.run(match id {
            Some(id) => sql!(upsert, kind, alias, id),
            None => sql!("DELETE FROM aliases WHERE kind = $1 AND alias = $2", kind, alias),
        });
    }

    pub fn set_preferences(&mut self, name: &Name, chosen: &Preferences) {
        self.new_version = true;
        let upsert =
            "INSERT INTO preferences (name, body) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET body = $2";
        if *chosen == Preferences::default() {
            self.run(sql!("DELETE FROM preferences WHERE name = $1", name.as_str()));
        } else {
            self.run(sql!(upsert, name.as_str(), json(chosen)));
        }
    }

    pub fn set_profile_zone(&mut self, account: &ChatId, zone: &str) {
        self.new_version = true;
        let upsert = "INSERT INTO profile_zones (account, zone) VALUES ($1, $2) ON CONFLICT (account) DO UPDATE SET zone = $2";
        self.run(sql!(upsert, json(account), zone));
    }

    pub fn set_allowlisted(&mut self, stand: &ChatId, allowed: bool) {
        self.new_version = true;
        let upsert = "INSERT INTO allowlists (stand, allowed) VALUES ($1, $2) ON CONFLICT (stand) DO UPDATE SET allowed = $2";
        self.run(sql!(upsert, json(stand), allowed));
    }

    pub fn set_silent(&mut self, stand: &Entity, is_silent: bool) {
        self.new_version = true;
        for id in &stand.chat_ids {
            self.run(if is_silent {
                sql!("INSERT INTO silent_stands (stand) VALUES ($1) ON CONFLICT DO NOTHING", json(id))
            } else {
                sql!("DELETE FROM silent_stands WHERE stand = $1", json(id))
            });
        }
    }

    pub fn add_downtime(&mut self, Range { start, end }: Range<Timestamp>) {
        self.new_version = true;
        let upsert = "INSERT INTO downtimes (started_at, ended_at) VALUES ($1, $2) ON CONFLICT (started_at) DO UPDATE SET ended_at = $2";
        self.run(sql!(upsert, start, end));
    }

    pub fn lead_from(&mut self, url: &str) {
        self.run(sql!(
            "INSERT INTO leader (id, url) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET url = $1",
            url
        ));
    }
}
