//! Verdicts, by the names that people use.

use super::Reviews;
use crate::api::{Page, PullFilter, PullView, Window};
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::RepoName;
use crate::domain::base::subject::PullRef;
use crate::domain::review::reading::Tracked;
use crate::shared::{Error, quoted};
use crate::store::PullQuery;

impl Reviews {
    pub async fn pulls(&self, filter: &PullFilter, window: &Window) -> Result<Page<PullView>, Error> {
        let PullFilter { repo, state, finding, stuck, holder, author } = filter;
        let (repo, _) = self.storage.subject(repo.as_ref().map(RepoName::as_str)).await?;
        let query = PullQuery {
            repo,
            state: *state,
            finding: *finding,
            stuck: *stuck,
            holder: holder.clone(),
            author: author.clone(),
        };
        Ok(self.storage.store.pulls(&query, window).await?.map(PullView::from))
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

    pub async fn stuck_count(&self) -> Result<i64, Error> {
        Ok(self.storage.store.stuck_count().await?)
    }

    pub async fn finding_counts(&self) -> Result<Vec<(FindingKind, i64)>, Error> {
        Ok(self.storage.store.finding_counts().await?)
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
