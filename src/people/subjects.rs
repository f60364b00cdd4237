//! The pull requests and requests that somebody may name.

use super::People;
use crate::domain::asks::ledger::Record;
use crate::domain::base::ids::RepoName;
use crate::domain::base::subject::{Subject, SubjectRef};
use crate::domain::people::principal::Principal;
use crate::shared::Error;

impl People {
    /// What they may not see looks like what does not exist. Their own ask is theirs to answer
    /// whatever GitHub says, so that they can always give it away.
    pub async fn subject_for(&self, actor: &Principal, named: &SubjectRef) -> Result<Option<Subject>, Error> {
        let subject = match self.storage.subject_of(named).await {
            Err(Error::NotFound(_)) => return Ok(None),
            found => found?,
        };
        let Some(repo) = named.repo() else { return Ok(Some(subject)) };
        let ledger = self.storage.store.ledger(subject).await?;
        let holds_it = ledger.iter().any(|record| record.ask.is_open() && actor.holds(record.ask.holder.id));
        let may_name = holds_it || self.visibility.may_see(actor.onlooker(), repo).await?;
        Ok(may_name.then_some(subject))
    }
}

/// Those that these asks are in.
pub fn repos_of(records: &[Record]) -> Vec<RepoName> {
    records.iter().filter_map(|record| record.ask.item.subject.repo()).cloned().collect()
}
