//! The bot's account.

use std::fmt::Display;

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::files::Secret;
use super::{Bot, Setback, Setup, web_address};
use crate::chat::registry::{self, Client, Purpose, advice};
use crate::chat::{ChatError, Matrix, Slack};
use crate::config::{ChatConfig, SlackConfig};
use crate::domain::base::provider::Provider;

pub enum Credentials<'a> {
    /// With a user, the secret is a password. Without, it is an access token.
    Matrix {
        homeserver: &'a str,
        user: &'a str,
        secret: &'a str,
    },
    Discord {
        api_url: Url,
        token: &'a str,
    },
    Slack {
        api_url: Url,
        bot_token: &'a str,
        app_token: &'a str,
    },
}

impl Setup {
    pub async fn connect_chat(&mut self, credentials: Credentials<'_>) -> Result<(), Setback> {
        let mut listening = None;
        let (provider, url, token) = match credentials {
            Credentials::Slack { api_url, bot_token, app_token } => {
                let bot_token = SecretString::from(bot_token.trim());
                let config = SlackConfig {
                    bot_token: bot_token.clone(),
                    app_token: Some(app_token.trim().into()),
                    api_url: api_url.clone(),
                };
                self.check_app_token(&config).await?;
                listening = Some(app_token.trim());
                (Provider::Slack, api_url, bot_token)
            }
            Credentials::Discord { api_url, token } => {
                (Provider::Discord, api_url, token.trim().trim_start_matches("Bot ").into())
            }
            Credentials::Matrix { homeserver, user, secret } => {
                let url = web_address(homeserver, "The homeserver")?;
                let no_homeserver = |error| {
                    let fix =
                        "give the part of the bot's id after the colon, or the address that its client uses.";
                    Setback::new(format!("No Matrix homeserver answers at that address ({error})."), fix)
                };
                let url = match homeserver.contains("://") {
                    true => url,
                    false => Matrix::discover(homeserver.trim()).await.map_err(no_homeserver)?,
                };
                Matrix::is_at(&url).await.map_err(no_homeserver)?;
                let token = match user.trim() {
                    "" => secret.trim().into(),
                    user => Matrix::log_in(&url, user, &secret.into()).await.map_err(|error| {
                        refused(
                            error,
                            "That user and password were not accepted.",
                            "check both, by signing in with them in a chat client.",
                        )
                    })?,
                };
                if Matrix::is_short_lived(&token) {
                    return Err(Setback::new(
                        "That token is a chat client's own, and expires within minutes.",
                        "give the bot's user and password, or a token from `mas-cli manage issue-compatibility-token`.",
                    ));
                }
                (Provider::Matrix, url, token)
            }
        };
        let id = self.chat_as(provider, &url, token.clone(), Purpose::Inspect)?.whoami().await.map_err(
            |error| {
                refused(
                    error,
                    format!("{} did not accept that token.", provider.title()),
                    advice(provider).find_token,
                )
            },
        )?;
        self.keep(Secret::Chat(provider), token.expose_secret())?;
        let earlier_room =
            self.draft.room.take_if(|_| self.draft.bot.as_ref().is_none_or(|bot| bot.id != id));
        listening.map_or(Ok(()), |token| self.keep(Secret::Listening(provider), token))?;
        self.draft.bot = Some(Bot { id, url, listening_token: listening.is_some() });
        self.save()?;
        if let Some((room, audience)) = earlier_room.filter(|(room, _)| room.id.provider == provider) {
            // If the new bot cannot use it, the next step asks again.
            self.choose_room(&room.id.id, audience, self.draft.telling.clone()).await.ok();
        }
        Ok(())
    }

    async fn check_app_token(&self, config: &SlackConfig) -> Result<(), Setback> {
        let fix = "make one with the scope connections:write, under Basic Information. It starts with xapp-.";
        if config.app_token.as_ref().is_none_or(|token| token.expose_secret().is_empty()) {
            return Err(Setback::new("Without an app-level token, no button or reply would be heard.", fix));
        }
        Slack::new(config, self.time.clone()).accepts_app_token().await.map_err(|error| {
            let problem = format!("The app-level token cannot be used: {error}.");
            refused(error, problem, fix)
        })
    }

    pub(super) fn bot(&self) -> Result<(&Bot, SecretString), Setback> {
        let bot = self.draft.bot.as_ref().ok_or_else(Setback::too_soon)?;
        Ok((bot, self.secret(Secret::Chat(bot.id.provider))?))
    }

    pub(super) fn chat(&self) -> Result<Box<dyn Client>, Setback> {
        let (bot, token) = self.bot()?;
        self.chat_as(bot.id.provider, &bot.url, token, Purpose::Inspect)
    }

    pub(super) fn chat_as(
        &self,
        provider: Provider,
        url: &Url,
        token: SecretString,
        purpose: Purpose,
    ) -> Result<Box<dyn Client>, Setback> {
        let config = ChatConfig::only(provider, url.clone(), token, self.beside("data"));
        registry::client(&config, provider, purpose, &self.time).ok_or_else(Setback::too_soon)
    }
}

pub(super) fn unreached(error: ChatError) -> Setback {
    if error.passes() {
        let problem = format!("The chat service is failing, or cannot be reached from here ({error}).");
        return Setback::new(
            problem,
            "look at its status page, and try again in a minute. Nothing need be made anew.",
        );
    }
    Setback::new(format!("The chat service said: {error}."), error.cause().fix())
}

/// An outage is never blamed on what was typed.
pub(super) fn refused(error: ChatError, problem: impl Display, fix: &str) -> Setback {
    if error.passes() { unreached(error) } else { Setback::new(problem, fix) }
}
