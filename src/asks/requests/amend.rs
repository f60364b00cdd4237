//! News on a request.

use crate::api::RequestView;
use crate::asks::Asks;
use crate::domain::asks::amendment::{Amendment, Part, event};
use crate::domain::asks::ledger::{Act, Response};
use crate::domain::asks::request::{Change, Request};
use crate::domain::base::denied::kept_line;
use crate::domain::base::message::OUTSIDE_LIMIT;
use crate::domain::base::subject::SubjectRef;
use crate::domain::people::fact::Predicate;
use crate::domain::people::principal::Principal;
use crate::shared::Error;
use crate::store::{self, Changes, FactQuery};

impl Asks {
    pub async fn amend(&self, actor: &Principal, amendment: Amendment) -> Result<RequestView, Error> {
        self.amend_with(self.storage.changes(), actor, amendment).await
    }

    /// Commits it together with `changes`.
    pub async fn amend_with(
        &self,
        mut changes: Changes,
        actor: &Principal,
        amendment: Amendment,
    ) -> Result<RequestView, Error> {
        let Ok(SubjectRef::Request(number)) = amendment.request.parse() else {
            return Err(Error::Invalid("Name the request as request#12.".into()));
        };
        let context = self.map.context().await?;
        let (mut request, part) = self.request_of(actor, number).await?;
        let known = request.events.len();
        let event =
            event(&request, actor.label(), &part, &amendment, &self.policies.base(), self.storage.now())?;
        if event.change == Change::HandedOver {
            let offer = self.offer(
                &context.map,
                request.source.sender.as_ref(),
                request.customer.is_some(),
                actor.may_reach_out(),
            );
            request.holder = Some(offer.next_holder(&request, amendment.to.as_deref().unwrap_or_default())?);
        }
        if let (Some(customer), Some(next)) = (&mut request.customer, &amendment.next_action) {
            customer.next_action = kept_line("next_action", next, OUTSIDE_LIMIT)?;
        }
        if event.change.is_news() {
            self.storage.check_allowance(actor.agent_name(), request.holder.as_ref()).await?;
        }
        if event.change == Change::CustomerUpdated {
            let keep = Response { at: event.at, by: event.by.clone(), act: Act::Keep, said: None };
            let ledger = self.storage.store.ledger(request.key()).await?;
            ledger
                .iter()
                .filter(|record| record.ask.is_open())
                .for_each(|record| changes.respond(&record.ask, &keep));
        }
        request.events.push(event);
        changes.save_request(&request, known);
        changes.replan(request.key());
        match self.storage.store.commit(changes).await {
            Err(store::Error::Changed) => {
                Err(Error::Invalid("The request has just changed. Look at it, and try again.".into()))
            }
            committed => Ok(committed.map(|()| RequestView::of(request, &context.map))?),
        }
    }

    pub(super) async fn request_of(&self, actor: &Principal, number: u32) -> Result<(Request, Part), Error> {
        let unknown = || {
            Error::NotFound(
                "You have no part in such a request. Yours are in your queue, and in `asks`.".into(),
            )
        };
        let request = self.storage.store.request(number).await?.ok_or_else(unknown)?;
        let keys = actor.committer_keys();
        let grants = self
            .storage
            .facts(FactQuery { subjects: Some(&keys), ..FactQuery::saying(&[Predicate::MayCommit]) })
            .await?;
        let part = Part::of(&request, actor, &grants).ok_or_else(unknown)?;
        Ok((request, part))
    }
}
