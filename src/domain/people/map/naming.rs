//! The ways in which people name somebody: by name, login or chat id, as they are now or as they were.

use super::Map;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, Name, UserId};
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::bare_id;
use crate::domain::people::fact::Key;
use crate::domain::people::roster::Entity;

/// One letter in three may be wrong.
const ALIKE: f64 = 0.66;

/// All that a record may call one person, now or earlier.
#[derive(Default)]
pub struct KnownAs {
    pub logins: Vec<Login>,
    pub names: Vec<Name>,
}

impl Map {
    /// For what people type. A present name or login comes before a chat id, and that before a former one.
    pub fn called(&self, typed: &str) -> Result<&Entity, Cause> {
        let folded = fold(typed);
        let by_id = || Some(self.by_key.get(&Key::parse(&bare_id(typed))?)).filter(|found| !found.is_empty());
        let formerly = || {
            let (pins, logins, login) =
                (&self.learned.pins, &self.learned.logins, Login::from(folded.as_str()));
            let by_name = || {
                self.learned.names.iter().find(|(name, _)| fold(name.as_str()) == folded).map(|(_, id)| id)
            };
            Some(self.by_user.get(logins.get(&login).or(pins.get(&login)).or_else(by_name)?))
        };
        let present = Some(self.by_typed.get(&folded)).filter(|found| !found.is_empty());
        let renamed = || {
            let (_, at) = self.former_positions().iter().find(|(name, _)| fold(name.as_str()) == folded)?;
            Some(std::slice::from_ref(at))
        };
        self.only(present.or_else(by_id).or_else(formerly).or_else(renamed).unwrap_or_default())
    }

    /// For naming somebody in a message. A login that its account has given up may be a stranger's by now.
    pub fn person_with(&self, login: &Login) -> Option<&Entity> {
        let person = self.at(&Key::from(login)).filter(|entity| entity.person().is_some())?;
        let is_renamed = |user: UserId| {
            self.learned.logins.iter().any(|(other, of)| *of == user && *other != login.folded())
        };
        (!self.user_id(person).is_some_and(is_renamed)).then_some(person)
    }

    /// Everybody who has this very name or login now, in any case.
    pub fn all_called<'a>(&'a self, typed: &str) -> impl Iterator<Item = &'a Entity> + use<'a> {
        self.by_typed.get(&fold(typed)).iter().map(|at| &self.entities()[*at])
    }

    /// For a filter. A Stand stands for its owner. What was typed counts too, since it may be a stranger's login,
    /// or a bot's as people write it.
    pub fn known_as(&self, typed: &str) -> KnownAs {
        let mut known = self.called(typed).map(|entity| self.aliases(entity)).unwrap_or_default();
        known.logins.push(fold(typed).into());
        known.logins.push(format!("{}[bot]", fold(typed)).into());
        known
    }

    pub fn aliases(&self, entity: &Entity) -> KnownAs {
        let (person, mut known) = (self.owner_if_stand(entity).unwrap_or(entity), KnownAs::default());
        for entity in [person].into_iter().chain(self.stand_of(person)) {
            let id = self.user_id(entity);
            let logins =
                self.learned.pins.iter().chain(&self.learned.logins).filter(|(_, of)| Some(**of) == id);
            known.logins.extend(entity.github.iter().chain(logins.map(|(login, _)| login)).cloned());
            known.names.extend([&entity.name].into_iter().chain(self.former_names(entity)).cloned());
        }
        known
    }

    /// Whether this is somebody in the map, under a login that is not on record for them.
    pub fn has_a_new_login(&self, account: &Account) -> bool {
        let login = account.login.folded();
        let on_record = [&self.learned.pins, &self.learned.logins].map(|known| known.get(&login));
        !self.by_user.get(&account.id).is_empty() && !on_record.contains(&Some(&account.id))
    }

    /// Present names that are not on record, with their accounts.
    pub fn new_names(&self) -> impl Iterator<Item = (&Name, UserId)> {
        let named = self.entities().iter().filter_map(|entity| Some((&entity.name, self.user_id(entity)?)));
        named.filter(|(name, id)| self.learned.names.get(name) != Some(id))
    }

    /// The first few people whose name, or a word of it, or whose login is a slip of the finger away.
    pub fn names_like(&self, typed: &str) -> impl Iterator<Item = &Name> {
        let typed = fold(typed);
        let is_alike = move |entity: &&Entity| {
            let name = fold(entity.name.as_str());
            let login = entity.github.as_ref().map(Login::folded);
            let mut spellings =
                name.split(' ').chain([name.as_str()]).chain(login.as_ref().map(Login::as_str));
            spellings.any(|spelling| strsim::normalized_damerau_levenshtein(spelling, &typed) >= ALIKE)
        };
        let people = self.entities().iter().filter(|entity| entity.person().is_some());
        people.filter(is_alike).map(|entity| &entity.name).take(3)
    }

    /// The first few names that somebody who typed this may have meant.
    pub fn near_names(&self, typed: &str) -> impl Iterator<Item = &Name> {
        let typed = fold(typed);
        let is_near = move |entity: &&Entity| {
            let name = entity.name.as_str().to_lowercase();
            name == typed
                || name.split(' ').any(|word| word == typed)
                || entity.github.as_ref().is_some_and(|login| login.folded().as_str() == typed)
        };
        self.entities().iter().filter(is_near).map(|entity| &entity.name).take(5)
    }
}

/// Phones type a curled apostrophe.
pub(super) fn fold(typed: &str) -> String {
    let words: Vec<_> = typed.trim().trim_start_matches('@').split_whitespace().collect();
    words.join(" ").replace('’', "'").to_lowercase()
}
