//! The keys of `standcall.toml`. Each comment is shown in errors and in the JSON Schema.

use crate::domain::base::policy::Bots;
use std::net::SocketAddr;
use std::path::PathBuf;

use secrecy::SecretString;
use url::Url;

use crate::config::Database;
use crate::config::document::{At, table};
use crate::config::secret::{AdminToken, OwnUrl, PrivateKey, Token};
use crate::config::values::{Count, DAY_MS, GitHubId, Period};
use crate::domain::base::ids::{Login, RoomName};
use crate::domain::base::policy::{CheckRun, Notify, RepoPattern, SelfLink, Solicit, StaleWhen};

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
        policy: Policy = "[policy]",
        /// The policy for some repositories. Later entries win.
        repos: Vec<(Scope, Policy)> = "[[repos]]",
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
    }

    struct Policy {
        /// How many approvals are needed where the branch has no rule.
        required_approvals: Count<0, 100> = "1",
        /// When an approval stops counting.
        stale: StaleWhen = r#""owned""#,
        /// What to do about a missing reviewer.
        solicit: Solicit = r#""ask""#,
        /// Whom to mention for a person.
        notify: Notify = r#""either""#,
        /// Whether authors are told when the turn is theirs.
        notify_author: bool = "true",
        /// Whether reviewers are asked only once the checks are green.
        wait_for_checks: bool = "false",
        /// How long an ask waits, so that a burst of events makes one message.
        settle: Period<0, 1> = r#""20s""#,
        /// How long the author must be quiet before a reviewer is asked without a request.
        grace: Period<0, 30> = r#""10m""#,
        /// How long a holder has before being asked to keep or pass. Days are working days.
        horizon: Period<100, 365> = r#""2d""#,
        /// The same for an author who is not in the map, before somebody else is asked to decide.
        outsider_horizon: Period<100, 365> = r#""10d""#,
        /// A pull request with one of these labels skips grace, batching and the load cap.
        urgent_labels: Vec<String> = r#"["urgent", "hotfix"]"#,
        /// How long a holder of such a pull request has.
        urgent_horizon: Period<100, 365> = r#""2h""#,
        /// Whether somebody hears of each bot's pull request, or of all of them once a working day.
        bots: Bots = r#""batch""#,
        /// The room of the roster that hears what is flagged. Without it, operator_room does.
        alert_room: RoomName = r#""ops""#,
        /// A title that starts with one of these words is a draft.
        draft_titles: Vec<String> = r#"["WIP", "[WIP]", "Draft:"]"#,
        /// The most pings for one person and pull request in 24 hours.
        max_pings: Count<1, 1000> = "6",
        /// The most open asks that picks and the backlog may give one person.
        max_open_asks: Count<1, 100_000> = "5",
        /// A backlog pull request that has been idle this long is only reported.
        ignore_idle_after: Period<0, 3650> = r#""30d""#,
        /// Pull requests with one of these labels are ignored.
        ignore_labels: Vec<String> = r#"["autorelease: pending"]"#,
        /// Pull requests by these GitHub logins are ignored.
        ignore_authors: Vec<Login> = r#"["dependabot[bot]"]"#,
        /// A pull request with one of these labels is reviewed as usual, but nobody is told to merge it.
        hold_labels: Vec<String> = r#"["do-not-merge*", "do not merge", "hold", "on hold", "blocked"]"#,
        /// While a pull request has one of these labels, the next step is its author's.
        author_labels: Vec<String> = r#"["awaiting-author", "*waiting-on-author", "dequeued"]"#,
        /// Plain accounts that are bots. A login that ends in -bot or -robot is one, unless it is a person in the roster.
        bot_logins: Vec<Login> = r#"["acme-ci"]"#,
        /// People are asked for a review only once these bots have reviewed, and the author has answered them.
        review_bots: Vec<Login> = r#"["copilot", "coderabbitai"]"#,
        /// The longest that a review waits for the review bots.
        review_bots_wait: Period<0, 30> = r#""1h""#,
        /// Whether to decide and log, but send nothing.
        dry_run: bool = "false",
        /// Whether the verdict is shown on GitHub as a check run.
        check_run: CheckRun = r#""report""#,
    }
}
