//! Whether somebody who is named to take an ask over could.

use super::Asks;
use super::respond::Stop;
use crate::domain::asks::answer::Declined;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::why::Why;
use crate::domain::base::account::Holder;
use crate::domain::base::choice::Choice;
use crate::domain::base::ids::Name;
use crate::domain::base::subject::PullKey;
use crate::domain::base::text::Untrusted;
use crate::domain::people::fact::Key;
use crate::domain::people::map::{Map, eligible};
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::routing::{RouteQuery, Whom, route};
use crate::domain::review::choices::objection;
use crate::shared::Context;

impl Asks {
    pub(super) async fn successor(
        &self,
        context: &Context,
        ask: &Ask,
        typed: &str,
    ) -> Result<(Name, Holder), Stop> {
        if let Some(pull) = ask.subject.pull() {
            return self.successor_on(context, pull, Some(ask), typed).await;
        }
        let map = &context.map;
        let is_customers = matches!(ask.item.why, Why::Asked { customer: Some(_), .. });
        let objection = |entity: &Entity| {
            let is_holder = map.behind(&ask.holder).is_ok_and(|holder| holder.name == entity.name);
            let objection = self.offer(map, ask.item.sender(), is_customers, false).objection(entity);
            objection.or(is_holder.then_some("it is theirs already"))
        };
        let named = match (named(map, typed), map.team_called(typed)) {
            (Err(_), Some(team)) => {
                let member = self.least_busy(map, team, |member| objection(member).is_none()).await?;
                member.ok_or(Declined::NobodyInTeam)?
            }
            (named, _) => named?,
        };
        match objection(named) {
            Some(why) => Err(Declined::Unable(named.name.clone(), why).into()),
            None => Ok((named.name.clone(), map.holder_named(&named.name))),
        }
    }

    /// Only the holder's own Stand can hand an ask to them, and only if they can be told.
    pub(super) fn check_owner(
        &self,
        context: &Context,
        actor: &Principal,
        ask: &Ask,
    ) -> Result<(), Declined> {
        if actor.agent().is_none() || !actor.holds(ask.holder.id) {
            return Err(Declined::NotTheirs);
        }
        let policy = self.policies.for_subject(&ask.item.subject, ask.item.branch.as_deref());
        let query = RouteQuery { whom: Whom::Person, ..RouteQuery::usual(&ask.holder, &policy) };
        match route(&context.map, &query, &self.map.reachability()) {
            Ok(_) => Ok(()),
            Err(cause) => Err(Declined::OwnerOutOfReach(cause.problem())),
        }
    }

    /// Without `ask`, for a review that nobody holds.
    pub(super) async fn successor_on(
        &self,
        context: &Context,
        pull: PullKey,
        ask: Option<&Ask>,
        typed: &str,
    ) -> Result<(Name, Holder), Stop> {
        match named(&context.map, typed) {
            Ok(named) => Box::pin(self.able_on(pull, ask, named)).await,
            // Boxed, or the ranking would be part of every future that answers an ask, and of its stack frame.
            Err(_) => Box::pin(self.next_in_team(pull, ask, typed)).await,
        }
    }

    pub(super) async fn able_on(
        &self,
        pull: PullKey,
        ask: Option<&Ask>,
        named: &Entity,
    ) -> Result<(Name, Holder), Stop> {
        let (stored, known) =
            tokio::try_join!(self.storage.store.tracked(pull), self.storage.store.repo(pull.repo))?;
        let ((tracked, verdict, _), known) = stored.zip(known).ok_or(Declined::NothingOpen)?;
        let writers = self.github.installation(known.installation).writers(&known.repo).await?;
        let context = self.map.context_knowing(&writers.iter().collect::<Vec<_>>()).await?;
        let (map, policy) = (&context.map, self.policies.of(&known.repo.name, verdict.branch.as_deref()));

        let entity = map.owner_if_stand(named).filter(|_| named.github.is_none()).unwrap_or(named);
        let unable = |why| Declined::Unable(entity.name.clone(), why);
        let account = writers.into_iter().find(|writer| Some(writer.id) == map.user_id(entity));
        let account = account.ok_or_else(|| unable("they have no write access there"))?;
        if let Some(why) = objection(map, &tracked.snapshot, &verdict, ask, &account, self.storage.now()) {
            return Err(unable(why).into());
        }
        let routed = route(map, &RouteQuery::usual(&account, &policy), &self.map.reachability());
        eligible(entity).and(routed).map_err(|cause| unable(cause.problem()))?;
        Ok((entity.name.clone(), (&account).into()))
    }
}

/// A Stand that passes something to its own owner hands it over.
pub(super) fn as_meant_by(map: &Map, actor: &Principal, choice: &Choice) -> Choice {
    if let Choice::Pass(Some(typed)) = choice
        && let Some(owner) = actor.agent().and_then(|agent| map.owner_if_stand(agent))
        && named(map, typed).is_ok_and(|named| named.name == owner.name)
    {
        return Choice::ToOwner(Untrusted::default());
    }
    choice.clone()
}

/// By a name, a login, or the id that a client's mention stands for.
fn named<'a>(map: &'a Map, typed: &str) -> Result<&'a Entity, Declined> {
    let mentioned = Key::parse(typed).and_then(|key| map.speaker(&key.chat_id()?));
    mentioned.or(map.called(typed).ok()).ok_or(Declined::Stranger)
}
