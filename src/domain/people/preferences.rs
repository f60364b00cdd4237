//! What people set for themselves, in chat or on their page. It comes before what the roster says of them.

use serde::{Deserialize, Serialize};

use super::roster::Reach;
use crate::domain::base::calendar::Leave;
use crate::domain::base::hours::{Daily, Hours};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preferences {
    pub leave: Vec<Leave>,
    pub digest: Option<Daily>,
    /// They want none, whatever the roster says.
    pub no_digest: bool,
    /// Its name in the time zone database.
    pub timezone: Option<String>,
    pub hours: Option<Hours>,
    /// It is tried before their other places.
    pub place: Option<Reach>,
    pub not_picked: bool,
}

/// One change to them. `None` goes back to what would hold otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum Preference {
    /// As it was typed.
    Timezone(Option<String>),
    Hours(Option<Hours>),
    /// `None` is no more digests.
    Digest(Option<Daily>),
    Place(Whereabouts),
    Picked(bool),
}

/// Where somebody asks to be told.
#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    /// On the provider where they say so.
    Directly,
    Here,
    /// As `reach` would name it.
    Named(String),
}
