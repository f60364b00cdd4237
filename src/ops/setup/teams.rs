//! The organisation's teams, for the first roster.

use super::{Setback, Setup};
use crate::config::roster::edit_teams::{free_name, team_text};
use crate::shared::quoted;

impl Setup {
    /// Each as `organization/slug`.
    pub async fn github_teams(&self) -> Result<Vec<String>, Setback> {
        let app = self.github()?;
        let mut teams = Vec::new();
        for installed in app.installed().await? {
            if let Some(owner) = installed.account.filter(|_| installed.suspended_at.is_none()) {
                teams.extend(app.installation(installed.id).teams(owner.login.as_str()).await?);
            }
        }
        Ok(teams)
    }

    /// Each is typed with or without its organisation.
    pub async fn choose_teams(&mut self, typed: &[&str]) -> Result<(), Setback> {
        let offered = if typed.is_empty() { Vec::new() } else { self.github_teams().await? };
        let mut chosen = Vec::new();
        for typed in typed {
            let name = typed.trim().trim_start_matches('@').to_lowercase();
            let is_it = |team: &&String| **team == name || team.ends_with(&format!("/{name}"));
            let Some(team) = offered.iter().find(is_it) else {
                let fix = "write it as in a mention, such as acme/platform, or leave it out.";
                return Err(Setback::new(format!("GitHub shows the App no team {}.", quoted(typed)), fix));
            };
            if !chosen.contains(team) {
                chosen.push(team.clone());
            }
        }
        self.draft.teams = chosen;
        self.save()
    }
}

/// The end of the roster.
pub(super) fn teams_text(teams: &[String]) -> String {
    let (mut text, mut names) = (String::new(), Vec::new());
    for github in teams {
        let name = free_name(github, |name| names.iter().any(|taken| taken == name));
        text.push('\n');
        text.push_str(&team_text(&name, github, None));
        text.push_str("# room = \"NAME\"  # a room of its own, for a card on each of its pull requests\n");
        names.push(name);
    }
    text
}
