//! The real service, started as a user would start it, among the stand-ins and on a clock of ours.

mod builder;
mod cast;
mod operator;
mod teardown;
mod visitor;
mod week;

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use standcall::{Clock, Config, Running};
use tempfile::TempDir;
use toml::Table;

pub use self::builder::Builder;
pub use self::cast::*;
pub use self::operator::Ran;
pub use self::week::play_week;
use super::clock::TestClock;
use super::discord::Discord;
use super::github::GitHub;
use super::matrix::{self, Matrix};
use super::slack::{self, Slack};

pub const ADMIN_TOKEN: &str = "the-operators-token-in-the-stories";
/// How long the service may stay busy, in real time, before it is taken to be stuck.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct World {
    pub clock: TestClock,
    pub github: GitHub,
    pub matrix: Matrix,
    pub discord: Discord,
    pub slack: Slack,
    /// The first takes webhooks and API calls.
    pub replicas: Vec<Arc<Running>>,
    /// What is run in place of the binary that was built with the tests.
    pub program: Option<std::path::PathBuf>,
    config: Table,
    roster: Mutex<Roster>,
    http: reqwest::Client,
    dir: TempDir,
}

impl World {
    pub fn build() -> Builder {
        Builder::new()
    }

    /// For a story about reviewers alone: nobody is picked, and the author is not told.
    pub fn plain() -> Builder {
        Self::build().policy("solicit = 'off'\nnotify_author = false")
    }

    pub async fn start() -> Self {
        Self::build().start().await
    }

    /// Holds `standcall.toml`, `roster.toml`, `standcall.db` and `data/`.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.replicas.first().expect("the service is running").addr())
    }

    /// Replaces a file all at once, so that the service never reads half of it.
    pub fn write(&self, name: &str, text: &str) {
        let draft = self.dir().join("draft");
        std::fs::write(&draft, text).unwrap();
        std::fs::rename(draft, self.dir().join(name)).unwrap();
    }

    /// A running service takes up what it can, and the rest at its next start.
    pub fn configure(&mut self, text: &str) {
        merge(&mut self.config, text);
        self.write("standcall.toml", &self.config.to_string());
    }

    pub async fn edit_roster(&self, edit: impl FnOnce(&mut Roster) -> &mut Roster) {
        let text = edit(&mut self.roster.lock().unwrap()).text();
        self.write("roster.toml", &text);
        self.idle().await;
    }

    /// Starts the service, and lets it do what is due.
    pub async fn resume(&mut self) {
        assert!(self.replicas.is_empty(), "the service is running");
        self.add_replica().await;
    }

    /// Loses the SQLite file, runs `standcall restore` on a backup, and starts the service.
    pub async fn resume_restored(&mut self, backup: &str) {
        std::fs::remove_file(self.dir().join("standcall.db")).unwrap();
        let ran = self.cli(&["restore", backup]).await;
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        self.resume().await;
    }

    /// On a database that can be shared.
    pub async fn add_replica(&mut self) {
        self.launch(self.clock.clone()).await;
    }

    /// Starts the service, and waits for nothing.
    pub async fn resume_busy(&mut self) {
        self.spawn(self.clock.clone()).await;
    }

    /// Starts a replica that has a clock of its own.
    pub async fn launch(&mut self, clock: impl Clock) {
        self.spawn(clock).await;
        self.idle().await;
        self.matrix.heard().await;
        let app_token = self.config.get("slack").and_then(|slack| slack.get("app_token")?.as_str());
        if app_token == Some(slack::APP_TOKEN) {
            self.until(async || self.slack.is_listening()).await;
        }
        self.idle().await;
    }

    async fn spawn(&mut self, clock: impl Clock) {
        self.write("standcall.toml", &self.config.to_string());
        let config =
            Config::load(self.dir().join("standcall.toml")).unwrap_or_else(|error| panic!("{error}"));
        self.replicas.push(Arc::new(standcall::start(config, clock).await.unwrap()));
        self.connect();
    }

    /// Webhooks are lost until it resumes.
    pub async fn stop(&mut self) {
        while !self.replicas.is_empty() {
            self.stop_replica(self.replicas.len() - 1).await;
        }
    }

    pub async fn stop_replica(&mut self, index: usize) {
        Arc::into_inner(self.replicas.remove(index)).expect("nothing waits for it").shutdown().await;
        self.connect();
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.resume().await;
    }

    /// Tells the stand-ins, and the file that commands read, where the service is now.
    fn connect(&self) {
        let first = self.replicas.first().map(|replica| replica.addr());
        self.github.send_webhooks_to(first.map(|addr| format!("http://{addr}")));
        let replicas: Arc<[_]> = self.replicas.iter().map(Arc::downgrade).collect();
        self.github.wait_after_deeds_for(Arc::new(move || {
            let replicas: Vec<_> = replicas.iter().filter_map(Weak::upgrade).collect();
            async move { rest(&replicas).await }.boxed()
        }));
        let token = self.config.get("matrix").and_then(|matrix| matrix["access_token"].as_str());
        self.matrix.expect_listener(first.is_some() && token == Some(matrix::TOKEN));
        let mut config = self.config.clone();
        config.extend(first.map(|addr| ("listen".to_owned(), addr.to_string().into())));
        self.write("standcall.toml", &config.to_string());
    }

    /// Returns once nothing is due, with the webhooks that the service's own acts caused delivered.
    pub async fn idle(&self) {
        let settle = async {
            rest(&self.replicas).await;
            while self.github.deliver_due_webhooks().await {
                rest(&self.replicas).await;
            }
        };
        // Nearly every step of a story holds this future, and the compiler limits how deep they nest.
        tokio::time::timeout(PATIENCE, Box::pin(settle)).await.expect("the service comes to rest");
    }

    /// Waits, with the clock standing still, for something that is on the wire.
    pub async fn until(&self, mut condition: impl AsyncFnMut() -> bool) {
        let poll = async {
            while !condition().await {
                tokio::time::sleep(Duration::from_millis(20)).await;
                self.idle().await;
            }
        };
        tokio::time::timeout(PATIENCE, poll).await.expect("what was waited for happens");
        self.idle().await;
    }

    /// The same, for a story in which the service cannot come to rest.
    pub async fn until_busy(&self, mut condition: impl AsyncFnMut() -> bool) {
        let poll = async {
            while !condition().await {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(PATIENCE, poll).await.expect("what was waited for happens");
    }

    /// Lets a span such as `90s` or `2d` pass.
    pub async fn advance(&self, span: &str) {
        let span = SignedDuration::try_from(humantime::parse_duration(span).unwrap()).unwrap();
        self.advance_to(self.clock.time() + span).await;
    }

    /// Lets the time pass for which a Stand's message must stay as it is before it is acted on.
    pub async fn let_settle(&self) {
        self.advance("10s").await;
    }

    /// Waits for a Stand's message that is on the wire, and lets it settle.
    pub async fn hear_stand(&self) {
        self.until(async || !self.sql("SELECT message FROM unsettled").await.is_empty()).await;
        self.let_settle().await;
    }

    /// Stops at every deadline on the way, and lets the service do what falls due.
    pub async fn advance_to(&self, end: Timestamp) {
        self.idle().await;
        while self.clock.time() < end {
            self.clock.set(self.clock.next_deadline().map_or(end, |next| next.min(end)));
            self.idle().await;
        }
    }

    /// The present text of each message that woke this chat id, oldest first.
    pub fn texts(&self, id: &str) -> Vec<String> {
        if id.starts_with('@') {
            self.matrix.messages_to(id).iter().map(|message| as_seen(&message.text)).collect()
        } else if id.starts_with('U') {
            self.slack.sent_to(id).iter().map(|message| as_seen(&message.text)).collect()
        } else {
            self.discord.sent_to(id).iter().map(|message| as_seen(&message.content)).collect()
        }
    }

    pub fn pings(&self, id: &str) -> usize {
        self.texts(id).len()
    }

    /// The text of the one message that woke this id.
    #[track_caller]
    pub fn only_text(&self, id: &str) -> String {
        let [text] = self.texts(id).try_into().unwrap_or_else(|all| panic!("not one ping to {id}: {all:#?}"));
        text
    }

    /// Everything that the operator's room shows.
    pub fn alerts(&self) -> String {
        self.matrix.messages_in(OPS).iter().map(|message| as_seen(&message.text) + "\n").collect()
    }
}

async fn rest(replicas: &[Arc<Running>]) {
    let ask_each = async {
        // One replica's work can give another some, so each is asked more than once.
        for _ in 0..replicas.len().pow(2) {
            for replica in replicas {
                replica.idle().await;
            }
        }
    };
    tokio::time::timeout(PATIENCE, ask_each).await.expect("the service comes to rest");
}

/// Without the invisible characters that keep outside text from pinging or linking.
pub fn as_seen(text: &str) -> String {
    text.replace(['\u{200b}', '\u{2060}'], "")
}

/// Fails, showing the text, unless it has every one of `parts`.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_omits(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
