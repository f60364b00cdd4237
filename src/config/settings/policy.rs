//! Reads the keys that `domain/base/policy_keys.rs` declares.

use std::time::Duration;

use crate::config::document::{Example, Fields, Key, Table};
use crate::config::values::{Count, DAY_MS, Period};
use crate::domain::base::ids::{Login, RoomName};
use crate::domain::base::policy::{Bots, CheckRun, Notify, Overrides, Policy, Solicit, StaleWhen};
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
                required: false,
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
    Bots, CheckRun, Notify, Solicit, StaleWhen => |choice: Self| choice.to_string();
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
