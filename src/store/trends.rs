//! What Insights is drawn from.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::Timestamp;

use super::sql::{sql, time};
use super::teams::{folded, narrow_to_team};
use super::{Changes, Error, Store};
use crate::domain::asks::ask::Ask;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{RepoId, TeamName};
use crate::domain::base::subject::{PullKey, Stored};
use crate::domain::review::pace::{Pace, Spent};
use crate::domain::review::trends::{day_of, week_of};
use crate::domain::review::turnout::{Reviewer, Turnout};

const EVERYTHING: RepoId = RepoId(0);
/// How many reviews somebody was asked for, how many they gave in time, and on how many pull requests they gave any.
const TURNOUT: &str = "count(*), CAST(sum(in_time) AS BIGINT),
                       count(DISTINCT CASE WHEN given = 1 THEN repo_id || ' ' || number END)";

type PaceRow = (i64, i64, Option<String>, i64, Option<i64>, i64, i64, i64, i64);

pub struct Paces {
    pub by_repo: HashMap<RepoId, Vec<Pace>>,
    pub by_team: ByTeam<Pace>,
}

/// The rows of every team, from one query.
pub struct ByTeam<Row>(HashMap<String, Vec<Row>>);

impl<Row> ByTeam<Row> {
    fn of(rows: impl Iterator<Item = (String, Row)>) -> Self {
        let mut by_team: HashMap<_, Vec<_>> = HashMap::new();
        for (team, row) in rows {
            by_team.entry(team).or_default().push(row);
        }
        Self(by_team)
    }

    pub fn get(&self, team: &TeamName) -> &[Row] {
        self.0.get(&folded(team)).map_or(&[], Vec::as_slice)
    }
}

impl Store {
    pub async fn paces(&self, repo: Option<RepoId>, team: Option<&TeamName>) -> Result<Paces, Error> {
        let mut select = sql!(
            "SELECT repo_id, number, folded_team, merged_at, first_review, reviewer, author, merging, nobody
             FROM paces LEFT JOIN pull_teams USING (repo_id, number) WHERE 1 = 1"
        );
        select.push_some(" AND repo_id = ?", repo);
        select.push_some(" AND folded_team = ?", team.map(folded));
        let rows: Vec<PaceRow> = self.db.all(select).await?;

        // A pull request has a row for each of its teams.
        let (mut seen, mut by_repo, mut of_teams) = (HashSet::new(), HashMap::<_, Vec<_>>::new(), Vec::new());
        for (repo, number, team, merged_at, first_review, reviewer, author, merge, nobody) in rows {
            let spent = Spent { reviewer, author, merge, nobody };
            let pace = Pace { merged_at: time(merged_at), first_review, spent };
            if seen.insert((repo, number)) {
                by_repo.entry(RepoId(repo)).or_default().push(pace);
            }
            of_teams.extend(team.map(|team| (team, pace)));
        }
        Ok(Paces { by_repo, by_team: ByTeam::of(of_teams.into_iter()) })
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
        let select =
            format!("SELECT holder_id, {TURNOUT} FROM review_turns WHERE ended_at >= $1 AND ended_at < $2");
        let mut select = sql!(select, span.start, span.end);
        select.push_some(" AND repo_id = ?", repo);
        narrow_to_team(&mut select, team);
        select.text.to_mut().push_str(" GROUP BY holder_id");
        let rows: Vec<(i64, i64, i64, i64)> = self.db.all(select).await?;
        Ok(rows.into_iter().map(reviewer).collect())
    }

    pub async fn reviewers_by_team(
        &self,
        repo: Option<RepoId>,
        team: Option<&TeamName>,
        span: &Range<Timestamp>,
    ) -> Result<ByTeam<Reviewer>, Error> {
        let select = format!(
            "SELECT folded_team, holder_id, {TURNOUT} FROM review_turns JOIN pull_teams USING (repo_id, number)
             WHERE ended_at >= $1 AND ended_at < $2"
        );
        let mut select = sql!(select, span.start, span.end);
        select.push_some(" AND repo_id = ?", repo);
        select.push_some(" AND folded_team = ?", team.map(folded));
        select.text.to_mut().push_str(" GROUP BY folded_team, holder_id");
        let rows: Vec<(String, i64, i64, i64, i64)> = self.db.all(select).await?;
        let reviewers = rows
            .into_iter()
            .map(|(team, id, asked, in_time, pulls)| (team, reviewer((id, asked, in_time, pulls))));
        Ok(ByTeam::of(reviewers))
    }
}

fn reviewer((id, asked, in_time, pulls): (i64, i64, i64, i64)) -> Reviewer {
    Reviewer { id: id.into(), asked: asked as u32, in_time: in_time as u32, pulls: pulls as u32 }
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
