//! The keys of `standcall.toml`. Each comment is shown in errors and in the JSON Schema.

use std::net::SocketAddr;
use std::path::PathBuf;

use secrecy::SecretString;
use url::Url;

use super::policy::PolicyKeys;
use crate::config::Database;
use crate::config::document::{At, OneOrMore, table};
use crate::config::secret::{AdminToken, OwnUrl, PrivateKey, Token};
use crate::config::values::{Count, DAY_MS, GitHubId, Period};
use crate::domain::base::ids::{Login, RoomName};
use crate::domain::base::policy::{BranchPattern, RepoPattern, SelfLink};

pub(super) type File = (Access, (Storage, Service));

table! {
    struct Access {
        /// The address and port to serve on.
        listen (default): SocketAddr = r#""127.0.0.1:8080""#,
        /// The operator's token for the API, the pages and the commands, of 16 characters or more. Make one with
        /// `openssl rand -hex 32`.
        admin_token (required): AdminToken = r#"{ env = "STANDCALL_ADMIN_TOKEN" }"#,
    }

    struct Storage {
        /// A SQLite file, or postgres://user:password@host/name for several replicas.
        database (default): Database = r#""sqlite://standcall.db""#,
    }

    struct Service {
        /// Where people and GitHub reach Standcall, for links and for signing in. It is the root of its host.
        public_url: Url = r#""https://standcall.example.org""#,
        /// Where other replicas reach this one. Without it, they try `listen`.
        replica_url: OwnUrl = r#""http://10.0.0.7:8080""#,
        /// The folder for Matrix's encryption keys, the last good roster, and what a restore must not undo.
        data_dir (default): PathBuf = r#""data""#,
        /// The file that lists rooms, people and agents.
        roster (default): PathBuf = r#""roster.toml""#,
        /// The room of the roster that gets alerts. Without it, the operators get direct messages.
        operator_room: RoomName = r#""ops""#,
        /// Those who may see every page and answer for anybody.
        operators: Vec<Login> = r#"["ada"]"#,
        /// Who may link their own chat accounts: members of the organisation, people in the roster, or nobody.
        self_link (default): SelfLink = r#""members""#,
        /// How long closed pull requests, alerts and audit entries are kept.
        retention (default): Period<DAY_MS, 3650> = r#""90d""#,
        /// The most jobs of one kind that run at once, such as reads of GitHub or messages. Lower it to spare a
        /// small machine. With 1, no two jobs of any kind run together, so a sweep can delay a ping.
        jobs_at_once (default): Count<1, 256> = "256",
        /// It holds the GitHub App's app_id, private_key and webhook_secret, and the repositories
        /// to allow.
        github (required): GitHub = "[github]",
        /// The Matrix account that Standcall speaks through.
        matrix: Matrix = "[matrix]",
        /// The Discord bot that Standcall speaks through.
        discord: Discord = "[discord]",
        /// The Slack app that Standcall speaks through.
        slack: Slack = "[slack]",
        /// The policy for every repository.
        policy: PolicyKeys = "[policy]",
        /// The policy for some repositories. Later entries win.
        repos: Vec<(Scope, PolicyKeys)> = "[[repos]]",
    }

    struct GitHub {
        /// The App ID is at the top of the App's settings page on GitHub.
        app_id (required): GitHubId = "12345",
        /// GitHub makes the key when you choose "Generate a private key" on the App's settings page.
        private_key (required): PrivateKey = r#"{ file = "app.pem" }"#,
        /// The same webhook secret as on the App's settings page.
        webhook_secret (required): SecretString = r#"{ env = "GITHUB_WEBHOOK_SECRET" }"#,
        /// The App's client ID, for signing in to the pages with GitHub.
        client_id: At<String> = r#""Iv23liExample""#,
        /// The App's client secret, for signing in to the pages with GitHub.
        client_secret: At<SecretString> = r#"{ env = "GITHUB_CLIENT_SECRET" }"#,
        /// Where GitHub's API is. On Enterprise Server it is `https://HOST/api/v3`.
        api_url (default): Url = r#""https://api.github.com""#,
        /// The repositories to watch. All others are ignored unread.
        allow (required): At<Vec<RepoPattern>> = r#"["acme/*"]"#,
        /// How often to look for changes that no webhook announced.
        sweep_every (default): Period<100, 365> = r#""10m""#,
    }

    struct Matrix {
        /// The address that Matrix clients connect to.
        homeserver (required): Url = r#""https://matrix.example.org""#,
        /// The bot's token, from a login that no other client uses.
        access_token (required): Token = r#"{ env = "MATRIX_TOKEN" }"#,
    }

    struct Discord {
        /// The token is on the application's Bot page in Discord's Developer Portal.
        token (required): Token = r#"{ env = "DISCORD_TOKEN" }"#,
        /// Where Discord's API is. Standcall appends /api/v10.
        api_url (default): Url = r#""https://discord.com""#,
    }

    struct Slack {
        /// The bot's token, which starts with xoxb-, is on the app's page OAuth & Permissions once the app is installed.
        bot_token (required): Token = r#"{ env = "SLACK_BOT_TOKEN" }"#,
        /// An app-level token with the scope connections:write, which starts with xapp-. Without it,
        /// Standcall sends but does not listen.
        app_token: Token = r#"{ env = "SLACK_APP_TOKEN" }"#,
        /// Where Slack's API is. Standcall appends each method's name.
        api_url (default): Url = r#""https://slack.com/api""#,
    }

    struct Scope {
        /// The repositories that this entry applies to.
        r#match (required): Vec<RepoPattern> = r#""acme/api""#,
        /// The entry applies only to pull requests onto these branches. Without it, it applies to all.
        base: OneOrMore<BranchPattern> = r#""release/*""#,
    }
}
