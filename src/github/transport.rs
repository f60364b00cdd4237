//! One HTTP exchange with GitHub, bounded in time and size.
//!
//! octocrab carries the request but holds no credentials: its token cache is neither single-flight
//! nor on the injected clock, and its typed calls drop the headers and partial data that matter here.

use std::time::Duration;

use http::header::{ACCEPT, AUTHORIZATION, HeaderValue, LINK, LOCATION};
use http::{HeaderMap, Method, StatusCode};
use octocrab::Octocrab;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::error::{Error, quoted};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// GitHub gives up on a request after ten seconds.
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY_MIB: usize = 32;

#[derive(Clone)]
pub struct Transport {
    octocrab: Octocrab,
    api: Url,
}

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub url: Url,
    pub accept: &'static str,
    pub body: Option<Value>,
    /// The permission to name if GitHub refuses.
    pub needs: &'static str,
    /// Less could be asked for, so a timeout is no sign of an outage.
    pub can_shrink: bool,
}

impl Call {
    pub fn get(url: Url, needs: &'static str) -> Self {
        Self {
            method: Method::GET,
            url,
            accept: "application/vnd.github+json",
            body: None,
            needs,
            can_shrink: false,
        }
    }

    pub fn post(url: Url, body: Value, needs: &'static str) -> Self {
        Self { method: Method::POST, body: Some(body), ..Self::get(url, needs) }
    }

    pub fn query(mut self, key: &str, value: &str) -> Self {
        self.url.query_pairs_mut().append_pair(key, value);
        self
    }
}

impl Transport {
    /// Needs a Tokio runtime that outlives it.
    pub fn new(api: &Url) -> Result<Self, Error> {
        let unusable = |error: &(dyn std::error::Error + 'static)| {
            Error::Unavailable(format!("no client for its address: {}", cause(error)))
        };
        // Unlike octocrab's own connector, reqwest follows HTTPS_PROXY and NO_PROXY.
        let mut http = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        if api.scheme() == "http" {
            // The token would be shown to a proxy.
            http = http.no_proxy();
        }
        let http = http.build().map_err(|error| unusable(&error))?;
        let octocrab = Octocrab::builder()
            .base_uri(api.origin().ascii_serialization())
            .and_then(|builder| builder.build_with_reqwest(http))
            .map_err(|error| unusable(&error))?;
        Ok(Self { octocrab, api: api.clone() })
    }

    /// A REST address. Each segment is escaped, so that no name can change the route.
    pub fn rest(&self, segments: &[&str]) -> Url {
        let mut url = self.api.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    pub fn is_enterprise_server(&self) -> bool {
        self.api.path().trim_end_matches('/').ends_with("/api/v3")
    }

    /// Enterprise Server has GraphQL beside `/api/v3`, not under it.
    pub fn graphql(&self) -> Url {
        let base = self.api.path().trim_end_matches('/');
        let mut url = self.api.clone();
        url.set_path(&format!("{}/graphql", base.strip_suffix("/v3").unwrap_or(base)));
        url
    }

    /// Any status is a reply. Only getting no answer is an error.
    pub async fn send(&self, call: &Call, token: Option<&SecretString>) -> Result<Reply, Error> {
        tokio::time::timeout(TIMEOUT, self.exchange(call, token)).await.map_err(|_| Error::TimedOut)?
    }

    async fn exchange(&self, call: &Call, token: Option<&SecretString>) -> Result<Reply, Error> {
        let mut request = http::Request::builder()
            .method(call.method.clone())
            .uri(call.url.as_str())
            .header(ACCEPT, call.accept);
        if let Some(token) = token {
            let mut bearer = HeaderValue::try_from(format!("Bearer {}", token.expose_secret().trim()))
                .map_err(|_| {
                    Error::Forbidden("The GitHub token is not one line.\nFix: copy it again.".into())
                })?;
            bearer.set_sensitive(true);
            request = request.header(AUTHORIZATION, bearer);
        }
        let failed = |error: octocrab::Error| Error::Unavailable(cause(&error));
        let request = self.octocrab.build_request(request, call.body.as_ref()).map_err(failed)?;
        let response = self.octocrab.send(request).await.map_err(failed)?;
        // octocrab itself reads a body only whole, whatever its size.
        let mut response = reqwest::Response::from(response.map(reqwest::Body::wrap));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| Error::Unavailable(cause(&error)))? {
            if body.len() + chunk.len() > MAX_REPLY_MIB << 20 {
                return Err(Error::Rejected(format!("its answer is over {MAX_REPLY_MIB} MiB")));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
    }
}

/// The innermost error, because octocrab's own text ends in a backtrace.
fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    innermost.to_string().lines().next().unwrap_or_default().to_owned()
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(&self.body).map_err(|error| Error::unreadable(&error))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// How GraphQL says that it ran out of time.
    pub fn is_timeout(&self) -> bool {
        matches!(self.status.as_u16(), 502 | 504)
    }

    /// What GitHub says about a failure, or else the name of the status.
    pub fn message(&self) -> String {
        #[derive(Deserialize)]
        struct Failure {
            message: String,
        }
        self.json().map_or_else(|_| self.status.to_string(), |failure: Failure| failure.message)
    }

    /// Turns every status but a success into its error.
    pub fn ok(self, call: &Call) -> Result<Self, Error> {
        if self.status.is_success() {
            return Ok(self);
        }
        let message = self.message();
        Err(match self.status.as_u16() {
            403 if message.contains("installation has been suspended") => Error::Suspended,
            403 => Error::lacks(call.needs, &message),
            404 | 410 | 451 => Error::Gone,
            400 | 405 | 406 | 409 | 422 => Error::Rejected(quoted(&message)),
            status => Error::Unavailable(format!("it answered {status}, {}", quoted(&message))),
        })
    }

    /// The same call where a redirect says, if that is on the same host: the token goes along.
    pub fn redirected(&self, call: &Call) -> Option<Call> {
        let location =
            self.header(LOCATION.as_str()).filter(|_| matches!(self.status.as_u16(), 301 | 307 | 308))?;
        let url = call.url.join(location).ok().filter(|url| url.origin() == call.url.origin())?;
        Some(Call { url, ..call.clone() })
    }

    /// The call for the next page. Only the link's query is taken, so the token stays with this host.
    pub fn next_page(&self, call: &Call) -> Option<Call> {
        let link = self.header(LINK.as_str())?.split('<').find(|link| link.contains("rel=\"next\""))?;
        let (_, query) = link.split_once('>')?.0.split_once('?')?;
        let mut next = call.clone();
        next.url.set_query(Some(query));
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn each_kind_of_host_has_its_own_graphql_address() {
        for (api, graphql) in [
            ("https://api.github.com", "https://api.github.com/graphql"),
            ("https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql"),
            ("https://git.example.org/api/v3/", "https://git.example.org/api/graphql"),
        ] {
            assert_eq!(Transport::new(&api.parse().unwrap()).unwrap().graphql().as_str(), graphql);
        }
    }

    #[tokio::test]
    async fn a_branch_name_cannot_change_the_route() {
        let transport = Transport::new(&"https://git.example.org/api/v3/".parse().unwrap()).unwrap();
        assert_eq!(transport.rest(&["branches", "fix/../#1?"]).path(), "/api/v3/branches/fix%2F..%2F%231%3F");
    }

    #[test]
    fn a_redirect_is_followed_only_on_the_same_host() {
        let call = Call::get("https://a.example/repos/x".parse().unwrap(), "");
        for (location, followed) in
            [("https://a.example/repositories/1", true), ("https://b.example/1", false)]
        {
            let headers = HeaderMap::from_iter([(LOCATION, HeaderValue::from_static(location))]);
            let reply = Reply { status: StatusCode::TEMPORARY_REDIRECT, headers, body: Vec::new() };
            assert_eq!(reply.redirected(&call).is_some(), followed);
        }
    }

    #[test]
    fn the_next_page_is_asked_of_the_same_host() {
        let link = r#"<https://b.example/x?page=1>; rel="prev", <https://b.example/x?page=3>; rel="next""#;
        let headers = HeaderMap::from_iter([(LINK, HeaderValue::from_static(link))]);
        let reply = Reply { status: StatusCode::OK, headers, body: Vec::new() };
        let call = Call::get("https://a.example/x?page=2".parse().unwrap(), "");
        assert_eq!(reply.next_page(&call).unwrap().url.as_str(), "https://a.example/x?page=3");
    }
}
