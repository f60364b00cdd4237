//! What people choose for themselves: their leave, and their digest.

use super::{Asks, Reply};
use crate::domain::asks::answer::Declined;
use crate::domain::asks::availability::{LeaveChange, change_leave};
use crate::domain::base::hours::Daily;
use crate::domain::base::words::moment;
use crate::domain::people::map::{Map, Preferences};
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
        for holder in map.holder_ids(entity) {
            self.storage.store.pulls_of(holder).await?.into_iter().for_each(|pull| changes.replan(pull));
        }
        // Their own pull requests wait for them too, with or without an ask.
        if let Some(login) = &entity.github {
            self.storage.store.pulls_by(login).await?.into_iter().for_each(|pull| changes.replan(pull));
        }
        Ok(Ok(words))
    }

    /// `None` is no more digests.
    pub fn choose_digest(
        &self,
        changes: &mut Changes,
        map: &Map,
        actor: &Principal,
        digest: Option<Daily>,
    ) -> Reply {
        let entity = person_behind(map, actor).ok_or(Declined::NotAPerson)?;
        changes.set_preferences(
            &entity.name,
            &Preferences { digest, no_digest: digest.is_none(), ..map.preferences(&entity.name) },
        );
        let Some(subscriber) = digest.map(|daily| Subscriber::person(map, entity, daily)) else {
            return Ok(format!("{} gets no more digests.", entity.name));
        };
        let first = subscriber.next(self.storage.now()).ok_or(Declined::BadTime)?;
        changes.mark_at(Job::Deliver(Lane::for_digest(&subscriber)), first);
        let first = moment(first, map.calendar_of(entity).zone());
        Ok(format!("{} gets a digest whenever something is waiting, next on {first}.", entity.name))
    }
}

fn person_behind<'a>(map: &'a Map, actor: &'a Principal) -> Option<&'a Entity> {
    actor
        .entity()
        .map(|entity| map.owner_if_stand(entity).unwrap_or(entity))
        .filter(|entity| entity.person().is_some())
}
