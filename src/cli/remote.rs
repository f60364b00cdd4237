//! The running service, as a command reaches it.

use std::env;
use std::path::Path;
use std::time::Duration;

use reqwest::{Method, RequestBuilder, StatusCode};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::failure::Failure;
use crate::api::Page;
use crate::config::Endpoint;

const PATIENCE: Duration = Duration::from_secs(90);
const PAGE: usize = 1000;

pub struct Remote {
    endpoint: Endpoint,
    http: reqwest::Client,
}

impl Remote {
    pub fn find(config: &Path) -> Result<Self, Failure> {
        let mut http = reqwest::Client::builder().timeout(PATIENCE);
        let endpoint = match (variable("STANDCALL_URL"), variable("STANDCALL_TOKEN")) {
            (Some(url), Some(token)) => {
                let url = url.parse().ok().filter(|url: &url::Url| url.has_host());
                let bad = "STANDCALL_URL is not an address.\nFix: write it as https://standcall.example.org";
                Endpoint { url: url.ok_or_else(|| Failure::usage(bad))?, token: token.into() }
            }
            (Some(_), None) => {
                return Err(Failure::usage(
                    "STANDCALL_URL is set without STANDCALL_TOKEN.\nFix: set it to the service's admin_token, or to an agent's token.",
                ));
            }
            (None, token) => {
                http = http.no_proxy();
                let endpoint = Endpoint::load(config)?;
                // An agent that names its own token must never act as the operator by mistake.
                Endpoint { token: token.map_or(endpoint.token, Into::into), ..endpoint }
            }
        };
        Ok(Self { endpoint, http: http.build().map_err(Failure::failed)? })
    }

    /// It never falls back on the admin token of the configuration.
    pub fn of_agent(config: &Path) -> Result<Self, Failure> {
        if variable("STANDCALL_TOKEN").is_none() {
            return Err(Failure::usage(
                "STANDCALL_TOKEN is not set.\nFix: have the operator run `standcall token create AGENT`, and set it to that.",
            ));
        }
        Self::find(config)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> Result<T, Failure> {
        self.send(self.request(Method::GET, path).query(query)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T, Failure> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.send(self.request(Method::DELETE, path)).await
    }

    /// Up to `limit` items, over as many pages as that takes.
    pub async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        filter: &impl Serialize,
        limit: usize,
    ) -> Result<Page<T>, Failure> {
        let mut all = Page { items: Vec::new(), next: None };
        loop {
            let wanted = (limit - all.items.len()).min(PAGE).to_string();
            let paging = [("limit", wanted), ("cursor", all.next.unwrap_or_default())];
            let page: Page<T> =
                self.send(self.request(Method::GET, path).query(filter).query(&paging)).await?;
            all.items.extend(page.items);
            all.next = page.next;
            if all.next.is_none() || all.items.len() >= limit {
                return Ok(all);
            }
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/api/v1/{path}", self.endpoint.url.as_str().trim_end_matches('/'));
        self.http.request(method, url).bearer_auth(self.endpoint.token.expose_secret())
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Failure> {
        #[derive(Deserialize)]
        struct Problem {
            detail: String,
        }
        let origin = self.endpoint.url.origin().ascii_serialization();
        let reply = request.send().await.map_err(|error| match error.is_connect() {
            true => Failure::failed(format!("Standcall does not answer at {origin}.\nFix: start it with `standcall serve`, or set STANDCALL_URL.")),
            false => Failure::failed(format!("The request to {origin} broke off: {}.", error.without_url())),
        })?;
        let status = reply.status();
        let foreign = || {
            Failure::failed(format!("{origin} answered {status}, and not as this version of Standcall does."))
        };
        if status.is_success() {
            return reply.json().await.map_err(|_| foreign());
        }
        let body: Value = reply.json().await.map_err(|_| foreign())?;
        let Problem { detail } = Problem::deserialize(&body).map_err(|_| foreign())?;
        let failure = match status {
            StatusCode::UNAUTHORIZED => Failure::usage(format!(
                "{origin} did not accept the token.\nFix: use the admin_token that it was started with, or an agent's token that is neither revoked nor held since a restore."
            )),
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE => Failure::usage(detail),
            StatusCode::UNPROCESSABLE_ENTITY | StatusCode::FORBIDDEN => Failure::refused(detail),
            _ => Failure::failed(detail),
        };
        Err(failure.with(body))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
