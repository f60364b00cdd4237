//! Verdicts, as far as whoever has signed in may see them.

use super::Reviews;
use crate::api::{Explanation, Page, PullFilter, PullView, Window};
use crate::domain::base::ids::{Login, RepoId};
use crate::domain::base::subject::PullRef;
use crate::domain::people::clearance::Onlooker;
use crate::domain::people::principal::Principal;
use crate::shared::Error;
use crate::store::{PullQuery, Tally};

#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    Everybodys,
    /// Those that the viewer wrote.
    Own,
}

pub struct Board {
    pub page: Page<PullView>,
    /// Of all that match, whatever the filter asks of their findings.
    pub tally: Tally,
    /// Some repository is left out only because GitHub did not answer.
    pub incomplete: bool,
}

impl Reviews {
    pub async fn board(
        &self,
        viewer: &Principal,
        whose: Whose,
        filter: &PullFilter,
        window: &Window,
    ) -> Result<Board, Error> {
        let mut query = self.query(filter, viewer.onlooker()).await?;
        // Whoever searches the board may be after one that has been merged.
        query.closed_too = !query.words.is_empty();
        if whose == Whose::Own {
            query.author = Some(self.logins_of(viewer).await?);
        }
        let mut incomplete = false;
        if !viewer.is_operator() {
            let (visible, some_unanswered) = self.visible_repos(viewer.onlooker(), &query).await?;
            query.within = Some(visible);
            incomplete = some_unanswered;
        }
        let store = &self.storage.store;
        let (rows, tally) = tokio::try_join!(store.pulls(&query, window), store.tally(&query))?;
        let mut page = rows.map(PullView::from);
        if viewer.is_outsider() {
            for pull in &mut page.items {
                pull.withhold_people();
            }
        }
        Ok(Board { page, tally, incomplete })
    }

    /// GitHub is asked only about those that have something to show. With them comes whether it failed for any.
    async fn visible_repos(
        &self,
        onlooker: &Onlooker,
        query: &PullQuery,
    ) -> Result<(Vec<RepoId>, bool), Error> {
        let mut repos = Vec::new();
        for id in self.storage.store.repos_matching(query).await? {
            repos.extend(self.storage.store.repo(id).await?);
        }
        let (visible, incomplete) = self.visibility().sift(onlooker, repos).await;
        Ok((visible.iter().map(|known| known.repo.id).collect(), incomplete))
    }

    /// The present one, and those that a stored verdict may still have.
    async fn logins_of(&self, viewer: &Principal) -> Result<Vec<Login>, Error> {
        let mut logins = Vec::from_iter(viewer.account().map(|account| account.login.clone()));
        if let Some(entity) = viewer.entity() {
            logins.extend(self.map.context().await?.map.aliases(entity).logins);
        }
        Ok(logins)
    }

    /// All of it for an operator. Anybody else who may read the repository gets the verdict, and their own part.
    pub async fn explain_to(&self, viewer: &Principal, pull: &PullRef) -> Result<Explanation, Error> {
        if viewer.is_operator() {
            return self.explain(pull, None).await;
        }
        // One answer for both, so that it does not show which private repositories exist.
        let hidden = || {
            Error::NotFound(
                "Standcall knows no such pull request, or has no word from GitHub that you may read it."
                    .into(),
            )
        };
        if !self.visibility().may_see(viewer.onlooker(), &pull.repo).await? {
            return Err(hidden());
        }
        let mut all = match self.explain(pull, None).await {
            Err(Error::NotFound(_)) => return Err(hidden()),
            explained => explained?,
        };
        let ledger = self.storage.store.ledger(self.storage.key_of(pull).await?).await?;
        let is_theirs = |login: &str| {
            let mut holders = ledger.iter().map(|record| &record.ask.holder);
            holders.any(|holder| viewer.holds(holder.id) && holder.login.as_str() == login)
        };
        all.chains.retain(|chain| viewer.holds(chain.participant.account.id.into()));
        all.asks.retain(|ask| is_theirs(ask.holder.as_str()));
        all.audit.retain(|entry| entry.requested.as_deref().is_some_and(is_theirs));
        all.decisions.retain(|decision| is_theirs(decision.login.as_str()));
        if viewer.is_outsider() {
            all.pull.withhold_people();
        }
        Ok(all)
    }
}
