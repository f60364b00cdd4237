//! News on a request, and who may give which.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::api::RequestView;
use crate::asks::Asks;
use crate::domain::asks::ledger::{Act, Response};
use crate::domain::asks::request::{Change, EVENTS_KEPT, Event, Request};
use crate::domain::base::ids::Name;
use crate::domain::base::message::OUTSIDE_LIMIT;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::fact::Predicate;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::shared::{Error, kept_line};
use crate::store::{self, FactQuery};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Amendment {
    /// Such as request#12.
    pub request: String,
    pub change: Change,
    /// What has changed, or for a closing the outcome, in up to 300 characters.
    pub note: Option<Untrusted>,
    /// For handed_over: a name or a login.
    pub to: Option<String>,
    /// For a customer's request: what happens next, if that has changed.
    pub next_action: Option<Untrusted>,
    /// For closing a customer's request: whether they have confirmed the outcome.
    pub confirmed: Option<bool>,
    #[serde(skip)]
    pub link: Option<Untrusted>,
}

impl Amendment {
    pub fn new(request: &SubjectRef, change: Change) -> Self {
        Self {
            request: request.to_string(),
            change,
            note: None,
            to: None,
            next_action: None,
            confirmed: None,
            link: None,
        }
    }
}

/// What somebody is to a request.
pub(super) struct Part {
    sent: bool,
    holds: bool,
    may_commit: bool,
}

impl Asks {
    pub async fn amend(&self, actor: &Principal, amendment: Amendment) -> Result<RequestView, Error> {
        let Ok(SubjectRef::Request(number)) = amendment.request.parse() else {
            return Err(Error::Invalid("Name the request as request#12.".into()));
        };
        let context = self.map.context().await?;
        let (mut request, part) = self.request_of(&context.map, actor, number).await?;
        let known = request.events.len();
        let event = self.event(&request, actor, &part, &amendment)?;
        if event.change == Change::HandedOver {
            request.holder = Some(self.next_holder(
                &context.map,
                &request,
                amendment.to.as_deref(),
                actor.may_reach_out(),
            )?);
        }
        if let (Some(customer), Some(next)) = (&mut request.customer, &amendment.next_action) {
            customer.next_action = kept_line("next_action", next, OUTSIDE_LIMIT)?;
        }
        let mut changes = self.storage.changes();
        if event.change == Change::CustomerUpdated {
            let keep = Response { at: event.at, by: event.by.clone(), act: Act::Keep, said: None };
            let ledger = self.storage.store.ledger(request.key()).await?;
            ledger.iter().filter(|it| it.ask.is_open()).for_each(|it| changes.respond(&it.ask, &keep));
        }
        request.events.push(event);
        changes.save_request(&request, known);
        changes.replan(request.key());
        match self.storage.store.commit(changes).await {
            Err(store::Error::Superseded) => {
                Err(Error::Invalid("The request has just changed. Look at it, and try again.".into()))
            }
            committed => Ok(committed.map(|()| RequestView::of(request, &context.map))?),
        }
    }

    pub(super) async fn request_of(
        &self,
        map: &Map,
        actor: &Principal,
        number: u32,
    ) -> Result<(Request, Part), Error> {
        let unknown = || Error::NotFound("You have no part in such a request.".into());
        let request = self.storage.store.request(number).await?.ok_or_else(unknown)?;
        let keys = actor.committer_keys();
        let grants = self
            .storage
            .facts(FactQuery { subjects: Some(&keys), ..FactQuery::saying(&[Predicate::MayCommit]) })
            .await?;
        let may_commit = request.customer.as_ref().is_some_and(|customer| {
            let covers = |to: &str| {
                to == "*" || to.trim_start_matches("customer:").to_lowercase() == customer.id.native()
            };
            grants.iter().any(|fact| fact.is_established() && covers(&fact.object))
        });
        let part = Part {
            sent: actor.may_amend(request.source.sender.as_ref()),
            holds: actor.may_amend(request.holder.as_ref()),
            may_commit,
        };
        if part.sent || part.holds || part.may_commit { Ok((request, part)) } else { Err(unknown()) }
    }

    fn event(
        &self,
        request: &Request,
        actor: &Principal,
        part: &Part,
        it: &Amendment,
    ) -> Result<Event, Error> {
        let (change, now, for_customer) = (it.change, self.storage.now(), request.customer.is_some());
        let forbidden = match change {
            Change::Committed => (!part.may_commit).then_some(
                "Only a person whom the operator has given `may_commit` for that customer can commit.",
            ),
            Change::Addressed | Change::Unblocked | Change::ChangedDirection => {
                (!part.sent).then_some("Only its sender can give that news.")
            }
            Change::LetGo => Some("To let go of a request, pass it."),
            _ => (!part.sent && !part.holds).then_some("Only its sender or its holder can do that."),
        };
        if let Some(why) = forbidden {
            return Err(Error::Forbidden(why.into()));
        }
        let line = |what, text: &Option<Untrusted>| {
            kept_line(what, &text.clone().unwrap_or_default(), OUTSIDE_LIMIT)
        };
        let needs_note = change.is_news() || (for_customer && change != Change::Committed);
        let note = (needs_note || it.note.is_some()).then(|| line("note", &it.note)).transpose()?;
        let link = (change == Change::Committed).then(|| line("link", &it.link)).transpose()?;

        let is_address = |link: &Untrusted| {
            Url::parse(&link.line(OUTSIDE_LIMIT)).is_ok_and(|url| matches!(url.scheme(), "https" | "http"))
        };
        let lately = request
            .events
            .iter()
            .filter(|old| old.change.is_news() && old.at > now.earlier(Duration::from_hours(24)));
        let (closes, is_nudge) = (change == Change::Closed, change.is_news() && change != Change::HandedOver);
        let objections = [
            (!request.is_open(), "It is closed."),
            (change == Change::CustomerUpdated && !for_customer, "It is no customer's request."),
            (
                closes && for_customer && it.confirmed.is_none(),
                "Say whether the customer has `confirmed` the outcome.",
            ),
            (
                link.as_ref().is_some_and(|link| !is_address(link)),
                "A commitment needs the address of where it is recorded.",
            ),
            (
                is_nudge && request.events.iter().any(|old| old.change == change && old.note == note),
                "That is no news: they have been told it.",
            ),
            (
                change.is_news() && lately.count() >= self.policies.base.max_pings as usize,
                "It has had as much news as one day allows.",
            ),
            (
                !closes && request.events.len() >= EVENTS_KEPT,
                "It has been changed too often. Close it, and ask anew.",
            ),
        ];
        match objections.into_iter().find(|(applies, _)| *applies) {
            Some((_, why)) => Err(Error::Invalid(why.into())),
            None => Ok(Event {
                note,
                link,
                confirmed: it.confirmed.filter(|_| closes && for_customer),
                ..Event::new(now, actor.label(), change)
            }),
        }
    }

    fn next_holder(
        &self,
        map: &Map,
        request: &Request,
        typed: Option<&str>,
        outreach: bool,
    ) -> Result<Name, Error> {
        let entity = map
            .called(typed.unwrap_or_default())
            .map_err(|_| Error::Invalid("Say who takes it, by a name or login in the map.".into()))?;
        let objection = self.cannot_hold(
            map,
            entity,
            request.source.sender.as_ref(),
            request.customer.is_some(),
            outreach,
        );
        match objection.or((request.holder.as_ref() == Some(&entity.name)).then_some("it is theirs already"))
        {
            Some(why) => Err(Error::Invalid(format!("{} cannot take it: {why}.", entity.name))),
            None => Ok(entity.name.clone()),
        }
    }
}
