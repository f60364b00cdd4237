//! The JSON Schemas in `docs/schemas/`, made from the same declarations that read the files.

use super::roster::{Booked, Holiday};
use crate::domain::base::hours::Daily;
use crate::domain::base::policy::Bots;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use secrecy::SecretString;
use serde_json::{Map, Value, json};
use strum::VariantArray;
use url::Url;

use super::Database;
use super::document::{Apart, At, Example, Named, Table};
use super::secret::{AdminToken, OwnUrl, PrivateKey, Token};
use super::values::{Count, GitHubId, NAME_LIMIT, Period, TEXT_LIMIT};
use crate::domain::base::hours::Hours;
use crate::domain::base::ids::{Login, Name, RoomName};
use crate::domain::base::policy::{
    BranchPattern, CheckRun, Notify, RepoPattern, SelfLink, Solicit, StaleWhen,
};
use crate::domain::base::provider::Provider;
use crate::domain::people::owned::Owned;
use crate::domain::people::roster::{Audience, Role};

/// A schema describes the tidy spelling of a value. The reader forgives more.
pub trait Described {
    fn schema() -> Value;
}

macro_rules! describe {
    ($($($kind:ty),+ => $schema:expr;)+) => {$($(
        impl Described for $kind {
            fn schema() -> Value {
                $schema
            }
        }
    )+)+};
}

describe! {
    bool => json!({ "type": "boolean" });
    String, PathBuf, SocketAddr, TimeZone, Hours, Daily, Holiday => json!({ "type": "string", "minLength": 1, "maxLength": TEXT_LIMIT });
    Name, RoomName, BranchPattern => json!({ "type": "string", "minLength": 1, "maxLength": NAME_LIMIT });
    Login => json!({ "type": "string", "pattern": r"^@?[A-Za-z0-9_-]+(\[bot\])?$" });
    RepoPattern => json!({ "type": "string", "pattern": "^[A-Za-z0-9_.*?-]+/[A-Za-z0-9_.*?-]+$" });
    Owned => json!({ "type": "string", "pattern": "^[A-Za-z0-9_.*?-]+/[A-Za-z0-9_.*?-]+(:.+)?$" });
    Url => json!({ "type": "string", "pattern": "^https?://" });
    Date => json!({ "type": "string", "format": "date" });
    Booked => json!({ "type": "object", "properties": { "from": Date::schema(), "until": Date::schema() }, "required": ["from", "until"], "additionalProperties": false });
    GitHubId => json!({ "type": "integer", "minimum": 1 });
    SecretString, Token, AdminToken, PrivateKey, OwnUrl, Database => secret();
    Audience, Bots, CheckRun, Notify, Role, SelfLink, Solicit, StaleWhen => json!({ "type": "string", "enum": Self::VARIANTS.iter().map(Self::to_string).collect::<Vec<_>>() });
}

fn secret() -> Value {
    let from = |source: &str| {
        json!({
            "type": "object",
            "properties": { source: { "type": "string" } },
            "required": [source],
            "additionalProperties": false,
        })
    };
    json!({ "oneOf": [{ "type": "string" }, from("env"), from("file")] })
}

pub fn id(provider: Provider) -> Value {
    match provider {
        Provider::Matrix => json!({ "type": "string", "pattern": r"^[@!]\S+$" }),
        Provider::Discord => json!({ "type": ["string", "integer"], "pattern": "^[1-9][0-9]*$" }),
        Provider::Slack => json!({ "type": "string", "pattern": "^[UWCGD][A-Z0-9]{2,31}$" }),
    }
}

impl<const MIN: u32, const MAX: u32> Described for Count<MIN, MAX> {
    fn schema() -> Value {
        json!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

impl<const MIN_MS: u64, const MAX_DAYS: u64> Described for Period<MIN_MS, MAX_DAYS> {
    fn schema() -> Value {
        json!({ "type": "string", "pattern": "^([0-9.]+ ?[a-z]+ ?)+$" })
    }
}

impl<T: Described> Described for Vec<T> {
    fn schema() -> Value {
        let item = T::schema();
        let list = json!({ "type": "array", "items": item });
        if item.get("properties").is_some() { list } else { json!({ "oneOf": [list, item] }) }
    }
}

impl<T: Described> Described for Named<T> {
    fn schema() -> Value {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }
}

impl<T: Described> Described for At<T> {
    fn schema() -> Value {
        T::schema()
    }
}

impl<T: Described> Described for Apart<T> {
    fn schema() -> Value {
        T::schema()
    }
}

impl<T: Table> Described for T {
    fn schema() -> Value {
        let mut properties = Map::new();
        for key in T::keys() {
            let mut schema = (key.schema)();
            schema["description"] = key.about.into();
            if let Example::Default(default) = key.example {
                schema["default"] = json!(default());
            }
            properties.insert(key.name.to_owned(), schema);
        }
        let required: Vec<_> = T::keys().into_iter().filter(|key| key.required).map(|key| key.name).collect();
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }
}

#[test]
fn the_published_schemas_are_current() {
    for (name, mut schema) in [("standcall", super::settings::schema()), ("roster", super::roster::schema())]
    {
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = format!("{name}.toml").into();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/schemas/{name}.schema.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
        }
        let published: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        assert!(
            published == schema,
            "{name}.schema.json is stale: run `UPDATE_SCHEMAS=1 cargo test schemas`"
        );
    }
}
