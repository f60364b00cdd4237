//! A pull request: its verdict, and how that came about.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::asks::AskView;
use super::verdict::VerdictView;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::Provider;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::people::map::Map;
use crate::domain::people::routing::Addressee;
use crate::domain::review::rank::Ranked;
use crate::domain::review::verdict::{Decision, Participant};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PullView {
    #[serde(flatten)]
    pub verdict: VerdictView,
    /// When it entered its present state.
    pub since: Timestamp,
    /// When GitHub was last read for it. The verdict is as old as this.
    pub read_at: Timestamp,
    /// Why a later read failed.
    pub read_error: Option<String>,
}

impl PullView {
    /// Takes out what can say who is away, or not in the map.
    pub fn withhold_people(&mut self) {
        self.verdict.participants.clear();
        for finding in &mut self.verdict.findings {
            finding.detail.clear();
        }
        for holder in &mut self.verdict.holders {
            holder.due = None;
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
    /// What a ping that has not gone out is waiting for.
    pub waits_for: Option<String>,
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
    /// Of those who know it well enough, it is their turn.
    pub would_be_picked: bool,
}

impl Suggestion {
    pub fn of(Ranked { account, grounds, .. }: Ranked, map: &Map) -> Self {
        let name = map.behind(&account).ok().map(|entity| entity.name.clone());
        Self {
            login: account.login,
            name,
            reasons: grounds.iter().map(|ground| ground.line().plain()).collect(),
            would_be_picked: false,
        }
    }
}

/// What reviewers are wanted for.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    /// A pull request such as `acme/api#7`, or a repository.
    pub subject: String,
    /// For a repository: the files that a change would touch.
    #[serde(default)]
    pub paths: Vec<String>,
    /// For a repository: who would write the change.
    pub author: Option<Login>,
}
