//! A GitHub account, and whoever holds an ask.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use super::ids::{Login, Name, UserId};
use super::text::small_digest;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Account {
    pub id: UserId,
    pub login: Login,
    pub bot: bool,
}

/// Whoever an ask is for.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Holder {
    pub id: HolderId,
    /// Their name, if they have no GitHub account.
    pub login: Login,
    pub bot: bool,
}

/// So that an erasure takes a name for a name.
impl Serialize for Holder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { id, login, bot } = self;
        let mut fields = serializer.serialize_struct("Holder", 3)?;
        fields.serialize_field("id", id)?;
        match id {
            HolderId::GitHub(_) => fields.serialize_field("login", login)?,
            HolderId::Local(_) => fields.serialize_field("login", &Name::from(login.as_str()))?,
        }
        fields.serialize_field("bot", bot)?;
        fields.end()
    }
}

/// It is stored as one number, which is negative for a digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(from = "i64")]
pub enum HolderId {
    GitHub(UserId),
    /// The digest of a name in the map, or of an account that was forgotten.
    Local(i64),
}

impl HolderId {
    pub fn named(name: &Name) -> Self {
        Self::Local(small_digest(&format!("name:{name}")))
    }

    pub fn user(self) -> Option<UserId> {
        if let Self::GitHub(user) = self { Some(user) } else { None }
    }
}

impl Serialize for HolderId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        UserId((*self).into()).serialize(serializer)
    }
}

impl From<i64> for HolderId {
    fn from(stored: i64) -> Self {
        if stored < 0 { Self::Local(-1 - stored) } else { Self::GitHub(UserId(stored)) }
    }
}

impl From<HolderId> for i64 {
    fn from(id: HolderId) -> Self {
        match id {
            HolderId::GitHub(user) => user.0,
            HolderId::Local(digest) => -1 - digest,
        }
    }
}

impl From<UserId> for HolderId {
    fn from(user: UserId) -> Self {
        user.0.into()
    }
}

impl PartialEq<UserId> for HolderId {
    fn eq(&self, user: &UserId) -> bool {
        *self == Self::from(*user)
    }
}

impl From<&Account> for Holder {
    fn from(Account { id, login, bot }: &Account) -> Self {
        Self { id: (*id).into(), login: login.clone(), bot: *bot }
    }
}

impl Holder {
    /// The account that a pull request's snapshot knows them by.
    pub fn account(&self) -> Account {
        Account { id: UserId(self.id.into()), login: self.login.clone(), bot: self.bot }
    }
}

/// What the map needs to say who somebody is.
pub trait Identified {
    fn id(&self) -> HolderId;
    fn login(&self) -> &Login;
}

impl Identified for Account {
    fn id(&self) -> HolderId {
        self.id.into()
    }

    fn login(&self) -> &Login {
        &self.login
    }
}

impl Identified for Holder {
    fn id(&self) -> HolderId {
        self.id
    }

    fn login(&self) -> &Login {
        &self.login
    }
}
