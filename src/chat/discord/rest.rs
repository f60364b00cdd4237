//! One attempt at one request to Discord's API.
//!
//! twilight-http builds the request. Its client would wait out a 429 unseen, which looks just like a reply
//! that was lost, so the request is sent over plain HTTP.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use reqwest::{Client, RequestBuilder};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;
use twilight_http::API_VERSION;
use twilight_http::request::{Method, Request};
use twilight_http::routing::Route;

use crate::chat::pace::{Deadline, Holds};
use crate::chat::{ChatError, Effect, http};
use crate::clock::Time;
use crate::config::DiscordConfig;
use crate::domain::base::outcome::Cause;

/// The form that Discord asks of a bot.
const USER_AGENT: &str = concat!("DiscordBot (standcall, ", env!("CARGO_PKG_VERSION"), ")");
/// The hold that covers every route.
const GLOBAL: &str = "global";
pub const UNKNOWN_CHANNEL: u64 = 10003;
pub const UNKNOWN_MEMBER: u64 = 10007;
pub const UNKNOWN_MESSAGE: u64 = 10008;

pub struct Rest {
    client: Result<Client, ChatError>,
    config: DiscordConfig,
    holds: Holds,
}

/// A failed request, with Discord's own error code if it gave one.
pub struct Failure {
    pub code: Option<u64>,
    error: ChatError,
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

impl Rest {
    pub fn new(config: &DiscordConfig, time: Time) -> Self {
        Self {
            client: http::client(USER_AGENT, &config.api_url),
            config: config.clone(),
            holds: Holds::new(time),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, route: Route<'_>, by: Deadline) -> Result<T, Failure> {
        Ok(decode(self.call(route, None, Effect::Reads, by).await?)?)
    }

    /// The body of a 2xx, which is `Null` if it could not be read: the request succeeded all the same.
    pub async fn call(
        &self,
        route: Route<'_>,
        body: Option<&Value>,
        effect: Effect,
        by: Deadline,
    ) -> Result<Value, Failure> {
        let request = build(&route, body)?;
        // Discord limits each channel or guild by itself, so one that is held holds up no other.
        let scope = request.path().split(['/', '?']).take(2).collect::<Vec<_>>().join("/");
        self.holds.check(&scope)?;
        // What goes without the bot's token is not counted towards the bot's limit.
        if request.use_authorization_token() {
            self.holds.check(GLOBAL)?;
        }
        let exchange = http::exchange(self.over_http(&request)?, effect);
        let http::Reply { status, headers, body } = by.run(effect, exchange).await?;
        match status {
            200..300 => {
                if request.method() != Method::Get {
                    self.holds.relax(&scope);
                }
                Ok(body)
            }
            429 => {
                let header = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
                let wait = body["retry_after"]
                    .as_f64()
                    .or(header)
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                let scope = if body["global"] == true { GLOBAL } else { &scope };
                Err(self.holds.impose(scope, wait.filter(|wait| !wait.is_zero())).into())
            }
            _ if status != 401 && !body.is_object() => {
                Err(effect.unanswered("an error that is not Discord's own").into())
            }
            _ => Err(Failure {
                code: body["code"].as_u64(),
                error: refusal(status, body["code"].as_u64(), effect),
            }),
        }
    }

    fn over_http(&self, request: &Request) -> Result<RequestBuilder, ChatError> {
        let base = self.config.api_url.as_str().trim_end_matches('/');
        let method = request.method().name().parse().map_err(|_| unwritable())?;
        let mut http =
            self.client.clone()?.request(method, format!("{base}/api/v{API_VERSION}/{}", request.path()));
        if request.use_authorization_token() {
            let token = HeaderValue::try_from(format!("Bot {}", self.config.token.expose_secret()));
            let mut token = token.map_err(|_| ChatError::Unauthorized)?;
            token.set_sensitive(true);
            http = http.header(AUTHORIZATION, token);
        }
        Ok(match request.body() {
            Some(body) => http.header(CONTENT_TYPE, "application/json").body(body.to_vec()),
            None if request.method() == Method::Get => http,
            None => http.header(CONTENT_LENGTH, 0),
        })
    }
}

fn build(route: &Route, body: Option<&Value>) -> Result<Request, ChatError> {
    // An interaction's token is its own credential.
    let is_an_interactions =
        matches!(route, Route::InteractionCallback { .. } | Route::UpdateInteractionOriginal { .. });
    let mut request = Request::builder(route).use_authorization_token(!is_an_interactions);
    if let Some(body) = body {
        request = request.json(body);
    }
    request.build().map_err(|_| unwritable())
}

fn unwritable() -> ChatError {
    ChatError::Rejected("the request could not be written".into())
}

/// serde's own error is dropped, because it can quote a message.
pub fn decode<T: DeserializeOwned>(body: Value) -> Result<T, ChatError> {
    serde_json::from_value(body)
        .map_err(|_| ChatError::Unavailable("Discord's reply was not understood".into()))
}

fn refusal(status: u16, code: Option<u64>, effect: Effect) -> ChatError {
    let forbidden = |why: &str| ChatError::forbidden(why);
    let rejected = |why: &str| ChatError::Rejected(why.into());
    match (status, code) {
        (401, _) => ChatError::Unauthorized,
        (408 | 500.., _) => effect.unanswered(format!("Discord answered {status}")),
        (_, Some(UNKNOWN_CHANNEL)) => ChatError::closed(Cause::NoSuchRoom, "Discord knows no such channel"),
        (_, Some(10013)) => ChatError::closed(Cause::NoSuchAccount, "Discord knows no such user"),
        (_, Some(50001)) => forbidden("the bot cannot see the channel"),
        (_, Some(50008)) => takes_no_messages(),
        (_, Some(50013)) => forbidden("the bot lacks a permission in the channel"),
        (_, Some(50007)) => forbidden("they take no direct messages from the bot"),
        (_, Some(50278)) => forbidden("they share no server with the bot"),
        (_, Some(40003)) => ChatError::Unavailable("direct messages are being opened too fast".into()),
        (_, Some(30046)) => ChatError::Unavailable("old messages are being edited too often".into()),
        (_, Some(UNKNOWN_MESSAGE)) => rejected("the message is gone"),
        (_, Some(50083 | 160005)) => rejected("the thread is archived or locked"),
        (_, Some(200000)) => rejected("the server's AutoMod blocked it"),
        (403, _) => forbidden("Discord answered 403"),
        (_, code) => ChatError::Rejected(format!("Discord answered {status}, code {}", code.unwrap_or(0))),
    }
}

pub fn takes_no_messages() -> ChatError {
    ChatError::closed(Cause::NoSuchRoom, "a category or a forum takes no messages")
}
