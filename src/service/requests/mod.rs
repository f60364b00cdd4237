//! Requests: asks that are about no pull request.

mod amend;
mod open;

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub use self::amend::Amendment;
pub use self::open::NewRequest;
use super::{Actor, Error, Service};
use crate::domain::asks::plan::{Planned, Situation, plan};
use crate::domain::asks::request::{Change, Customer, Event, Request};
use crate::domain::base::ids::Name;
use crate::domain::base::outcome::Cause;
use crate::domain::base::text::Untrusted;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::domain::people::routing::{Call, route};
use crate::store::{Lease, Next, Page, RequestQuery, Wake, WakeKind, Window};

const LONGEST: Duration = Duration::from_hours(90 * 24);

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
    pub(super) fn of(request: Request, map: &Map) -> Self {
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

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RequestFilter {
    pub open: Option<bool>,
    /// Whether it waits on nobody.
    pub unowned: Option<bool>,
}

/// A span such as `4h`, from a minute to 90 days.
pub fn horizon_of(typed: &str) -> Option<Duration> {
    humantime::parse_duration(typed.trim())
        .ok()
        .filter(|span| (Duration::from_mins(1)..=LONGEST).contains(span))
}

/// One line that a caller wrote and that will be kept.
pub(super) fn kept_line(what: &str, text: &Untrusted, limit: usize) -> Result<Untrusted, Error> {
    let fault = match text {
        _ if text.char_count() > limit => format!("is over {limit} characters. Shorten it"),
        _ if text.is_blank() => "is blank. Say something".to_owned(),
        _ if text.looks_secret() => "looks like it holds a secret. Say where that is kept instead".to_owned(),
        _ => return Ok(Untrusted::new(text.line(limit))),
    };
    Err(Error::Invalid(format!("`{what}` {fault}.")))
}

impl Service {
    pub async fn requests(
        &self,
        filter: &RequestFilter,
        window: &Window,
    ) -> Result<Page<RequestView>, Error> {
        let (context, query) = (
            self.context().await?,
            RequestQuery { sender: None, open: filter.open, unowned: filter.unowned },
        );
        Ok(self.store.requests(&query, window).await?.map(|request| RequestView::of(request, &context.map)))
    }

    /// To somebody who has no part in it, it does not exist.
    pub async fn request(&self, actor: &Actor, number: u32) -> Result<RequestView, Error> {
        let context = self.context().await?;
        Ok(RequestView::of(self.request_of(&context.map, actor, number).await?.0, &context.map))
    }

    pub(super) async fn evaluate_request(&self, lease: &Lease, number: u32) -> Result<(), Error> {
        let Some(before) = self.store.request(number).await? else {
            return self.finish(lease, Next::default()).await;
        };
        let (context, old) = (self.context().await?, self.store.ledger(before.key()).await?);
        let (now, policy) = (self.time.now(), &self.config.policies.base);
        let url = self.link(&before.reference().page()).unwrap_or_default();
        let at = Situation { now, policy, map: &context.map, downtime: &context.downtime, url };
        let Planned { request, ledger, alerts, wake_at } = plan(&at, before.clone(), old.clone());

        let mut changes = self.changes();
        if request != before {
            changes.save_request(&request, before.events.len());
        }
        changes.save_ledger(&old, &ledger);
        alerts.iter().filter(|_| !policy.dry_run).for_each(|alert| changes.raise(alert));
        if let (Some(sender), Some(closing)) = (&request.source.sender, request.latest(Change::Closed))
            && closing.by != *sender
            && old.iter().any(|record| record.ask.is_open())
        {
            let id = request.reference().to_string();
            let wake = Wake::new(sender, WakeKind::Closed, &id, now);
            changes.wake(&Wake { from: Some(closing.by.clone()), request: Some(id), ..wake });
        }
        changes.finish(lease, Next::at(wake_at));
        Ok(self.store.commit(changes).await?)
    }

    /// Why somebody cannot be given a request, if they cannot.
    pub(super) fn cannot_hold(
        &self,
        map: &Map,
        entity: &Entity,
        sender: Option<&Name>,
        is_customers: bool,
        outreach: bool,
    ) -> Option<&'static str> {
        let account = map.account_of(&entity.name);
        let call = Call { sender, ..Call::usual(&account, &self.config.policies.base) };
        if is_customers && (entity.person().is_none() || entity.is_outsider()) {
            Some("a customer's request needs an internal person as its owner")
        } else if map.is_outside(entity) && !outreach {
            Some("they are outside the organisation, which takes the scope outreach")
        } else if map.back_at(entity, self.time.now()).is_some() {
            Some("they are away")
        } else {
            route(map, &call, &self.terrain()).err().map(Cause::problem)
        }
    }
}
