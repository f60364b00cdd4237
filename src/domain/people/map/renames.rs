//! Following somebody through a change of name in the roster.
//!
//! A GitHub account says who is who. Without one, a mark does: a digest of their kind, login and first chat id.
//! A name that has gone and a new one with the same mark are one entity.

use std::collections::HashMap;

use super::Map;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::text::small_digest;
use crate::domain::people::fact::Key;
use crate::domain::people::roster::Entity;

impl Map {
    /// Each name that nobody in the roster has now, with whoever had it.
    pub fn renames(&self) -> impl Iterator<Item = (&Name, &Entity)> {
        self.former_positions().iter().map(|(name, at)| (name, &self.entities()[*at]))
    }

    /// Those that nobody in the roster has now.
    pub fn former_names<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a Name> {
        self.renames().filter(|(_, now)| now.name == entity.name).map(|(name, _)| name)
    }

    /// What whoever had this name is called now.
    pub fn now_called<'a>(&'a self, name: &'a Name) -> &'a Name {
        self.renames().find(|(former, _)| *former == name).map_or(name, |(_, entity)| &entity.name)
    }

    /// The marks that are not on record as they are now. `None` is a name that needs none any more.
    pub fn changed_marks(&self) -> Vec<(&Name, Option<i64>)> {
        let present: HashMap<_, _> =
            self.entities().iter().filter_map(|entity| Some((&entity.name, self.mark(entity)?))).collect();
        differences(&self.learned.marks, present)
    }

    /// The same, for the former names of those who have no GitHub account to keep them under.
    pub fn changed_successors(&self) -> Vec<(&Name, Option<HolderId>)> {
        let unkept = self.renames().filter(|(former, _)| !self.learned.names.contains_key(*former));
        let present = unkept.map(|(former, entity)| (former, HolderId::named(&entity.name))).collect();
        differences(&self.learned.successors, present)
    }

    fn mark(&self, entity: &Entity) -> Option<i64> {
        if self.user_id(entity).is_some() {
            return None;
        }
        let id = Key::from(entity.chat_ids.first()?);
        let login = entity.github.as_ref().map(Login::folded);
        Some(small_digest(&format!(
            "{} {} {id}",
            entity.kind_name(),
            login.as_ref().map_or("", Login::as_str)
        )))
    }

    pub(super) fn former_positions(&self) -> &[(Name, usize)] {
        self.former.get_or_init(|| {
            let mut former = self.renamed_accounts();
            let marked = self.renamed_marks();
            former.extend(self.renamed_earlier(&marked));
            former.extend(marked);
            former.sort();
            former.dedup_by(|one, other| one.0 == other.0);
            former
        })
    }

    fn renamed_accounts(&self) -> Vec<(Name, usize)> {
        let mut renamed = Vec::new();
        for (name, id) in &self.learned.names {
            if self.stated_index.get(&Key::from(name)).is_empty()
                && let [at] = *self.by_user.get(id)
                && self.entities()[at].name != *name
            {
                renamed.push((name.clone(), at));
            }
        }
        renamed
    }

    /// Those since the last roster. Somebody who was already in it has only been given another's id.
    fn renamed_marks(&self) -> Vec<(Name, usize)> {
        let marks = &self.learned.marks;
        let gone: HashMap<_, _> = marks
            .iter()
            .filter(|(name, _)| self.by_name.get(name).is_empty())
            .map(|(name, mark)| (*mark, name))
            .collect();
        let mut renamed = Vec::new();
        for (at, entity) in self.entities().iter().enumerate() {
            if !gone.is_empty()
                && !marks.contains_key(&entity.name)
                && let Some(name) = self.mark(entity).and_then(|mark| gone.get(&mark))
            {
                renamed.push(((*name).clone(), at));
            }
        }
        renamed
    }

    /// A successor may itself be among those that have `just` been renamed.
    fn renamed_earlier(&self, just: &[(Name, usize)]) -> Vec<(Name, usize)> {
        if self.learned.successors.is_empty() {
            return Vec::new();
        }
        let present = self.entities().iter().enumerate().map(|(at, entity)| (&entity.name, at));
        let positions: HashMap<_, _> = present
            .chain(just.iter().map(|(name, at)| (name, *at)))
            .map(|(name, at)| (HolderId::named(name), at))
            .collect();
        let unused = self.learned.successors.iter().filter(|(name, _)| self.by_name.get(name).is_empty());
        unused.filter_map(|(name, successor)| Some((name.clone(), *positions.get(successor)?))).collect()
    }
}

fn differences<'a, T: Copy + PartialEq>(
    recorded: &'a HashMap<Name, T>,
    present: HashMap<&'a Name, T>,
) -> Vec<(&'a Name, Option<T>)> {
    let mut changed = Vec::new();
    for name in recorded.keys().filter(|name| !present.contains_key(name)) {
        changed.push((name, None));
    }
    for (name, value) in present {
        if recorded.get(name) != Some(&value) {
            changed.push((name, Some(value)));
        }
    }
    changed
}
