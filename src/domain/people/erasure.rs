//! Takes one person out of a stored record, and leaves the record whole.
//!
//! Only whole values of named fields are matched. A login is never compared with a name, since one person's
//! name may be another's login.

use serde_json::{Map, Value};

use super::fact::Key;
use crate::domain::base::ids::UserId;
use crate::domain::base::text::small_digest;

#[derive(Default)]
pub struct Erasure {
    /// In lower case.
    pub logins: Vec<String>,
    /// Canonical names, exactly.
    pub names: Vec<String>,
    /// Every native id, each as the map writes it.
    pub ids: Vec<Key>,
    pub accounts: Vec<UserId>,
}

/// What a field holds, alone or in a list.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Login,
    /// Logins and teams, with commas between.
    Owners,
    Name,
    Account,
    ChatId,
    Key,
    /// However it was typed, it stood for them.
    Anything,
}

/// What an account's number becomes. It is the same at every read, so that its reviews still count.
pub fn pseudonym(account: UserId) -> UserId {
    UserId(-1 - small_digest(&Key::from(account).tombstone()))
}

impl Erasure {
    pub const NAME: &str = "forgotten";

    /// Text that a record which concerns them must hold, in lower case.
    pub fn needles(&self) -> Vec<String> {
        let texts =
            self.logins.iter().chain(&self.names).map(String::as_str).chain(self.ids.iter().map(Key::native));
        texts.map(str::to_lowercase).chain(self.accounts.iter().map(ToString::to_string)).collect()
    }

    /// Returns whether they were in it.
    pub fn apply(&self, record: &mut Value) -> bool {
        let changed = self.visit(record);
        // A direct conversation's id leads back to whom it was with.
        if changed && record.get("subjects").is_some() {
            (record["room"], record["message_id"]) = (Value::Null, Value::Null);
        }
        // A finding's words name only those whom its verdict names.
        if changed && let Some(Value::Array(findings)) = record.get_mut("findings") {
            for detail in findings.iter_mut().filter_map(|finding| finding.get_mut("detail")) {
                *detail = self.without_logins(detail.as_str().unwrap_or_default()).into();
            }
        }
        changed
    }

    fn visit(&self, value: &mut Value) -> bool {
        match value {
            Value::Array(items) => items.iter_mut().fold(false, |changed, item| self.visit(item) | changed),
            Value::Object(fields) => {
                let kinds: Vec<_> = fields.keys().map(|field| self.kind_of(field, fields)).collect();
                fields
                    .values_mut()
                    .zip(kinds)
                    .fold(false, |changed, (value, holds)| self.replace(value, holds) | changed)
            }
            _ => false,
        }
    }

    /// Some fields are told apart only by those beside them.
    fn kind_of(&self, field: &str, beside: &Map<String, Value>) -> Option<Holds> {
        let has = |other| beside.contains_key(other);
        let text = |other| beside.get(other).and_then(Value::as_str);
        let is_a_reason = has("reason") && !has("outcome");
        // Somebody with no GitHub account holds a request under their name.
        let login_or_name = |is_a_name| Some(if is_a_name { Holds::Name } else { Holds::Login });
        match field {
            "id" if has("login") => Some(Holds::Account),
            "id" if has("provider") => Some(Holds::ChatId),
            "login" => match beside.get("id").and_then(Value::as_i64) {
                Some(id) => login_or_name(id < 0 && self.accounts.contains(&UserId(id))),
                None => login_or_name(beside.get("pull").is_some_and(|subject| subject["repo"] == "request")),
            },
            "requested" if has("recipient") => match text("recipient") {
                Some(name) if !self.names.iter().any(|own| own == name) => None,
                Some(_) => Some(Holds::Anything),
                None => login_or_name(text("kind") != Some("ask")),
            },
            "author" if beside[field].is_number() => Some(Holds::Account),
            "pusher" | "reviewers" => Some(Holds::Account),
            "to" if has("at") && beside[field].is_array() => Some(Holds::Account),
            "by" | "from" | "to" if is_a_reason => Some(Holds::Login),
            "author" | "next" | "passed_by" | "blocker" | "untold" | "gone" | "requests" | "requested"
            | "pusher_login" | "holders" | "covers" | "added_by" => Some(Holds::Login),
            "of" | "label" | "owners" => Some(Holds::Owners),
            "by" | "from" | "to" | "recipient" | "stand" | "sender" | "senders" | "holder" | "agent" => {
                Some(Holds::Name)
            }
            "target" => Some(Holds::ChatId),
            "first" => Some(Holds::Key),
            _ => None,
        }
    }

    fn replace(&self, value: &mut Value, holds: Option<Holds>) -> bool {
        let new = match (&mut *value, holds) {
            (Value::Array(items), _) => {
                return items.iter_mut().fold(false, |changed, item| self.replace(item, holds) | changed);
            }
            (Value::Object(_), _) => return self.visit(value),
            (Value::Number(number), Some(Holds::Account)) => number
                .as_i64()
                .map(UserId)
                .filter(|id| self.accounts.contains(id))
                .map(|id| pseudonym(id).0.into()),
            (Value::String(text), Some(Holds::Owners)) => {
                Some(self.without_logins(text)).filter(|new| new != text).map(Value::from)
            }
            (Value::String(text), Some(holds)) => self.is_theirs(text, holds).then(|| Self::NAME.into()),
            _ => None,
        };
        new.map(|new| *value = new).is_some()
    }

    fn is_theirs(&self, text: &str, holds: Holds) -> bool {
        match holds {
            Holds::Login => self.is_login(text),
            Holds::Name => self.is_name(text),
            Holds::ChatId => {
                self.ids.iter().filter_map(Key::chat_id).any(|id| id.id == text || id.to_string() == text)
            }
            Holds::Key => self.ids.iter().any(|id| id.as_str() == text),
            Holds::Anything => true,
            Holds::Owners | Holds::Account => false,
        }
    }

    fn is_login(&self, text: &str) -> bool {
        self.logins.iter().any(|login| login.eq_ignore_ascii_case(text))
    }

    fn is_name(&self, text: &str) -> bool {
        self.names.iter().any(|name| name == text)
    }

    fn without_logins(&self, text: &str) -> String {
        let words = text
            .split_inclusive([' ', ','])
            .map(|word| word.split_at(word.trim_end_matches([' ', ',']).len()));
        words.flat_map(|(word, gap)| [if self.is_login(word) { Self::NAME } else { word }, gap]).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The roster's `kim`, who is `kim-w` on GitHub.
    fn kim() -> Erasure {
        let ids = ["discord:12", "github:kim-w"].map(|id| Key::parse(id).unwrap()).into();
        Erasure { logins: vec!["kim-w".into()], names: vec!["kim".into()], ids, accounts: vec![UserId(12)] }
    }

    #[test]
    fn a_part_of_a_value_or_a_field_that_names_nobody_is_left_alone() {
        let mut record = json!({
            "at": "2026-12-12T12:00:00Z", "number": 12, "title": "kim-w", "target": "user:120",
            "holder": { "id": 120, "login": "kim" }, "why": { "reason": "feedback", "by": ["kim"] },
            "responses": [{ "by": "kim-w", "at": "12" }],
        });
        let before = record.clone();
        assert!(!kim().apply(&mut record));
        assert_eq!(record, before);
    }

    #[test]
    fn each_way_of_naming_them_is_replaced() {
        let mut record = json!({
            "holder": { "id": 12, "login": "Kim-W" }, "said": { "provider": "discord", "id": "12" }, "by": "kim",
            "of": "ada, kim-w", "findings": [{ "detail": "kim-w was not told" }],
        });
        assert!(kim().apply(&mut record));
        let expected = json!({
            "holder": { "id": pseudonym(UserId(12)), "login": "forgotten" }, "said": { "provider": "discord", "id": "forgotten" },
            "by": "forgotten", "of": "ada, forgotten", "findings": [{ "detail": "forgotten was not told" }],
        });
        assert_eq!(record, expected);
    }
}
