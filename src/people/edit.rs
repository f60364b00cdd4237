//! Adding and changing people in the roster, for an operator who would rather not edit the file.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use super::{People, draft};
use crate::config::roster::edit::{Editor, Unsaved};
use crate::config::roster::form::PersonForm;
use crate::domain::people::fact::{Fact, Key, Predicate};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::shared::{Error, off_thread};
use crate::store::FactQuery;

const LOCK_CHECK: Duration = Duration::from_millis(20);
/// Ten seconds in all.
const LOCK_CHECKS: usize = 500;

impl People {
    /// The form for whoever is named, with the version that the file has if it has them.
    /// What the file lacks is filled in from what is known.
    pub async fn person_form(&self, typed: &str) -> Result<(PersonForm, Option<String>), Error> {
        let (context, path) = (self.map.context().await?, self.roster_path.clone());
        let map = &context.map;
        let person = map.called(typed).and_then(|entity| map.person_of(entity)).ok();
        let name = person.map_or(typed.trim(), |person| person.name.as_str()).to_owned();
        let listed = off_thread(move || Editor::open(&path).map(|editor| editor.form(&name))).await??;
        let version = listed.as_ref().map(PersonForm::version);
        let mut form = listed.unwrap_or_else(|| draft::of_newcomer(person, typed));
        if let Some(stand) = person.and_then(|person| linked_stand(map, person))
            && form.stand.get("name").is_empty()
        {
            draft::fill(&mut form.stand, stand);
        }
        Ok((form, version))
    }

    /// `earlier` is the name and the version that the form was opened with, unless the file lacked them.
    /// `shown_stand` is the name of the Stand that it was opened with.
    pub async fn save_person(
        &self,
        earlier: Option<(String, String)>,
        shown_stand: &str,
        mut form: PersonForm,
    ) -> Result<Result<(), Unsaved>, Error> {
        let context = self.map.context().await?;
        let map = &context.map;
        let stand = map.named(&shown_stand.into()).ok().filter(|stand| stand.agent().is_some());
        if let Err(unsaved) = draft::complete(map, stand, &mut form) {
            return Ok(Err(unsaved));
        }
        let (path, alone) = (self.roster_path.clone(), self.reloading.lock().await);
        let save = move || {
            let _turn = take_turn(&path)?;
            Editor::open(&path)?.save(earlier.as_ref().map(|(name, version)| (&**name, &**version)), &form)
        };
        let saved = off_thread(save).await?;
        if let (Ok(()), Some(stand)) = (&saved, stand) {
            self.drop_links_of(stand).await?;
        }
        drop(alone);
        self.reload_roster().await?;
        Ok(saved)
    }

    /// The file now has the whole word on this Stand. What was linked would make a second, or bring it back.
    async fn drop_links_of(&self, stand: &Entity) -> Result<(), Error> {
        let name = [Key::from(&stand.name)];
        let making = [Predicate::Kind, Predicate::OwnedBy, Predicate::Reach, Predicate::Allowlisted];
        let own = FactQuery { subjects: Some(&name), ..FactQuery::saying(&making) };
        let mut facts = self.storage.facts(own).await?;
        // One that the file has always had keeps what was added to it.
        if !facts.iter().any(|fact| fact.predicate == Predicate::Kind && fact.is_established()) {
            return Ok(());
        }
        facts.extend(self.storage.facts(FactQuery::pointing(&[Predicate::SameAs], &name)).await?);
        facts.retain(Fact::is_established);
        let mut changes = self.storage.changes();
        for fact in &facts {
            changes.drop_fact(fact);
        }
        self.storage.store.commit(changes).await?;
        self.storage.replan(self.storage.store.open_subjects().await?).await
    }
}

/// Their Stand, if it was linked or imported and the file does not have it.
fn linked_stand<'a>(map: &'a Map, person: &Entity) -> Option<&'a Entity> {
    map.stand_of(person).ok().filter(|stand| map.stated().named(&stand.name).is_err())
}

/// Replicas that share the roster take turns by a lock on a file beside it, since saving replaces the roster itself.
/// `None` where no file can be made there, and so nothing can be saved either.
pub fn take_turn(roster: &Path) -> Result<Option<File>, Unsaved> {
    let path = roster.canonicalize().unwrap_or_else(|_| roster.to_owned()).with_added_extension("lock");
    let made = File::options().create(true).append(true).open(&path);
    // Another user's lock file may be only readable.
    let Ok(file) = made.or_else(|_| File::open(&path)) else { return Ok(None) };
    let refusal = |why: String| Unsaved::Faulty(vec![format!("{} {why}", path.display())]);
    for _ in 0..LOCK_CHECKS {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_CHECK),
            Err(TryLockError::Error(error)) => {
                return Err(refusal(format!(
                    "cannot be locked ({}). Fix: keep the roster on a file system that has locks, or edit it by hand.",
                    error.kind()
                )));
            }
        }
    }
    Err(refusal("is locked by another replica. Fix: save again in a moment.".to_owned()))
}
