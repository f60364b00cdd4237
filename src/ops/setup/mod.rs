//! From an empty folder to a configuration, for the set-up page and `standcall init` alike.
//!
//! Each step checks what it is given and saves it at once, so a set-up that is broken off goes on
//! where it stopped. GitHub shows an App's key only once.

mod chat;
mod files;
mod github;
mod people;

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::chat::Credentials;
pub use self::github::NewApp;
pub use self::people::Person;
use super::features::Features;
use super::rehearse::Rehearsal;
use crate::chat::Listed;
use crate::clock::Time;
use crate::config::{self, Config};
use crate::domain::base::provider::ChatId;
use crate::domain::people::roster::Audience;
use crate::github::Registration;
use crate::shared::Error;

pub struct Setup {
    pub draft: Draft,
    config: PathBuf,
    listen: SocketAddr,
    time: Time,
}

/// What has been settled so far. Secrets are not here, but each in its own file.
#[derive(Default, Serialize, Deserialize)]
pub struct Draft {
    pub registration: Option<Registration>,
    pub app: Option<App>,
    /// The accounts that the App is installed on.
    pub owners: Vec<String>,
    pub bot: Option<Bot>,
    pub room: Option<(Listed, Audience)>,
    pub people: Option<Vec<Person>>,
    /// The configuration and the roster are ours to replace.
    written: bool,
}

#[derive(Serialize, Deserialize)]
pub struct App {
    id: u64,
    /// Where it is installed from.
    pub install_url: String,
    client_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Bot {
    pub id: ChatId,
    url: Url,
    /// It has a second token, to listen with.
    #[serde(default)]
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
            Draft { people: None, .. } => Step::People,
            _ => Step::Launch,
        }
    }

    /// Writes the files as a dry run, and has the real service work out who would be pinged.
    pub async fn rehearse(&mut self) -> Result<Rehearsal, Setback> {
        self.write_files(true)?;
        self.with_service(async |features| features.rehearse().await).await
    }

    /// Writes the files for good. Returns the cookie of an operator's session, if one is wanted.
    pub async fn finish(&mut self, live: bool, session: bool) -> Result<Option<String>, Setback> {
        self.write_files(!live)?;
        let cookie = match session {
            true => self.with_service(async |features| features.people.sign_in(None).await).await?,
            false => None,
        };
        self.forget_draft()?;
        Ok(cookie)
    }

    async fn with_service<T>(
        &self,
        work: impl AsyncFnOnce(&Features) -> Result<T, Error>,
    ) -> Result<T, Setback> {
        let (features, _) = Features::open(&Config::load(&self.config)?, self.time.clone()).await?;
        let outcome = work(&features).await;
        features.ops.end().await;
        Ok(outcome?)
    }
}

/// An address as people type it: with or without `https://`.
fn web_address(typed: &str, what: &str) -> Result<Url, Setback> {
    let typed = typed.trim();
    let whole = if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
    config::web_address(&whole).map_err(|_| {
        let fix = "write it as https://example.org, with no user name, ? or #.";
        Setback::new(format!("{what} is not a plain web address."), fix)
    })
}
