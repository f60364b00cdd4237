//! Who is who: the map, signing in, and tokens.

mod accepts;
mod answer;
mod auth;
mod correct;
mod draft;
mod edit;
mod forget;
mod forms;
mod grounds;
mod import;
mod index;
mod learn;
mod link;
mod observe;
mod profiles;
mod report;
mod review;
mod roster;
mod scope;
mod sessions;
mod spelling;
mod subjects;
mod teams;
mod tokens;
mod undo;

use std::path::PathBuf;
use std::sync::Arc;

use secrecy::SecretString;
use url::Url;

pub use self::answer::Question;
pub use self::correct::Correction;
pub use self::edit::take_turn;
pub use self::forms::{Accepted, FormClaim, SentForm};
pub use self::import::Import;
pub use self::report::Report;
pub use self::scope::ScopedMap;
pub use self::sessions::SESSION_LASTS;
pub use self::subjects::repos_of;
use crate::config::OAuthConfig;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::policy::SelfLink;
use crate::github::App;
use crate::locks::Locks;
use crate::shared::{Leader, Links, LiveConfig, MapCache, Storage, Visibility};

pub struct People {
    pub visibility: Visibility,
    storage: Storage,
    map: Arc<MapCache>,
    leader: Arc<Leader>,
    github: Arc<App>,
    links: Links,
    access: Access,
    roster_path: PathBuf,
    /// Held while the roster is being replaced.
    reloading: tokio::sync::Mutex<()>,
    /// One report of an agent at a time, so that its quota holds.
    reporting: Locks<Name>,
    sightings: observe::Sightings,
    rates: auth::Rates,
    checked: grounds::Checked,
}

/// What the configuration says of who may come in.
struct Access {
    admin_token: SecretString,
    operators: Vec<Login>,
    self_link: SelfLink,
    api_url: Url,
    oauth: Option<OAuthConfig>,
}

impl People {
    pub fn new(
        live: &LiveConfig,
        storage: Storage,
        map: Arc<MapCache>,
        leader: Arc<Leader>,
        github: Arc<App>,
    ) -> Self {
        let config = live.get();
        let access = Access {
            admin_token: config.admin_token.clone(),
            operators: config.operators.clone(),
            self_link: config.self_link,
            api_url: config.github.api_url.clone(),
            oauth: config.github.oauth.clone(),
        };
        let (links, roster_path) = (Links::new(live), config.roster.clone());
        let (reloading, reporting, sightings, rates, checked) = Default::default();
        Self {
            visibility: Visibility::new(storage.clone(), github.clone()),
            storage,
            map,
            leader,
            github,
            links,
            access,
            roster_path,
            reloading,
            reporting,
            sightings,
            rates,
            checked,
        }
    }

    pub fn lets_people_link(&self) -> bool {
        self.access.self_link != SelfLink::Off
    }
}
