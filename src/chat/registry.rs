//! The one list of providers: how each one's client is built, and what to advise when it fails.

use std::path::Path;

use futures_util::future::BoxFuture;
use strum::VariantArray;

use super::discord::{self, Discord};
use super::matrix::{self, Matrix};
use super::slack::{self, Slack};
use super::{ChatError, ChatFuture, Directory, Member, Outgoing, Receipt};
use crate::clock::Time;
use crate::config::ChatConfig;
use crate::domain::base::provider::{ChatId, Provider};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It sends and listens, and holds whatever keys that takes. There is only ever one such.
    Serve,
    /// It only looks, so it can run beside the service.
    Inspect,
}

/// A whole provider, with what only doctor and the set-up ask of it.
pub trait Client: Directory {
    /// What is wrong with the bot's own account, apart from its token.
    fn ailments<'a>(&'a self, _data_dir: &'a Path) -> BoxFuture<'a, Vec<Ailment>> {
        Box::pin(async move { Vec::new() })
    }

    /// Where somebody adds the bot, if that is done by a link.
    fn invitation(&self) -> BoxFuture<'_, Option<String>> {
        Box::pin(async move { None })
    }

    /// The account that has confirmed this e-mail address as its own, where the provider tells.
    fn by_email<'a>(&'a self, _address: &'a str) -> ChatFuture<'a, Option<Member>> {
        Box::pin(async move { Ok(None) })
    }

    /// Sends from a client that is not listening.
    fn send_alone<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt> {
        Box::pin(async move { self.send(outgoing).await })
    }
}

pub struct Ailment {
    pub problem: String,
    pub fix: String,
}

impl Ailment {
    /// `None` unless `error` means that the provider can be sent to, and not heard.
    pub fn of_deafness(provider: Provider, error: &ChatError) -> Option<Self> {
        let ChatError::Deaf { why, fix } = error else { return None };
        let problem =
            format!("Buttons, replies and commands on {} go unheard, because {why}.", provider.title());
        Some(Self { problem, fix: (*fix).to_owned() })
    }
}

/// Each fix ends the sentence that begins with "Fix: ".
pub struct Advice {
    /// The keys of its table in the configuration.
    pub address_key: &'static str,
    pub token_key: &'static str,
    /// For a room that the bot cannot look at, and for one that it may not post in.
    pub let_in: fn(bot: &ChatId) -> String,
    pub let_post: fn(bot: &ChatId) -> String,
    pub let_read_history: &'static str,
    pub find_user_id: &'static str,
    pub find_token: &'static str,
}

/// `None` if the provider is not configured. It does not touch the network.
pub fn client(
    config: &ChatConfig,
    provider: Provider,
    purpose: Purpose,
    time: &Time,
) -> Option<Box<dyn Client>> {
    let (time, keys) = (time.clone(), (purpose == Purpose::Serve).then_some(&*config.data_dir));
    Some(match provider {
        Provider::Matrix => Box::new(Matrix::new(config.matrix.as_ref()?, keys, time)),
        Provider::Discord => Box::new(Discord::new(config.discord.as_ref()?, time)),
        Provider::Slack => Box::new(Slack::new(config.slack.as_ref()?, time)),
    })
}

pub fn clients(config: &ChatConfig, purpose: Purpose, time: &Time) -> Vec<(Provider, Box<dyn Client>)> {
    let built = |provider: &Provider| Some((*provider, client(config, *provider, purpose, time)?));
    Provider::VARIANTS.iter().filter_map(built).collect()
}

pub fn advice(provider: Provider) -> &'static Advice {
    match provider {
        Provider::Matrix => &matrix::ADVICE,
        Provider::Discord => &discord::ADVICE,
        Provider::Slack => &slack::ADVICE,
    }
}
