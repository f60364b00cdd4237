//! What a round knows of the pull requests and requests that its alerts, digests and cards name.

use std::collections::{HashMap, HashSet};

use super::Round;
use crate::domain::asks::alert::Ending;
use crate::domain::base::ids::{NoticeId, RepoId, RepoName};
use crate::domain::base::subject::{PullKey, Subject, SubjectRef};
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::review::card::Showing;
use crate::shared::Error;

#[derive(Default)]
pub struct Listed {
    pub private_repos: HashSet<RepoName>,
    /// The alerts that are over, by their place in each notice.
    pub endings: HashMap<NoticeId, HashMap<usize, Ending>>,
    pub cards: HashMap<NoticeId, Showing>,
    repo_ids: HashMap<RepoName, RepoId>,
}

impl Listed {
    pub fn subject(&self, named: &SubjectRef) -> Option<Subject> {
        match named {
            SubjectRef::Request(number) => Some(Subject::Request(*number)),
            SubjectRef::Pull(pull) => {
                Some(PullKey { repo: *self.repo_ids.get(&pull.repo)?, number: pull.number }.into())
            }
        }
    }
}

impl Round<'_> {
    pub(super) async fn look_up_listed(&mut self, notice: &Notice) -> Result<(), Error> {
        let store = &self.outbox.storage.store;
        let listed = notice.listed();
        let names: HashSet<_> = listed.iter().filter_map(SubjectRef::repo).collect();
        for name in names {
            let repo = store.repo_named(name).await?.map(|known| known.repo);
            if let Some(repo) = &repo {
                self.listed.repo_ids.insert(name.clone(), repo.id);
            }
            if repo.is_none_or(|repo| repo.private) {
                self.listed.private_repos.insert(name.clone());
            }
        }
        if matches!(notice.content, Content::Alerts(_)) {
            self.listed.endings.insert(notice.id.clone(), store.endings(&notice.id).await?);
        }
        if let Content::Card(card) = &notice.content
            && let Some(row) = store.pull(card.pull).await?
        {
            let showing = Showing::new(card.pull, row.verdict, &store.instructions(card.pull).await?);
            self.listed.cards.insert(notice.id.clone(), showing);
        }
        Ok(())
    }
}
