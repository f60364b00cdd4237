//! Creating the App, and seeing it installed.

use secrecy::SecretString;
use url::Url;

use super::files::Secret;
use super::{App, Setback, Setup, web_address};
use crate::config::GitHubConfig;
use crate::domain::base::ids::Login;
use crate::github::{self, Addresses, Host, Registration};
use crate::shared::random_text;

/// An App that exists on GitHub.
pub struct NewApp {
    pub id: u64,
    pub private_key: String,
    pub webhook_secret: Option<String>,
    /// Its id and secret.
    pub client: Option<(String, String)>,
}

impl Setup {
    /// All three may be blank: github.com, the operator's own account, and no webhooks.
    pub fn describe_app(
        &mut self,
        site: &str,
        organization: &str,
        public_url: &str,
    ) -> Result<Registration, Setback> {
        let site = web_address(if site.trim().is_empty() { "github.com" } else { site }, "GitHub's address")?;
        let host = Host::at(&site).ok_or_else(Setback::too_soon)?;
        let typed = organization.trim().trim_matches('/').rsplit('/').next().unwrap_or_default();
        let organization = Login::typed(typed).map(|login| login.to_string());
        if organization.is_none() && !typed.is_empty() {
            return Err(Setback::new(
                "That is not an organisation's login.",
                "write it as it is in its address, like acme.",
            ));
        }
        let home = Some(public_url.trim())
            .filter(|typed| !typed.is_empty())
            .map(|typed| web_address(typed, "The public address"))
            .transpose()?;
        if host.is_cloud() && home.as_ref().is_some_and(is_local) {
            return Err(Setback::new(
                "GitHub cannot reach that address.",
                "give one on the internet, or leave it blank for now.",
            ));
        }
        let addresses = home.map(|home| {
            let under = |path| format!("{}{path}", home.as_str().trim_end_matches('/'));
            Addresses { webhook: under("/webhooks/github"), sign_in: under("/sign-in/callback"), home }
        });
        let registration = Registration { host, organization, addresses };
        self.draft.registration = Some(registration.clone());
        self.save().map(|()| registration)
    }

    /// Takes the code that GitHub sent the browser back with.
    pub async fn convert_app(&mut self, code: &str) -> Result<(), Setback> {
        let host = &self.draft.registration.as_ref().ok_or_else(Setback::too_soon)?.host;
        let created = host.convert(code).await.map_err(|error| {
            Setback::new(
                format!("GitHub did not hand over the App. {error}"),
                "delete it on GitHub if it is there, and create it again.",
            )
        })?;
        let client = Some((created.client_id, created.client_secret));
        let app = NewApp {
            id: created.id,
            private_key: created.pem,
            webhook_secret: created.webhook_secret,
            client,
        };
        self.keep_app(app, created.html_url.as_str())
    }

    /// Takes an App that was made by hand, once its key has proved to be its own.
    pub async fn adopt_app(&mut self, app: NewApp) -> Result<(), Setback> {
        let about = self.github_as(app.id, app.private_key.clone().into())?.about().await?;
        self.keep_app(app, &about.html_url)
    }

    fn keep_app(&mut self, app: NewApp, page: &str) -> Result<(), Setback> {
        self.keep(Secret::AppKey, &app.private_key)?;
        self.keep(Secret::Webhook, &app.webhook_secret.unwrap_or_else(|| random_text(52)))?;
        if let Some((_, secret)) = &app.client {
            self.keep(Secret::Client, secret)?;
        }
        let install_url = format!("{}/installations/new", page.trim_end_matches('/'));
        self.draft.app = Some(App { id: app.id, install_url, client_id: app.client.map(|(id, _)| id) });
        self.save()
    }

    pub async fn find_installations(&mut self) -> Result<(), Setback> {
        let installed = self
            .github()?
            .installed()
            .await?
            .into_iter()
            .filter(|installation| installation.suspended_at.is_none());
        self.draft.owners =
            installed.filter_map(|installation| Some(installation.account?.login.to_string())).collect();
        if self.draft.owners.is_empty() {
            return Err(Setback::new(
                "The App is not installed anywhere yet.",
                "install it, and choose the repositories to watch.",
            ));
        }
        self.save()
    }

    pub(super) fn github(&self) -> Result<github::App, Setback> {
        self.github_as(
            self.draft.app.as_ref().ok_or_else(Setback::too_soon)?.id,
            self.secret(Secret::AppKey)?,
        )
    }

    fn github_as(&self, app_id: u64, private_key: SecretString) -> Result<github::App, Setback> {
        let api_url = self.draft.registration.as_ref().ok_or_else(Setback::too_soon)?.host.api.clone();
        let (webhook_secret, sweep_every) = Default::default();
        let config = GitHubConfig {
            app_id,
            private_key,
            webhook_secret,
            oauth: None,
            api_url,
            allow: Vec::new(),
            sweep_every,
        };
        Ok(github::App::new(&config, self.time.clone())?)
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback() || address.is_private(),
        Some(url::Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}
