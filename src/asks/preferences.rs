//! What people choose for themselves: their leave, and their settings.

use jiff::tz::TimeZone;

use super::{Asks, Reply};
use crate::domain::asks::answer::Declined;
use crate::domain::asks::availability::{LeaveChange, change_leave};
use crate::domain::base::provider::Place;
use crate::domain::messaging::settings;
use crate::domain::people::map::Map;
use crate::domain::people::preferences::{Preference, Preferences};
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::subscriber::Subscriber;
use crate::shared::Error;
use crate::store::{Changes, Job, Lane};

impl Asks {
    pub async fn set_leave(&self, actor: &Principal, change: LeaveChange) -> Result<Reply, Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        let reply = self.change_leave(&mut changes, &context.map, actor, change).await?;
        self.storage.store.commit(changes).await?;
        Ok(reply)
    }

    pub async fn change_leave(
        &self,
        changes: &mut Changes,
        map: &Map,
        actor: &Principal,
        change: LeaveChange,
    ) -> Result<Reply, Error> {
        let Some(entity) = person_behind(map, actor) else { return Ok(Err(Declined::NotAPerson)) };
        let chosen = map.preferences(&entity.name);
        let (leave, words) = match change_leave(
            &entity.name,
            map.booked_leave(&entity.name).collect(),
            change,
            &entity.stated_calendar(),
            self.storage.now(),
        ) {
            Ok(changed) => changed,
            Err(declined) => return Ok(Err(declined)),
        };
        changes.set_preferences(&entity.name, &Preferences { leave, ..chosen });
        self.people.retime(changes, map, entity).await?;
        Ok(Ok(words))
    }

    pub async fn set_preferences(&self, actor: &Principal, wishes: Vec<Preference>) -> Result<Reply, Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        let reply = self.change_preferences(&mut changes, &context.map, actor, wishes, None).await?;
        self.storage.store.commit(changes).await?;
        Ok(reply)
    }

    /// All of them, or none. `said_in` is where they were typed, if in chat.
    pub async fn change_preferences(
        &self,
        changes: &mut Changes,
        map: &Map,
        actor: &Principal,
        wishes: Vec<Preference>,
        said_in: Option<&Place>,
    ) -> Result<Reply, Error> {
        let Some(person) = person_behind(map, actor) else { return Ok(Err(Declined::NotAPerson)) };
        let mut chosen = map.preferences(&person.name);
        for wish in &wishes {
            if let Err(declined) = choose(&mut chosen, wish, map, person, said_in) {
                return Ok(Err(declined));
            }
        }
        let changed = map.with_preferences(&person.name, chosen.clone());
        let Ok(person) = changed.named(&person.name) else { return Ok(Err(Declined::NotAPerson)) };
        if wishes.contains(&Preference::Picked(true))
            && person.person().is_some_and(|own| own.max_open_asks == Some(0))
        {
            return Ok(Err(Declined::NeverPicked));
        }

        changes.set_preferences(&person.name, &chosen);
        self.people.retime(changes, map, person).await?;
        let subscriber = changed.digest_of(person).map(|daily| Subscriber::person(&changed, person, daily));
        if let Some(subscriber) = &subscriber
            && let Some(next) = subscriber.next(self.storage.now())
        {
            changes.mark_at(Job::Deliver(Lane::for_digest(subscriber)), next);
        }
        let words: Vec<_> = wishes.iter().map(|wish| settings::outcome(&changed, person, wish)).collect();
        Ok(Ok(if words.is_empty() { "Nothing was changed.".to_owned() } else { words.join(" ") }))
    }
}

fn choose(
    chosen: &mut Preferences,
    wish: &Preference,
    map: &Map,
    person: &Entity,
    said_in: Option<&Place>,
) -> Result<(), Declined> {
    match wish {
        Preference::Timezone(None) => chosen.timezone = None,
        Preference::Timezone(Some(typed)) => {
            chosen.timezone = Some(zone_called(typed).ok_or(Declined::UnknownZone)?)
        }
        Preference::Hours(hours) => chosen.hours = *hours,
        Preference::Digest(digest) => (chosen.digest, chosen.no_digest) = (*digest, digest.is_none()),
        Preference::Place(wanted) => {
            chosen.place = Some(map.place_meant(person, wanted, said_in).ok_or(Declined::UnknownPlace)?);
        }
        Preference::Picked(is_picked) => chosen.not_picked = !is_picked,
    }
    Ok(())
}

/// By its whole name, or by its city alone. An abbreviation such as EST is refused, since it knows no summer time.
fn zone_called(typed: &str) -> Option<String> {
    let typed = typed.trim().replace(' ', "_");
    if typed.contains('/') || typed.eq_ignore_ascii_case("utc") {
        return Some(TimeZone::get(&typed).ok()?.iana_name()?.to_owned());
    }
    let all = jiff::tz::db().available().map(|name| name.to_string());
    let is_its_city = |name: &String| {
        name.split_once('/').is_some()
            && name.rsplit('/').next().is_some_and(|city| city.eq_ignore_ascii_case(&typed))
    };
    all.filter(is_its_city).min_by_key(String::len)
}

fn person_behind<'a>(map: &'a Map, actor: &'a Principal) -> Option<&'a Entity> {
    actor
        .entity()
        .map(|entity| map.owner_if_stand(entity).unwrap_or(entity))
        .filter(|entity| entity.person().is_some())
}
