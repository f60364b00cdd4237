//! Sets the scene: the stand-ins, the cast, and the two files.

use std::sync::Mutex;

use toml::Table;

use super::cast::{self, Roster, merge};
use super::{ADMIN_TOKEN, World};
use crate::support::clock::TestClock;
use crate::support::discord::{self, Discord};
use crate::support::github::hooks::Webhooks;
use crate::support::github::site::{CLIENT_ID, CLIENT_SECRET};
use crate::support::github::{self, GitHub};
use crate::support::matrix::{self, Matrix};
use crate::support::slack::{self, Slack};
use crate::support::{http, is_racing};

/// A Monday morning.
const OPENING: &str = "2027-01-04T09:00:00Z";

#[must_use]
pub struct Builder {
    clock: TestClock,
    edits: Vec<String>,
    omitted: Vec<&'static str>,
    roster: Roster,
    gateway: bool,
    on_slack: bool,
}

impl Builder {
    pub(super) fn new() -> Self {
        let clock = TestClock::at(OPENING.parse().unwrap());
        Self {
            clock,
            edits: Vec::new(),
            omitted: Vec::new(),
            roster: Roster::cast(),
            gateway: false,
            on_slack: false,
        }
    }

    /// TOML that is laid over the `standcall.toml`.
    pub fn config(mut self, text: &str) -> Self {
        self.edits.push(text.into());
        self
    }

    pub fn policy(self, keys: &str) -> Self {
        self.config(&format!("[policy]\n{keys}"))
    }

    /// Leaves out a key of the top level, such as `discord` or `operator_room`.
    pub fn without(mut self, key: &'static str) -> Self {
        self.omitted.push(key);
        self
    }

    pub fn roster(mut self, edit: impl FnOnce(&mut Roster) -> &mut Roster) -> Self {
        edit(&mut self.roster);
        self
    }

    /// In place of a SQLite file.
    pub fn database(self, url: &str) -> Self {
        self.config(&format!("database = '{url}'"))
    }

    /// In place of the stand-in. The roster needs that server's rooms and ids.
    pub fn homeserver(self, url: &str, token: &str) -> Self {
        self.config(&format!("matrix = {{ homeserver = '{url}', access_token = '{token}' }}"))
    }

    /// Discord's gateway takes a thread, so there is none unless a story speaks there.
    pub fn with_gateway(self) -> Self {
        Self { gateway: true, ..self }
    }

    /// Ada and Cy themselves, and Bo's Stand, are reached in the Slack channel `team`.
    pub fn on_slack(mut self) -> Self {
        let reach = |id| format!("slack = '{id}'\nreach = ['team']");
        self.roster.room("team", &format!("slack = '{}'\naudience = 'internal'", cast::TEAM));
        self.roster.set(cast::BO, &reach(cast::BO_SLACK)).set("Bo's Stand", &reach(cast::BO_STAND_SLACK));
        for (name, id) in [(cast::ADA, cast::ADA_SLACK), (cast::CY, cast::CY_SLACK)] {
            self.roster.set(name, &reach(id)).set(name, "notify = 'person'");
        }
        Self { on_slack: true, ..self }
    }

    /// `boss` is an operator. The address is fixed now, since GitHub must send browsers back to it.
    pub fn with_github_sign_in(self) -> Self {
        let address = http::spare_address();
        self.config(&format!(
            "listen = '{address}'\npublic_url = 'http://{address}'\noperators = ['boss']\n\
             github = {{ client_id = '{CLIENT_ID}', client_secret = '{CLIENT_SECRET}' }}"
        ))
    }

    /// The pages have an address, and no sign-in through GitHub.
    pub fn with_public_address(self) -> Self {
        let address = http::spare_address();
        self.config(&format!("listen = '{address}'\npublic_url = 'http://{address}'"))
    }

    pub fn at(self, time: &str) -> Self {
        Self { clock: TestClock::at(time.parse().unwrap()), ..self }
    }

    /// For a service that is a process of its own.
    pub fn system_clock(self) -> Self {
        Self { clock: TestClock::following_the_system(), ..self }
    }

    /// The service has started, and has swept an empty acme/api.
    pub async fn start(self) -> World {
        let mut world = self.stopped().await;
        world.resume().await;
        world
    }

    /// Everything but the service, which [`World::resume`] starts.
    pub async fn stopped(self) -> World {
        let Self { clock, edits, omitted, roster, gateway, on_slack } = self;
        let github = GitHub::start(clock.clone()).await;
        if is_racing() {
            github.webhooks_are(Webhooks::Racing);
        }
        github.state().repo("acme/api");
        for login in cast::LOGINS {
            github.state().user(login);
        }
        let matrix = Matrix::start(clock.clone()).await;
        matrix.room(cast::REVIEWS, &[&cast::ON_MATRIX[..], &[matrix::BOT]].concat());
        matrix.room(cast::OPS, &[cast::ADA_MATRIX, matrix::BOT]);
        let discord = if gateway {
            Discord::with_gateway(clock.clone()).await
        } else {
            Discord::start(clock.clone()).await
        };
        discord.add_bot(cast::BO_STAND);
        discord.add_channel(cast::CHANNEL, &[cast::BO_DISCORD, cast::BO_STAND]);

        let mut config = Table::new();
        merge(&mut config, &usual_config(&github, &matrix, &discord));
        let slack = Slack::start(clock.clone(), on_slack).await;
        if on_slack {
            slack.state().user(cast::BO_STAND_SLACK).bot = true;
            slack.add_channel(
                cast::TEAM,
                &[cast::ADA_SLACK, cast::BO_SLACK, cast::BO_STAND_SLACK, cast::CY_SLACK],
            );
            let tokens = format!("bot_token = '{}'\napp_token = '{}'", slack::BOT_TOKEN, slack::APP_TOKEN);
            merge(&mut config, &format!("[slack]\napi_url = '{}'\n{tokens}", slack.url()));
        }
        config.retain(|key, _| !omitted.contains(&key));
        edits.iter().for_each(|edit| merge(&mut config, edit));

        let world = World {
            clock,
            github,
            matrix,
            discord,
            slack,
            replicas: Vec::new(),
            program: None,
            config,
            roster: Mutex::new(roster),
            http: http::client(),
            dir: tempfile::tempdir().unwrap(),
        };
        world.write("app.pem", &world.github.private_key());
        world.write("standcall.toml", &world.config.to_string());
        world.write("roster.toml", &world.roster.lock().unwrap().text());
        world
    }
}

/// The policy is the default one. Sweeps are rare, so that days pass quickly.
fn usual_config(github: &GitHub, matrix: &Matrix, discord: &Discord) -> String {
    format!(
        "listen = '127.0.0.1:0'
         admin_token = '{ADMIN_TOKEN}'
         operator_room = 'ops'

         [github]
         app_id = {}
         private_key = {{ file = 'app.pem' }}
         webhook_secret = '{}'
         api_url = '{}'
         allow = ['acme/*']
         sweep_every = '12h'

         [matrix]
         homeserver = '{}'
         access_token = '{}'

         [discord]
         api_url = '{}'
         token = '{}'",
        github::APP_ID,
        github::WEBHOOK_SECRET,
        github.url(),
        matrix.url(),
        matrix::TOKEN,
        discord.url(),
        discord::TOKEN,
    )
}
