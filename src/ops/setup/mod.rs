//! From an empty folder to a configuration, for the set-up page and `standcall init` alike.
//!
//! Each step checks what it is given and saves it at once, so a set-up that is broken off goes on
//! where it stopped. GitHub shows an App's key only once.

mod chat;
mod files;
mod github;
mod launch;
mod people;
mod room;
mod teams;
mod telling;
mod test_mention;

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::chat::Credentials;
pub use self::github::{AppRights, NewApp};
pub use self::people::{Person, Row};
pub use self::telling::{Tell, Telling};
use crate::chat::Listed;
use crate::clock::Time;
use crate::config;
use crate::domain::base::provider::ChatId;
use crate::domain::people::roster::Audience;
use crate::github::Registration;
use crate::shared::{Error, random_text};

pub struct Setup {
    pub draft: Draft,
    config: PathBuf,
    listen: SocketAddr,
    time: Time,
}

/// What has been settled so far. Tokens and keys are not here, but each in its own file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub registration: Option<Registration>,
    /// The browser has been sent to GitHub, so an App may exist that has not arrived here.
    pub went_to_github: bool,
    /// What GitHub sent the browser back with, until it has been traded for the App.
    pub code: Option<String>,
    pub app: Option<App>,
    /// The accounts that the App is installed on.
    pub owners: Vec<String>,
    pub bot: Option<Bot>,
    pub room: Option<(Listed, Audience)>,
    pub telling: Telling,
    /// The answers so far, while people are asked for one by one.
    pub rows: Vec<Row>,
    /// They stay when the bot changes, and count only while their ids are on its provider.
    pub people: Option<Vec<Person>>,
    pub operator: Option<String>,
    /// Each as `organization/slug`.
    pub teams: Vec<String>,
    /// The browser's cookie and its forms' token. They outlast a restart, as GitHub's page does.
    keys: Option<[String; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct App {
    pub id: u64,
    /// Where it is installed from.
    pub install_url: String,
    client_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Bot {
    pub id: ChatId,
    pub url: Url,
    /// It has a second token, to listen with.
    listening_token: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    App,
    Install,
    Chat,
    Room,
    People,
    Launch,
}

/// What is wrong, and its fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Setback(String);

impl Setback {
    pub fn new(problem: impl Display, fix: impl Display) -> Self {
        Self(format!("{problem}\nFix: {fix}"))
    }

    /// All of them at once, or `Ok` if there are none.
    fn all(setbacks: Vec<Self>) -> Result<(), Self> {
        if setbacks.is_empty() {
            return Ok(());
        }
        Err(Self(setbacks.into_iter().map(|setback| setback.0).collect::<Vec<_>>().join("\n")))
    }

    fn too_soon() -> Self {
        Self::new("An earlier step is not done yet.", "go back to it.")
    }
}

impl<E: Into<Error>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self(error.into().to_string())
    }
}

impl Setup {
    /// `config` is the file to be written, and `listen` goes in it.
    pub fn open(config: &Path, listen: SocketAddr, time: Time) -> Result<Self, Setback> {
        let mut setup = Self { draft: Draft::default(), config: config.to_owned(), listen, time };
        setup.restore()?;
        Ok(setup)
    }

    /// The first step that is not done.
    pub fn step(&self) -> Step {
        match &self.draft {
            Draft { app: None, .. } => Step::App,
            Draft { owners, .. } if owners.is_empty() => Step::Install,
            Draft { bot: None, .. } => Step::Chat,
            Draft { room: None, .. } => Step::Room,
            Draft { people: Some(people), bot: Some(bot), .. }
                if people.iter().all(|person| person.is_on(bot)) =>
            {
                Step::Launch
            }
            _ => Step::People,
        }
    }

    /// The cookie of the one browser that may go on, and the token of its forms.
    pub fn keys(&mut self) -> Result<[String; 2], Setback> {
        let keys = self.draft.keys.get_or_insert_with(|| [(); 2].map(|()| random_text(32))).clone();
        self.save().map(|()| keys)
    }
}

/// An address as people type it: with or without `https://`.
pub fn web_address(typed: &str, what: &str) -> Result<Url, Setback> {
    let typed = typed.trim();
    let whole = if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
    config::web_address(&whole).map_err(|_| {
        let fix = "write it as https://example.org, with no user name, ? or #.";
        Setback::new(format!("{what} is not a plain web address."), fix)
    })
}
