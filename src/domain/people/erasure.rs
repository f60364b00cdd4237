//! Takes one person out of a record, and leaves the record whole.
//!
//! Values are found by their types (see [`Personal`]), so a new field or variant needs nothing here. A login is
//! never compared with a name, since one person's name may be another's login.

mod walk;

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::walk::Walk;
use super::fact::Key;
use crate::domain::base::ids::{Login, UserId};
use crate::domain::base::personal::Personal;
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

/// What an account's number becomes. It is the same at every read, so that its reviews still count.
pub fn pseudonym(account: UserId) -> UserId {
    UserId(-1 - small_digest(&Key::from(account).tombstone()))
}

impl Erasure {
    pub const NAME: &str = "forgotten";

    /// The JSON of a record that names them holds one of these, in lower case.
    pub fn needles(&self) -> Vec<String> {
        let texts =
            self.logins.iter().chain(&self.names).map(String::as_str).chain(self.ids.iter().map(Key::native));
        let in_json = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#).to_lowercase();
        texts.map(in_json).chain(self.accounts.iter().map(ToString::to_string)).collect()
    }

    /// Returns whether they were in it.
    pub fn apply<T: Serialize + DeserializeOwned>(&self, record: &mut T) -> bool {
        let Some(without_them) = self.json_without_them(record) else { return false };
        *record = serde_json::from_value(without_them).expect("an erasure changes no value's type");
        true
    }

    /// `None` if they are not in it.
    pub fn json_without_them(&self, record: &impl Serialize) -> Option<Value> {
        let is_found = Cell::new(false);
        let visit = |kind: Personal, value: &mut Value| {
            if let Some(new) = self.replacement(kind, value) {
                *value = new;
                is_found.set(true);
            }
        };
        let json = record.serialize(Walk(&visit)).expect("a record is plain data");
        is_found.get().then_some(json)
    }

    fn replacement(&self, kind: Personal, value: &Value) -> Option<Value> {
        let text = value.as_str().unwrap_or_default();
        let is_theirs = match kind {
            Personal::UserId => {
                let account = UserId(value.as_i64()?);
                return self.accounts.contains(&account).then(|| pseudonym(account).0.into());
            }
            Personal::ChatId => {
                let mut id = value.clone();
                id["id"] = Self::NAME.into();
                return self
                    .is_key(&format!("{}:{}", value["provider"].as_str()?, value["id"].as_str()?))
                    .then_some(id);
            }
            Personal::AmongWords => {
                let new = self.without_logins(text);
                return (new != text).then(|| new.into());
            }
            Personal::Login => self.is_login(text) || (self.is_name(text) && Login::typed(text).is_none()),
            Personal::LoginOrName => self.logins.is_empty() && self.is_name(text),
            Personal::Name => self.is_name(text),
            Personal::Key => self.is_key(text),
        };
        is_theirs.then(|| Self::NAME.into())
    }

    pub fn is_login(&self, text: &str) -> bool {
        self.logins.iter().any(|login| login.eq_ignore_ascii_case(text))
    }

    pub fn is_name(&self, text: &str) -> bool {
        self.names.iter().any(|name| name == text)
    }

    /// With its provider, or as the bare id of a chat account.
    pub fn is_chat_id(&self, text: &str) -> bool {
        self.ids.iter().filter_map(Key::chat_id).any(|id| id.id == text || id.to_string() == text)
    }

    fn is_key(&self, text: &str) -> bool {
        self.ids.iter().any(|id| id.as_str() == text)
            || text.strip_prefix("name:").is_some_and(|name| self.is_name(name))
    }

    fn without_logins(&self, text: &str) -> String {
        let mut scrubbed = String::new();
        for piece in text.split_inclusive([' ', ',']) {
            let (word, gap) = piece.split_at(piece.trim_end_matches([' ', ',', '.', ':', ';']).len());
            scrubbed.push_str(if self.is_login(word) { Self::NAME } else { word });
            scrubbed.push_str(gap);
        }
        scrubbed
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;
    use serde_json::json;

    use super::*;
    use crate::domain::base::account::{Account, Holder, HolderId};
    use crate::domain::base::ids::Name;
    use crate::domain::base::personal;
    use crate::domain::base::provider::ChatId;

    /// The roster's `kim`, who is `kim-w` on GitHub.
    fn kim() -> Erasure {
        let ids = ["discord:12", "github:kim-w"].map(|id| Key::parse(id).unwrap()).into();
        let accounts = vec![UserId(12), UserId(HolderId::named(&"kim".into()).into())];
        Erasure { logins: vec!["kim-w".into()], names: vec!["kim".into()], ids, accounts }
    }

    /// A record of a kind that the erasure has never heard of.
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Novel {
        Deed {
            title: String,
            number: u32,
            doers: Vec<Option<Login>>,
            thanks: BTreeMap<Login, Name>,
            holders: Vec<Holder>,
            heard_by: (ChatId, Key),
            #[serde(serialize_with = "personal::among_words")]
            detail: Option<String>,
            #[serde(flatten)]
            account: Account,
        },
    }

    fn erased(record: &Value) -> Option<Value> {
        kim().json_without_them(&serde_json::from_value::<Novel>(record.clone()).unwrap())
    }

    #[test]
    fn a_part_of_a_value_or_a_value_of_another_type_is_left_alone() {
        let record = json!({
            "kind": "deed", "title": "kim-w", "number": 12, "doers": ["kim", "kim-ww"], "thanks": { "kim": "kim-w" },
            "holders": [{ "id": 120, "login": "kim", "bot": false }, { "id": -7, "login": "kim-w", "bot": false }],
            "heard_by": [{ "provider": "discord", "id": "120" }, "slack:12"], "detail": "kim, not kim-wu",
            "id": 1, "login": "kim", "bot": false,
        });
        assert_eq!(erased(&record), None);
    }

    #[test]
    fn each_way_of_naming_them_is_replaced_in_a_record_of_any_kind() {
        let by_name = UserId(HolderId::named(&"kim".into()).into());
        let record = json!({
            "kind": "deed", "title": "", "number": 1, "doers": ["Kim-W", null, "ada"], "thanks": { "kim-w": "kim" },
            "holders": [{ "id": 12, "login": "kim-w", "bot": false }, { "id": by_name, "login": "kim", "bot": false }],
            "heard_by": [{ "provider": "discord", "id": "12" }, "name:kim"], "detail": "ada, kim-w and kim-w.",
            "id": 12, "login": "kim-w", "bot": false,
        });
        let (id, gone) = (pseudonym(UserId(12)), Erasure::NAME);
        let expected = json!({
            "kind": "deed", "title": "", "number": 1, "doers": [gone, null, "ada"], "thanks": { gone: gone },
            "holders": [{ "id": id, "login": gone, "bot": false }, { "id": pseudonym(by_name), "login": gone, "bot": false }],
            "heard_by": [{ "provider": "discord", "id": gone }, gone], "detail": "ada, forgotten and forgotten.",
            "id": id, "login": gone, "bot": false,
        });
        assert_eq!(erased(&record), Some(expected));
    }
}
