//! Adding and changing people in the roster, for an operator who would rather not edit the file.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use strum::VariantArray;

use super::People;
use crate::config::roster::edit::{Editor, Unsaved};
use crate::config::roster::form::{Fields, PersonForm};
use crate::domain::base::ids::Login;
use crate::domain::base::provider::Provider;
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Audience, Entity, Reach, Role};
use crate::shared::Error;

const LOCK_CHECK: Duration = Duration::from_millis(20);
/// Ten seconds in all.
const LOCK_CHECKS: usize = 500;

impl People {
    /// The form for whoever is named, and whether the file has them. For anybody else, it holds what is known.
    pub async fn person_form(&self, typed: &str) -> Result<(PersonForm, bool), Error> {
        let (context, path) = (self.map.context().await?, self.roster_path.clone());
        let map = &context.map;
        let person = map.called(typed).and_then(|entity| map.person_of(entity)).ok();
        let name = person.map_or(typed.trim(), |person| person.name.as_str()).to_owned();
        if let Some(form) = off_thread(move || Editor::open(&path).map(|editor| editor.form(&name))).await?? {
            return Ok((form, true));
        }
        let mut form = PersonForm::default();
        match (person, Login::typed(typed)) {
            (Some(person), _) => {
                fill(&mut form.person, person);
                map.stand_of(person).iter().for_each(|stand| fill(&mut form.stand, stand));
            }
            (None, Some(login)) => {
                ["name", "github"].into_iter().for_each(|key| form.person.set(key, &login))
            }
            (None, None) => {}
        }
        Ok((form, false))
    }

    /// `earlier` is the name and the version that the form was opened with, unless it is for somebody new.
    pub async fn save_person(
        &self,
        earlier: Option<(String, String)>,
        mut form: PersonForm,
    ) -> Result<Result<(), Unsaved>, Error> {
        complete(&self.map.context().await?.map, &mut form);
        let (path, alone) = (self.roster_path.clone(), self.reloading.lock().await);
        let save = move || {
            let _turn = take_turn(&path)?;
            Editor::open(&path)?.save(earlier.as_ref().map(|(name, version)| (&**name, &**version)), &form)
        };
        let saved = off_thread(save).await?;
        drop(alone);
        self.reload_roster().await?;
        Ok(saved)
    }
}

/// Replicas that share the roster take turns by a lock on a file beside it, since saving replaces the roster itself.
/// `None` where no file can be made there, and so nothing can be saved either.
fn take_turn(roster: &Path) -> Result<Option<File>, Unsaved> {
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

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Error::Invalid("The roster could not be read.".into()))
}

fn fill(fields: &mut Fields, entity: &Entity) {
    fields.set("name", &entity.name);
    fields.set("github", entity.github.as_ref().map_or("", Login::as_str));
    entity.chat_ids.iter().for_each(|id| fields.set(id.provider.into(), &id.id));
    entity
        .person()
        .filter(|person| person.role != Role::Internal)
        .iter()
        .for_each(|person| fields.set("role", person.role));
    entity
        .agent()
        .and_then(|agent| agent.allowlisted)
        .iter()
        .for_each(|allowed| fields.set("allowlisted", allowed));
    fields.set("reach", entity.reach.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
}

/// Whoever has an id and no `reach` gets the first room that it fits, or else direct messages.
fn complete(map: &Map, PersonForm { person, stand }: &mut PersonForm) {
    if stand.has_a_chat_id() && stand.get("name").is_empty() {
        stand.set("name", format!("{}'s Stand", person.get("name")));
    }
    for fields in [person, stand].into_iter().filter(|fields| fields.get("reach").is_empty()) {
        let has = |provider: &&Provider| !fields.get(&provider.to_string()).is_empty();
        let rooms =
            map.rooms().iter().filter(|room| room.audience == Audience::Internal && has(&&room.id.provider));
        let direct = Provider::VARIANTS.iter().filter(has).map(|provider| Reach::Direct(*provider));
        let first = rooms.map(|room| Reach::Room(room.name.clone())).chain(direct).next();
        first.into_iter().for_each(|place| fields.set("reach", place));
    }
}
