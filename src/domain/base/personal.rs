//! How a stored value says that it may name somebody, so that an erasure finds it.
//!
//! A `Login`, `Name`, `UserId`, `HolderId`, `ChatId` or `Key` says so by its type, wherever it is. Plain text that
//! holds one is marked with `#[serde(serialize_with = "personal::…")]`. None of this shows in the JSON.

use serde::{Serialize, Serializer};

/// Each is the name that its values give a serializer.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::IntoStaticStr)]
pub enum Personal {
    Login,
    Name,
    UserId,
    ChatId,
    Key,
    /// Somebody with no GitHub account holds a request under their name.
    LoginOrName,
    /// Logins, with other words, spaces and commas between.
    AmongWords,
}

/// Has a newtype give its name to a serializer, which a derive with `transparent` would not.
macro_rules! serialize_with_name {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_struct(stringify!($name), &self.0)
            }
        }
    };
}
pub(crate) use serialize_with_name;

pub fn among_words<S: Serializer>(text: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(Personal::AmongWords.into(), text)
}

pub fn login_or_name<S: Serializer>(text: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(Personal::LoginOrName.into(), text)
}

pub fn key<S: Serializer>(text: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(Personal::Key.into(), text)
}
