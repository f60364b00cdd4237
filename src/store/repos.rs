//! Repositories, and what their merged pull requests teach.

use std::collections::HashSet;

use jiff::Timestamp;

use super::sql::{Json, Sql, json, sql, time};
use super::{Changes, Error, Store};
use crate::domain::base::ids::{InstallationId, RepoId, RepoName};
use crate::domain::review::snapshot::{Merge, Repo};
use crate::domain::review::sweeping::Swept;

#[derive(Clone, Debug)]
pub struct KnownRepo {
    pub repo: Repo,
    pub installation: InstallationId,
    /// The App can no longer see it, or `github.allow` no longer lists it.
    pub gone: bool,
    pub first_seen_at: Timestamp,
    /// `None` until its first sweep has finished.
    pub swept: Option<Swept>,
    pub backfilled: bool,
    /// Its merges up to then have their pace on record.
    pub paced_until: Option<Timestamp>,
}

const SELECT: &str = "SELECT body, installation, gone, seen_at, swept, backfilled, paced_until FROM repos";

impl Store {
    pub async fn repo(&self, id: RepoId) -> Result<Option<KnownRepo>, Error> {
        Ok(self.select_repos(sql!(format!("{SELECT} WHERE id = $1"), id)).await?.pop())
    }

    /// A name can pass from one repository to another, and then the live one has it. A former name counts last.
    pub async fn repo_named(&self, name: &RepoName) -> Result<Option<KnownRepo>, Error> {
        let named = format!(
        "{SELECT} WHERE folded_name = $1 OR id IN (SELECT id FROM aliases WHERE kind = 'repo' AND alias = $1)
         ORDER BY folded_name <> $1, gone, seen_at DESC LIMIT 1"
    );
        Ok(self.select_repos(sql!(named, name.as_str().to_lowercase())).await?.pop())
    }

    /// The repositories that are not gone, of one installation or of all.
    pub async fn repos(&self, installation: Option<InstallationId>) -> Result<Vec<KnownRepo>, Error> {
        let mut live = sql!(format!("{SELECT} WHERE gone = 0"));
        live.push_some(" AND installation = ?", installation);
        self.select_repos(live).await
    }

    async fn select_repos(&self, select: Sql) -> Result<Vec<KnownRepo>, Error> {
        type Row = (Json<Repo>, i64, i64, i64, Option<Json<Swept>>, i64, Option<i64>);
        let rows: Vec<Row> = self.db.all(select).await?;
        let known = rows.into_iter().map(
            |(Json(repo), installation, gone, seen_at, swept, backfilled, paced_until)| KnownRepo {
                repo,
                installation: InstallationId(installation),
                gone: gone == 1,
                first_seen_at: time(seen_at),
                swept: swept.map(|Json(swept)| swept),
                backfilled: backfilled == 1,
                paced_until: paced_until.map(time),
            },
        );
        Ok(known.collect())
    }

    pub async fn repos_with_open_pulls(&self) -> Result<HashSet<RepoId>, Error> {
        let rows: Vec<(i64,)> =
            self.db.all(sql!("SELECT DISTINCT repo_id FROM pulls WHERE open = 1")).await?;
        Ok(rows.into_iter().map(|(id,)| RepoId(id)).collect())
    }

    pub async fn merges(&self, repo: RepoId) -> Result<Vec<Merge>, Error> {
        let rows = self.db.all(sql!("SELECT body FROM merges WHERE repo_id = $1 ORDER BY at", repo)).await?;
        Ok(rows.into_iter().map(|(Json(merge),)| merge).collect())
    }

    /// Changes whenever [`merges`](Self::merges) does.
    pub async fn merges_digest(&self, repo: RepoId) -> Result<(i64, Option<i64>), Error> {
        let digest = sql!("SELECT count(*), max(number) FROM merges WHERE repo_id = $1", repo);
        Ok(self.db.first(digest).await?.unwrap_or_default())
    }
}

impl Changes {
    pub fn see_repo(&mut self, repo: &Repo, installation: InstallationId) {
        self.run(sql!(
            "INSERT INTO aliases (kind, alias, id) SELECT 'repo', folded_name, id FROM repos WHERE id = $1 AND folded_name <> $2
             ON CONFLICT (kind, alias) DO UPDATE SET id = $1",
            repo.id,
            repo.name.as_str().to_lowercase()
        ));
        self.run(sql!(
            "INSERT INTO repos (id, folded_name, installation, gone, body, seen_at, backfilled) VALUES ($1, $2, $3, 0, $4, $5, 0)
             ON CONFLICT (id) DO UPDATE SET folded_name = $2, installation = $3, gone = 0, body = $4",
            repo.id,
            repo.name.as_str().to_lowercase(),
            installation,
            json(repo),
            self.now
        ));
    }

    /// Does nothing if it has moved to another installation in the meantime.
    pub fn lose_repo(&mut self, known: &KnownRepo) {
        self.run(sql!(
            "UPDATE repos SET gone = 1 WHERE id = $1 AND installation = $2",
            known.repo.id,
            known.installation
        ));
    }

    pub fn swept_repo(&mut self, repo: RepoId, swept: &Swept) {
        self.run(sql!("UPDATE repos SET swept = $2 WHERE id = $1", repo, json(swept)));
    }

    pub fn backfilled(&mut self, repo: RepoId) {
        self.run(sql!("UPDATE repos SET backfilled = 1 WHERE id = $1", repo));
    }

    pub fn learn_merge(&mut self, repo: RepoId, merge: &Merge) {
        self.run(sql!(
            "INSERT INTO merges (repo_id, number, at, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            repo,
            merge.number,
            merge.at,
            json(merge)
        ));
    }
}
