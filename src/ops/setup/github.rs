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

impl NewApp {
    pub fn id(typed: &str) -> Result<u64, Setback> {
        typed
            .trim()
            .parse()
            .map_err(|_| Setback::new("An App ID is a number.", "it is at the top of the App's settings."))
    }
}

/// What the operator lets a new App be and do.
pub struct AppRights {
    pub public: bool,
    pub writes: bool,
}

impl Setup {
    /// All three may be blank: github.com, the operator's own account, and no webhooks.
    pub fn describe_app(
        &mut self,
        site: &str,
        organization: &str,
        public_url: &str,
        AppRights { public, writes }: AppRights,
    ) -> Result<Registration, Setback> {
        let site = web_address(if site.trim().is_empty() { "github.com" } else { site }, "GitHub's address")?;
        let host = Host::at(&site).ok_or_else(Setback::too_soon)?;
        let organization =
            Some(organization.trim()).filter(|typed| !typed.is_empty()).map(login_in).transpose()?;
        let home = Some(public_url.trim()).filter(|typed| !typed.is_empty());
        let addresses = home.map(|typed| addresses(&host, typed)).transpose()?;
        let registration = Registration { host, organization, addresses, public, writes };
        self.draft.registration = Some(registration.clone());
        self.save().map(|()| registration)
    }

    /// For an App that exists. The text says what is left to do by hand.
    pub async fn correct_address(&mut self, typed: &str) -> Result<String, Setback> {
        let registration = self.draft.registration.clone().filter(|app| app.addresses.is_some());
        let registration = registration.ok_or_else(Setback::too_soon)?;
        let addresses = addresses(&registration.host, typed)?;
        self.github()?.move_webhook(&addresses.webhook).await?;
        let words = format!(
            "Webhooks now go to {}. GitHub lets only you change where signing in leads: in the App's settings, set \
             Callback URL to `{}`.",
            addresses.webhook, addresses.sign_in
        );
        self.draft.registration = Some(Registration { addresses: Some(addresses), ..registration });
        self.save().map(|()| words)
    }

    pub fn leave_for_github(&mut self) -> Result<(), Setback> {
        self.draft.went_to_github = true;
        self.save()
    }

    /// Takes the code that GitHub sent the browser back with.
    pub async fn convert_app(&mut self, code: &str) -> Result<(), Setback> {
        let host = self.draft.registration.as_ref().ok_or_else(Setback::too_soon)?.host.clone();
        self.draft.code = Some(code.to_owned());
        self.save()?;
        let created = match host.convert(code).await {
            Ok(created) => created,
            Err(github::Error::Gone | github::Error::Rejected(_)) => {
                self.draft.code = None;
                self.save()?;
                return Err(Setback::new(
                    "GitHub has created the App, but no longer hands over its key.",
                    "generate a private key in the App's settings, and give it below.",
                ));
            }
            Err(error) => {
                let problem = format!("GitHub has created the App, but did not hand it over. {error}");
                return Err(Setback::new(problem, "try again within the hour."));
            }
        };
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
        let about = match self.github_as(app.id, app.private_key.clone().into())?.about().await {
            Err(github::Error::Forbidden(_)) => {
                return Err(Setback::new(
                    format!("GitHub knows no App with the id {} and that key.", app.id),
                    "copy the App ID from the top of the App's settings, and use a key that was generated there.",
                ));
            }
            about => about?,
        };
        self.keep_app(app, &about.html_url)
    }

    fn keep_app(&mut self, app: NewApp, page: &str) -> Result<(), Setback> {
        self.keep(Secret::AppKey, &app.private_key)?;
        self.keep(Secret::Webhook, &app.webhook_secret.unwrap_or_else(|| random_text(52)))?;
        if let Some((_, secret)) = &app.client {
            self.keep(Secret::Client, secret)?;
        }
        let install_url = format!("{}/installations/new", page.trim_end_matches('/'));
        self.draft.code = None;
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

/// An organisation, by its login or by the address of its page.
fn login_in(typed: &str) -> Result<String, Setback> {
    let mut parts: Vec<_> =
        typed.rsplit("://").next().unwrap_or(typed).split('/').filter(|part| !part.is_empty()).collect();
    if parts.len() > 1 && (typed.contains("://") || parts[0].contains('.')) {
        parts.remove(0);
        if matches!(parts[..], ["orgs" | "organizations", _, ..]) {
            parts = vec![parts[1]];
        }
    }
    let problem = match parts[..] {
        [one] if let Some(login) = Login::typed(one) => return Ok(login.to_string()),
        [_, _, ..] => "That is a repository, and the App belongs to an organisation.",
        _ => "That is not an organisation's login.",
    };
    Err(Setback::new(problem, "write only its login, like acme. Repositories are chosen in the next step."))
}

fn addresses(host: &Host, typed: &str) -> Result<Addresses, Setback> {
    let home = public_address(host, typed)?;
    let under = |path| format!("{}{path}", home.as_str().trim_end_matches('/'));
    Ok(Addresses { webhook: under("/webhooks/github"), sign_in: under("/sign-in/callback"), home })
}

fn public_address(host: &Host, typed: &str) -> Result<Url, Setback> {
    let home = web_address(typed, "The public address")?;
    let is_one_word = home.domain().is_some_and(|name| !name.contains('.'));
    if home.path() != "/" {
        let fix = format!(
            "give it a host of its own, and write only that: {}.",
            home.origin().ascii_serialization()
        );
        return Err(Setback::new("Standcall cannot be served under a path.", fix));
    }
    // Inside a company one word can be a host, which its scheme then shows to be meant.
    if (is_one_word && !typed.contains("://")) || (host.is_cloud() && (is_one_word || is_local(&home))) {
        return Err(Setback::new(
            "GitHub cannot reach that address.",
            "give one like https://standcall.example.org, or leave it blank for now.",
        ));
    }
    Ok(home)
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback() || address.is_private(),
        Some(url::Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}
