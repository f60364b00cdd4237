//! The keys of `standcall.toml`. Each comment is shown in errors and in the JSON Schema.

use std::net::SocketAddr;
use std::path::PathBuf;

use secrecy::SecretString;
use url::Url;

use super::policy::PolicyKeys;
use crate::config::Database;
use crate::config::document::{At, table};
use crate::config::secret::{AdminToken, OwnUrl, PrivateKey, Token};
use crate::config::values::{DAY_MS, GitHubId, Period};
use crate::domain::base::ids::{Login, RoomName};
use crate::domain::base::policy::{BranchPattern, RepoPattern, SelfLink};

pub(super) type File = (Access, (Storage, Service));

table! {
    struct Access {
        /// The address and port to serve on.
        listen: SocketAddr = r#""127.0.0.1:8080""#,
        /// This is the operator's token for the API, the pages and the commands. Make one with
        /// `openssl rand -hex 32`.
        admin_token (required): AdminToken = r#"{ env = "STANDCALL_ADMIN_TOKEN" }"#,
    }

    struct Storage {
        /// A SQLite file, or postgres://user:password@host/name for several replicas.
        database: Database = r#""sqlite://standcall.db""#,
    }

    struct Service {
        /// Where people and GitHub reach Standcall, for links in messages and for signing in.
        public_url: Url = r#""https://standcall.example.org""#,
        /// Where other replicas reach this one.
        replica_url: OwnUrl = r#""http://10.0.0.7:8080""#,
        /// The folder for Matrix encryption keys, and for a copy of the last good roster.
        data_dir: PathBuf = r#""data""#,
        /// The file that lists rooms, people and agents.
        roster: PathBuf = r#""roster.toml""#,
        /// The roster's name for the room that gets refusals and alerts.
        operator_room: RoomName = r#""ops""#,
        /// The GitHub logins of those who may act on anybody's ask.
        operators: Vec<Login> = r#"["ada"]"#,
        /// Who may link their own chat accounts, on the /link page.
        self_link: SelfLink = r#""members""#,
        /// How long finished asks, notices and audit entries are kept.
        retention: Period<DAY_MS, 3650> = r#""90d""#,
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
        /// It must equal the webhook secret on the App's settings page.
        webhook_secret (required): SecretString = r#"{ env = "GITHUB_WEBHOOK_SECRET" }"#,
        /// The App's client ID, for signing in to the pages with GitHub.
        client_id: At<String> = r#""Iv23liExample""#,
        /// The App's client secret, for signing in to the pages with GitHub.
        client_secret: At<SecretString> = r#"{ env = "GITHUB_CLIENT_SECRET" }"#,
        /// On GitHub Enterprise Server it is `https://HOST/api/v3`.
        api_url: Url = r#""https://api.github.com""#,
        /// These are the repositories to watch. All others are ignored unread.
        allow (required): At<Vec<RepoPattern>> = r#"["acme/*"]"#,
        /// How often to look for changes that no webhook announced.
        sweep_every: Period<100, 365> = r#""10m""#,
    }

    struct Matrix {
        /// This is the address that Matrix clients connect to.
        homeserver (required): Url = r#""https://matrix.example.org""#,
        /// It must come from a login that no other client uses.
        access_token (required): Token = r#"{ env = "MATRIX_TOKEN" }"#,
    }

    struct Discord {
        /// The token is on the application's Bot page in Discord's Developer Portal.
        token (required): Token = r#"{ env = "DISCORD_TOKEN" }"#,
        /// Standcall appends /api/v10 to it.
        api_url: Url = r#""https://discord.com""#,
    }

    struct Slack {
        /// It starts with xoxb-, and is on the app's page OAuth & Permissions once the app is installed.
        bot_token (required): Token = r#"{ env = "SLACK_BOT_TOKEN" }"#,
        /// An app-level token with the scope connections:write, which starts with xapp-. Without it,
        /// Standcall sends but does not listen.
        app_token: Token = r#"{ env = "SLACK_APP_TOKEN" }"#,
        /// Standcall appends each method's name to it.
        api_url: Url = r#""https://slack.com/api""#,
    }

    struct Scope {
        /// These are the repositories that this entry applies to.
        r#match (required): Vec<RepoPattern> = r#""acme/api""#,
        /// The entry applies only to pull requests onto these branches. Without it, it applies to all.
        base: Vec<BranchPattern> = r#""release/*""#,
    }
}
