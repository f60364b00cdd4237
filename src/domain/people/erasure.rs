//! Takes one person out of a stored record, and leaves the record whole.

use serde_json::Value;

use super::fact::Key;
use crate::domain::base::ids::UserId;
use crate::domain::base::text::small_digest;

/// Fields whose value is a login or a name, or a list of them.
const NAMING: [&str; 19] = [
    "login",
    "author",
    "by",
    "from",
    "to",
    "of",
    "next",
    "passed_by",
    "requested",
    "recipient",
    "blocker",
    "untold",
    "gone",
    "requests",
    "stand",
    "sender",
    "senders",
    "holder",
    "agent",
];
/// Fields that may have a login among other words.
const PROSE: [&str; 4] = ["detail", "label", "of", "owners"];
/// Fields whose value is an account's number, or a list of them.
const NUMBERING: [&str; 3] = ["pusher", "author", "reviewers"];

#[derive(Default)]
pub struct Erasure {
    /// Logins and canonical names, in lower case.
    pub names: Vec<String>,
    pub chat_ids: Vec<String>,
    pub accounts: Vec<UserId>,
}

/// What an account's number becomes. It is the same at every read, so that its reviews still count.
pub fn pseudonym(account: UserId) -> UserId {
    UserId(-1 - small_digest(&Key::from(account).tombstone()))
}

impl Erasure {
    pub const NAME: &str = "forgotten";

    /// Text that a record which concerns them must hold.
    pub fn needles(&self) -> Vec<String> {
        let chat_ids = self.chat_ids.iter().map(|id| id.to_lowercase());
        self.names
            .iter()
            .cloned()
            .chain(chat_ids)
            .chain(self.accounts.iter().map(ToString::to_string))
            .collect()
    }

    /// Returns whether they were in it.
    pub fn apply(&self, record: &mut Value) -> bool {
        let changed = self.visit("", record);
        // A direct conversation's id leads back to whom it was with.
        if changed && record.get("subjects").is_some() {
            (record["room"], record["message_id"]) = (Value::Null, Value::Null);
        }
        changed
    }

    fn visit(&self, field: &str, value: &mut Value) -> bool {
        match value {
            Value::Array(items) => {
                items.iter_mut().map(|item| self.visit(field, item)).filter(|changed| *changed).count() > 0
            }
            Value::Object(fields) => {
                let is_account = fields.contains_key("login");
                let visit = |(name, value): (&String, &mut Value)| {
                    self.visit(if is_account && name == "id" { "pusher" } else { name }, value)
                };
                fields.iter_mut().map(visit).filter(|changed| *changed).count() > 0
            }
            Value::Number(number) => {
                let theirs = number
                    .as_i64()
                    .map(UserId)
                    .filter(|id| NUMBERING.contains(&field) && self.accounts.contains(id));
                theirs.map(|id| *number = pseudonym(id).0.into()).is_some()
            }
            Value::String(text) => self.rewrite(field, text).map(|new| *text = new).is_some(),
            _ => false,
        }
    }

    fn rewrite(&self, field: &str, text: &str) -> Option<String> {
        let is_name = |word: &str| self.names.contains(&word.to_lowercase());
        if (NAMING.contains(&field) && is_name(text)) || self.chat_ids.iter().any(|id| text.contains(id)) {
            return Some(Self::NAME.to_owned());
        }
        let words =
            || text.split_inclusive([' ', ',']).map(|it| it.split_at(it.trim_end_matches([' ', ',']).len()));
        (PROSE.contains(&field) && words().any(|(word, _)| is_name(word))).then(|| {
            words().flat_map(|(word, gap)| [if is_name(word) { Self::NAME } else { word }, gap]).collect()
        })
    }
}
