//! One attempt at one call to Slack's Web API.

use std::time::Duration;

use reqwest::Client;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::chat::http::{Reply, client, exchange};
use crate::chat::pace::{Deadline, Holds};
use crate::chat::{ChatError, Effect};
use crate::clock::Time;
use crate::config::SlackConfig;
use crate::domain::base::outcome::Cause;
use crate::domain::base::text::Untrusted;

const USER_AGENT: &str = concat!("standcall/", env!("CARGO_PKG_VERSION"));

pub type Fields<'a> = [(&'a str, &'a str)];

pub struct Api {
    /// `Err` if the system's certificates could not be loaded.
    http: Result<Client, ChatError>,
    config: SlackConfig,
    holds: Holds,
}

/// A failed call, with Slack's own word for it if it gave one.
pub struct Failure {
    code: Option<String>,
    error: ChatError,
}

impl Failure {
    pub fn is(&self, code: &str) -> bool {
        self.code.as_deref() == Some(code)
    }

    pub fn is_about_blocks(&self) -> bool {
        is_about_blocks(self.code.as_deref())
    }
}

impl From<ChatError> for Failure {
    fn from(error: ChatError) -> Self {
        Self { code: None, error }
    }
}

impl From<Failure> for ChatError {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl Api {
    pub fn new(config: &SlackConfig, time: Time) -> Self {
        let http = client(USER_AGENT, &config.api_url);
        Self { http, config: config.clone(), holds: Holds::new(time) }
    }

    /// For a call that leaves no message behind.
    pub async fn read(&self, method: &str, fields: &Fields<'_>, by: Deadline) -> Result<Value, Failure> {
        Ok(self.call(&self.config.bot_token, method, fields, Effect::Reads, by).await?.0)
    }

    pub async fn post(&self, method: &str, fields: &Fields<'_>, by: Deadline) -> Result<Value, Failure> {
        Ok(self.call(&self.config.bot_token, method, fields, Effect::Posts, by).await?.0)
    }

    /// What the bot's token was granted, if Slack says.
    pub async fn scopes(&self, by: Deadline) -> Result<Option<Vec<String>>, ChatError> {
        let (_, headers) = self.call(&self.config.bot_token, "auth.test", &[], Effect::Reads, by).await?;
        let granted = headers.get("x-oauth-scopes").and_then(|value| value.to_str().ok());
        Ok(granted.map(|all| all.split(',').map(|scope| scope.trim().to_owned()).collect()))
    }

    /// With Slack's own refusal, if it gives one.
    pub async fn open_connection(&self, by: Deadline) -> Result<Value, ChatError> {
        let token = self.config.app_token.as_ref().ok_or(ChatError::Unauthorized)?;
        Ok(self.call(token, "apps.connections.open", &[], Effect::Reads, by).await?.0)
    }

    /// Good for one connection. It is a secret, so no error quotes it.
    pub async fn socket_address(&self, by: Deadline) -> Result<Url, ChatError> {
        if self.config.app_token.is_none() {
            return Err(without_app_token("there is no slack.app_token"));
        }
        let reply = match self.open_connection(by).await {
            Ok(reply) => reply,
            Err(limit @ ChatError::RateLimited(_)) => return Err(limit),
            Err(error) if error.passes() => return Err(ChatError::no_socket(&error.to_string())),
            // It is not `Unauthorized`, which says that nothing can be sent.
            Err(_) => return Err(without_app_token("Slack does not accept slack.app_token")),
        };
        let is_safe = |address: &Url| match address.scheme() {
            "ws" => self.config.api_url.scheme() == "http",
            scheme => scheme == "wss",
        };
        reply["url"].as_str().and_then(|url| url.parse().ok()).filter(is_safe).ok_or_else(not_understood)
    }

    /// Answers a command or a press. The address comes from outside, so it must be Slack's own.
    pub async fn respond(&self, address: &SecretString, body: &Value, by: Deadline) -> Result<(), ChatError> {
        let is_slacks = |url: &Url| {
            url.origin() == self.config.api_url.origin()
                || (url.scheme() == "https"
                    && matches!(url.domain(), Some("hooks.slack.com" | "hooks.slack-gov.com")))
        };
        let url = address.expose_secret().parse().ok().filter(is_slacks);
        let url =
            url.ok_or_else(|| ChatError::Rejected("the address for the answer is not Slack's".into()))?;
        match by
            .run(Effect::Posts, exchange(self.http.clone()?.post(url).json(body), Effect::Posts))
            .await?
            .status
        {
            200..300 => Ok(()),
            status => Err(ChatError::Rejected(format!("Slack answered {status}"))),
        }
    }

    async fn call(
        &self,
        token: &SecretString,
        method: &str,
        fields: &Fields<'_>,
        effect: Effect,
        by: Deadline,
    ) -> Result<(Value, HeaderMap), Failure> {
        // Slack limits each method by itself, and posting for each channel.
        let channel = fields.iter().find(|(name, _)| *name == "channel" && method == "chat.postMessage");
        let scope = format!("{method} {}", channel.map_or("", |(_, channel)| channel));
        self.holds.check(&scope)?;
        let url = format!("{}/{method}", self.config.api_url.as_str().trim_end_matches('/'));
        // A form, since some methods ignore a body of JSON.
        let request = self.http.clone()?.post(url).bearer_auth(token.expose_secret()).form(fields);
        let Reply { status, headers, body: reply } = by.run(effect, exchange(request, effect)).await?;
        if status == 200 && reply["ok"] == true {
            self.holds.relax(&scope);
            return Ok((reply, headers));
        }
        // Anything else in that field could be a quote of the message.
        let is_word = |code: &&str| {
            code.len() <= 60 && code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        };
        let code = reply["error"].as_str().filter(is_word);
        if is_about_blocks(code) {
            // These name a rule and a place in the JSON.
            let reasons = Untrusted::new(reply["response_metadata"]["messages"].to_string()).line(500);
            tracing::warn!(method, code, reasons, "Slack refused a message's blocks");
        }
        let error = match (status, code) {
            (429, _) | (_, Some("ratelimited" | "rate_limited")) => {
                let seconds = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
                self.holds.impose(&scope, seconds.filter(|seconds| *seconds > 0).map(Duration::from_secs))
            }
            (408 | 500.., _) | (200, None) => effect.unanswered(format!("Slack answered {status}")),
            (_, Some(code)) => refusal(code, effect),
            // Not Slack's own refusal: a proxy, or a wrong address.
            (_, None) => ChatError::Unavailable(format!("Slack answered {status}")),
        };
        Err(Failure { code: code.map(str::to_owned), error })
    }
}

fn is_about_blocks(code: Option<&str>) -> bool {
    matches!(code, Some("invalid_blocks" | "invalid_blocks_format" | "msg_blocks_too_long"))
}

fn refusal(code: &str, effect: Effect) -> ChatError {
    let answered = format!("Slack answered {code}");
    match code {
        // Part of the call may have been carried out.
        "fatal_error" | "internal_error" | "service_unavailable" | "request_timeout" => {
            effect.unanswered(answered)
        }
        "team_added_to_org"
        | "org_login_required"
        | "message_limit_exceeded"
        | "fetch_members_failed"
        | "update_failed"
        | "external_channel_migrating" => ChatError::Unavailable(answered),
        "invalid_auth"
        | "not_authed"
        | "token_revoked"
        | "token_expired"
        | "account_inactive"
        | "not_allowed_token_type" => ChatError::Unauthorized,
        "missing_scope" => ChatError::closed(Cause::AppSettings, "the app lacks a scope"),
        "channel_not_found" | "not_in_channel" => not_in_channel(),
        "is_archived" => archived(),
        "user_not_found" | "user_not_visible" => {
            ChatError::closed(Cause::NoSuchAccount, "Slack has no such member")
        }
        "user_disabled" => ChatError::closed(Cause::Deactivated, "their account is deactivated"),
        "cannot_dm_bot" => ChatError::forbidden("one bot cannot message another directly"),
        "messages_tab_disabled" => {
            ChatError::closed(Cause::AppSettings, "the app's Messages tab is switched off")
        }
        "access_denied" | "no_permission" | "ekm_access_denied" => ChatError::forbidden(answered),
        _ if code.starts_with("restricted_action") => {
            ChatError::forbidden("the workspace does not let the bot post there")
        }
        "msg_too_long" | "msg_blocks_too_long" => ChatError::TooLong,
        _ => ChatError::Rejected(answered),
    }
}

fn without_app_token(why: &str) -> ChatError {
    ChatError::Deaf {
        why: why.to_owned(),
        fix: "Under the Slack app's Basic Information, make an app-level token with the scope connections:write, \
              and give it on the Settings page or as slack.app_token.",
    }
}

pub fn not_in_channel() -> ChatError {
    ChatError::forbidden("the bot is not in the channel")
}

pub fn archived() -> ChatError {
    ChatError::closed(Cause::RoomArchived, "the channel is archived")
}

pub fn not_understood() -> ChatError {
    ChatError::Unavailable("Slack's reply was not understood".into())
}

/// serde's own error is dropped, because it can quote a message.
pub fn decode<T: DeserializeOwned>(part: &Value) -> Result<T, ChatError> {
    T::deserialize(part).map_err(|_| not_understood())
}

/// Where the next page begins. A page can be short and still not be the last.
pub fn next_cursor(page: &Value) -> Option<String> {
    page["response_metadata"]["next_cursor"].as_str().filter(|cursor| !cursor.is_empty()).map(str::to_owned)
}
