//! What Insights is drawn from.

use std::ops::Range;

use jiff::Timestamp;

use super::sql::{sql, time};
use super::teams::narrow_to_team;
use super::{Changes, Error, Store};
use crate::domain::asks::ask::Ask;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{RepoId, TeamName};
use crate::domain::base::subject::{PullKey, Stored};
use crate::domain::review::pace::{Pace, Spent};
use crate::domain::review::trends::{day_of, week_of};
use crate::domain::review::turnout::{Reviewer, Turnout};

const EVERYTHING: RepoId = RepoId(0);

impl Store {
    pub async fn paces(
        &self,
        repo: Option<RepoId>,
        team: Option<&TeamName>,
    ) -> Result<Vec<(RepoId, Pace)>, Error> {
        let mut select = sql!(
            "SELECT repo_id, merged_at, first_review, reviewer, author, merging, nobody FROM paces WHERE 1 = 1"
        );
        select.push_some(" AND repo_id = ?", repo);
        narrow_to_team(&mut select, team);
        type Row = (i64, i64, Option<i64>, i64, i64, i64, i64);
        let rows: Vec<Row> = self.db.all(select).await?;
        let paces =
            rows.into_iter().map(|(repo, merged_at, first_review, reviewer, author, merge, nobody)| {
                let spent = Spent { reviewer, author, merge, nobody };
                (RepoId(repo), Pace { merged_at: time(merged_at), first_review, spent })
            });
        Ok(paces.collect())
    }

    /// Each week in which some pull requests became overdue, with how many.
    pub async fn overdue_by_week(
        &self,
        repo: Option<RepoId>,
        team: Option<&TeamName>,
        span: &Range<Timestamp>,
    ) -> Result<Vec<(Timestamp, u32)>, Error> {
        let select = "SELECT week, count(*) FROM overdue_weeks WHERE week >= $1 AND day >= $2 AND day < $3";
        let mut select = sql!(select, week_of(span.start), day_of(span.start), span.end);
        select.push_some(" AND repo_id = ?", repo);
        narrow_to_team(&mut select, team);
        select.text.to_mut().push_str(" GROUP BY week");
        let rows: Vec<(i64, i64)> = self.db.all(select).await?;
        Ok(rows.into_iter().map(|(week, count)| (time(week), count as u32)).collect())
    }

    /// Each week with its notices, and how many people had one.
    pub async fn pings_by_week(
        &self,
        repo: Option<RepoId>,
        holders: Option<Vec<HolderId>>,
        span: &Range<Timestamp>,
    ) -> Result<Vec<(Timestamp, (u32, u32))>, Error> {
        let select = "SELECT week, CAST(sum(notices) AS BIGINT), count(DISTINCT holder_id) FROM ping_weeks
                      WHERE repo_id = $1 AND day >= $2 AND day < $3";
        let mut select = sql!(select, repo.unwrap_or(EVERYTHING), day_of(span.start), span.end);
        select.push_in("holder_id", holders);
        select.text.to_mut().push_str(" GROUP BY week");
        let rows: Vec<(i64, i64, i64)> = self.db.all(select).await?;
        Ok(rows
            .into_iter()
            .map(|(week, pings, people)| (time(week), (pings as u32, people as u32)))
            .collect())
    }

    pub async fn reviewers(
        &self,
        repo: Option<RepoId>,
        team: Option<&TeamName>,
        span: &Range<Timestamp>,
    ) -> Result<Vec<Reviewer>, Error> {
        let select = "SELECT holder_id, count(*), CAST(sum(in_time) AS BIGINT),
                             count(DISTINCT CASE WHEN given = 1 THEN repo_id || ' ' || number END)
                      FROM review_turns WHERE ended_at >= $1 AND ended_at < $2";
        let mut select = sql!(select, span.start, span.end);
        select.push_some(" AND repo_id = ?", repo);
        narrow_to_team(&mut select, team);
        select.text.to_mut().push_str(" GROUP BY holder_id");
        let rows: Vec<(i64, i64, i64, i64)> = self.db.all(select).await?;
        let reviewer = |(id, asked, in_time, pulls): (i64, i64, i64, i64)| Reviewer {
            id: id.into(),
            asked: asked as u32,
            in_time: in_time as u32,
            pulls: pulls as u32,
        };
        Ok(rows.into_iter().map(reviewer).collect())
    }
}

impl Changes {
    pub fn count_review(&mut self, ask: &Ask, turnout: Turnout) {
        let Stored { repo, number } = ask.subject.stored();
        self.run(sql!(
            "INSERT INTO review_turns (ask_id, repo_id, number, holder_id, ended_at, given, in_time)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (ask_id) DO UPDATE SET holder_id = $4, ended_at = $5, given = $6, in_time = $7",
            ask.id.as_str(),
            repo,
            number,
            ask.holder.id,
            self.now,
            turnout != Turnout::Missed,
            turnout == Turnout::InTime
        ));
    }

    pub fn save_pace(&mut self, pull: PullKey, Pace { merged_at, first_review, spent }: Pace) {
        self.run(sql!(
            "INSERT INTO paces (repo_id, number, merged_at, first_review, reviewer, author, merging, nobody)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            pull.repo,
            pull.number,
            merged_at,
            first_review,
            spent.reviewer,
            spent.author,
            spent.merge,
            spent.nobody
        ));
    }

    pub fn paced(&mut self, repo: RepoId, until: Timestamp) {
        self.run(sql!("UPDATE repos SET paced_until = $2 WHERE id = $1", repo, until));
    }

    pub fn count_overdue(&mut self, pull: PullKey) {
        let insert = "INSERT INTO overdue_weeks (week, day, repo_id, number) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.run(sql!(insert, week_of(self.now), day_of(self.now), pull.repo, pull.number));
    }

    pub fn count_notice(&mut self, holder: HolderId, repos: impl IntoIterator<Item = RepoId>) {
        for repo in std::collections::BTreeSet::from_iter(repos.into_iter().chain([EVERYTHING])) {
            self.run(sql!(
                "INSERT INTO ping_weeks (repo_id, week, day, holder_id, notices) VALUES ($1, $2, $3, $4, 1)
                 ON CONFLICT (repo_id, day, holder_id) DO UPDATE SET notices = ping_weeks.notices + 1",
                repo,
                week_of(self.now),
                day_of(self.now),
                holder
            ));
        }
    }
}
