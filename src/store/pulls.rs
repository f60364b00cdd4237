//! Pull requests: the last snapshot, its verdict, and the decisions not to ping.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::page::page;
use super::pull_query::{PullQuery, STUCK_BIT, Tally, bit, bits, ranks};
use super::sql::{Json, Sql, json, sql, time};
use super::{Changes, Error, Store};
use crate::api::{Page, PullView, Window};
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::summary::Summary;
use crate::domain::base::ids::TeamName;
use crate::domain::base::ids::{CommitId, Fingerprint, Login, RepoId};
use crate::domain::base::subject::{PullKey, Stored, Subject};
use crate::domain::review::reading::Tracked;
use crate::domain::review::verdict::{Decision, State, Verdict};

/// What has been written to GitHub about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub requested: Vec<Login>,
    /// The head that the check run is on, its id, and a digest of what it says.
    pub check: Option<(CommitId, i64, String)>,
    pub comment: Option<PostedComment>,
}

/// The status comment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostedComment {
    /// `None` once somebody has deleted it, which is taken as their wish.
    pub id: Option<i64>,
    /// A digest of what it says.
    pub says: String,
    /// The start of the latest step for which it has mentioned the author.
    pub mentioned_for: Option<Timestamp>,
}

pub struct PullRow {
    pub verdict: Verdict,
    pub since: Timestamp,
    pub read_at: Timestamp,
    pub read_error: Option<String>,
}

const STUCK_LISTED: u32 = 1000;
const SELECT_ROW: &str = "SELECT sort_key, verdict, since, read_at, read_error FROM pulls";

impl Store {
    /// One that cannot be read is an error: taken as new, it would be pinged again.
    pub async fn tracked(&self, pull: PullKey) -> Result<Option<(Tracked, Verdict, Published)>, Error> {
        let select = sql!(
            "SELECT body, verdict, published FROM pulls WHERE repo_id = $1 AND number = $2",
            pull.repo,
            pull.number
        );
        let row: Option<(String, String, Option<String>)> = self.db.first(select).await?;
        let Some((tracked, verdict, published)) = row else { return Ok(None) };
        let what = "a pull request";
        let published = match published {
            Some(published) => self.db.read_or_fail(&published, what)?,
            None => Published::default(),
        };
        Ok(Some((self.db.read_or_fail(&tracked, what)?, self.db.read_or_fail(&verdict, what)?, published)))
    }

    pub async fn pull(&self, pull: PullKey) -> Result<Option<PullRow>, Error> {
        let select = sql!(format!("{SELECT_ROW} WHERE repo_id = $1 AND number = $2"), pull.repo, pull.number);
        Ok(self.select_rows(select).await?.pop().and_then(|(_, row)| row))
    }

    /// What waits on nobody first, then the other findings, then the rest; each by age.
    pub async fn pulls(&self, query: &PullQuery, window: &Window) -> Result<Page<PullRow>, Error> {
        let ranks = match (query.state, query.finding) {
            (None, Some(FindingKind::QueuedOnNobody)) => 0..=0,
            (None, Some(_)) => 0..=4,
            (None, None) if query.stuck == Some(true) => 0..=4,
            _ => query.ranks(),
        };
        let mut select = sql!(SELECT_ROW);
        query.narrow(&mut select, ranks, window.cursor.clone());
        select.push_some(" AND findings & ? > 0", query.finding.map(bit));
        select.push_some(
            if query.stuck == Some(true) { " AND findings & ? > 0" } else { " AND findings & ? = 0" },
            query.stuck.map(|_| STUCK_BIT),
        );
        select.push(" ORDER BY sort_key LIMIT ?", window.limit + 1);
        Ok(page(self.select_rows(select).await?, window.limit))
    }

    async fn select_rows(&self, select: Sql) -> Result<Vec<(String, Option<PullRow>)>, Error> {
        type Row = (String, String, i64, i64, Option<String>);
        let rows: Vec<Row> = self.db.all(select).await?;
        let rows = rows.into_iter().map(|(cursor, verdict, since, read_at, read_error)| {
            (
                cursor,
                self.db.read(&verdict).map(|verdict| PullRow {
                    verdict,
                    since: time(since),
                    read_at: time(read_at),
                    read_error,
                }),
            )
        });
        Ok(rows.collect())
    }

    /// The first of those that are flagged, each in one line.
    pub async fn stuck(&self, team: Option<&TeamName>) -> Result<Vec<Summary>, Error> {
        let query = PullQuery { stuck: Some(true), team: team.cloned(), ..PullQuery::default() };
        let page = self.pulls(&query, &Window::first(STUCK_LISTED)).await?;
        Ok(page.items.iter().map(|row| row.verdict.summary(row.since)).collect())
    }

    /// Those that match, and were seen to be merged or closed from `since` on.
    pub async fn closed_since(
        &self,
        query: PullQuery,
        since: Timestamp,
        limit: u32,
    ) -> Result<Vec<PullRow>, Error> {
        let cursor = format!("{}{:015}", ranks(State::Closed).start(), since.as_millisecond().max(0));
        let closed = PullQuery { state: Some(State::Closed), ..query };
        Ok(self.pulls(&closed, &Window { limit, cursor: Some(cursor) }).await?.items)
    }

    /// Of all that match, whatever it asks of their findings.
    pub async fn tally(&self, query: &PullQuery) -> Result<Tally, Error> {
        if query.team.is_some() {
            // Finding a team's rows costs more than sorting them, so it is done once.
            let mut select = sql!("SELECT findings, count(*) FROM pulls");
            query.narrow(&mut select, query.ranks(), None);
            select.text.to_mut().push_str(" GROUP BY findings");
            return Ok(Tally(self.db.all(select).await?));
        }
        // Most have no finding. Counting those apart spares sorting them, and with no filter an index serves each count.
        let (mut flagged, mut every) =
            (sql!("SELECT findings, count(*) FROM pulls"), sql!("SELECT count(*) FROM pulls"));
        query.narrow(&mut every, query.ranks(), None);
        if query.is_everything() {
            flagged.text.to_mut().push_str(" WHERE findings > 0 GROUP BY findings");
        } else {
            query.narrow(&mut flagged, query.ranks(), None);
            flagged.text.to_mut().push_str(" AND findings + 0 > 0 GROUP BY findings");
        }
        let (mut sets, all): (Vec<(i64, i64)>, _) =
            tokio::try_join!(self.db.all(flagged), self.db.first(every))?;
        let all: i64 = all.map_or(0, |(count,)| count);
        sets.push((0, all - sets.iter().map(|(_, count)| count).sum::<i64>()));
        Ok(Tally(sets))
    }

    pub async fn count_in(&self, state: State) -> Result<i64, Error> {
        let mut count = sql!("SELECT count(*) FROM pulls");
        PullQuery::default().narrow(&mut count, ranks(state), None);
        Ok(self.db.first(count).await?.map_or(0, |(count,)| count))
    }

    /// The stored fingerprints of open pull requests with these numbers.
    pub async fn fingerprints(
        &self,
        repo: RepoId,
        numbers: RangeInclusive<u32>,
    ) -> Result<Vec<(u32, Fingerprint)>, Error> {
        let select = sql!(
            "SELECT number, fingerprint FROM pulls WHERE repo_id = $1 AND number BETWEEN $2 AND $3 AND open + 0 = 1",
            repo,
            *numbers.start(),
            *numbers.end()
        );
        let rows: Vec<(i64, String)> = self.db.all(select).await?;
        Ok(rows.into_iter().map(|(number, fingerprint)| (number as u32, fingerprint.into())).collect())
    }

    pub async fn open_pulls(&self, repo: Option<RepoId>) -> Result<Vec<Subject>, Error> {
        let mut select = sql!("SELECT repo_id, number FROM pulls WHERE open = 1");
        select.push_some(" AND repo_id = ?", repo);
        self.select_keys(select).await
    }

    pub async fn pulls_by(&self, author: &Login) -> Result<Vec<Subject>, Error> {
        let select = "SELECT repo_id, number FROM pull_people JOIN pulls USING (repo_id, number) WHERE role = 'author' AND folded_login = $1 AND open + 0 = 1";
        self.select_keys(sql!(select, author.as_str().to_lowercase())).await
    }

    /// Those that need a reviewer whom nobody could be found for.
    pub async fn vacant_pulls(&self) -> Result<Vec<Subject>, Error> {
        self.select_keys(sql!("SELECT repo_id, number FROM pulls WHERE open + 0 = 1 AND vacant = 1")).await
    }

    pub async fn pulls_unread_since(&self, since: Timestamp, limit: u32) -> Result<Vec<Subject>, Error> {
        let oldest =
            "SELECT repo_id, number FROM pulls WHERE open = 1 AND read_at < $1 ORDER BY read_at LIMIT $2";
        self.select_keys(sql!(oldest, since, limit)).await
    }

    pub async fn pulls_at(&self, repo: RepoId, head: &CommitId) -> Result<Vec<Subject>, Error> {
        let at_head = "SELECT repo_id, number FROM pulls WHERE repo_id = $1 AND head = $2 AND open + 0 = 1";
        self.select_keys(sql!(at_head, repo, head.as_str())).await
    }

    pub(super) async fn select_keys(&self, select: Sql) -> Result<Vec<Subject>, Error> {
        let rows: Vec<(i64, i64)> = self.db.all(select).await?;
        Ok(rows
            .into_iter()
            .map(|(repo, number)| Stored { repo: RepoId(repo), number: number as u32 }.into())
            .collect())
    }

    /// The latest thousand, oldest first.
    pub async fn decisions(&self, pull: PullKey) -> Result<Vec<Decision>, Error> {
        let latest =
            "SELECT body FROM decisions WHERE repo_id = $1 AND number = $2 ORDER BY id DESC LIMIT 1000";
        let rows = self.db.all(sql!(latest, pull.repo, pull.number)).await?;
        Ok(rows.into_iter().rev().map(|(Json(decision),)| decision).collect())
    }
}

impl Changes {
    pub fn save_pull(&mut self, tracked: &Tracked, verdict: &Verdict, vacant: bool) {
        let (key, since) = (tracked.snapshot.key(), tracked.memory.since);
        let rank = match verdict.state {
            State::Waiting if verdict.has(FindingKind::QueuedOnNobody) => 0,
            State::Waiting if !verdict.findings.is_empty() => 1,
            state => *ranks(state).end(),
        };

        self.run(sql!(
            "INSERT INTO pulls (repo_id, number, open, vacant, head, fingerprint, read_at, since, sort_key, verdict, body, findings, folded_title)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
             ON CONFLICT (repo_id, number) DO UPDATE SET open = $3, vacant = $4, head = $5, fingerprint = $6,
                 read_error = CASE WHEN pulls.read_at = $7 THEN pulls.read_error END,
                 read_at = $7, since = $8, sort_key = $9, verdict = $10, body = $11, findings = $12, folded_title = $13",
            key.repo,
            key.number,
            verdict.state != State::Closed && !tracked.lost,
            vacant,
            verdict.head.as_str(),
            tracked.snapshot.fingerprint.as_str(),
            tracked.read_at,
            since,
            format!("{rank}{:015}{:019}{:010}", since.as_millisecond().max(0), key.repo.0, key.number),
            json(verdict),
            json(tracked),
            bits(verdict),
folded_title(verdict)
        ));
        self.save_pull_people(key, verdict);
    }

    pub(super) fn save_pull_people(&mut self, pull: PullKey, verdict: &Verdict) {
        self.run(sql!("DELETE FROM pull_people WHERE repo_id = $1 AND number = $2", pull.repo, pull.number));
        let holders = verdict.holders.iter().map(|holder| ("holder", &holder.login));
        for (role, login) in holders.chain(verdict.author.iter().map(|author| ("author", author))) {
            let insert = "INSERT INTO pull_people (repo_id, number, role, folded_login) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
            self.run(sql!(insert, pull.repo, pull.number, role, login.as_str().to_lowercase()));
        }
    }

    /// The verdict stands, and now shows why it could not be refreshed.
    pub fn fail_read(&mut self, pull: PullKey, error: &str) {
        self.run(sql!(
            "UPDATE pulls SET read_error = $3 WHERE repo_id = $1 AND number = $2",
            pull.repo,
            pull.number,
            error
        ));
    }

    pub fn save_published(&mut self, pull: PullKey, published: &Published) {
        let update = "UPDATE pulls SET published = $3 WHERE repo_id = $1 AND number = $2";
        self.run(sql!(update, pull.repo, pull.number, json(published)));
    }

    pub fn decide(&mut self, pull: PullKey, login: &Login, silence: Silence) {
        let decision = Decision { at: self.now, login: login.clone(), silence };
        let insert = "INSERT INTO decisions (id, repo_id, number, body) VALUES ($1, $2, $3, $4)";
        self.run(sql!(insert, self.row_id(), pull.repo, pull.number, json(&decision)));
    }
}

pub(super) fn folded_title(verdict: &Verdict) -> String {
    verdict.title.line(256).to_lowercase()
}

impl From<PullRow> for PullView {
    fn from(PullRow { verdict, since, read_at, read_error, .. }: PullRow) -> Self {
        Self { verdict: verdict.into(), since, read_at, read_error }
    }
}
