//! Bringing people in from another tool's file, and writing what was linked out for the roster.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::People;
use crate::api::map::Done;
use crate::config::import::{self, Entry, ImportFormat, Listing};
use crate::config::roster::entry_text;
use crate::domain::base::ids::Name;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::shared::Error;

const FAULTS_SHOWN: usize = 20;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub format: ImportFormat,
    /// The file's text.
    pub text: String,
    /// Without it, this is a preview.
    #[serde(default)]
    pub apply: bool,
    /// It is meant to list only some people, so the operator need not be among them.
    #[serde(default)]
    pub partial: bool,
}

impl People {
    /// Nothing is imported from a file that fails its checks.
    pub async fn import(&self, Import { format, text, apply, partial }: &Import) -> Result<Done, Error> {
        if text.len() as u64 > import::SIZE_LIMIT {
            return Err(Error::Invalid(format!(
                "Nothing was imported. The file is over {} KiB: split it.",
                import::SIZE_LIMIT >> 10
            )));
        }
        let context = self.map.context().await?;
        let (map, mut listing) = (&context.map, import::read(*format, text, context.map.rooms()));
        self.check_listing(map, &mut listing, *partial);
        if !listing.faults.is_empty() {
            listing.faults.truncate(FAULTS_SHOWN);
            return Err(Error::Invalid(format!("Nothing was imported.\n{}", listing.faults.join("\n"))));
        }
        let mut plan = Plan {
            map,
            says: FactOrigin::new(Source::Import, Scope::Internal, self.storage.now()),
            facts: Vec::new(),
            notes: listing.notes,
            names: HashSet::new(),
        };
        listing.entries.iter().for_each(|entry| plan.person(entry));
        if plan.facts.is_empty() {
            plan.notes.truncate(FAULTS_SHOWN);
            let notes = plan.notes.join("\n");
            return Err(Error::Invalid(format!(
                "Nothing was imported, since nobody in it has a login or an id.\n{notes}"
            )));
        }
        let changed = if *apply { self.learn(plan.facts).await?.len() } else { 0 };
        Ok(Done { changed, notes: plan.notes })
    }

    fn check_listing(&self, map: &Map, listing: &mut Listing, partial: bool) {
        let entries = &listing.entries;
        let ids: Vec<_> = entries
            .iter()
            .flat_map(|entry| entry.ids.iter().chain(entry.agents.iter().flat_map(|agent| &agent.ids)))
            .collect();
        let known = map.entities().iter().flat_map(|entity| &entity.chat_ids);
        for (short, long) in map.cut_off(ids.iter().copied().chain(known)) {
            listing.faults.push(format!("{} looks like a cut-off copy of {}.", short.id, long.id));
        }
        let mut listed = HashSet::new();
        for key in ids
            .into_iter()
            .map(Key::from)
            .chain(entries.iter().filter_map(|entry| entry.login.as_ref()).map(Key::from))
        {
            listing.faults.extend((!listed.insert(key.clone())).then(|| format!("{key} is listed twice.")));
        }
        let is_listed = |login| {
            let key = Key::from(login);
            listed.contains(&key)
                || listing.passed_over.iter().any(|other| Key::from(other) == key)
                || map.at(&key).is_some_and(|entity| entity.ids().any(|id| listed.contains(&id)))
        };
        match &self.access.operators[..] {
            [] => listing.notes.push("`operators` is empty, so the file could not be checked against your own identities.".into()),
            operators if partial || entries.is_empty() || operators.iter().any(is_listed) => {}
            _ => listing.faults.push("It lists none of `operators`, so it may be cut short or the wrong file. If that is meant, add --partial.".into()),
        }
    }

    /// Entries for `roster.toml`: every entity to which the map has added an id.
    pub async fn export_roster(&self) -> Result<String, Error> {
        let context = self.map.context().await?;
        let stated = context.map.stated();
        let entries = context.map.entities().iter().filter_map(|entity| match stated.named(&entity.name) {
            Ok(was) if was.ids().count() == entity.ids().count() => None,
            Ok(_) => Some(format!("# Add these keys to the entry that is there.\n{}", entry_text(entity))),
            Err(_) => (entity.disabled.is_none()).then(|| entry_text(entity)),
        });
        Ok(entries.collect::<Vec<_>>().join("\n"))
    }
}

struct Plan<'a> {
    map: &'a Map,
    says: FactOrigin,
    facts: Vec<Fact>,
    notes: Vec<String>,
    /// Those that this import has given out.
    names: HashSet<Name>,
}

impl Plan<'_> {
    fn person(&mut self, entry: &Entry) {
        let ids: Vec<_> = entry.login.iter().map(Key::from).chain(entry.ids.iter().map(Key::from)).collect();
        let Some(name) = self.entity(&entry.name, "person", &ids) else { return };
        self.facts.extend(entry.role.map(|role| self.says.says(name.clone(), Predicate::Role, role)));
        let (rooms, unlisted): (Vec<_>, Vec<_>) =
            entry.rooms.iter().partition(|room| self.map.room(room).is_some());
        self.notes.extend(unlisted.iter().map(|room| {
            format!("The room {room} is not in the roster, so nobody is reached there until it is.")
        }));
        let places = entry.ids.iter().filter(|id| !rooms.iter().any(|room| room.provider == id.provider));
        let places = places.map(|id| format!("dm:{}", id.provider));
        let rooms = || entry.rooms.iter().map(|room| Key::from(room).to_string());
        self.reach(&name, rooms().chain(places));

        for agent in &entry.agents {
            let wanted = agent.name.clone().unwrap_or_else(|| format!("{}'s Stand", name.native()));
            let Some(agent_name) =
                self.entity(&wanted, "agent", &agent.ids.iter().map(Key::from).collect::<Vec<_>>())
            else {
                continue;
            };
            self.facts.push(self.says.says(agent_name.clone(), Predicate::OwnedBy, &name));
            self.facts.extend(
                agent
                    .allowlisted
                    .map(|allowed| self.says.says(agent_name.clone(), Predicate::Allowlisted, allowed)),
            );
            self.reach(&agent_name, rooms());
        }
    }

    fn reach(&mut self, name: &Key, places: impl Iterator<Item = String>) {
        self.facts.extend(places.map(|place| self.says.says(name.clone(), Predicate::Reach, place)));
    }

    /// The entity that shares an id with this one, or a new one. A shared name is not enough.
    fn entity(&mut self, wanted: &str, kind: &str, ids: &[Key]) -> Option<Key> {
        let map = self.map;
        let holders: BTreeSet<_> =
            ids.iter().filter_map(|id| map.at(id)).map(|entity| &entity.name).collect();
        let listed = ids.iter().map(Key::as_str).collect::<Vec<_>>().join(", ");
        let name = match Vec::from_iter(holders)[..] {
            _ if ids.is_empty() || ids.iter().any(|id| map.has_forgotten(id)) => {
                return self.skip(format!("{wanted} has no id or was forgotten, and is skipped."));
            }
            [name] => {
                self.notes.push(format!("{name} is in the map already: {listed}."));
                Key::from(name)
            }
            [] if map.named(&wanted.into()).is_ok() => {
                let candidates = ids.iter().map(|id| {
                    self.says.says(id.clone(), Predicate::Resembles, Key::from(&Name::from(wanted)))
                });
                self.facts.extend(candidates.map(|fact| Fact { confidence: 0.3, ..fact }));
                return self.skip(format!("{wanted} shares only a name with somebody in the map, so {listed} is a candidate for you to settle."));
            }
            [] => {
                let mut names = (1..).map(|count| {
                    Name::from(if count == 1 { wanted.to_owned() } else { format!("{wanted} ({count})") })
                });
                let name = Key::from(
                    &names.find(|name| map.named(name).is_err() && self.names.insert(name.clone()))?,
                );
                self.notes.push(format!("{} is a new {kind}: {listed}.", name.native()));
                self.facts.push(self.says.says(name.clone(), Predicate::Kind, kind));
                name
            }
            _ => {
                return self.skip(format!(
                    "{wanted} has the ids of several people in the map, and is skipped: {listed}."
                ));
            }
        };
        self.facts.extend(ids.iter().map(|id| self.says.says(id.clone(), Predicate::SameAs, &name)));
        Some(name)
    }

    fn skip(&mut self, note: String) -> Option<Key> {
        self.notes.push(note);
        None
    }
}
