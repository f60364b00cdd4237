//! The roster, indexed, together with what has been learned since it was written.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;

use super::audit::Cause;
use super::calendar::Calendar;
use super::ids::{ChatId, Login, Name, RoomId, RoomName, UserId};
use super::policy::{Notify, Policy};
use super::roster::{Disabled, Entity, Room, Roster};
use super::snapshot::Account;

/// What Standcall found out by itself. The roster outranks all of it.
#[derive(Debug, Default)]
pub struct Learned {
    /// The account that each roster login, folded, belonged to when it was first seen.
    pub pins: HashMap<Login, UserId>,
    /// The day that somebody said they would be back.
    pub absences: HashMap<Name, Date>,
    /// Whether a Stand last answered a mention or bounced it.
    pub allowlists: HashMap<ChatId, bool>,
}

/// One immutable view of who is who. Every job works from a single one.
#[derive(Debug, Default)]
pub struct Map {
    roster: Arc<Roster>,
    learned: Learned,
    by_name: Index<Name>,
    by_user: Index<UserId>,
    by_unpinned_login: Index<Login>,
    by_chat_id: Index<ChatId>,
    by_owner: Index<Name>,
    has_agents: bool,
}

#[derive(Debug)]
struct Index<K>(HashMap<K, Vec<usize>>);

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash> Index<K> {
    fn add(&mut self, key: K, position: usize) {
        self.0.entry(key).or_default().push(position);
    }

    fn get(&self, key: &K) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

impl Map {
    pub fn new(roster: Arc<Roster>, learned: Learned) -> Self {
        let mut map = Self { roster: roster.clone(), learned, ..Self::default() };
        for (position, entity) in roster.entities.iter().enumerate() {
            map.by_name.add(entity.name.clone(), position);
            match (map.user_id(entity), &entity.github) {
                (Some(id), _) => map.by_user.add(id, position),
                (None, Some(login)) => map.by_unpinned_login.add(login.folded(), position),
                (None, None) => {}
            }
            for id in &entity.chat_ids {
                map.by_chat_id.add(id.clone(), position);
            }
            if let Some(agent) = entity.agent() {
                map.has_agents = true;
                if let Some(owner) = &agent.owner {
                    map.by_owner.add(owner.clone(), position);
                }
            }
        }
        map
    }

    pub fn entities(&self) -> &[Entity] {
        &self.roster.entities
    }

    pub fn rooms(&self) -> &[Room] {
        &self.roster.rooms
    }

    pub fn room_named(&self, name: &RoomName) -> Option<&Room> {
        self.rooms().iter().find(|room| room.name == *name)
    }

    pub fn room(&self, id: &RoomId) -> Option<&Room> {
        self.rooms().iter().find(|room| room.id == *id)
    }

    /// The one entity with exactly this canonical name.
    pub fn named(&self, name: &Name) -> Result<&Entity, Cause> {
        self.only(self.by_name.get(name))
    }

    /// The one entity behind a GitHub account. A login counts only until it is pinned to an id.
    pub fn behind(&self, account: &Account) -> Result<&Entity, Cause> {
        self.only(
            &[self.by_user.get(&account.id), self.by_unpinned_login.get(&account.login.folded())].concat(),
        )
    }

    pub fn speaker(&self, id: &ChatId) -> Option<&Entity> {
        self.only(self.by_chat_id.get(id)).ok().filter(|entity| entity.disabled.is_none() && entity.active)
    }

    /// For names that people type: a canonical name or a login, in any case.
    pub fn called(&self, typed: &str) -> Result<&Entity, Cause> {
        let typed = typed.trim().trim_start_matches('@').to_lowercase();
        let fits = |entity: &Entity| {
            entity.name.as_str().to_lowercase() == typed
                || entity.github.as_ref().is_some_and(|login| login.folded().as_str() == typed)
        };
        let found: Vec<_> =
            (0..).zip(self.entities()).filter(|(_, entity)| fits(entity)).map(|(at, _)| at).collect();
        self.only(&found)
    }

    pub fn needs_pin(&self, account: &Account) -> bool {
        !self.by_unpinned_login.get(&account.login.folded()).is_empty()
    }

    pub fn user_id(&self, entity: &Entity) -> Option<UserId> {
        entity.github_id.or_else(|| self.pinned(entity.github.as_ref()?))
    }

    pub fn pinned(&self, login: &Login) -> Option<UserId> {
        self.learned.pins.get(&login.folded()).copied()
    }

    /// The GitHub accounts whose asks somebody may answer: their own, their agents', and for a Stand
    /// its owner's.
    pub fn answers_for(&self, entity: &Entity) -> Vec<UserId> {
        let agents = self.by_owner.get(&entity.name).iter().map(|at| &self.entities()[*at]);
        let owner = self.owner_if_stand(entity);
        [entity].into_iter().chain(agents).chain(owner).filter_map(|it| self.user_id(it)).collect()
    }

    /// The person whose Stand this is. Their other agents do not speak for them.
    pub fn owner_if_stand<'a>(&'a self, entity: &'a Entity) -> Option<&'a Entity> {
        let is_stand = |owner: &&Entity| self.stand_of(owner).is_ok_and(|stand| stand.name == entity.name);
        self.person_of(entity).ok().filter(is_stand)
    }

    /// The agent that acts for a person, if they have one.
    pub fn stand_of(&self, entity: &Entity) -> Result<&Entity, Cause> {
        let stand = match entity.person().and_then(|person| person.stand.as_ref()) {
            Some(name) => self.named(name),
            None => {
                let owned = self.by_owner.get(&entity.name);
                let active: Vec<_> = owned.iter().copied().filter(|at| self.entities()[*at].active).collect();
                self.only(if active.is_empty() { owned } else { &active })
            }
        };
        stand.map_err(|cause| if cause == Cause::UnknownRecipient { Cause::NoStand } else { cause })
    }

    /// A person, or the person who owns an agent.
    pub fn person_of<'a>(&'a self, entity: &'a Entity) -> Result<&'a Entity, Cause> {
        match entity.agent() {
            Some(agent) => self.named(agent.owner.as_ref().ok_or(Cause::NoRoute)?),
            None => Ok(entity),
        }
    }

    /// Whether two entities are one person and that person's agents.
    pub fn same_person(&self, one: &Entity, other: &Entity) -> bool {
        let person = |entity| self.person_of(entity).map_or(&entity.name, |person| &person.name);
        person(one) == person(other)
    }

    pub fn allowlisted(&self, stand: &Entity) -> Option<bool> {
        stand.agent()?.allowlisted.or_else(|| self.seen_allowing(stand))
    }

    /// How a Stand last answered a mention, whatever the roster says.
    pub fn seen_allowing(&self, stand: &Entity) -> Option<bool> {
        stand.chat_ids.iter().filter_map(|id| self.learned.allowlists.get(id).copied()).min()
    }

    pub fn notify(&self, entity: &Entity, policy: &Policy) -> Notify {
        let usual = if self.has_agents { Notify::Stand } else { Notify::Person };
        entity.person().and_then(|person| person.notify).or(policy.notify).unwrap_or(usual)
    }

    /// An agent's horizons run on its owner's calendar.
    pub fn calendar(&self, account: &Account) -> Calendar {
        let person =
            self.behind(account).and_then(|entity| self.person_of(entity)).ok().and_then(Entity::person);
        person.map(|person| person.calendar.clone()).unwrap_or_default()
    }

    /// When somebody who is away will be back.
    pub fn back_at(&self, entity: &Entity, now: Timestamp) -> Option<Timestamp> {
        let person = entity.person()?;
        let day = person.away_until.max(self.learned.absences.get(&entity.name).copied())?;
        Some(person.calendar.start_of(day)).filter(|back| *back > now)
    }

    pub fn max_open_asks(&self, entity: &Entity, policy: &Policy) -> u32 {
        entity.person().and_then(|person| person.max_open_asks).unwrap_or(policy.max_open_asks)
    }

    fn only(&self, positions: &[usize]) -> Result<&Entity, Cause> {
        match positions {
            [] => Err(Cause::UnknownRecipient),
            [position] => Ok(&self.entities()[*position]),
            _ => Err(Cause::AmbiguousRecipient),
        }
    }
}

/// Whether anything at all may be sent to an entity.
pub fn eligible(entity: &Entity) -> Result<&Entity, Cause> {
    match entity.disabled {
        Some(Disabled::InvalidId) => Err(Cause::InvalidId),
        Some(Disabled::Ambiguous) => Err(Cause::AmbiguousRecipient),
        Some(Disabled::Faulty) => Err(Cause::FaultyEntry),
        None if !entity.active => Err(Cause::Inactive),
        None if !entity.relay => Err(Cause::NotRelayEligible),
        None => Ok(entity),
    }
}
