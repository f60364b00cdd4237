//! The ways of doing nothing in which no call fails.

use super::Ops;
use crate::api::Problem;
use crate::domain::base::time::Later;
use crate::domain::base::words::counted;
use crate::locks::lock;
use crate::store;

/// How many sweeps in a row may fail before that is a problem.
pub(super) const MISSED_SWEEPS: u32 = 3;
/// Anybody can install a public App.
const ACCOUNTS_NAMED: usize = 20;

impl Ops {
    /// They name no account and no repository, since `/readyz` shows them.
    pub(super) async fn stalls(&self) -> Result<Vec<Problem>, store::Error> {
        let store = &self.storage.store;
        let now = self.storage.now();
        let mut problems = Vec::new();
        if !self.leader.leads() && !store.has_leader(now).await? {
            problems.push(Problem::new(
                "No replica leads, so nothing is sent to chat or heard from it.",
                "One takes over within a minute. If none does, their logs say why.",
            ));
        }
        if store.is_shared() && store.is_ahead_of(now).await? {
            problems.push(Problem::new(
                "The clock of another replica is ahead of this one's.",
                "Set the time on each machine, and keep it right with NTP.",
            ));
        }
        if !self.left_out().await?.is_empty() && store.repos(None).await?.is_empty() {
            problems.push(Problem::new(
                "`github.allow` matches none of the App's repositories, so no pull request is watched.",
                "Correct `allow`. `standcall status` names the accounts that have the App installed.",
            ));
        }
        Ok(problems)
    }

    /// A database that cannot give them is among the problems.
    pub(super) async fn notes(&self) -> Vec<Problem> {
        let mut notes = Vec::from_iter(self.config_note());
        for account in self.left_out().await.unwrap_or_default().iter().take(ACCOUNTS_NAMED) {
            notes.push(Problem::new(
                format!(
                    "The App is installed on {account}, and `github.allow` lists none of its repositories."
                ),
                format!("If they should be watched, add \"{account}/*\" to `allow`."),
            ));
        }
        let held = self.storage.store.held().await.unwrap_or_default();
        if held.sessions > 0 {
            notes.push(Problem::new(
                format!(
                    "A restore brought back {}, which nobody can use yet.",
                    counted(held.sessions, "session")
                ),
                "People can sign in again, or you can run `standcall token confirm`.",
            ));
        }
        if let Some(error) = lock(&self.faults.data_dir).as_deref() {
            let cause = error.lines().next().unwrap_or_default();
            notes.push(Problem::new(
                format!("A restore would undo erasures, and a lost database may go unnoticed: {cause}"),
                "Set `data_dir` to a folder that Standcall may write to, and that is kept.",
            ));
        }
        notes
    }

    /// The accounts that have the App installed, and none of whose repositories are watched.
    pub async fn left_out(&self) -> Result<Vec<String>, store::Error> {
        self.storage.store.left_out(self.storage.now().earlier(self.sweep_every * MISSED_SWEEPS)).await
    }
}
