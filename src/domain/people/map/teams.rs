//! Who is in which team.

use std::collections::BTreeSet;

use super::Map;
use super::learned::TeamMembers;
use super::naming::fold;
use crate::domain::base::account::Identified;
use crate::domain::base::ids::{Login, TeamName, UserId};
use crate::domain::people::roster::{Entity, Room};
use crate::domain::people::team::Team;

impl Map {
    pub fn teams(&self) -> &[Team] {
        &self.roster.teams
    }

    /// By its name in the roster, or as it is mentioned on GitHub.
    pub fn team_called(&self, typed: &str) -> Option<&Team> {
        let typed = fold(typed);
        let by_name = self.teams().iter().find(|team| fold(team.name.as_str()) == typed);
        by_name.or_else(|| self.teams().iter().find(|team| team.is_named_in(&typed)))
    }

    /// An agent is in its owner's teams.
    pub fn is_member(&self, team: &Team, entity: &Entity) -> bool {
        let Ok(person) = self.person_of(entity) else { return false };
        team.members.contains(&person.name)
            || self.user_id(person).is_some_and(|user| self.is_in_on_github(team, user))
    }

    /// The same for a GitHub account or a holder, who need not be in the map.
    pub fn is_in(&self, team: &Team, who: &impl Identified) -> bool {
        who.id().user().is_some_and(|user| self.is_in_on_github(team, user))
            || self.behind(who).is_ok_and(|entity| self.is_member(team, entity))
    }

    /// The people of the map who are in it and active.
    pub fn members<'a>(&'a self, team: &'a Team) -> impl Iterator<Item = &'a Entity> {
        let people = self.entities().iter().filter(|entity| entity.person().is_some() && entity.active);
        people.filter(move |person| self.is_member(team, person))
    }

    /// Every login, in lower case, under which a verdict may name one of its members or their Stand.
    pub fn logins_in(&self, team: &Team) -> BTreeSet<Login> {
        let mut logins = BTreeSet::new();
        for member in self.members(team) {
            logins.extend(self.aliases(member).logins.iter().map(Login::folded));
        }
        if let Some(members) = team.github.as_ref().and_then(|name| self.learned.team_members.get(name)) {
            logins.extend(members.values().cloned());
        }
        logins
    }

    pub fn members_on_github(&self) -> &TeamMembers {
        &self.learned.team_members
    }

    pub fn room_of(&self, team: &Team) -> Option<&Room> {
        self.room_named(team.room.as_ref()?)
    }

    /// The rooms of the teams with these names, each once.
    pub fn rooms_of(&self, names: &[TeamName]) -> Vec<&Room> {
        let teams = self.teams().iter().filter(|team| names.contains(&team.name));
        let mut rooms: Vec<_> = teams.filter_map(|team| self.room_of(team)).collect();
        rooms.sort_by_key(|room| &room.name);
        rooms.dedup_by_key(|room| room.name.clone());
        rooms
    }

    /// Those whose room this is.
    pub fn teams_in(&self, room: &Room) -> Vec<&Team> {
        self.teams().iter().filter(|team| team.room.as_ref() == Some(&room.name)).collect()
    }

    fn is_in_on_github(&self, team: &Team, user: UserId) -> bool {
        let members = team.github.as_ref().and_then(|name| self.learned.team_members.get(name));
        members.is_some_and(|members| members.contains_key(&user))
    }
}
