//! Who is in which team.

use super::Map;
use crate::domain::base::account::Identified;
use crate::domain::people::roster::Entity;
use crate::domain::people::team::Team;

impl Map {
    pub fn teams(&self) -> &[Team] {
        &self.roster.teams
    }

    /// An agent is in its owner's teams.
    pub fn is_member(&self, team: &Team, entity: &Entity) -> bool {
        self.person_of(entity).is_ok_and(|person| team.members.contains(&person.name))
    }

    /// The same for a GitHub account or a holder.
    pub fn is_in(&self, team: &Team, who: &impl Identified) -> bool {
        self.behind(who).is_ok_and(|entity| self.is_member(team, entity))
    }
}
