//! Signing in with GitHub. The person's token is used for one call, and dropped.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::access::User;
use super::error::Error;
use super::registration::Host;
use super::transport::{Call, Transport};
use crate::config::OAuthConfig;
use crate::domain::base::account::Account;

/// One attempt to sign in.
pub struct SignIn<'a> {
    pub api_url: &'a Url,
    pub app: &'a OAuthConfig,
    /// Where GitHub sends the browser back.
    pub callback: String,
    /// Known only to that browser, so that nobody else can use its code.
    pub verifier: &'a str,
}

impl SignIn<'_> {
    fn site(&self, path: &str) -> Url {
        let mut url = Host::at(self.api_url).map_or_else(|| self.api_url.clone(), |host| host.web);
        url.set_path(path);
        url
    }

    /// Where the browser goes first.
    pub fn page(&self, state: &str) -> Url {
        let mut page = self.site("/login/oauth/authorize");
        page.query_pairs_mut()
            .append_pair("client_id", &self.app.client_id)
            .append_pair("redirect_uri", &self.callback)
            .append_pair("state", state)
            .append_pair("code_challenge", &URL_SAFE_NO_PAD.encode(digest(&SHA256, self.verifier.as_bytes())))
            .append_pair("code_challenge_method", "S256");
        page
    }

    /// Whose code this is.
    pub async fn account(&self, code: &str) -> Result<Account, Error> {
        /// A refusal comes with the status 200 too.
        #[derive(Deserialize)]
        struct Grant {
            access_token: Option<String>,
        }
        let transport = Transport::new(self.api_url)?;
        let body = json!({
            "client_id": self.app.client_id,
            "client_secret": self.app.client_secret.expose_secret(),
            "code": code,
            "redirect_uri": self.callback,
            "code_verifier": self.verifier,
        });
        let trade = Call {
            accept: "application/json",
            ..Call::post(self.site("/login/oauth/access_token"), body, "a code")
        };
        let Grant { access_token } = transport.send(&trade, None).await?.ok(&trade)?.json()?;
        let refused =
            "GitHub did not accept the sign-in.\nFix: try again. If it lasts, check github.client_secret.";
        let token = access_token.ok_or_else(|| Error::Forbidden(refused.into()))?.into();
        let who = Call::get(transport.rest(&["user"]), "a sign-in");
        Ok(transport.send(&who, Some(&token)).await?.ok(&who)?.json::<User>()?.into())
    }
}
