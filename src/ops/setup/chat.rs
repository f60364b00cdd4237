//! The bot's account, its room, and a first mention.

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::files::Secret;
use super::{Bot, Setback, Setup, web_address};
use crate::chat::registry::{self, Client, Purpose};
use crate::chat::{ChatError, Listed, Matrix, Member, Outgoing, Slack};
use crate::config::{ChatConfig, SlackConfig};
use crate::domain::base::message::{Line, Message};
use crate::domain::base::provider::{Place, Provider};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::people::roster::Audience;
use crate::domain::people::routing::{Addressee, Target};
use crate::shared::new_notice_id;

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
    /// Without the app's token, nothing will be heard.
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
                listening = Some(app_token.trim()).filter(|token| !token.is_empty());
                if let Some(app_token) = listening {
                    let config = SlackConfig {
                        bot_token: bot_token.clone(),
                        app_token: Some(app_token.into()),
                        api_url: api_url.clone(),
                    };
                    Slack::new(&config, self.time.clone()).could_listen().await.map_err(|error| {
                        Setback::new(
                            format!("The app-level token cannot be used: {error}."),
                            "make one with the scope connections:write, under Basic Information. It starts with xapp-.",
                        )
                    })?;
                }
                (Provider::Slack, api_url, bot_token)
            }
            Credentials::Discord { api_url, token } => {
                (Provider::Discord, api_url, token.trim().trim_start_matches("Bot ").into())
            }
            Credentials::Matrix { homeserver, user, secret } => {
                let url = web_address(homeserver, "The homeserver")?;
                let url = if homeserver.contains("://") {
                    url
                } else {
                    Matrix::discover(homeserver.trim()).await.map_err(unreached)?
                };
                let token = match user.trim() {
                    "" => secret.trim().into(),
                    user => Matrix::log_in(&url, user, &secret.into()).await.map_err(unreached)?,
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
        let id = self
            .chat_as(provider, &url, token.clone(), Purpose::Inspect)?
            .whoami()
            .await
            .map_err(unreached)?;
        self.keep(Secret::Chat(provider), token.expose_secret())?;
        if self.draft.bot.as_ref().is_none_or(|bot| bot.id != id) {
            (self.draft.room, self.draft.people) = (None, None);
        }
        listening.map_or(Ok(()), |token| self.keep(Secret::Listening(provider), token))?;
        self.draft.bot = Some(Bot { id, url, listening_token: listening.is_some() });
        self.save()
    }

    /// The rooms to choose from, and the link that adds the bot, if there is one.
    pub async fn rooms(&self) -> Result<(Vec<Listed>, Option<String>), Setback> {
        let chat = self.chat()?;
        Ok((chat.rooms().await.map_err(unreached)?, chat.invitation().await))
    }

    pub async fn choose_room(&mut self, room: &str, audience: Audience) -> Result<(), Setback> {
        let bot = &self.bot()?.0.id.id;
        let joined = self.chat()?.join(room.trim()).await.map_err(|error| {
            Setback::new(
                format!("The bot cannot use that room: {error}."),
                format!("check the id, and let {bot} in."),
            )
        })?;
        self.draft.room = Some((joined, audience));
        self.save()
    }

    /// Who is in the room, apart from the bot.
    pub async fn members(&self) -> Result<Vec<Member>, Setback> {
        let (room, _) = self.draft.room.as_ref().ok_or_else(Setback::too_soon)?;
        let (bot, mut members) =
            (&self.bot()?.0.id, self.chat()?.members(&room.id).await.map_err(unreached)?);
        members.retain(|member| member.id != *bot);
        Ok(members)
    }

    /// Mentions somebody of the draft, and their Stand, as an ask would. The text says what the receipt proves.
    pub async fn test_mention(&self, login: &str) -> Result<String, Setback> {
        let ((bot, token), (room, _)) =
            (self.bot()?, self.draft.room.as_ref().ok_or_else(Setback::too_soon)?);
        let person =
            self.draft.people.iter().flatten().find(|person| person.login.eq_ignore_ascii_case(login.trim()));
        let ids = person
            .iter()
            .flat_map(|person| [(&person.stand, Addressee::Stand), (&person.id, Addressee::Person)]);
        let targets: Vec<_> =
            ids.filter_map(|(id, addressee)| Some(Target { id: id.clone()?, addressee })).collect();
        if targets.is_empty() {
            return Err(Setback::new(
                "That login has no chat id in the roster.",
                "choose somebody who has one.",
            ));
        }
        let notice = Notice::new(
            new_notice_id(),
            Place::Room(room.id.clone()),
            room.id.clone(),
            Content::Relayed,
            self.time.now(),
        );
        let notice = Notice { targets, ..notice };
        let words =
            "This is a test from Standcall. Reviews will be announced like this. There is nothing to do.";
        let outgoing = Outgoing::of(&notice, Message::saying(Line::of(words)));

        // The service's own key store, so that its device can be read in an encrypted room later.
        let sent =
            self.chat_as(bot.id.provider, &bot.url, token, Purpose::Serve)?.send_alone(&outgoing).await;
        let receipt = sent
            .map_err(|error| Setback::new(format!("The test was not sent: {error}."), error.cause().fix()))?;
        let verdicts = notice
            .targets
            .iter()
            .map(|Target { id, .. }| format!("{} is {}", id.id, notice.judge(&receipt.proof(), Some(id)).0));
        Ok(format!("Sent. The mention of {}.", verdicts.collect::<Vec<_>>().join(", and that of ")))
    }

    fn bot(&self) -> Result<(&Bot, SecretString), Setback> {
        let bot = self.draft.bot.as_ref().ok_or_else(Setback::too_soon)?;
        Ok((bot, self.secret(Secret::Chat(bot.id.provider))?))
    }

    pub(super) fn chat(&self) -> Result<Box<dyn Client>, Setback> {
        let (bot, token) = self.bot()?;
        self.chat_as(bot.id.provider, &bot.url, token, Purpose::Inspect)
    }

    fn chat_as(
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
    match error {
        ChatError::Unauthorized | ChatError::Forbidden(_) => Setback::new(
            "Those credentials were not accepted.",
            "check the user and the password, or copy the token again.",
        ),
        error => Setback::new(format!("That did not work: {error}."), "check the address, and try again."),
    }
}
