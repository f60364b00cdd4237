//! Asks GitHub who may see a repository. Every page, command, digest and tool comes here.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::join_all;

use super::error::Error;
use super::storage::Storage;
use crate::domain::base::ids::RepoName;
use crate::domain::people::clearance::{Clearance, GitHubUser, Onlooker};
use crate::github::{self, App};
use crate::store::KnownRepo;

/// Half of an installation's calls at once, so that a long board keeps no webhook waiting.
const AT_ONCE: usize = 8;

#[derive(Clone)]
pub struct Visibility {
    storage: Storage,
    github: Arc<App>,
}

impl Visibility {
    pub fn new(storage: Storage, github: Arc<App>) -> Self {
        Self { storage, github }
    }

    /// Which of these they may see. A name that Standcall does not know looks like one that they may not.
    pub async fn of(&self, onlooker: &Onlooker, names: Vec<RepoName>) -> Result<Clearance, Error> {
        let mut clearance = Clearance::new(onlooker);
        if *onlooker == Onlooker::Operator {
            return Ok(clearance);
        }
        let (mut asked_as, mut repos) = (Vec::new(), Vec::new());
        for name in BTreeSet::from_iter(names) {
            // It may be a former name.
            if let Some(known) = self.storage.store.repo_named(&name).await? {
                asked_as.push((name, known.repo.id));
                repos.push(known);
            }
        }
        let (visible, incomplete) = self.sift(onlooker, repos).await;
        for (name, id) in asked_as {
            if visible.iter().any(|known| known.repo.id == id) {
                clearance.allow(name);
            }
        }
        if incomplete {
            clearance.note_no_answer();
        }
        Ok(clearance)
    }

    pub async fn may_see(&self, onlooker: &Onlooker, name: &RepoName) -> Result<bool, Error> {
        Ok(self.of(onlooker, vec![name.clone()]).await?.covers(name))
    }

    /// Those that they may see, and whether any is left out only because GitHub did not answer.
    pub async fn sift(&self, onlooker: &Onlooker, repos: Vec<KnownRepo>) -> (Vec<KnownRepo>, bool) {
        let Onlooker::Users(users) = onlooker else { return (repos, false) };
        let mut visible = Vec::new();
        let mut failure = None;
        for some in repos.chunks(AT_ONCE) {
            let mut questions = Vec::new();
            for known in some {
                questions.push(self.any_may_read(users, known));
            }
            let answers = join_all(questions).await;
            for (known, answer) in some.iter().zip(answers) {
                match answer {
                    Ok(true) => visible.push(known.clone()),
                    Ok(false) => {}
                    Err(error) => failure = Some(error),
                }
            }
        }
        if let Some(error) = &failure {
            tracing::warn!("A private repository is hidden, since its readers are not known: {error}");
        }
        (visible, failure.is_some())
    }

    async fn any_may_read(&self, users: &[GitHubUser], known: &KnownRepo) -> Result<bool, github::Error> {
        if !known.repo.private {
            return Ok(true);
        }
        if known.gone {
            return Ok(false);
        }
        let client = self.github.installation(known.installation);
        for user in users {
            if client.may_read(&known.repo, user).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
