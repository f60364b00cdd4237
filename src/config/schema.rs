//! The JSON Schemas in `docs/schemas/`, made from the same declarations that read the files.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use secrecy::SecretString;
use serde_json::{Map, Value, json};
use strum::VariantArray;
use url::Url;

use super::Database;
use super::document::{Absence, Apart, At, Example, Key, Named, OneOrMore, Table};
use super::roster::{Booked, Holiday};
use super::secret::{AdminToken, OwnUrl, PrivateKey, Token};
use super::values::{Count, GitHubId, NAME_LIMIT, Period, TEXT_LIMIT};
use crate::domain::base::hours::{Daily, Hours};
use crate::domain::base::ids::{Login, Name, RoomName};
use crate::domain::base::policy::{
    Bots, BranchPattern, CheckRun, Notify, RepoPattern, SelfLink, Solicit, StaleWhen, StatusComments,
};
use crate::domain::base::provider::Provider;
use crate::domain::people::owned::Owned;
use crate::domain::people::roster::{Audience, Role};

/// A schema describes the tidy spelling of a value. The reader forgives more. Its title says it in words.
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
    bool => json!({ "title": "`true` or `false`", "type": "boolean" });
    String => text("text", TEXT_LIMIT);
    PathBuf => text("a path", TEXT_LIMIT);
    SocketAddr => text("`address:port`", TEXT_LIMIT);
    TimeZone => text("a zone such as `Europe/Paris`", TEXT_LIMIT);
    Hours => text("days and times, such as `Mon-Fri 09:00-18:00`", TEXT_LIMIT);
    Daily => text("a time, such as `09:00` or `Mon-Fri 09:00`", TEXT_LIMIT);
    Holiday => text("a date or a file", TEXT_LIMIT);
    Name => text("a name", NAME_LIMIT);
    RoomName => text("a room's name", NAME_LIMIT);
    BranchPattern => text("a branch such as `release/*`", NAME_LIMIT);
    Login => matching("a login", r"^@?[A-Za-z0-9_-]+(\[bot\])?$");
    RepoPattern => matching("`acme/api` or `acme/*`", "^[A-Za-z0-9_.*?-]+/[A-Za-z0-9_.*?-]+$");
    Owned => matching("`acme/api` or `acme/api:/src/`", "^[A-Za-z0-9_.*?-]+/[A-Za-z0-9_.*?-]+(:.+)?$");
    Url => matching("a URL", "^https?://");
    Date => json!({ "title": "a date", "type": "string", "format": "date" });
    Booked => json!({ "title": "a table", "type": "object", "properties": { "from": Date::schema(), "until": Date::schema() }, "required": ["from", "until"], "additionalProperties": false });
    GitHubId => json!({ "title": "a number", "type": "integer", "minimum": 1 });
    SecretString, Token, AdminToken, PrivateKey, OwnUrl, Database => secret();
    Audience, Bots, CheckRun, Notify, Role, SelfLink, Solicit, StaleWhen, StatusComments => one_of(Self::VARIANTS);
}

fn text(title: &str, longest: usize) -> Value {
    json!({ "title": title, "type": "string", "minLength": 1, "maxLength": longest })
}

fn matching(title: &str, pattern: &str) -> Value {
    json!({ "title": title, "type": "string", "pattern": pattern })
}

fn one_of(choices: &[impl ToString]) -> Value {
    let choices: Vec<_> = choices.iter().map(ToString::to_string).collect();
    json!({ "title": format!("`{}`", choices.join("`, `")), "type": "string", "enum": choices })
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
    json!({ "title": "a secret", "oneOf": [{ "type": "string" }, from("env"), from("file")] })
}

pub fn id(provider: Provider) -> Value {
    match provider {
        Provider::Matrix => matching("an id", r"^[@!]\S+$"),
        Provider::Discord => {
            json!({ "title": "an id", "type": ["string", "integer"], "pattern": "^[1-9][0-9]*$" })
        }
        Provider::Slack => matching("an id", "^[UWCGD][A-Z0-9]{2,31}$"),
    }
}

impl<const MIN: u32, const MAX: u32> Described for Count<MIN, MAX> {
    fn schema() -> Value {
        json!({ "title": format!("{MIN} to {MAX}"), "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

impl<const MIN_MS: u64, const MAX_DAYS: u64> Described for Period<MIN_MS, MAX_DAYS> {
    fn schema() -> Value {
        let shortest = humantime::format_duration(std::time::Duration::from_millis(MIN_MS));
        let shortest = shortest.to_string().replace("day", "d");
        matching(&format!("`{shortest}` to `{MAX_DAYS}d`"), "^([0-9.]+ ?[a-z]+ ?)+$")
    }
}

impl<T: Described> Described for Vec<T> {
    fn schema() -> Value {
        let item = T::schema();
        let list = json!({ "type": "array", "items": item });
        if item.get("properties").is_some() {
            return list;
        }
        json!({ "title": format!("list: {}", item["title"].as_str().unwrap()), "oneOf": [list, item] })
    }
}

impl<T: Described> Described for OneOrMore<T> {
    fn schema() -> Value {
        Vec::<T>::schema()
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
            if let Some(default) = default_of(key) {
                schema["default"] = json!(default);
            }
            properties.insert(key.name.to_owned(), schema);
        }
        let required: Vec<_> = T::keys()
            .into_iter()
            .filter(|key| key.absence == Absence::IsAFault)
            .map(|key| key.name)
            .collect();
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }
}

pub fn default_of(key: &Key) -> Option<toml::Value> {
    match key.example {
        Example::Default(default) => Some(default()),
        Example::Typed(text) => (key.absence == Absence::MeansItsExample).then(|| text.parse().unwrap()),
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
