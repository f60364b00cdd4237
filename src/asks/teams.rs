//! Giving something to a team, and taking a review from a team's card.

use super::Asks;
use super::respond::Stop;
use crate::domain::asks::answer::Declined;
use crate::domain::asks::ask::{Ask, Share};
use crate::domain::base::account::Holder;
use crate::domain::base::ids::Name;
use crate::domain::base::subject::PullKey;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::team::Team;
use crate::shared::Error;

impl Asks {
    /// The first member in turn who can take it.
    pub(super) async fn next_in_team(
        &self,
        pull: PullKey,
        ask: Option<&Ask>,
        typed: &str,
    ) -> Result<(Name, Holder), Stop> {
        let in_turn = Box::pin(self.reviews.in_turn(pull, typed)).await?.ok_or(Declined::Stranger)?;
        let context = self.map.context().await?;
        for member in in_turn.iter().filter_map(|account| context.map.behind(account).ok()) {
            match self.able_on(pull, ask, member).await {
                Err(Stop::Declined(Declined::Unable(..))) => {}
                outcome => return outcome,
            }
        }
        Err(Declined::NobodyInTeam.into())
    }

    /// For a request: of the members who can take it, the one who has the fewest things to do besides reviews.
    pub(super) async fn least_busy<'m>(
        &self,
        map: &'m Map,
        team: &'m Team,
        can_take: impl Fn(&Entity) -> bool,
    ) -> Result<Option<&'m Entity>, Error> {
        let able: Vec<_> = map.members(team).filter(|member| can_take(member)).collect();
        let mut loads = Vec::new();
        for member in able {
            let holder = map.holder_named(&member.name).id;
            loads.push((self.storage.store.open_asks(holder, Share::Others).await?, member));
        }
        Ok(loads.into_iter().min_by_key(|(load, _)| *load).map(|(_, member)| member))
    }

    /// Whoever offers to review it, if they can.
    pub(super) async fn volunteer(&self, actor: &Principal, pull: PullKey) -> Result<(Name, Holder), Stop> {
        let person = actor.entity().filter(|entity| entity.person().is_some());
        match self.able_on(pull, None, person.ok_or(Declined::NeedsAPerson)?).await {
            Err(Stop::Declined(Declined::Unable(name, why))) => {
                Err(Declined::CannotVolunteer(name, why).into())
            }
            outcome => outcome,
        }
    }
}
