//! News on a request: who may give which, and who may be given the request.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use strum::VariantArray;
use url::Url;
use utoipa::ToSchema;
use utoipa::openapi::{ObjectBuilder, Type};

use super::request::{Change, EVENTS_KEPT, Event, Request};
use crate::domain::base::denied::{Denied, kept_line};
use crate::domain::base::ids::Name;
use crate::domain::base::message::OUTSIDE_LIMIT;
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::fact::Fact;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::routing::{Reachability, RouteQuery, route};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Amendment {
    /// Such as request#12.
    pub request: String,
    #[schema(schema_with = changes_to_give)]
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

/// All but `let_go`, which only Standcall records.
fn changes_to_give() -> ObjectBuilder {
    let changes = Change::VARIANTS.iter().filter(|change| **change != Change::LetGo);
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(changes.map(Change::to_string))).description(Some(
        "What the holder raised is `addressed`; it is `unblocked`; what is wanted has `changed_direction`; it is \
         `handed_over`; `customer_updated`; a person with the authority has `committed` to it; or it is `closed`.",
    ))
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
pub struct Part {
    sent: bool,
    holds: bool,
    may_commit: bool,
}

impl Part {
    /// `grants` are the `may_commit` facts about them. `None` if they have no part in it.
    pub fn of(request: &Request, who: &Principal, grants: &[Fact]) -> Option<Self> {
        let may_commit = request.customer.as_ref().is_some_and(|customer| {
            let covers = |to: &str| {
                to == "*" || to.trim_start_matches("customer:").to_lowercase() == customer.id.native()
            };
            grants.iter().any(|fact| fact.is_established() && covers(&fact.object))
        });
        let (sent, holds) =
            (who.may_amend(request.source.sender.as_ref()), who.may_amend(request.holder.as_ref()));
        (sent || holds || may_commit).then_some(Self { sent, holds, may_commit })
    }

    /// Why this change is not theirs to make, if it is not.
    pub fn forbids(&self, change: Change) -> Option<&'static str> {
        match change {
            Change::Committed => (!self.may_commit).then_some(
                "Only a person whom the operator has given `may_commit` for that customer can commit.",
            ),
            Change::Addressed | Change::Unblocked | Change::ChangedDirection => {
                (!self.sent).then_some("Only its sender can give that news.")
            }
            Change::LetGo => Some("To let go of a request, pass it."),
            _ => (!self.sent && !self.holds).then_some("Only its sender or its holder can do that."),
        }
    }
}

/// The event that an amendment comes to, if it is theirs to make and is really news.
pub fn event(
    request: &Request,
    by: Name,
    part: &Part,
    amendment: &Amendment,
    policy: &Policy,
    now: Timestamp,
) -> Result<Event, Denied> {
    let (change, for_customer) = (amendment.change, request.customer.is_some());
    if let Some(why) = part.forbids(change) {
        return Err(Denied::Forbidden(why.into()));
    }
    let line =
        |what, text: &Option<Untrusted>| kept_line(what, &text.clone().unwrap_or_default(), OUTSIDE_LIMIT);
    let needs_note = change.is_news() || (for_customer && change != Change::Committed);
    let note = (needs_note || amendment.note.is_some()).then(|| line("note", &amendment.note)).transpose()?;
    let link = (change == Change::Committed).then(|| line("link", &amendment.link)).transpose()?;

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
            closes && for_customer && amendment.confirmed.is_none(),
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
            change.is_news() && lately.count() >= policy.max_pings as usize,
            "It has had as much news as one day allows.",
        ),
        (
            !closes && request.events.len() >= EVENTS_KEPT,
            "It has been changed too often. Close it, and ask anew.",
        ),
    ];
    match objections.into_iter().find(|(applies, _)| *applies) {
        Some((_, why)) => Err(Denied::Invalid(why.into())),
        None => Ok(Event {
            note,
            link,
            confirmed: amendment.confirmed.filter(|_| closes && for_customer),
            ..Event::new(now, by, change)
        }),
    }
}

/// What decides who can be given a request.
pub struct Offer<'a> {
    pub map: &'a Map,
    pub policy: Policy,
    pub reachability: Reachability,
    pub now: Timestamp,
    pub sender: Option<&'a Name>,
    pub is_customers: bool,
    pub outreach: bool,
}

impl Offer<'_> {
    pub fn objection(&self, entity: &Entity) -> Option<&'static str> {
        let holder = self.map.holder_named(&entity.name);
        let query = RouteQuery { sender: self.sender, ..RouteQuery::usual(&holder, &self.policy) };
        if self.is_customers && (entity.person().is_none() || entity.is_outsider()) {
            Some("a customer's request needs an internal person as its owner")
        } else if self.map.is_outside(entity) && !self.outreach {
            Some("they are outside the organisation, which takes the scope outreach")
        } else if self.map.back_at(entity, self.now).is_some() {
            Some("they are away")
        } else {
            route(self.map, &query, &self.reachability).err().map(Cause::problem)
        }
    }

    pub fn next_holder(&self, request: &Request, typed: &str) -> Result<Name, Denied> {
        let entity = self
            .map
            .called(typed)
            .map_err(|_| Denied::Invalid("Say who takes it, by a name or login in the map.".into()))?;
        match self
            .objection(entity)
            .or((request.holder.as_ref() == Some(&entity.name)).then_some("it is theirs already"))
        {
            Some(why) => {
                Err(Denied::Invalid(format!("{} cannot take it: {why}. Name somebody else.", entity.name)))
            }
            None => Ok(entity.name.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::asks::request::Provenance;
    use crate::domain::base::provider::Provider;
    use crate::domain::people::samples::{entity, map};

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    /// From Ada's Stand, with Bo.
    fn request() -> Request {
        let source =
            Provenance { sender: Some("Ada's Stand".into()), room: None, span: Duration::from_hours(4) };
        Request {
            number: 1,
            subject: Untrusted::new("Export"),
            source,
            opened_at: NOW,
            holder: Some("Bo".into()),
            customer: None,
            events: Vec::new(),
        }
    }

    #[test]
    fn only_its_sender_gives_news_and_the_same_news_is_none() {
        let (map, mut request) = (map(), request());
        let part =
            |name| Part::of(&self::request(), &Principal::entity_in(&map, entity(&map, name), false), &[]);
        let news = Amendment {
            note: Some(Untrusted::new("It is back")),
            ..Amendment::new(&request.reference(), Change::Unblocked)
        };
        let give = |request: &Request, name| {
            event(request, Name::from(name), &part(name).unwrap(), &news, &Policy::default(), NOW)
        };
        assert!(part("Pat").is_none());
        assert!(matches!(give(&request, "Bo"), Err(Denied::Forbidden(_))));
        request.events.push(give(&request, "Ada").unwrap());
        assert!(matches!(give(&request, "Ada"), Err(Denied::Invalid(_))));
    }

    #[test]
    fn a_customers_request_goes_to_another_person_and_never_to_an_agent() {
        let (map, policy) = (map(), Policy::default());
        let reachability = Reachability { providers: vec![Provider::Matrix], ..Reachability::default() };
        let offer = Offer {
            map: &map,
            policy,
            reachability,
            now: NOW,
            sender: None,
            is_customers: true,
            outreach: false,
        };
        assert_eq!(
            ["pat", "bo", "Ada's Stand", "nobody"].map(|typed| offer.next_holder(&request(), typed).is_ok()),
            [true, false, false, false]
        );
    }
}
