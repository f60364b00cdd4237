//! The old shapes of facts, tokens, sessions, preferences and discussions.

use jiff::Timestamp;
use serde_json::Value;

use super::rewrite::{Key, Rewrite, fill};
use crate::domain::people::correction::Corrected;
use crate::domain::people::fact::{self, Fact, Scope};
use crate::domain::people::map::Map;
use crate::domain::people::token::Binding;
use crate::store::sql::{Json, json, sql};
use crate::store::{Changes, Error, Store};

pub const REWRITES: &[Rewrite] = &[
    Rewrite {
        table: "discussions",
        key: Key::Text("key"),
        column: "body",
        change: |discussion| fill(discussion, "tie_break", Value::Null),
    },
    Rewrite { table: "corrections", key: Key::Text("id"), column: "body", change: correction },
    Rewrite {
        table: "preferences",
        key: Key::Text("name"),
        column: "body",
        change: |chosen| fill(chosen, "not_picked", false),
    },
    Rewrite { table: "sessions", key: Key::Text("key"), column: "body", change: session },
];

/// One without an account was the admin token's.
fn session(body: &mut Value) {
    fill(body, "guest", false);
    let kind = if body["account"].is_null() { "admin" } else { "github" };
    fill(body, "by", kind);
}

fn correction(body: &mut Value) {
    let Ok(mut corrected) = serde_json::from_value::<Corrected>(body.clone()) else { return };
    for fact in corrected.added.iter_mut().chain(&mut corrected.removed) {
        *fact = with_checked_keys(fact.clone());
    }
    *body = serde_json::json!(corrected);
}

/// `slack:` once took any text. What is no id of Slack's moves to `slack_name:`, where it can still be named.
fn checked(key: &fact::Key) -> fact::Key {
    match key.on("slack") {
        Some(text) if key.chat_id().is_none() && key.room_id().is_none() => {
            fact::Key::parse(&format!("slack_name:{text}")).unwrap_or_else(|| key.clone())
        }
        _ => key.clone(),
    }
}

fn with_checked_keys(mut fact: Fact) -> Fact {
    fact.subject = checked(&fact.subject);
    if let Some(target) = fact.target() {
        fact.object = checked(&target).to_string();
    }
    if let Scope::Room(room) = &mut fact.scope {
        *room = checked(room);
    }
    fact
}

impl Store {
    /// A fact's id follows from its keys, so this is more than a new body.
    pub(super) async fn check_slack_keys(&self, now: Timestamp) -> Result<(), Error> {
        let rows: Vec<(Json<Fact>,)> =
            self.db.all(sql!("SELECT body FROM facts WHERE body LIKE '%slack:%'")).await?;
        let mut changes = Changes::at(now);
        for (Json(old),) in rows {
            let new = with_checked_keys(old.clone());
            if new != old {
                changes.drop_fact(&old);
                changes.save_fact(&new, true);
            }
        }
        self.commit(changes).await
    }

    /// A token of format 1 named only its agent. Tying it to whoever has that name takes the roster,
    /// so this part of the upgrade runs once that has been read.
    pub async fn bind_old_tokens(&self, map: &Map, changes: &mut Changes) -> Result<(), Error> {
        let rows: Vec<(String, Json<Value>)> = self.db.all(sql!("SELECT id, body FROM tokens")).await?;
        for (id, Json(mut token)) in rows {
            // A revoked token names nobody.
            let Some(name) = token["agent"].as_str() else { continue };
            if !token["made_for"].is_null() {
                continue;
            }
            let binding = map.named(&name.into()).map_or(Binding::Nobody, |agent| Binding::to(map, agent));
            token["made_for"] = serde_json::json!(binding);
            changes.run(sql!("UPDATE tokens SET body = $2 WHERE id = $1 AND body <> '{}'", id, json(&token)));
        }
        Ok(())
    }
}
