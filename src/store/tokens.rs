//! Agents' tokens, and the codes that link a chat account. Only a digest of each is kept.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::account::Account;
use crate::domain::people::token::Token;

/// Whom a code links a chat account to.
#[derive(Serialize, Deserialize)]
pub struct LinkTarget {
    pub account: Account,
    /// As their Stand, and not as themselves.
    pub stand: bool,
}

impl Store {
    pub async fn token(&self, digest: &str) -> Result<Option<Token>, Error> {
        Ok(self
            .db
            .first(sql!("SELECT body FROM tokens WHERE digest = $1", digest))
            .await?
            .map(|(Json(token),)| token))
    }

    pub async fn is_revoked(&self, digest: &str) -> Result<bool, Error> {
        Ok(self
            .db
            .first::<(String,)>(sql!("SELECT id FROM tokens WHERE digest = $1", format!("revoked {digest}")))
            .await?
            .is_some())
    }

    pub async fn tokens(&self) -> Result<Vec<Token>, Error> {
        Ok(self
            .db
            .all(sql!("SELECT body FROM tokens WHERE digest NOT LIKE 'revoked %' ORDER BY id"))
            .await?
            .into_iter()
            .map(|(Json(token),)| token)
            .collect())
    }

    pub async fn link_target(&self, digest: &str, now: Timestamp) -> Result<Option<LinkTarget>, Error> {
        let live = sql!("SELECT body FROM link_codes WHERE digest = $1 AND expires_at > $2", digest, now);
        Ok(self.db.first(live).await?.map(|(Json(target),)| target))
    }
}

impl Changes {
    pub fn add_token(&mut self, digest: &str, token: &Token) {
        self.run(sql!(
            "INSERT INTO tokens (id, digest, body) VALUES ($1, $2, $3)",
            token.id.as_str(),
            digest,
            json(token)
        ));
    }

    /// Only its digest is kept, so that whoever still sends it can be told why it fails.
    pub fn revoke_token(&mut self, id: &str) {
        self.run(sql!("UPDATE tokens SET digest = 'revoked ' || digest, body = '{}' WHERE id = $1 AND digest NOT LIKE 'revoked %'", id));
    }

    /// It replaces any earlier code of that account.
    pub fn add_link_code(&mut self, digest: &str, target: &LinkTarget, expires_at: Timestamp) {
        let upsert = "INSERT INTO link_codes (user_id, digest, expires_at, body) VALUES ($1, $2, $3, $4)
            ON CONFLICT (user_id) DO UPDATE SET digest = $2, expires_at = $3, body = $4";
        self.run(sql!(upsert, target.account.id, digest, expires_at, json(target)));
    }

    /// Commits only if nobody has used it before.
    pub fn use_link_code(&mut self, digest: &str) {
        self.require(sql!("DELETE FROM link_codes WHERE digest = $1", digest));
    }
}
