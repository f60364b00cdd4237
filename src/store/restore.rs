//! A database that has gone back in time: how it is known, and what is held in it until the operator has looked.

use jiff::Timestamp;

use super::sql::{sql, time};
use super::{Changes, Error, Setting, Store};

pub(super) const MARK_AS_BACKUP: &str =
    "INSERT INTO settings (name, value) VALUES ('is_backup', 1) ON CONFLICT DO NOTHING";

/// How many credentials a restore has brought back, which may have been revoked since the backup.
#[derive(Clone, Copy, Default)]
pub struct Held {
    pub tokens: u32,
    pub sessions: u32,
}

impl Store {
    /// Whether it is a backup that no start has yet taken up.
    pub async fn is_backup(&self) -> Result<bool, Error> {
        Ok(self.setting("is_backup").await?.is_some())
    }

    /// It is at least this recent. `None` if it has never been used.
    pub async fn last_sign_of_life(&self) -> Result<Option<Timestamp>, Error> {
        let latest = sql!(
            "SELECT max(at) FROM (SELECT value AS at FROM settings WHERE name = $1
                                  UNION ALL SELECT max(created_at) FROM notices) AS signs",
            Setting::SweptAt.to_string()
        );
        let latest: Option<(Option<i64>,)> = self.db.first(latest).await?;
        Ok(latest.and_then(|(at,)| at).map(time))
    }

    pub async fn held(&self) -> Result<Held, Error> {
        let counts = sql!(
            "SELECT (SELECT count(*) FROM tokens WHERE digest LIKE 'held %'),
                    (SELECT count(*) FROM sessions WHERE key LIKE 'held %')"
        );
        let (tokens, sessions): (i64, i64) = self.db.first(counts).await?.unwrap_or_default();
        Ok(Held { tokens: tokens as u32, sessions: sessions as u32 })
    }

    pub async fn is_held(&self, digest: &str) -> Result<bool, Error> {
        let select = sql!("SELECT id FROM tokens WHERE digest = $1", format!("held {digest}"));
        Ok(self.db.first::<(String,)>(select).await?.is_some())
    }

    /// Moves the version on, so that every earlier copy is behind it.
    pub async fn next_version(&self) -> Result<i64, Error> {
        let bump = sql!("UPDATE settings SET value = value + 1 WHERE name = 'version' RETURNING value");
        Ok(self.db.returning(bump).await?.pop().map_or(0, |(version,)| version))
    }

    async fn setting(&self, name: &str) -> Result<Option<i64>, Error> {
        let select = sql!("SELECT value FROM settings WHERE name = $1", name);
        Ok(self.db.first(select).await?.map(|(value,)| value))
    }
}

impl Changes {
    pub fn mark_as_backup(&mut self) {
        self.run(sql!(MARK_AS_BACKUP));
    }

    /// The backup becomes the database. It knows nothing of what happened after `known_until`.
    pub fn take_up_backup(&mut self, known_until: Timestamp) {
        self.run(sql!("DELETE FROM settings WHERE name = 'is_backup'"));
        self.set(Setting::KnownUntil, Some(known_until));
        self.set(Setting::RestoredAt, Some(self.now));
        // Under another key no look-up can find them, whoever forgets to ask whether they are held.
        self.run(sql!(
            "UPDATE tokens SET digest = 'held ' || digest WHERE digest NOT LIKE 'revoked %' AND digest NOT LIKE 'held %'"
        ));
        self.run(sql!("UPDATE sessions SET key = 'held ' || key WHERE key NOT LIKE 'held %'"));
        self.run(sql!("DELETE FROM link_codes"));
    }

    /// A token that was revoked while it was held stays revoked.
    pub fn release_held(&mut self) {
        self.run(sql!("UPDATE tokens SET digest = replace(digest, 'held ', '') WHERE digest LIKE '%held %'"));
        self.run(sql!("UPDATE sessions SET key = replace(key, 'held ', '') WHERE key LIKE 'held %'"));
    }
}
