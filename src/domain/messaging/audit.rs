//! What the audit log says about a message, or about its absence.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::notice::Notice;
use crate::domain::asks::ask::Ask;
use crate::domain::base::ids::{MessageId, Name, NoticeId};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Provider};
use crate::domain::people::map::Map;

/// One recipient of one message. It never holds the message's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub kind: AuditKind,
    /// The pull requests that it was about.
    pub subjects: Vec<String>,
    /// The agents whose words or requests it carried.
    pub senders: Vec<Name>,
    /// The login or name, as it was given.
    pub requested: Option<String>,
    /// Who that is in the map.
    pub recipient: Option<Name>,
    pub via: Option<Provider>,
    /// The exact id that was addressed.
    pub target: Option<String>,
    pub room: Option<String>,
    pub message_id: Option<MessageId>,
    pub outcome: Outcome,
    pub reason: Option<Cause>,
    /// The id that the message carries.
    pub notice: Option<NoticeId>,
}

impl AuditEntry {
    pub fn new(at: Timestamp, kind: AuditKind, outcome: Outcome, reason: Option<Cause>) -> Self {
        Self {
            at,
            kind,
            subjects: Vec::new(),
            senders: Vec::new(),
            requested: None,
            recipient: None,
            via: None,
            target: None,
            room: None,
            message_id: None,
            outcome,
            reason,
            notice: None,
        }
    }

    /// Names the asks' pull requests, and their holder as requested and as resolved.
    pub fn about<'a>(mut self, map: &Map, asks: impl IntoIterator<Item = &'a Ask>) -> Self {
        let mut named = HashSet::new();
        for ask in asks.into_iter().filter(|ask| named.insert(ask.subject)) {
            self.subjects.push(ask.item.subject.to_string());
            let sender = ask.item.sender().or(ask.item.pick.as_ref().and_then(|pick| pick.agent.as_ref()));
            self.senders.extend(sender.filter(|sender| !self.senders.contains(sender)).cloned());
            self.requested = Some(ask.holder.login.to_string());
            self.recipient = map.behind(&ask.holder).ok().map(|entity| entity.name.clone());
        }
        self
    }

    pub fn to(self, target: &ChatId) -> Self {
        Self { via: Some(target.provider), target: Some(target.to_string()), ..self }
    }

    /// Names the message, as far as it has got.
    pub fn of(self, notice: &Notice) -> Self {
        Self {
            recipient: notice.recipient.clone(),
            via: Some(notice.room.provider),
            room: Some(notice.room.to_string()),
            message_id: notice.message_id.clone(),
            notice: Some(notice.id.clone()),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AuditKind {
    Ask,
    Tell,
    Alert,
    /// What an agent said in a room.
    Say,
    /// Context that agents published.
    Publish,
    React,
    /// Also a team's stand-up.
    Digest,
    /// A pull request's card in its team's room.
    Card,
    /// A Stand was told how to answer.
    Hint,
    /// The operator tested a Stand.
    Test,
}
