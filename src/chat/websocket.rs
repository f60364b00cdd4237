//! Opens a WebSocket with the HTTP client, so that `HTTPS_PROXY` and `NO_PROXY` count as for any request.
//! An address may hold a secret, so no error quotes one.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use reqwest::{StatusCode, Upgraded};
use url::Url;

use super::{ChatError, http, root_cause};

/// RFC 6455 fixes this.
const ACCEPT_SUFFIX: &str = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const USER_AGENT: &str = concat!("standcall/", env!("CARGO_PKG_VERSION"));

/// The connection after its handshake, on which frames come next.
pub async fn open(address: &Url) -> Result<Upgraded, ChatError> {
    let failed = |error: reqwest::Error| ChatError::no_socket(&root_cause(&error.without_url()));
    let address = as_http(address);
    let client = http::builder(USER_AGENT, &address).http1_only().build().map_err(failed)?;
    let key = STANDARD.encode(fastrand::u128(..).to_be_bytes());
    let request = client
        .get(address)
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_VERSION, 13)
        .header(SEC_WEBSOCKET_KEY, &key);
    let response = request.send().await.map_err(failed)?;
    let is_accepted =
        response.headers().get(SEC_WEBSOCKET_ACCEPT).is_some_and(|given| *given == acceptance(&key));
    if response.status() != StatusCode::SWITCHING_PROTOCOLS || !is_accepted {
        return Err(ChatError::no_socket(&format!(
            "the handshake was answered with {}",
            response.status().as_u16()
        )));
    }
    response.upgrade().await.map_err(failed)
}

/// What a server answers to a client's key.
pub fn acceptance(key: &str) -> String {
    STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, format!("{key}{ACCEPT_SUFFIX}").as_bytes()))
}

pub fn needs_a_proxy(address: &Url) -> bool {
    let address = as_http(address);
    let Ok(uri) = address.as_str().parse() else { return false };
    address.scheme() == "https" && Matcher::from_system().intercept(&uri).is_some()
}

fn as_http(address: &Url) -> Url {
    let mut http = address.clone();
    http.set_scheme(if address.scheme() == "ws" { "http" } else { "https" }).ok();
    http
}
