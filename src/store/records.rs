//! Every column that holds a record which may name somebody, with the record's type.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::db::Db;
use super::pulls::Published;
use super::rows::{Column, Key};
use super::{Discussion, LinkTarget, Session, Unsettled, Wake};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::instruction::Instruction;
use crate::domain::asks::ledger::Response;
use crate::domain::asks::request::Request;
use crate::domain::base::provider::ChatId;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::messaging::notice::{Bulletin, Notice};
use crate::domain::people::correction::Corrected;
use crate::domain::people::erasure::Erasure;
use crate::domain::people::fact::Fact;
use crate::domain::review::reading::Tracked;
use crate::domain::review::snapshot::Merge;
use crate::domain::review::verdict::{Decision, Verdict};

/// Gives a row's JSON without somebody, if they are in it.
type Erase = fn(&Db, &Erasure, &str) -> Option<Value>;

pub struct Record {
    pub column: Column,
    pub erase: Erase,
    pub fate: Fate,
}

/// What becomes of a row that names somebody who is forgotten.
pub enum Fate {
    Rewritten,
    Deleted,
}

const ID: Key = Key::Text("id");
const KEY: Key = Key::Text("key");

pub const SNAPSHOTS: Column = column("pulls", Key::Pull, "body");

pub const RECORDS: &[Record] = &[
    rewritten(SNAPSHOTS, by_types::<Tracked>),
    rewritten(column("pulls", Key::Pull, "verdict"), by_types::<Verdict>),
    rewritten(column("pulls", Key::Pull, "published"), by_types::<Published>),
    rewritten(column("merges", Key::Pull, "body"), by_types::<Merge>),
    rewritten(column("requests", Key::Number("number"), "body"), by_types::<Request>),
    rewritten(column("asks", ID, "body"), by_types::<Ask>),
    rewritten(column("responses", ID, "body"), by_types::<Response>),
    rewritten(column("decisions", ID, "body"), by_types::<Decision>),
    rewritten(column("notices", ID, "body"), by_types::<Notice>),
    rewritten(column("audit", ID, "body"), audit_entry),
    deleted(column("relays", KEY, "notice"), by_types::<Notice>),
    deleted(column("relays", KEY, "result"), audit_entry),
    deleted(column("instructions", ID, "body"), by_types::<Instruction>),
    deleted(column("bulletins", ID, "body"), by_types::<Bulletin>),
    deleted(column("discussions", KEY, "body"), by_types::<Discussion>),
    deleted(column("inbox", ID, "body"), by_types::<Wake>),
    deleted(column("alerts", KEY, "body"), by_types::<Alert>),
    deleted(column("sessions", KEY, "body"), by_types::<Session>),
    deleted(column("link_codes", Key::Text("digest"), "body"), by_types::<LinkTarget>),
    deleted(column("allowlists", Key::Text("stand"), "stand"), by_types::<ChatId>),
    deleted(column("silent_stands", Key::Text("stand"), "stand"), by_types::<ChatId>),
    deleted(column("profile_zones", Key::Text("account"), "account"), by_types::<ChatId>),
    deleted(column("stand_tests", Key::Text("stand"), "stand"), by_types::<ChatId>),
    deleted(column("unsettled", Key::Text("message"), "body"), by_types::<Unsettled>),
    deleted(column("facts", ID, "body"), by_types::<Fact>),
    // Undoing one could bring them back.
    deleted(column("corrections", ID, "body"), by_types::<Corrected>),
];

/// The other columns that may be the only one to name somebody.
pub const ALSO_NAMING: &[Column] = &[
    column("pins", Key::Text("folded_login"), "folded_login"),
    column("pins", Key::Text("folded_login"), "CAST(user_id AS TEXT)"),
    column("aliases", Key::Text("kind || ' ' || alias"), "alias"),
    column("aliases", Key::Text("kind || ' ' || alias"), "CAST(id AS TEXT)"),
    column("team_members", Key::Text("team || ' ' || folded_login"), "folded_login"),
    column("team_members", Key::Text("team || ' ' || folded_login"), "CAST(user_id AS TEXT)"),
    column("preferences", Key::Text("name"), "name"),
    column("tokens", ID, "body"),
];

const fn column(table: &'static str, key: Key, name: &'static str) -> Column {
    Column { table, key, name }
}

const fn rewritten(column: Column, erase: Erase) -> Record {
    Record { column, erase, fate: Fate::Rewritten }
}

const fn deleted(column: Column, erase: Erase) -> Record {
    Record { column, erase, fate: Fate::Deleted }
}

fn by_types<T: Serialize + DeserializeOwned>(db: &Db, erasure: &Erasure, json: &str) -> Option<Value> {
    erasure.json_without_them(&db.read::<T>(json)?)
}

fn audit_entry(db: &Db, erasure: &Erasure, json: &str) -> Option<Value> {
    let mut entry: AuditEntry = db.read(json)?;
    if !entry.erase(erasure) {
        return None;
    }
    serde_json::to_value(entry).ok()
}
