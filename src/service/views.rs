//! What the API, the commands and the pages show. These names are promises.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::asks::ask::{End, Reason};
use crate::domain::asks::ledger::{AskState, PingKind, Record, Trouble};
use crate::domain::base::ids::{AskId, InstallationId, Login, Name, RepoName};
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::Provider;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::messaging::wording;
use crate::domain::people::map::Map;
use crate::domain::people::routing::Addressee;
use crate::domain::review::rank::Ranked;
use crate::domain::review::verdict::{Participant, Verdict};
use crate::store::{Decision, PullRow};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PullView {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// When it entered its present state.
    pub since: Timestamp,
    /// When GitHub was last read for it. The verdict is as old as this.
    pub read_at: Timestamp,
    /// Why a later read failed.
    pub read_error: Option<String>,
}

impl From<PullRow> for PullView {
    fn from(PullRow { verdict, since, read_at, read_error, .. }: PullRow) -> Self {
        Self { verdict, since, read_at, read_error }
    }
}

/// One person's turn on one pull request or request.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct AskView {
    pub id: AskId,
    /// `acme/api#7` or `request#12`.
    pub subject: String,
    /// `request`, for one.
    pub repo: RepoName,
    pub number: u32,
    pub title: Untrusted,
    pub url: String,
    pub holder: Login,
    pub reason: Reason,
    /// The reason as its notice words it.
    pub detail: String,
    /// The address of what has changed since they last looked.
    pub difference: Option<String>,
    pub state: AskState,
    pub opened_at: Timestamp,
    pub told_at: Option<Timestamp>,
    pub horizon: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub end: Option<End>,
    /// What keeps the holder from hearing of it.
    pub trouble: Option<Trouble>,
    pub pings: Vec<PingView>,
    pub responses: Vec<ResponseView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PingView {
    pub kind: PingKind,
    pub due_at: Timestamp,
    pub told_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ResponseView {
    pub at: Timestamp,
    pub by: Name,
    /// `reply`, `keep`, `snooze`, `pass`, `done` or `bounce`.
    pub act: String,
}

impl From<Record> for AskView {
    fn from(record: Record) -> Self {
        let (state, told_at, trouble) = (record.state(), record.told_at(), record.trouble());
        let Record { ask, pings, responses } = record;
        Self {
            reason: ask.reason(),
            detail: wording::why(&ask.item).plain(),
            horizon: ask.horizon.filter(|_| ask.is_open()),
            id: ask.id,
            subject: ask.item.pull.to_string(),
            repo: ask.item.pull.repo,
            number: ask.item.pull.number,
            title: ask.item.title,
            url: ask.item.url,
            difference: ask.item.difference,
            holder: ask.holder.login,
            state,
            opened_at: ask.opened_at,
            told_at,
            ended_at: ask.ended.map(|ended| ended.at),
            end: ask.ended.map(|ended| ended.how),
            trouble,
            pings: (pings.into_iter())
                .map(|(ping, delivery)| PingView {
                    kind: ping.kind,
                    due_at: ping.due_at,
                    told_at: delivery.told_at,
                })
                .collect(),
            responses: (responses.into_iter())
                .map(|response| ResponseView {
                    at: response.at,
                    by: response.by,
                    act: response.act.to_string(),
                })
                .collect(),
        }
    }
}

/// A verdict with everything that led to it, and everything that followed.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Explanation {
    pub pull: PullView,
    pub chains: Vec<Chain>,
    /// Each list is oldest first.
    pub asks: Vec<AskView>,
    pub audit: Vec<AuditEntry>,
    pub decisions: Vec<Decision>,
}

/// From one participant's login to where they are reached, as the map stands now.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Chain {
    #[serde(flatten)]
    pub participant: Participant,
    pub name: Option<Name>,
    pub stand: Option<Name>,
    /// Whether that Stand allows Standcall. Null is not known.
    pub allowlisted: Option<bool>,
    pub mentions: Vec<Mention>,
    /// Why there is nobody to mention.
    pub refusal: Option<Cause>,
    /// The latest audit entry for them on this pull request.
    pub receipt: Option<AuditEntry>,
}

impl Chain {
    pub fn allowlist_words(&self) -> &'static str {
        match self.allowlisted {
            Some(true) => "which allows Standcall",
            Some(false) => "which does not allow Standcall",
            None => "which is not known to allow Standcall",
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Mention {
    pub addressee: Addressee,
    pub via: Provider,
    pub target: String,
    /// The roster's name for the room. Null is a direct message.
    pub room: Option<String>,
    /// That place may not hear which pull request it is.
    pub bare: bool,
}

impl Mention {
    pub fn words(&self) -> String {
        let place = self.room.as_ref().map_or("by direct message".to_owned(), |room| format!("in {room}"));
        let bare = if self.bare { ", without naming the pull request" } else { "" };
        format!("{} {place} on {}{bare}", self.target, self.via)
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Suggestion {
    pub login: Login,
    pub name: Option<Name>,
    /// Weightiest first.
    pub reasons: Vec<String>,
}

impl Suggestion {
    pub(super) fn of(Ranked { account, grounds }: Ranked, map: &Map) -> Self {
        let name = map.behind(&account).ok().map(|entity| entity.name.clone());
        Self {
            login: account.login,
            name,
            reasons: grounds.iter().map(|ground| ground.line().plain()).collect(),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Status {
    pub version: String,
    pub started_at: Timestamp,
    /// Whether this is the replica that is connected to chat.
    pub leading: bool,
    pub paused_at: Option<Timestamp>,
    pub dry_run: bool,
    /// When GitHub last answered a sweep.
    pub swept_at: Option<Timestamp>,
    pub problems: Vec<Problem>,
    pub providers: Vec<ProviderStatus>,
    pub queues: Vec<QueueStatus>,
    pub quotas: Vec<QuotaStatus>,
    pub repos: usize,
    pub people: usize,
    pub agents: usize,
    pub rooms: usize,
}

impl Status {
    pub fn is_well(&self) -> bool {
        self.problems.is_empty() && self.providers.iter().all(|it| it.error.is_none())
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub detail: String,
    pub fix: String,
    pub since: Option<Timestamp>,
    /// What a file's own check says. It can quote the file, so `/readyz` leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProviderStatus {
    pub provider: Provider,
    /// Whether replies and commands are heard. Null while connecting, or on another replica.
    pub listening: Option<bool>,
    pub error: Option<String>,
}

impl ProviderStatus {
    pub fn words(&self, leading: bool) -> String {
        match (&self.error, self.listening) {
            (Some(error), _) => format!("not listening: {error}"),
            (None, Some(_)) => "listening".to_owned(),
            (None, None) => if leading { "connecting" } else { "with another replica" }.to_owned(),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct QueueStatus {
    pub queue: String,
    /// Jobs that are due and have not begun.
    pub due: i64,
}

/// GraphQL points, as GitHub's last answer to this replica gave them.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct QuotaStatus {
    pub installation: InstallationId,
    pub limit: u32,
    pub remaining: u32,
    pub resets_at: Timestamp,
}
