//! Reading verdicts, the ledger and the audit log by the names that people use.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::views::{AskView, PullView};
use super::{Error, Service};
use crate::domain::base::ids::{Login, RepoId, RepoName};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::base::subject::{PullKey, PullRef};
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::review::verdict::{FindingKind, State};
use crate::store::{AskQuery, AuditQuery, KnownRepo, Page, PullQuery, Tracked, Window};

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PullFilter {
    pub repo: Option<RepoName>,
    /// Without it, all that are not closed.
    pub state: Option<State>,
    pub finding: Option<FindingKind>,
    pub holder: Option<Login>,
    pub author: Option<Login>,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AskFilter {
    /// `acme/api`, `acme/api#7` or `request#12`.
    pub subject: Option<String>,
    /// The holder's name or login in the roster.
    pub person: Option<String>,
    pub open: Option<bool>,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// `acme/api`, `acme/api#7` or `request#12`.
    pub subject: Option<String>,
    /// Who was requested, or whom that resolved to.
    pub person: Option<String>,
    pub via: Option<Provider>,
    pub outcome: Option<Outcome>,
    pub reason: Option<Cause>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Service {
    pub async fn pulls(&self, filter: &PullFilter, window: &Window) -> Result<Page<PullView>, Error> {
        let PullFilter { repo, state, finding, holder, author } = filter;
        let (repo, _) = self.subject(repo.as_ref().map(RepoName::as_str)).await?;
        let query = PullQuery {
            repo,
            state: *state,
            finding: *finding,
            holder: holder.clone(),
            author: author.clone(),
        };
        Ok(self.store.pulls(&query, window).await?.map(PullView::from))
    }

    pub async fn pull(&self, pull: &PullRef) -> Result<PullView, Error> {
        Ok(self.store.pull(self.key_of(pull).await?).await?.ok_or_else(|| unknown_pull(pull))?.into())
    }

    pub async fn asks(&self, filter: &AskFilter, window: &Window) -> Result<Page<AskView>, Error> {
        let (repo, number) = self.subject(filter.subject.as_deref()).await?;
        let mut query = AskQuery { repo, number, open: filter.open, ..AskQuery::default() };
        if let Some(typed) = &filter.person {
            let context = self.context().await?;
            let entity = context.map.called(typed).map_err(|_| unknown_person(typed))?;
            query.holders = Some(context.map.answers_for(entity));
        }
        Ok(self.store.asks(&query, window).await?.map(AskView::from))
    }

    pub async fn audit_log(&self, filter: &AuditFilter, window: &Window) -> Result<Page<AuditEntry>, Error> {
        let &AuditFilter { ref subject, ref person, via, outcome, reason, since, until } = filter;
        let (repo, number) = self.subject(subject.as_deref()).await?;
        let person = person.as_ref().map(|person| person.trim().to_owned());
        Ok(self
            .store
            .audit(&AuditQuery { repo, number, person, via, outcome, reason, since, until }, window)
            .await?)
    }

    pub(super) async fn known_repo(&self, name: &RepoName) -> Result<KnownRepo, Error> {
        self.store.repo_named(name).await?.ok_or_else(|| {
            Error::NotFound(format!(
                "Standcall knows no repository {}. It sees those where the App is installed and that github.allow lists.",
                quoted(name.as_str())
            ))
        })
    }

    pub(super) async fn key_of(&self, pull: &PullRef) -> Result<PullKey, Error> {
        if pull.is_request() {
            return Ok(PullKey::request(pull.number));
        }
        Ok(PullKey { repo: self.known_repo(&pull.repo).await?.repo.id, number: pull.number })
    }

    pub(super) async fn tracked(&self, pull: &PullRef) -> Result<Tracked, Error> {
        Ok(self.store.tracked(self.key_of(pull).await?).await?.ok_or_else(|| unknown_pull(pull))?.0)
    }

    async fn subject(&self, typed: Option<&str>) -> Result<(Option<RepoId>, Option<u32>), Error> {
        let Some(typed) = typed else { return Ok((None, None)) };
        Ok(match typed.parse() {
            Ok(pull) => (Some(self.key_of(&pull).await?.repo), Some(pull.number)),
            Err(_) => (Some(self.known_repo(&typed.trim().into()).await?.repo.id), None),
        })
    }
}

fn unknown_pull(pull: &PullRef) -> Error {
    Error::NotFound(format!(
        "Standcall has not read {}. It reads open pull requests, at their next webhook or sweep.",
        quoted(&pull.to_string())
    ))
}

pub fn unknown_person(typed: &str) -> Error {
    Error::NotFound(format!("No one entry of the roster has the name or login {}.", quoted(typed)))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", Untrusted::new(text).line(160))
}
