//! One request over plain HTTP, with no retry and no redirect.

use reqwest::header::HeaderMap;
use reqwest::{Client, ClientBuilder, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::{ChatError, DEADLINE, Effect, root_cause};

/// A page of a thousand members, or of two hundred long messages, is well below this.
const REPLY_LIMIT: usize = 32 << 20;

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// `Null` if it is not JSON, is too large or was cut short.
    pub body: Value,
}

/// For requests to `api`. It fails only if the system's certificates cannot be loaded.
pub fn client(user_agent: &'static str, api: &Url) -> Result<Client, ChatError> {
    builder(user_agent, api).build().map_err(|error| ChatError::Unavailable(root_cause(&error)))
}

pub fn builder(user_agent: &'static str, api: &Url) -> ClientBuilder {
    let builder = Client::builder()
        .user_agent(user_agent)
        .connect_timeout(DEADLINE / 2)
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    // Plain HTTP is for a proxy close by, which no other proxy is to be asked about.
    if api.scheme() == "http" { builder.no_proxy() } else { builder }
}

pub async fn exchange(request: RequestBuilder, effect: Effect) -> Result<Reply, ChatError> {
    let mut response = request.send().await.map_err(|error| {
        let effect = if error.is_connect() || error.is_builder() { Effect::Reads } else { effect };
        effect.unanswered(root_cause(&error.without_url()))
    })?;
    let mut bytes = Vec::new();
    while bytes.len() <= REPLY_LIMIT
        && let Ok(Some(chunk)) = response.chunk().await
    {
        bytes.extend_from_slice(&chunk);
    }
    let body = serde_json::from_slice(&bytes).unwrap_or_default();
    Ok(Reply { status: response.status().as_u16(), headers: response.headers().clone(), body })
}
