//! Who is in each team on GitHub, and which teams' each pull request is.

use super::sql::{Sql, sql};
use super::{Changes, Error, Store};
use crate::domain::base::ids::{InstallationId, TeamName, UserId};
use crate::domain::base::subject::PullKey;
use crate::domain::people::map::TeamMembers;

impl Store {
    pub(super) async fn team_members(&self) -> Result<TeamMembers, Error> {
        let rows: Vec<(String, i64, String)> =
            self.db.all(sql!("SELECT team, user_id, folded_login FROM team_members")).await?;
        let mut teams = TeamMembers::new();
        for (team, user, login) in rows {
            teams.entry(team).or_default().insert(UserId(user), login.into());
        }
        Ok(teams)
    }

    /// The accounts that have a watched repository, in lower case, each with the App's installation there.
    pub async fn owners(&self) -> Result<Vec<(String, InstallationId)>, Error> {
        let select = "SELECT min(folded_name), installation FROM repos WHERE gone = 0 GROUP BY installation";
        let rows: Vec<(String, i64)> = self.db.all(sql!(select)).await?;
        let owner =
            |(name, id): (String, i64)| Some((name.split_once('/')?.0.to_owned(), InstallationId(id)));
        Ok(rows.into_iter().filter_map(owner).collect())
    }
}

impl Changes {
    /// Writes only the teams that differ.
    pub fn replace_team_members(&mut self, before: &TeamMembers, after: &TeamMembers) {
        self.new_version = true;
        for (team, members) in before {
            if after.get(team) != Some(members) {
                self.run(sql!("DELETE FROM team_members WHERE team = $1", team.as_str()));
            }
        }
        for (team, members) in after.iter().filter(|(team, members)| before.get(*team) != Some(*members)) {
            for (user, login) in members {
                let insert = "INSERT INTO team_members (team, user_id, folded_login) VALUES ($1, $2, $3)
                              ON CONFLICT DO NOTHING";
                self.run(sql!(insert, team.as_str(), *user, login.as_str()));
            }
        }
    }

    pub fn set_pull_teams(&mut self, pull: PullKey, teams: &[TeamName]) {
        self.run(sql!("DELETE FROM pull_teams WHERE repo_id = $1 AND number = $2", pull.repo, pull.number));
        for team in teams {
            let insert = "INSERT INTO pull_teams (repo_id, number, folded_team, at) VALUES ($1, $2, $3, $4)";
            self.run(sql!(insert, pull.repo, pull.number, folded(team), self.now));
        }
    }
}

/// Unless there is no team, appends the condition that a row is about one of its pull requests.
pub(super) fn narrow_to_team(select: &mut Sql, team: Option<&TeamName>) {
    select.push_some(
        " AND (repo_id, number) IN (SELECT repo_id, number FROM pull_teams WHERE folded_team = ?)",
        team.map(folded),
    );
}

/// What the column `folded_team` holds.
pub(super) fn folded(team: &TeamName) -> String {
    team.as_str().to_lowercase()
}
