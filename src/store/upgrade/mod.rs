//! Fills what a migration added and could not fill itself. It goes a batch at a time, and may be stopped and
//! run again.

mod bodies;
mod github;
mod ledger;
mod messages;
mod people;
mod rewrite;

use super::Setting;
use jiff::Timestamp;

use super::sql::sql;
use super::{Changes, Error, Store};
use crate::domain::base::ids::RepoId;
use crate::domain::base::subject::PullKey;
use crate::domain::base::time::Later;
use crate::domain::people::fact::Fact;

const AT_ONCE: u32 = 500;

impl Store {
    pub async fn finish_upgrade(&self, now: Timestamp) -> Result<(), Error> {
        self.rewrite_bodies(now).await?;
        if self
            .db
            .first::<(i64,)>(sql!("SELECT value FROM settings WHERE name = 'unfilled'"))
            .await?
            .is_none()
        {
            return Ok(());
        }
        self.fill_pulls(now).await?;
        self.fill_reporters(now).await?;
        let mut changes = Changes::at(now);
        changes.set(Setting::CountingSince, Some(now));
        changes.run(sql!("DELETE FROM settings WHERE name = 'unfilled'"));
        self.commit(changes).await
    }

    async fn fill_pulls(&self, now: Timestamp) -> Result<(), Error> {
        let mut after = (0, 0);
        loop {
            let select = "SELECT repo_id, number, verdict FROM pulls WHERE (repo_id, number) > ($1, $2) ORDER BY repo_id, number LIMIT $3";
            let rows: Vec<(i64, i64, String)> = self.db.all(sql!(select, after.0, after.1, AT_ONCE)).await?;
            let Some(&(repo, number, _)) = rows.last() else { return Ok(()) };
            after = (repo, number);
            let mut changes = Changes::at(now);
            for (repo, number, verdict) in rows {
                if let Some(verdict) = self.db.read(&verdict) {
                    changes.save_pull_people(PullKey { repo: RepoId(repo), number: number as u32 }, &verdict);
                    let update = "UPDATE pulls SET folded_title = $3 WHERE repo_id = $1 AND number = $2";
                    changes.run(sql!(update, repo, number, super::pulls::folded_title(&verdict)));
                }
            }
            self.commit(changes).await?;
        }
    }

    async fn fill_reporters(&self, now: Timestamp) -> Result<(), Error> {
        let mut after = String::new();
        loop {
            let select = "SELECT id, body FROM facts WHERE id > $1 AND source = 'agent' AND reporter IS NULL ORDER BY id LIMIT $2";
            let rows: Vec<(String, String)> = self.db.all(sql!(select, after.as_str(), AT_ONCE)).await?;
            let Some((last, _)) = rows.last() else { return Ok(()) };
            after.clone_from(last);
            let mut changes = Changes::at(now);
            for fact in rows.iter().filter_map(|(_, body)| self.db.read::<Fact>(body)) {
                // Its time runs from the upgrade, so that nothing is lost by it.
                let expires_at =
                    fact.expires_at.or(fact.predicate.lifetime(fact.source).map(|span| now.later(span)));
                changes.save_fact(&Fact { expires_at, ..fact }, false);
            }
            self.commit(changes).await?;
        }
    }
}
