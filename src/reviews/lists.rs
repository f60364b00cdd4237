//! Verdicts, by the names that people use.

use std::sync::Arc;

use super::Reviews;
use crate::api::{Page, PullFilter, PullView, Window};
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::search::Search;
use crate::domain::base::subject::PullRef;
use crate::domain::people::clearance::Onlooker;
use crate::domain::review::reading::Tracked;
use crate::shared::{Error, Visibility, quoted};
use crate::store::{PullQuery, Tally};

impl Reviews {
    pub async fn pulls(&self, filter: &PullFilter, window: &Window) -> Result<Page<PullView>, Error> {
        Ok(self
            .storage
            .store
            .pulls(&self.query(filter, &Onlooker::Operator).await?, window)
            .await?
            .map(PullView::from))
    }

    /// Counts all that match, whatever the filter asks of their findings.
    pub async fn tally(&self, filter: &PullFilter) -> Result<Tally, Error> {
        Ok(self.storage.store.tally(&self.query(filter, &Onlooker::Operator).await?).await?)
    }

    pub(super) async fn query(&self, filter: &PullFilter, onlooker: &Onlooker) -> Result<PullQuery, Error> {
        let PullFilter { repo, state, finding, stuck, holder, author, team, search } = filter;
        let mut search = search.as_deref().map(Search::parse).unwrap_or_default();
        // One word with a slash is a repository if there is such, and otherwise part of a title.
        if let [word] = &search.words[..]
            && self.is_in_sight(onlooker, &word.as_str().into()).await?
        {
            search.repo = search.words.pop().map(Into::into);
        }
        let typed_repo = search.repo.as_ref().or(repo.as_ref());
        if let Some(name) = typed_repo
            && *onlooker != Onlooker::Operator
            && !self.is_in_sight(onlooker, name).await?
        {
            // One answer for both, so that it does not show which private repositories exist.
            return Err(Error::NotFound(format!(
                "Standcall knows no repository {}, or has no word from GitHub that you may read it.",
                quoted(name.as_str())
            )));
        }
        let (repo, number) = self.storage.subject(typed_repo.map(RepoName::as_str)).await?;
        let context = self.map.context().await?;
        let logins =
            |typed: &Option<Login>| typed.as_ref().map(|typed| context.map.known_as(typed.as_str()).logins);
        Ok(PullQuery {
            repo,
            within: None,
            closed_too: search.is_a_bare_number(),
            short_repo: search.short_repo,
            number: search.number.or(number),
            words: search.words,
            state: *state,
            finding: *finding,
            stuck: *stuck,
            holder: logins(holder),
            author: logins(author),
            team: team.as_ref().map(|typed| context.team(typed)).transpose()?.map(|team| team.name.clone()),
        })
    }

    async fn is_in_sight(&self, onlooker: &Onlooker, name: &RepoName) -> Result<bool, Error> {
        let is_known = self.storage.store.repo_named(name).await?.is_some();
        Ok(is_known && self.visibility().may_see(onlooker, name).await?)
    }

    pub(super) fn visibility(&self) -> Visibility {
        Visibility::new(self.storage.clone(), Arc::clone(&self.github))
    }

    pub async fn pull(&self, pull: &PullRef) -> Result<PullView, Error> {
        Ok(self
            .storage
            .store
            .pull(self.storage.key_of(pull).await?)
            .await?
            .ok_or_else(|| unknown_pull(pull))?
            .into())
    }

    pub(super) async fn tracked(&self, pull: &PullRef) -> Result<Tracked, Error> {
        Ok(self
            .storage
            .store
            .tracked(self.storage.key_of(pull).await?)
            .await?
            .ok_or_else(|| unknown_pull(pull))?
            .0)
    }
}

fn unknown_pull(pull: &PullRef) -> Error {
    Error::NotFound(format!(
        "Standcall has not read {}. It reads open pull requests, at their next webhook or sweep.",
        quoted(&pull.to_string())
    ))
}
