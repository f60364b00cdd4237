//! The roster, indexed, together with what has been learned since it was written.

mod accounts;
mod cut_off;
mod extend;
mod learned;
mod naming;
mod own_settings;
mod renames;
mod self_links;
mod stated;
mod teams;
mod time;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

pub use self::learned::{Learned, TeamMembers};
use super::fact::{Fact, Key, Predicate};
use super::roster::{Agent, Disabled, Entity, Reach, Room, Roster};
use crate::domain::base::account::{Account, Holder, HolderId, Identified};
use crate::domain::base::ids::{Login, Name, RoomName, UserId};
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::{Notify, Policy, RepoPattern};
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::subject::PullRef;
use crate::domain::base::text::Untrusted;

/// One immutable view of who is who. Every job works from a single one.
/// Its clones share what is large.
#[derive(Clone, Debug, Default)]
pub struct Map {
    /// With what established facts add.
    roster: Arc<Roster>,
    stated: Arc<Roster>,
    learned: Arc<Learned>,
    /// They have let a due time pass, and have given no deliberate sign since.
    silent_stands: HashSet<ChatId>,
    /// Positions in `stated`, by name and by each id.
    stated_index: Index<Key>,
    only_stated: OnceLock<Box<Map>>,
    by_key: Index<Key>,
    /// Names and logins, in lower case.
    by_typed: Index<String>,
    by_room_id: Index<RoomId>,
    by_room_name: Index<RoomName>,
    candidate_links: HashMap<Login, (ChatId, Untrusted)>,
    /// What link codes have proved, by the name that it is about.
    proofs: OnceLock<HashMap<Key, Vec<Fact>>>,
    priorities: Vec<(Key, RepoPattern)>,
    public_rooms: HashSet<Key>,
    deactivated: HashSet<ChatId>,
    by_name: Index<Name>,
    /// Each name that somebody has given up, with their position.
    former: OnceLock<Vec<(Name, usize)>>,
    by_user: Index<UserId>,
    by_local_id: OnceLock<Index<HolderId>>,
    by_unpinned_login: Index<Login>,
    by_chat_id: Index<ChatId>,
    by_owner: Index<Name>,
}

#[derive(Clone, Debug)]
struct Index<K>(Arc<HashMap<K, Vec<usize>>>);

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: Clone + Eq + Hash> Index<K> {
    fn add(&mut self, key: K, position: usize) {
        let positions = Arc::make_mut(&mut self.0).entry(key).or_default();
        positions.extend((positions.last() != Some(&position)).then_some(position));
    }

    fn get(&self, key: &K) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

impl Map {
    pub fn new(stated: Arc<Roster>, learned: Learned) -> Self {
        let roster = Arc::new(extend::extended(&stated, &learned));
        let priorities = learned.established(Predicate::Priority);
        let public = learned.with(Predicate::Visibility).filter(|fact| fact.object == "public");
        let mut map = Self {
            candidate_links: extend::candidate_links(&learned),
            priorities: priorities
                .filter_map(|fact| Some((fact.subject.clone(), RepoPattern::new(&fact.object)?)))
                .collect(),
            public_rooms: public.map(|fact| fact.subject.clone()).collect(),
            deactivated: learned
                .with(Predicate::Deactivated)
                .filter_map(|fact| fact.subject.chat_id())
                .collect(),
            learned: Arc::new(learned),
            ..Self::default()
        };
        let keys = |entity: &Entity| entity.ids().chain([Key::from(&entity.name)]).collect::<Vec<_>>();
        for (position, entity) in stated.entities.iter().enumerate() {
            if !entity.ids().any(|id| map.has_forgotten(&id)) {
                keys(entity).into_iter().for_each(|key| map.stated_index.add(key, position));
            }
        }
        for (position, room) in roster.rooms.iter().enumerate() {
            map.by_room_id.add(room.id.clone(), position);
            map.by_room_name.add(room.name.clone(), position);
        }
        for (position, entity) in roster.entities.iter().enumerate() {
            keys(entity).into_iter().for_each(|key| map.by_key.add(key, position));
            map.by_typed.add(naming::fold(entity.name.as_str()), position);
            entity.github.iter().for_each(|login| map.by_typed.add(login.folded().to_string(), position));
            map.by_name.add(entity.name.clone(), position);
            match (map.user_id(entity), &entity.github) {
                (Some(id), _) => map.by_user.add(id, position),
                (None, Some(login)) => map.by_unpinned_login.add(login.folded(), position),
                (None, None) => {}
            }
            for id in &entity.chat_ids {
                map.by_chat_id.add(id.clone(), position);
            }
            if let Some(owner) = entity.agent().and_then(|agent| agent.owner.clone()) {
                map.by_owner.add(owner, position);
            }
        }
        Self { roster, stated, ..map }
    }

    /// The same as [`Self::new`], but it shares with this one where it can. When a thousand Stands fall silent one
    /// after another, each waiting job would otherwise hold a whole map of its own.
    pub fn renewed(&self, stated: Arc<Roster>, learned: Learned) -> Self {
        let is_the_same = Arc::ptr_eq(&stated, &self.stated) && learned == *self.learned;
        if is_the_same { self.clone() } else { Self::new(stated, learned) }
    }

    pub fn with_silent(self, silent_stands: HashSet<ChatId>) -> Self {
        Self { silent_stands, only_stated: OnceLock::new(), ..self }
    }

    /// The map with no fact added to the roster, which is all that `tell` may go by.
    pub fn stated(&self) -> &Self {
        self.only_stated.get_or_init(|| Box::new(self.had_it_learned(self.learned.without_facts())))
    }

    fn had_it_learned(&self, learned: Learned) -> Self {
        Self::new(Arc::clone(&self.stated), learned).with_silent(self.silent_stands.clone())
    }

    pub fn entities(&self) -> &[Entity] {
        &self.roster.entities
    }

    pub fn rooms(&self) -> &[Room] {
        &self.roster.rooms
    }

    pub fn room_named(&self, name: &RoomName) -> Option<&Room> {
        self.by_room_name.get(name).first().map(|at| &self.rooms()[*at])
    }

    pub fn room(&self, id: &RoomId) -> Option<&Room> {
        self.by_room_id.get(id).first().map(|at| &self.rooms()[*at])
    }

    /// Those that were seen to be open to anyone.
    pub fn public_rooms(&self) -> &HashSet<Key> {
        &self.public_rooms
    }

    /// The one entity with this name or id.
    pub fn at(&self, key: &Key) -> Option<&Entity> {
        self.only(self.by_key.get(key)).ok()
    }

    /// The one entity with exactly this canonical name.
    pub fn named(&self, name: &Name) -> Result<&Entity, Cause> {
        self.only(self.by_name.get(name))
    }

    /// The one entity behind a GitHub account or a holder. A login counts only until it is pinned to an id.
    pub fn behind(&self, who: &(impl Identified + ?Sized)) -> Result<&Entity, Cause> {
        let HolderId::GitHub(user) = who.id() else {
            let index = self.by_local_id.get_or_init(|| {
                let mut index = Index::default();
                self.entities()
                    .iter()
                    .zip(0..)
                    .for_each(|(entity, at)| index.add(HolderId::named(&entity.name), at));
                for (name, at) in self.former_positions() {
                    if self.by_name.get(name).is_empty() {
                        index.add(HolderId::named(name), *at);
                    }
                }
                index
            });
            return self.only(index.get(&who.id()));
        };
        self.only(&[self.by_user.get(&user), self.by_unpinned_login.get(&who.login().folded())].concat())
    }

    /// Requests are held under somebody's GitHub account if they have one, so that one notice has their reviews too.
    pub fn holder_named(&self, name: &Name) -> Holder {
        let name = self.now_called(name);
        let entity = self.named(name).ok();
        Holder {
            id: entity
                .and_then(|entity| self.user_id(entity))
                .map_or(HolderId::named(name), HolderId::GitHub),
            login: entity.and_then(|entity| entity.github.clone()).unwrap_or_else(|| name.as_str().into()),
            bot: false,
        }
    }

    /// Every id that their asks may be under.
    pub fn holder_ids(&self, entity: &Entity) -> impl Iterator<Item = HolderId> + use<> {
        let mut ids = Vec::from_iter(self.user_id(entity).map(HolderId::GitHub));
        ids.push(HolderId::named(&entity.name));
        ids.extend(self.former_names(entity).map(HolderId::named));
        ids.into_iter()
    }

    /// Whether Standcall may bring `sender`'s words to this agent.
    pub fn accepts(&self, agent: &Entity, sender: &Name) -> bool {
        let sender = self.now_called(sender);
        let (Some(Agent { accepts, .. }), Ok(from)) = (agent.agent(), self.named(sender)) else {
            return false;
        };
        if self.same_person(agent, from) {
            return true;
        }
        if let Some(is_accepted) = self.learned.word_on(&agent.name, sender) {
            return is_accepted;
        }
        let anybody = Name::from("*");
        let accepts_insiders = match self.learned.word_on(&agent.name, &anybody) {
            Some(false) => return false,
            Some(true) => true,
            None => accepts.contains(&anybody),
        };
        accepts.contains(sender) || (accepts_insiders && !self.is_outside(from))
    }

    /// A customer, an outside collaborator, or an agent of one.
    pub fn is_outside(&self, entity: &Entity) -> bool {
        self.person_of(entity).is_ok_and(Entity::is_outsider)
    }

    pub fn speaker(&self, id: &ChatId) -> Option<&Entity> {
        self.only(self.by_chat_id.get(id)).ok().filter(|entity| entity.disabled.is_none() && entity.active)
    }

    /// `wanted`, or that with a number if somebody has it.
    pub fn free_name(&self, wanted: &str) -> Name {
        let numbered = (2..).map(|count| format!("{wanted} ({count})"));
        let mut names = [wanted.to_owned()].into_iter().chain(numbered).map(Name::from);
        names.find(|name| self.by_name.get(name).is_empty()).expect("there are more numbers than names")
    }

    /// Customers and outside collaborators, with their agents.
    pub fn outsiders(&self) -> impl Iterator<Item = &Entity> {
        self.entities()
            .iter()
            .filter(|entity| entity.is_outsider())
            .flat_map(|entity| self.agents_of(entity).chain([entity]))
    }

    pub fn agents_of<'a>(&'a self, owner: &Entity) -> impl Iterator<Item = &'a Entity> + use<'a> {
        self.by_owner.get(&owner.name).iter().map(|at| &self.entities()[*at])
    }

    pub fn has_forgotten(&self, id: &Key) -> bool {
        self.learned.has_forgotten(id)
    }

    /// The places that the roster itself gives.
    pub fn stated_reach(&self, name: &Name) -> &[Reach] {
        self.stated_index.get(&Key::from(name)).first().map_or(&[], |at| &self.stated.entities[*at].reach)
    }

    /// Who a login that is not in the map seems to be, and the evidence.
    pub fn candidate_link(&self, login: &Login) -> Option<&(ChatId, Untrusted)> {
        self.candidate_links.get(&login.folded()).filter(|(id, _)| self.by_chat_id.get(id).is_empty())
    }

    /// Whether the operator has given priority to this pull request, or to one of these people in its repository.
    pub fn has_priority<'a>(&self, pull: &PullRef, people: impl IntoIterator<Item = &'a Account>) -> bool {
        let mut keys = Vec::from_iter(Key::parse(&format!("work:{pull}")));
        for account in people {
            keys.push(Key::from(&account.login));
            keys.extend(
                self.behind(account)
                    .into_iter()
                    .flat_map(|entity| entity.ids().chain([Key::from(&entity.name)])),
            );
        }
        self.priorities.iter().any(|(subject, repos)| keys.contains(subject) && repos.matches(&pull.repo))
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
    pub fn answers_for(&self, entity: &Entity) -> Vec<HolderId> {
        let agents = self.agents_of(entity);
        let owner = self.owner_if_stand(entity);
        [entity].into_iter().chain(agents).chain(owner).flat_map(|entity| self.holder_ids(entity)).collect()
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
                let mut active: Vec<_> =
                    owned.iter().copied().filter(|at| self.entities()[*at].active).collect();
                // One that the roster has comes before one that was only linked.
                let is_stated =
                    |at: &usize| !self.stated_index.get(&Key::from(&self.entities()[*at].name)).is_empty();
                if active.iter().any(is_stated) {
                    active.retain(is_stated);
                }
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

    /// Whether every chat account of theirs is deactivated, and no Stand can be told in their place.
    pub fn is_deactivated(&self, entity: &Entity) -> bool {
        let has_a_live_account =
            |entity: &Entity| entity.chat_ids.iter().any(|id| !self.deactivated.contains(id));
        if entity.chat_ids.is_empty() || has_a_live_account(entity) {
            return false;
        }
        !self.stand_of(entity).and_then(eligible).is_ok_and(has_a_live_account)
    }

    pub fn allowlisted(&self, stand: &Entity) -> Option<bool> {
        stand.agent()?.allowlisted.or_else(|| self.seen_allowing(stand))
    }

    /// How a Stand last answered a mention, whatever the roster says.
    pub fn seen_allowing(&self, stand: &Entity) -> Option<bool> {
        stand.chat_ids.iter().filter_map(|id| self.learned.allowlists.get(id).copied()).min()
    }

    pub fn notify(&self, entity: &Entity, policy: &Policy) -> Notify {
        entity.person().and_then(|person| person.notify).unwrap_or(policy.notify)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::base::provider::Provider;

    #[test]
    fn a_stand_that_falls_silent_costs_no_second_copy_of_the_roster() {
        let (stated, stand) =
            (Arc::default(), ChatId { provider: Provider::Matrix, id: "@stand:example.org".into() });
        let before = Map::new(Arc::clone(&stated), Learned::default());
        let after =
            before.renewed(Arc::clone(&stated), Learned::default()).with_silent([stand.clone()].into());
        assert!(after.stated().silent_stands.contains(&stand) && Arc::ptr_eq(&before.roster, &after.roster));

        let pinned = Learned { pins: [("bo".into(), UserId(2))].into(), ..Learned::default() };
        assert_eq!(after.renewed(stated, pinned).pinned(&"bo".into()), Some(UserId(2)));
    }
}
