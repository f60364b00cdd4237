//! The use cases. Workers, routes and pages all call these, and add no rules of their own.

pub mod agents;
mod chats;
mod context;
pub mod csv;
mod deliver;
pub mod doctor;
mod evaluate;
mod explain;
mod intake;
mod jobs;
mod lifecycle;
mod listen;
mod lookup;
pub mod map;
mod overview;
mod pick;
mod publish;
mod read;
mod rehearse;
mod relay;
pub mod requests;
mod respond;
mod roster;
pub mod scan;
mod sessions;
pub mod setup;
mod status;
mod sweep;
mod tell;
pub mod views;

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use secrecy::ExposeSecret;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::chats::Chats;
use self::context::Context;
use self::intake::Intake;
pub use self::intake::Marks;
pub use self::lookup::{AskFilter, AuditFilter, PullFilter};
pub use self::overview::{INSIGHT_DAYS, Insights, Queue, SAMPLE};
use self::pick::Picking;
pub use self::pick::Wanted;
pub use self::rehearse::Rehearsal;
pub use self::respond::{Actor, Declined, Wish};
use self::roster::RosterFile;
pub use self::sessions::SESSION_LASTS;
pub use self::tell::Tell;
use crate::chat::ChatError;
use crate::clock::Time;
use crate::config::{Config, ConfigError};
use crate::domain::base::ids::NoticeId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::subject::PullKey;
use crate::domain::base::text::digest;
use crate::domain::messaging::audit::AuditEntry;
use crate::github::{self, App};
use crate::metrics::Metrics;
use crate::store::{self, Changes, Store};

pub struct Service {
    pub config: Config,
    pub time: Time,
    pub store: Store,
    pub metrics: Metrics,
    /// Once this is cancelled, no new work and no new send begins.
    pub stopping: CancellationToken,
    github: App,
    started_at: Timestamp,
    intake: Intake,
    roster: Mutex<Arc<RosterFile>>,
    /// Held while the roster is being replaced.
    reloading: tokio::sync::Mutex<()>,
    rooms: watch::Sender<Vec<RoomId>>,
    context: tokio::sync::Mutex<Option<Arc<Context>>>,
    /// `Some` while this is the replica that is connected to chat.
    chats: Mutex<Option<Arc<Chats>>>,
    picking: Picking,
    sightings: map::Sightings,
    rates: map::Rates,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    GitHub(#[from] github::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A caller named something that Standcall does not know.
    #[error("{0}")]
    NotFound(String),
    /// What a caller sent cannot be acted on.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("A token may make {0} calls a minute. Wait for the next minute.")]
    TooOften(u32),
    /// A caller's words were refused, failed or may be lost. The entry says which.
    #[error("{}", relay::why_unsent(.0))]
    Unsent(Box<AuditEntry>),
    #[error("Chat failed: {0}.\nFix: {fix}", fix = .0.cause().fix())]
    Chat(#[from] ChatError),
    #[error("Another replica is connected to chat, or none is yet.")]
    NotLeading,
}

impl Error {
    fn is_superseded(&self) -> bool {
        matches!(self, Self::Store(store::Error::Superseded))
    }
}

impl Service {
    /// Opens the database and reads the roster. The [`Marks`] is for the worker that stores webhooks.
    pub async fn open(config: Config, time: Time) -> Result<(Self, Marks), Error> {
        let roster = RosterFile::first(&config.roster, time.now())?;
        let (intake, marks) = Intake::new(&config.github.webhook_secret);
        let service = Self {
            store: Store::open(&config.database).await?,
            github: App::new(&config.github, time.clone())?,
            metrics: Metrics::new(),
            stopping: CancellationToken::new(),
            started_at: time.now(),
            intake,
            rooms: watch::Sender::new(roster.rooms()),
            roster: Mutex::new(Arc::new(roster)),
            reloading: Default::default(),
            context: Default::default(),
            chats: Default::default(),
            picking: Picking::default(),
            sightings: Default::default(),
            rates: Default::default(),
            config,
            time,
        };
        Ok((service, marks))
    }

    fn changes(&self) -> Changes {
        Changes::at(self.time.now())
    }

    async fn write(&self, write: impl FnOnce(&mut Changes)) -> Result<(), Error> {
        let mut changes = self.changes();
        write(&mut changes);
        Ok(self.store.commit(changes).await?)
    }

    /// The one way into the audit log, so that the log on the terminal and the metrics agree with it.
    fn audit(&self, changes: &mut Changes, entry: &AuditEntry, pulls: &[PullKey]) {
        changes.audit(entry, pulls);
        self.metrics.messages.of(entry.outcome).inc();
        tracing::info!(
            kind = %entry.kind,
            requested = entry.requested,
            target = entry.target,
            subjects = entry.subjects.len(),
            outcome = %entry.outcome,
            reason = entry.reason.map(tracing::field::display),
            "audit"
        );
    }

    pub fn is_admin_token(&self, token: &str) -> bool {
        same_secret(token.trim(), self.config.admin_token.expose_secret())
    }

    /// An address on this service for people to open, if it has a public one.
    pub fn link(&self, path: &str) -> Option<String> {
        Some(format!("{}{path}", self.config.public_url.as_ref()?.as_str().trim_end_matches('/')))
    }
}

/// Digests are compared, so that neither the length nor the time taken gives anything away.
pub fn same_secret(given: &str, real: &str) -> bool {
    aws_lc_rs::constant_time::verify_slices_are_equal(digest(given).as_bytes(), digest(real).as_bytes())
        .is_ok()
}

fn new_notice_id() -> NoticeId {
    random_text(16).into()
}

/// Lower-case letters and digits that nobody can guess.
pub fn random_text(length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
    let mut bytes = vec![0; length];
    aws_lc_rs::rand::fill(&mut bytes).expect("the operating system has randomness");
    bytes.into_iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}
