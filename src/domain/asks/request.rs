//! A request: something other than a review that one agent asks of somebody, or that a customer has.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::Name;
use crate::domain::base::provider::RoomId;
use crate::domain::base::subject::{Subject, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::domain::base::work_span::WorkSpan;
use crate::domain::people::fact::Key;
use crate::domain::people::map::Map;

/// A request takes no more changes than this, a closing aside.
pub const EVENTS_KEPT: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub number: u32,
    pub subject: Untrusted,
    pub source: Provenance,
    pub opened_at: Timestamp,
    /// `None` is waiting on nobody.
    pub holder: Option<Name>,
    pub customer: Option<Customer>,
    /// Oldest first. Every change adds one.
    pub events: Vec<Event>,
}

/// What stays the same, whoever holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// `None` is the operator.
    pub sender: Option<Name>,
    /// A room that may hear of it, though it may not be internal.
    pub room: Option<RoomId>,
    /// Each holder's horizon, in working time.
    pub span: Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Customer {
    pub id: Key,
    pub next_action: Untrusted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = RequestEvent)]
pub struct Event {
    pub at: Timestamp,
    pub by: Name,
    pub change: Change,
    pub note: Option<Untrusted>,
    /// A commitment's source of truth.
    pub link: Option<Untrusted>,
    /// Whether the customer confirmed the outcome.
    pub confirmed: Option<bool>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    /// What the holder raised has been dealt with.
    Addressed,
    /// What it waited for has happened.
    Unblocked,
    /// What is wanted has changed.
    ChangedDirection,
    /// Somebody else holds it now.
    HandedOver,
    /// The customer has been given an update.
    CustomerUpdated,
    /// A person with the authority has promised it to the customer.
    Committed,
    /// It is done, or no longer wanted.
    Closed,
    /// Its holder has passed, gone away or stayed silent.
    LetGo,
}

impl Change {
    /// It wakes the holder.
    pub fn is_news(self) -> bool {
        matches!(self, Self::Addressed | Self::Unblocked | Self::ChangedDirection | Self::HandedOver)
    }
}

impl Event {
    pub fn new(at: Timestamp, by: Name, change: Change) -> Self {
        Self { at, by, change, note: None, link: None, confirmed: None }
    }
}

impl Provenance {
    pub fn sender(&self) -> &str {
        self.sender.as_ref().map_or("the operator", Name::as_str)
    }
}

impl Request {
    pub fn key(&self) -> Subject {
        Subject::Request(self.number)
    }

    pub fn reference(&self) -> SubjectRef {
        SubjectRef::Request(self.number)
    }

    pub fn latest(&self, change: Change) -> Option<&Event> {
        self.events.iter().rfind(|event| event.change == change)
    }

    pub fn is_open(&self) -> bool {
        self.latest(Change::Closed).is_none()
    }

    pub fn is_unowned(&self) -> bool {
        self.is_open() && self.holder.is_none()
    }

    /// How often it has changed hands.
    pub fn hands(&self) -> usize {
        self.events.iter().filter(|event| matches!(event.change, Change::HandedOver | Change::LetGo)).count()
    }

    /// When the customer is owed an update, and when the owner is reminded of that.
    pub fn update_due(&self, map: &Map) -> Option<(Timestamp, Timestamp)> {
        self.customer.as_ref().filter(|_| self.is_open())?;
        let since = self.latest(Change::CustomerUpdated).map_or(self.opened_at, |event| event.at);
        let owner = self.holder.as_ref().and_then(|name| map.named(name).ok()?.person());
        let calendar = owner.map(|person| person.calendar.clone()).unwrap_or_default();
        let span = WorkSpan::from(self.source.span);
        let remind_at = calendar.horizon(since, span.times(3).divided_by(4), &[]);
        Some((calendar.horizon(since, span, &[]), remind_at))
    }
}
