//! Making a request.

use std::collections::HashSet;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::api::{RequestView, Window};
use crate::asks::Asks;
use crate::domain::asks::request::{Customer, Provenance, Request};
use crate::domain::base::denied::kept_line;
use crate::domain::base::message::{OUTSIDE_LIMIT, TITLE_LIMIT};
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::horizon_of;
use crate::domain::people::fact::{Fact, Key, Predicate, Scope};
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::people::ScopedMap;
use crate::shared::Error;
use crate::store::{FactQuery, RequestQuery};

const OPEN_FOR_EACH_SENDER: u32 = 100;
const SUGGESTED: usize = 5;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRequest {
    /// The room that you are working in.
    room: Option<String>,
    /// A name, a login or a team. For a customer, the default is their internal owner.
    to: Option<String>,
    /// What is wanted, in up to 120 characters. It is kept in the ledger.
    subject: Untrusted,
    /// The working time that they have, such as 4h or 2d. For a customer, the default is what they expect.
    horizon: Option<String>,
    /// A repository or a path such as acme/api:src/auth, by which to suggest a recipient.
    about: Option<String>,
    /// For a customer's request: the customer, such as acme.
    customer: Option<String>,
    /// For a customer's request: what happens next.
    next_action: Option<Untrusted>,
}

impl Asks {
    /// One that the sender has open already is returned, and nobody is pinged again.
    pub async fn open_request(&self, caller: &Principal, new: NewRequest) -> Result<RequestView, Error> {
        let (chats, scoped) =
            (self.leader.chats()?, self.people.scoped_map(caller, new.room.as_deref()).await?);
        let (map, sender) = (scoped.map(), caller.agent_name());
        let subject = kept_line("subject", &new.subject, TITLE_LIMIT)?;
        let customer = new.customer()?;
        let (owner, expected) = self.terms_with(customer.as_ref()).await?;
        let holder = match (&new.to, &customer) {
            (None, Some(_)) => owner
                .and_then(|key| map.at(&key))
                .filter(|owner| self.offer(map, sender, true, false).objection(owner).is_none()),
            _ => Some(self.recipient(caller, &scoped, &new).await?),
        };
        let span =
            new.horizon.clone().or(expected).and_then(|typed| horizon_of(&typed)).ok_or_else(|| {
                Error::Invalid("An ask needs a `horizon` from a minute to 90 days, such as 4h or 2d.".into())
            })?;

        let _alone = chats.calls.lock(&format!("requests of {sender:?}")).await;
        let query = RequestQuery { sender: sender.cloned(), open: Some(true), unowned: None };
        let mut open = self.storage.store.requests(&query, &Window::first(OPEN_FOR_EACH_SENDER)).await?.items;
        open.retain(|request| request.source.sender.as_ref() == sender);
        let (holder, is_full) =
            (holder.map(|holder| holder.name.clone()), open.len() >= OPEN_FOR_EACH_SENDER as usize);
        let whose = |customer: &Option<Customer>| customer.as_ref().map(|customer| customer.id.clone());
        let is_same = |request: &Request| {
            request.subject == subject
                && whose(&request.customer) == whose(&customer)
                && (request.holder == holder || customer.is_some())
        };
        if let Some(same) = open.into_iter().find(is_same) {
            return Ok(RequestView::of(same, map));
        } else if is_full {
            return Err(Error::Invalid(format!(
                "You have {OPEN_FOR_EACH_SENDER} requests open. Close some first."
            )));
        }
        self.storage.check_allowance(sender, holder.as_ref().filter(|_| customer.is_none())).await?;
        // What is to be done about a customer is never said in their own room.
        let room = scoped
            .hearing
            .room
            .as_ref()
            .and_then(Key::room_id)
            .filter(|_| customer.is_none() && caller.may_reach_out());
        let request = Request {
            number: self.storage.store.next_request_number().await?,
            subject,
            source: Provenance { sender: sender.cloned(), room, span },
            opened_at: self.storage.now(),
            holder,
            customer,
            events: Vec::new(),
        };
        self.storage
            .write(|changes| {
                changes.save_request(&request, 0);
                changes.replan(request.key());
            })
            .await?;
        Ok(RequestView::of(request, map))
    }

    async fn recipient<'a>(
        &self,
        caller: &Principal,
        scoped: &'a ScopedMap,
        new: &NewRequest,
    ) -> Result<&'a Entity, Error> {
        let (map, outreach) = (scoped.map(), caller.may_reach_out());
        let objection = |entity: &Entity| {
            self.offer(map, caller.agent_name(), new.customer.is_some(), outreach).objection(entity)
        };
        let team = new.to.as_deref().and_then(|typed| map.team_called(typed));
        let problem = match new.to.as_deref().map(|typed| map.called(typed)) {
            None => "An ask needs a recipient. If it is only for others to know, publish it.".to_owned(),
            Some(Err(_)) if let Some(team) = team => {
                let is_another =
                    |member: &Entity| caller.entity().is_none_or(|own| !map.same_person(own, member));
                match self
                    .least_busy(map, team, |member| is_another(member) && objection(member).is_none())
                    .await?
                {
                    Some(member) => return Ok(member),
                    None => "Nobody in that team can take it.".to_owned(),
                }
            }
            Some(Err(_)) => "No one person or agent in the map has that name or login.".to_owned(),
            Some(Ok(entity)) => match objection(entity) {
                None => return Ok(entity),
                Some(why) if scoped.hears(&Scope::Internal) => {
                    format!("{} cannot take it: {why}.", entity.name)
                }
                Some(_) => "They cannot take it.".to_owned(),
            },
        };
        let mut seen = HashSet::from([caller.agent_name()]);
        let likely = self
            .likely(scoped, new)
            .await?
            .into_iter()
            .filter(|entity| seen.insert(Some(&entity.name)) && objection(entity).is_none());
        let names: Vec<_> = likely.take(SUGGESTED).map(|entity| entity.name.as_str()).collect();
        let advice =
            if names.is_empty() { String::new() } else { format!(" You could ask: {}.", names.join(", ")) };
        Err(Error::Invalid(format!("Nothing was asked. {problem}{advice}")))
    }

    /// Near names, then the owners of what it is about, then the people in the room.
    async fn likely<'a>(&self, scoped: &'a ScopedMap, new: &NewRequest) -> Result<Vec<&'a Entity>, Error> {
        if !scoped.hears(&Scope::Internal) {
            return Ok(Vec::new());
        }
        let (map, typed) =
            (scoped.map(), Untrusted::new(new.to.clone().unwrap_or_default()).line(100).to_lowercase());
        let near = map
            .entities()
            .iter()
            .filter(|entity| strsim::jaro_winkler(&typed, &entity.name.as_str().to_lowercase()) > 0.85);
        let mut keys = match &new.about {
            Some(about) => self.people.owners(scoped, about.trim()).await?,
            None => Vec::new(),
        };
        let here = self
            .storage
            .facts(FactQuery::pointing(&[Predicate::ActiveIn, Predicate::MemberOf], &scoped.hearing.room))
            .await?;
        keys.extend(scoped.sift(here).into_iter().map(|fact| fact.subject));
        Ok(near
            .chain(keys.iter().filter_map(|key| map.at(key)).filter(|entity| entity.person().is_some()))
            .collect())
    }

    /// A customer's internal owner and what they expect, as the operator has stated them.
    async fn terms_with(&self, customer: Option<&Customer>) -> Result<(Option<Key>, Option<String>), Error> {
        let facts = self
            .storage
            .facts(FactQuery::about(&Vec::from_iter(customer.map(|customer| customer.id.clone()))))
            .await?;
        let stated =
            |predicate| facts.iter().find(|fact| fact.predicate == predicate && fact.is_established());
        Ok((
            stated(Predicate::OwnedBy).and_then(Fact::target),
            stated(Predicate::RespondsWithin).map(|fact| fact.object.clone()),
        ))
    }
}

impl NewRequest {
    fn customer(&self) -> Result<Option<Customer>, Error> {
        let Some(typed) = &self.customer else {
            let stray =
                Error::Invalid("`next_action` is for a customer's request. Name the `customer` too.".into());
            return if self.next_action.is_some() { Err(stray) } else { Ok(None) };
        };
        let name = kept_line("customer", &Untrusted::new(typed.trim().trim_start_matches("customer:")), 60)?
            .line(60);
        let id = Key::parse(&format!("customer:{name}")).ok_or_else(|| {
            Error::Invalid("That is no customer's name. Give one word, such as globex.".into())
        })?;
        let next_action =
            kept_line("next_action", &self.next_action.clone().unwrap_or_default(), OUTSIDE_LIMIT)?;
        Ok(Some(Customer { id, next_action }))
    }
}
