//! Reads the keys that `domain/base/policy_keys.rs` declares.

use std::time::Duration;

use crate::config::document::{Absence, Example, Fields, Key, Table};
use crate::config::form::Kind;
use crate::config::roster::comments::text_of;
use crate::config::values::{Count, DAY_MS, Period};
use crate::domain::base::ids::{Login, RoomName};
use crate::domain::base::policy::{
    Bots, CheckRun, Notify, Overrides, Policy, Solicit, StaleWhen, StatusComments,
};
use crate::domain::base::policy_keys::policy_keys;

/// `[policy]`, or one entry of `[[repos]]`.
pub struct PolicyKeys(pub Overrides);

macro_rules! declare {
    ($($(#[doc = $about:literal])+ $key:ident: $kind:ty = $default:expr, read as $reader:ty $(, like $example:literal)?;)+) => {
        #[allow(non_upper_case_globals)]
        impl PolicyKeys {
            $(const $key: &'static Key = &Key {
                name: stringify!($key),
                about: concat!($($about),+).trim_ascii(),
                example: example!($key $($example)?),
                absence: Absence::MeansNone,
                #[cfg(test)]
                schema: <$reader as crate::config::schema::Described>::schema,
            };)+
        }

        impl Table for PolicyKeys {
            fn keys() -> Vec<&'static Key> {
                vec![$(Self::$key),+]
            }

            fn take(fields: &Fields) -> Self {
                Self(Overrides { $($key: fields.get::<$reader>(Self::$key).map(Into::into),)+ })
            }
        }
    };
}

macro_rules! example {
    ($key:ident $example:literal) => {
        Example::Typed($example)
    };
    ($key:ident) => {
        Example::Default(|| Policy::default().$key.typed())
    };
}

policy_keys!(declare);

/// A key, for a form.
pub struct PolicyKey {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
    /// As it would be typed into a form. Blank if there is none.
    pub default: String,
}

pub fn described_keys() -> Vec<PolicyKey> {
    let describe = |key: &'static Key| {
        let (typed, is_default) = match key.example {
            Example::Default(default) => (default().to_string(), true),
            Example::Typed(example) => (example.to_owned(), false),
        };
        let value: toml_edit::Value = typed.parse().expect("an example is TOML");
        let kind = match value {
            toml_edit::Value::Integer(_) => Kind::Number,
            toml_edit::Value::Boolean(_) => Kind::Flag,
            toml_edit::Value::Array(_) => Kind::List,
            _ => Kind::Text,
        };
        let default = if is_default { text_of(&value) } else { String::new() };
        PolicyKey { name: key.name, about: key.about, kind, default }
    };
    PolicyKeys::keys().into_iter().map(describe).collect()
}

/// A default, as somebody would type it.
trait Typed {
    fn typed(self) -> toml::Value;
}

macro_rules! typed {
    ($($($kind:ty),+ => $convert:expr;)+) => {$($(
        impl Typed for $kind {
            fn typed(self) -> toml::Value {
                $convert(self).into()
            }
        }
    )+)+};
}

typed! {
    bool, u32, Vec<String> => std::convert::identity;
    Bots, CheckRun, Notify, Solicit, StaleWhen, StatusComments => |choice: Self| choice.to_string();
    Duration => in_the_largest_unit;
}

fn in_the_largest_unit(period: Duration) -> String {
    let length = period.as_millis() as u64;
    for (unit, milliseconds) in [("d", DAY_MS), ("h", 3_600_000), ("m", 60_000), ("s", 1000)] {
        if length.is_multiple_of(milliseconds) {
            return format!("{}{unit}", length / milliseconds);
        }
    }
    format!("{length}ms")
}
