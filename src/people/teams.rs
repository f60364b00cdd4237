//! Teams: reading their members from GitHub, adding one to the roster, and saying what the map knows of them.

use std::collections::BTreeMap;

use super::edit::take_turn;
use super::{People, Question, ScopedMap};
use crate::api::map::TeamView;
use crate::config::roster::edit::{Editor, Unsaved};
use crate::config::roster::edit_teams::{free_name, team_text};
use crate::domain::base::account::Account;
use crate::domain::base::codeowners::as_file_or_folder;
use crate::domain::base::ids::RoomName;
use crate::domain::people::fact::{Key, Scope};
use crate::domain::people::map::TeamMembers;
use crate::domain::people::team::Team;
use crate::github;
use crate::shared::{Error, off_thread, quoted};
use crate::store::{Lease, Next};

impl People {
    /// Reads who is in each GitHub team that the roster names.
    pub async fn read_teams(&self, lease: &Lease) -> Result<(), Error> {
        let context = self.map.context().await?;
        let map = &context.map;
        let owners = self.storage.store.owners().await?;
        let is_forgotten = |account: &Account| {
            map.has_forgotten(&Key::from(account.id)) || map.has_forgotten(&Key::from(&account.login))
        };
        let mut found = TeamMembers::new();
        for name in map.teams().iter().filter_map(|team| team.github.as_ref()) {
            let organization = name.split('/').next().unwrap_or_default();
            let Some((_, installation)) = owners.iter().find(|(owner, _)| owner == organization) else {
                continue;
            };
            let client = self.github.installation(*installation);
            if let Some(until) = client.spare_from() {
                return self.storage.finish(lease, Next::at(until)).await;
            }
            let mut accounts = match client.team(name).await {
                Ok(team) => team.members,
                // The sweep reports these. Until it does, the team stays as it was.
                Err(github::Error::Suspended | github::Error::Uninstalled) => {
                    found.extend(map.members_on_github().get(name).map(|kept| (name.clone(), kept.clone())));
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            accounts.retain(|account| !is_forgotten(account));
            self.map.context_knowing(&accounts.iter().collect::<Vec<_>>()).await?;
            let members: BTreeMap<_, _> = accounts.iter().map(|one| (one.id, one.login.folded())).collect();
            if !members.is_empty() {
                found.insert(name.clone(), members);
            }
        }
        if found != *map.members_on_github() {
            self.storage
                .write(|changes| changes.replace_team_members(map.members_on_github(), &found))
                .await?;
            self.storage.replan(self.storage.store.open_pulls(None).await?).await?;
        }
        self.storage.finish(lease, Next::default()).await
    }

    /// The teams on GitHub that the roster lacks, as `organization/slug`.
    pub async fn teams_to_add(&self) -> Result<Vec<String>, Error> {
        let context = self.map.context().await?;
        let mut names = Vec::new();
        for (owner, installation) in self.storage.store.owners().await? {
            names.extend(self.github.installation(installation).teams(&owner).await?);
        }
        names.retain(|name| !context.map.teams().iter().any(|team| team.is_named_in(name)));
        names.sort();
        Ok(names)
    }

    /// Writes one of those at the end of the roster. Gives the name that it has there.
    pub async fn add_team(
        &self,
        github: &str,
        room: Option<RoomName>,
    ) -> Result<Result<String, Unsaved>, Error> {
        if !self.teams_to_add().await?.iter().any(|name| name == github) {
            let fault = format!("{} is in the roster already, or is no team on GitHub.", quoted(github));
            return Ok(Err(Unsaved::Faulty(vec![fault])));
        }
        let context = self.map.context().await?;
        let name = free_name(github, |name| context.map.team_called(name).is_some());
        let lines = team_text(&name, github, room.as_ref());
        let (path, alone) = (self.roster_path.clone(), self.reloading.lock().await);
        let save = move || {
            let _turn = take_turn(&path)?;
            Editor::open(&path)?.append(lines)
        };
        let saved: Result<(), Unsaved> = off_thread(save).await?;
        drop(alone);
        self.reload_roster().await?;
        Ok(saved.map(|()| name))
    }

    /// The team that a question names, those that the person in it belongs to, or those that own its path.
    pub(super) fn teams_in_answer(
        &self,
        scoped: &ScopedMap,
        question: Question,
        about: &str,
    ) -> Vec<TeamView> {
        let map = scoped.map();
        let (repo, path) = about.split_once(':').unwrap_or((about, ""));
        let paths = as_file_or_folder(path.trim_start_matches('/'));
        let (named, somebody) = (map.team_called(about), map.called(about).ok());
        let answers_it = |team: &&Team| match question {
            _ if named.is_some_and(|named| named.name == team.name) => true,
            Question::Who => somebody.is_some_and(|entity| map.is_member(team, entity)),
            Question::Owner | Question::Where => team.owned(&repo.into(), &paths).is_some(),
            Question::Room => team.room.as_ref().is_some_and(|room| room.as_str() == about),
            Question::Reach => false,
        };
        let teams: Vec<_> = map.teams().iter().filter(answers_it).collect();
        if teams.is_empty() || !scoped.admits(&Scope::Internal) {
            return Vec::new();
        }
        teams.into_iter().map(|team| TeamView::of(team, map, self.storage.now())).collect()
    }
}
