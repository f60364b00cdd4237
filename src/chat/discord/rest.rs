//! One attempt at one request to Discord's API.

use std::error::Error as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;
use twilight_http::api_error::ApiError;
use twilight_http::error::ErrorType;
use twilight_http::request::{Method, RequestBuilder};
use twilight_http::{Client, Error};
use url::Position;

use crate::chat::pace::{Deadline, Holds};
use crate::chat::{ChatError, DEADLINE, Effect, root_cause};
use crate::clock::Time;
use crate::config::DiscordConfig;

pub const UNKNOWN_MEMBER: u64 = 10007;
pub const UNKNOWN_MESSAGE: u64 = 10008;

pub struct Rest {
    client: Client,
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
        let host = config.api_url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/');
        let client = Client::builder()
            .token(config.token.expose_secret().to_owned())
            .proxy(host.to_owned(), config.api_url.scheme() == "http")
            .remember_invalid_token(false)
            .timeout(DEADLINE)
            .build();
        Self { client, holds: Holds::new(time) }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, by: Deadline) -> Result<T, Failure> {
        Ok(decode(self.call(Method::Get, path, None, Effect::Reads, by).await?)?)
    }

    /// The body of a 2xx, which is `Null` if it could not be read: the request succeeded all the same.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
        effect: Effect,
        by: Deadline,
    ) -> Result<Value, Failure> {
        // Discord limits each channel or guild by itself, so one that is held holds up no other.
        let scope = path.split(['/', '?']).take(2).collect::<Vec<_>>().join("/");
        self.holds.check(&scope)?;
        let mut request = RequestBuilder::raw(method, path.to_owned());
        if let Some(body) = body {
            request = request.json(body);
        }
        let mut pending =
            self.client.request::<Value>(request.build().map_err(|error| failure(&error, effect))?);

        // twilight retries a 429 for ever and never shows it. A second attempt is how we learn of one.
        let attempts = Arc::new(AtomicU32::new(0));
        let counter = Arc::clone(&attempts);
        pending.set_pre_flight(move || counter.fetch_add(1, Ordering::Relaxed) == 0);
        let response = match by.run(effect, async { Ok(pending.await) }).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) if matches!(error.kind(), ErrorType::RequestCanceled) => {
                return Err(self.holds.impose(&scope, None).into());
            }
            Ok(Err(error)) => return Err(failure(&error, effect)),
            Err(_) if attempts.load(Ordering::Relaxed) == 0 => {
                return Err(ChatError::Unavailable("timed out behind earlier requests".into()).into());
            }
            Err(timeout) => return Err(timeout.into()),
        };
        if method != Method::Get {
            self.holds.relax(&scope);
        }
        let bytes = by.run(effect, async { Ok(response.bytes().await.ok()) }).await.ok().flatten();
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }
}

/// serde's own error is dropped, because it can quote a message.
pub fn decode<T: DeserializeOwned>(body: Value) -> Result<T, ChatError> {
    serde_json::from_value(body)
        .map_err(|_| ChatError::Unavailable("Discord's reply was not understood".into()))
}

fn failure(error: &Error, effect: Effect) -> Failure {
    let unsent = match error.kind() {
        ErrorType::Response { status, error, .. } => {
            let code = if let ApiError::General(error) = error { Some(error.code) } else { None };
            return Failure { code, error: refusal(status.get(), code, effect) };
        }
        ErrorType::Unauthorized | ErrorType::CreatingHeader { .. } => return ChatError::Unauthorized.into(),
        ErrorType::Parsing { .. } => return effect.unanswered("an error that is not Discord's own").into(),
        ErrorType::BuildingRequest | ErrorType::Json | ErrorType::Validation => true,
        // hyper's error type is hidden behind twilight's, so only its name says "while connecting".
        _ => error.source().is_some_and(|source| source.to_string().ends_with("(Connect)")),
    };
    if unsent { Effect::Reads } else { effect }.unanswered(root_cause(error)).into()
}

fn refusal(status: u16, code: Option<u64>, effect: Effect) -> ChatError {
    let forbidden = |why: &str| ChatError::Forbidden(why.into());
    let rejected = |why: &str| ChatError::Rejected(why.into());
    match (status, code) {
        (401, _) => ChatError::Unauthorized,
        (408 | 500.., _) => effect.unanswered(format!("Discord answered {status}")),
        (_, Some(10003)) => forbidden("Discord knows no such channel"),
        (_, Some(10013)) => forbidden("Discord knows no such user"),
        (_, Some(50001)) => forbidden("the bot cannot see the channel"),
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
