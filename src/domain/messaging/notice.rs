//! A notice: one chat message, stored as references and never as text.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lists::Digest;
use super::standup::Standup;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ledger::PingKind;
use crate::domain::base::ids::{AskId, CommitId, MessageId, Name, NoticeId, PingId};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Place, RoomId};
use crate::domain::base::subject::{PullKey, PullRef, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::domain::people::disclosure::is_still_internal;
use crate::domain::people::fact::Predicate;
use crate::domain::people::map::Map;
use crate::domain::people::routing::{Addressee, Target};

/// From its first attempt, its room, targets and lines are frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub id: NoticeId,
    pub place: Place,
    pub room: RoomId,
    pub targets: Vec<Target>,
    pub recipient: Option<Name>,
    /// The agent whose words it relays.
    pub sender: Option<Name>,
    pub detour: Option<Cause>,
    pub reply_to: Option<MessageId>,
    /// The first message of the thread that it is in.
    pub thread: Option<MessageId>,
    pub content: Content,
    /// When its first attempt began, and when its latest did.
    pub created_at: Timestamp,
    pub attempted_at: Timestamp,
    /// Until this is set, the message may or may not be in the room.
    pub outcome: Option<Outcome>,
    pub message_id: Option<MessageId>,
    pub retry: Option<RetryState>,
    /// A digest of what the room shows, to tell when an edit is due. Empty when that is not known.
    pub shown: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Asks(Vec<NoticeLine>),
    Alerts(Vec<Alert>),
    Digest(Digest),
    Standup(Standup),
    Card(Card),
    /// Emptied once it has been sent.
    Bulletins(Vec<Bulletin>),
    /// The caller holds the text, and resubmits it to try again.
    Relayed,
}

/// A pull request in its team's room. What it says comes from the latest verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub pull: PullKey,
    pub named: PullRef,
}

/// A line of context that an agent has published, until it is in its room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bulletin {
    pub id: String,
    pub room: RoomId,
    pub sender: Name,
    pub kind: Predicate,
    pub text: Untrusted,
    /// It may go to a room that is not internal.
    pub outreach: bool,
    pub due_at: Timestamp,
}

impl Bulletin {
    /// Its room may have widened while it waited.
    pub fn may_go_out(&self, map: &Map, public: &HashSet<RoomId>) -> bool {
        is_still_internal(map, &self.room, public) || (self.outreach && map.room(&self.room).is_some())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoticeLine {
    pub ask: AskId,
    pub ping: PingId,
    pub kind: PingKind,
    pub bare: bool,
    pub horizon: Option<Timestamp>,
    /// The pull request's head when a Stand was told.
    pub head: Option<CommitId>,
    /// Everyone who is to hear of the ping, in this notice or another.
    pub owed: Vec<Addressee>,
}

/// A run of attempts that settled nothing: to learn a notice's outcome, or to edit it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RetryState {
    pub failures: u32,
    /// `None` is at the next sweep.
    pub retry_at: Option<Timestamp>,
}

impl Notice {
    pub fn new(id: NoticeId, place: Place, room: RoomId, content: Content, now: Timestamp) -> Self {
        Self {
            id,
            place,
            room,
            targets: Vec::new(),
            recipient: None,
            detour: None,
            reply_to: None,
            thread: None,
            sender: None,
            content,
            created_at: now,
            attempted_at: now,
            outcome: None,
            message_id: None,
            retry: None,
            shown: String::new(),
        }
    }

    pub fn lines(&self) -> &[NoticeLine] {
        match &self.content {
            Content::Asks(lines) => lines,
            _ => &[],
        }
    }

    /// What it names, unless it is addressed to a holder.
    pub fn listed(&self) -> Vec<SubjectRef> {
        match &self.content {
            Content::Alerts(alerts) => alerts.iter().filter_map(Alert::pull).cloned().collect(),
            Content::Card(card) => vec![SubjectRef::Pull(card.named.clone())],
            Content::Standup(standup) => {
                standup.items.iter().map(|(_, summary)| summary.pull.clone()).collect()
            }
            Content::Digest(digest) => digest.items.iter().map(|summary| summary.pull.clone()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn mentions(&self) -> Vec<ChatId> {
        self.targets.iter().map(|target| target.id.clone()).collect()
    }
}

/// What a provider's reply proves about a message that it accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof<'a> {
    pub has_message_id: bool,
    pub room: Option<&'a RoomId>,
    pub reached: &'a [ChatId],
    pub broadcast: bool,
}

impl Notice {
    /// Checks a receipt for one target, or for the room alone.
    pub fn judge(&self, proof: &Proof, target: Option<&ChatId>) -> (Outcome, Option<Cause>) {
        let intended = |id: &ChatId| self.targets.iter().any(|target| target.id == *id);
        if proof.room.is_some_and(|room| *room != self.room) {
            (Outcome::Mismatch, Some(Cause::WrongRoom))
        } else if proof.broadcast || (target.is_some() && !proof.reached.iter().all(intended)) {
            (Outcome::Mismatch, Some(Cause::WrongRecipient))
        } else if proof.has_message_id
            && proof.room.is_some()
            && target.is_none_or(|id| proof.reached.contains(id))
        {
            (Outcome::Confirmed, self.detour)
        } else {
            (Outcome::Unconfirmed, self.detour)
        }
    }
}
