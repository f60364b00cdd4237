//! Requests.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::asks::request::{Change, Customer, Event, Request};
use crate::domain::base::ids::Name;
use crate::domain::base::text::Untrusted;
use crate::domain::people::map::Map;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RequestView {
    /// Such as `request#12`.
    pub id: String,
    pub number: u32,
    pub subject: Untrusted,
    /// Null is the operator.
    pub sender: Option<Name>,
    /// Null is waiting on nobody.
    pub holder: Option<Name>,
    pub open: bool,
    pub opened_at: Timestamp,
    pub customer: Option<Customer>,
    /// When the customer is owed an update.
    pub update_due: Option<Timestamp>,
    /// Without one, nothing has been promised.
    pub commitment: Option<Event>,
    /// Oldest first.
    pub events: Vec<Event>,
}

impl RequestView {
    pub fn of(request: Request, map: &Map) -> Self {
        Self {
            id: request.reference().to_string(),
            open: request.is_open(),
            update_due: request.update_due(map).map(|(due, _)| due),
            commitment: request.latest(Change::Committed).cloned(),
            number: request.number,
            subject: request.subject,
            sender: request.source.sender,
            holder: request.holder,
            opened_at: request.opened_at,
            customer: request.customer,
            events: request.events,
        }
    }
}
