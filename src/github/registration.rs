//! Registering the App with GitHub: by its manifest, or by a link to a form that is filled in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::error::Error;
use super::transport::{Call, Transport};

const MANIFEST: &str = include_str!("../../app-manifest/manifest.json");
const NAME_LIMIT: usize = 34;

/// One GitHub: where people go, and where programs go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub web: Url,
    pub api: Url,
}

impl Host {
    /// From any address on it, its API's included.
    pub fn at(address: &Url) -> Option<Self> {
        let name = address.host_str()?;
        let site = name.strip_prefix("api.").or(name.strip_prefix("www.")).unwrap_or(name);
        let (web, api) = if site == "github.com" || site.ends_with(".ghe.com") {
            (format!("https://{site}"), format!("https://api.{site}"))
        } else {
            let origin = address.origin().ascii_serialization();
            (origin.clone(), origin + "/api/v3")
        };
        Some(Self { web: web.parse().ok()?, api: api.parse().ok()? })
    }

    /// Whether GitHub runs it, so that its webhooks reach only the public internet.
    pub fn is_cloud(&self) -> bool {
        self.web.host() != self.api.host()
    }

    /// Trades the code that GitHub sent the browser back with. It is good once, for an hour.
    pub async fn convert(&self, code: &str) -> Result<Created, Error> {
        let transport = Transport::new(&self.api)?;
        let call = Call::post(transport.rest(&["app-manifests", code, "conversions"]), json!({}), "a code");
        transport.send(&call, None).await?.ok(&call)?.json()
    }
}

/// A new App. GitHub never shows these secrets again.
#[derive(Deserialize)]
pub struct Created {
    pub id: u64,
    pub html_url: Url,
    pub pem: String,
    /// `None` for an App without a webhook.
    pub webhook_secret: Option<String>,
    pub client_id: String,
    pub client_secret: String,
}

/// The App that Standcall asks for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Registration {
    pub host: Host,
    /// `None` is the account of whoever is signed in.
    pub organization: Option<String>,
    pub addresses: Option<Addresses>,
    /// Only members of the account that owns a private App can sign in with it. Anybody can sign in with a
    /// public one, and install it, though only what `github.allow` lists is read.
    #[serde(default)]
    pub public: bool,
    /// It may request reviews and comment on pull requests.
    #[serde(default)]
    pub writes: bool,
}

/// Where GitHub reaches a Standcall that has a public address.
#[derive(Clone, Serialize, Deserialize)]
pub struct Addresses {
    pub home: Url,
    pub webhook: String,
    pub sign_in: String,
}

#[derive(Deserialize)]
struct Template {
    name: String,
    description: String,
    default_permissions: BTreeMap<String, String>,
    default_events: Vec<String>,
}

impl Registration {
    /// GitHub's page for a new App, which takes a manifest by `POST`.
    pub fn page(&self) -> Url {
        let mut page = self.host.web.clone();
        if let Ok(mut path) = page.path_segments_mut() {
            let owner = self.organization.iter().flat_map(|name| ["organizations", name]);
            path.clear().extend(owner).extend(["settings", "apps", "new"]);
        }
        page
    }

    /// The browser is sent to `created` with a code, and later to `installed`.
    pub fn manifest(&self, created: &str, installed: &str) -> Value {
        let template = self.template();
        let mut manifest = json!({
            "name": self.name(&template),
            "description": template.description,
            "url": self.homepage(),
            "public": self.public,
            "redirect_url": created,
            "setup_url": installed,
            "default_permissions": template.default_permissions,
        });
        // GitHub refuses a hook without an address, even an inactive one, and events without a hook.
        if let Some(addresses) = &self.addresses {
            manifest["hook_attributes"] = json!({ "url": addresses.webhook });
            manifest["default_events"] = json!(template.default_events);
            manifest["callback_urls"] = json!([addresses.sign_in]);
        }
        manifest
    }

    /// The same page with its form filled in, for when nothing here can receive a browser.
    pub fn link(&self) -> Url {
        let (template, mut link) = (self.template(), self.page());
        let mut query = link.query_pairs_mut();
        query
            .append_pair("name", &self.name(&template))
            .append_pair("url", self.homepage().as_str())
            .append_pair("public", &self.public.to_string())
            .append_pair("webhook_active", &self.addresses.is_some().to_string())
            .extend_pairs(&template.default_permissions);
        if let Some(addresses) = &self.addresses {
            query
                .append_pair("webhook_url", &addresses.webhook)
                .append_pair("callback_urls[]", &addresses.sign_in)
                .extend_pairs(template.default_events.iter().map(|event| ("events[]", event)));
        }
        drop(query);
        link
    }

    /// Each permission, as `pull requests`, with its level.
    pub fn permissions(&self) -> Vec<(String, String)> {
        let permissions = self.template().default_permissions.into_iter();
        permissions.map(|(name, level)| (name.replace('_', " "), level)).collect()
    }

    fn template(&self) -> Template {
        let mut template: Template = serde_json::from_str(MANIFEST).expect("the manifest is valid");
        if self.writes {
            template.default_permissions.insert("pull_requests".to_owned(), "write".to_owned());
        }
        template
    }

    /// A name must be free on the whole of GitHub. Its page lets the operator choose another.
    fn name(&self, template: &Template) -> String {
        match &self.organization {
            Some(name) => format!("{} for {name}", template.name).chars().take(NAME_LIMIT).collect(),
            None => template.name.clone(),
        }
    }

    fn homepage(&self) -> &Url {
        self.addresses.as_ref().map_or(&self.host.web, |addresses| &addresses.home)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_is_private_unless_it_is_asked_to_be_public() {
        let host = Host::at(&"https://github.com".parse().unwrap()).unwrap();
        for public in [false, true] {
            let app = Registration {
                host: host.clone(),
                organization: None,
                addresses: None,
                public,
                writes: false,
            };
            assert_eq!(app.manifest("", "")["public"], public);
            assert!(app.link().as_str().contains(&format!("public={public}")));
        }
    }

    #[test]
    fn any_address_on_a_github_leads_to_its_site_and_its_api() {
        for (address, web, api) in [
            ("https://github.com/acme", "https://github.com/", "https://api.github.com/"),
            ("http://api.github.com", "https://github.com/", "https://api.github.com/"),
            ("https://acme.ghe.com", "https://acme.ghe.com/", "https://api.acme.ghe.com/"),
            (
                "https://git.example:8443/api/v3",
                "https://git.example:8443/",
                "https://git.example:8443/api/v3",
            ),
        ] {
            let host = Host::at(&address.parse().unwrap()).unwrap();
            assert_eq!((host.web.as_str(), host.api.as_str()), (web, api));
            assert_eq!(host.is_cloud(), !address.contains("example"));
        }
    }
}
