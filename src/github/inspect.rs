//! How the App is set up on GitHub, and how its webhooks have fared.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Deserialize;

use super::access::User;
use super::app::App;
use super::client::Client;
use super::error::Error;
use super::transport::Call;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{InstallationId, Login, UserId};
use crate::domain::base::text::Untrusted;

const OWN_KEY: &str = "the App's own key";

/// What an App asks for, or what one account has accepted of it.
#[derive(Clone, Deserialize)]
pub struct Grant {
    #[serde(alias = "default_permissions")]
    pub permissions: BTreeMap<String, Level>,
    #[serde(alias = "default_events")]
    pub events: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Read,
    Write,
    #[serde(other)]
    Admin,
}

impl Grant {
    /// The least that works, as the manifest states it.
    pub fn least() -> Self {
        serde_json::from_str(include_str!("../../app-manifest/manifest.json")).expect("the manifest is valid")
    }

    pub fn allows(&self, permission: &str, level: Level) -> bool {
        self.permissions.get(permission) >= Some(&level)
    }
}

#[derive(Deserialize)]
pub struct About {
    pub name: Untrusted,
    /// Its public page, under which it is installed.
    pub html_url: String,
    #[serde(flatten)]
    pub grant: Grant,
}

#[derive(Deserialize)]
pub struct Installed {
    pub id: InstallationId,
    pub account: Option<Owner>,
    /// Its settings page.
    pub html_url: String,
    pub suspended_at: Option<String>,
    #[serde(flatten)]
    pub grant: Grant,
}

#[derive(Deserialize)]
pub struct Owner {
    /// An enterprise has a slug instead.
    #[serde(alias = "slug")]
    pub login: Login,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Installed {
    /// A person's account has no members, so it grants nothing about them.
    pub fn is_personal(&self) -> bool {
        self.account.as_ref().is_some_and(|owner| owner.kind.as_deref() == Some("User"))
    }
}

/// One attempt to deliver a webhook. Attempts for one event share a `guid`.
#[derive(Deserialize)]
pub struct Delivery {
    pub guid: String,
    pub delivered_at: Timestamp,
    /// 0 if there was no answer.
    pub status_code: u16,
}

impl App {
    pub async fn about(&self) -> Result<About, Error> {
        self.own.call(&self.get(&["app"])).await.map_err(Error::of_the_app)?.json()
    }

    /// Every installation, suspended or not.
    pub async fn installed(&self) -> Result<Vec<Installed>, Error> {
        self.own.list(self.get(&["app", "installations"]), |page| page).await.map_err(Error::of_the_app)
    }

    /// Where GitHub sends webhooks, unless they are turned off.
    pub async fn webhook_url(&self) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Webhook {
            url: Option<String>,
        }
        match self.own.call(&self.get(&["app", "hook", "config"])).await {
            Err(Error::Gone) => Ok(None),
            reply => Ok(reply?.json::<Webhook>()?.url.filter(|url| !url.is_empty())),
        }
    }

    pub async fn move_webhook(&self, url: &str) -> Result<(), Error> {
        let address = self.own.transport.rest(&["app", "hook", "config"]);
        let call = Call::post(address, serde_json::json!({ "url": url }), OWN_KEY);
        self.own.call(&Call { method: http::Method::PATCH, ..call }).await.map(drop)
    }

    /// The latest 100, newest first.
    pub async fn deliveries(&self) -> Result<Vec<Delivery>, Error> {
        self.own.call(&self.get(&["app", "hook", "deliveries"]).query("per_page", "100")).await?.json()
    }

    fn get(&self, path: &[&str]) -> Call {
        Call::get(self.own.transport.rest(path), OWN_KEY)
    }
}

impl Client {
    /// Only an Enterprise Server has one.
    pub async fn server_version(&self) -> Result<Option<Untrusted>, Error> {
        #[derive(Deserialize)]
        struct Meta {
            installed_version: Option<Untrusted>,
        }
        if !self.transport.is_enterprise_server() {
            return Ok(None);
        }
        match self.call(&Call::get(self.transport.rest(&["meta"]), "Metadata: read")).await {
            Err(Error::Gone) => Ok(None),
            reply => Ok(reply?.json::<Meta>()?.installed_version),
        }
    }

    /// Who has this login today.
    pub async fn account_named(&self, login: &Login) -> Result<Option<Account>, Error> {
        self.account(&["users", login.as_str()]).await
    }

    pub async fn account_with(&self, id: UserId) -> Result<Option<Account>, Error> {
        self.account(&["user", &id.to_string()]).await
    }

    async fn account(&self, path: &[&str]) -> Result<Option<Account>, Error> {
        match self.call(&Call::get(self.transport.rest(path), "Metadata: read")).await {
            Err(Error::Gone) => Ok(None),
            reply => Ok(Some(reply?.json::<User>()?.into())),
        }
    }
}
