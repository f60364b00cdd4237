//! Alerts, which are addressed to nobody. All pass through the operator's lane, and those on a stuck pull request
//! go on from there to wherever its repository wants them.

use std::collections::HashSet;

use jiff::Timestamp;

use super::Round;
use crate::chat::ChatError;
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::time::Later;
use crate::domain::messaging::notice::{Content, Notice};
use crate::retry;
use crate::shared::{Error, new_notice_id};
use crate::store::Lane;

const AT_ONCE: u32 = 200;

impl Round<'_> {
    pub(super) async fn send_alerts(&mut self) -> Result<(), Error> {
        let is_operators = self.lane == Lane::Operator;
        if self.again && is_operators {
            self.check_on_rooms().await?;
        }
        let unsent = self.outbox.storage.store.unsent_alerts(self.lane, AT_ONCE).await?;
        let due_at =
            |(alert, at): &(Alert, Timestamp)| if is_operators { at.later(alert.gathers_for()) } else { *at };
        let Some(due_at) = unsent.iter().map(due_at).min() else { return Ok(()) };
        if due_at > self.now() {
            self.wake(due_at);
            return Ok(());
        }
        let (mut changes, mut here, mut place) = (self.outbox.storage.changes(), Vec::new(), None);
        for (alert, _) in unsent {
            let places = self.outbox.places_for(&self.context.map, &alert);
            if let Some(own) = places.iter().find(|place| self.lane_of(place) == self.lane) {
                place = Some(own.clone());
                here.push(alert);
                continue;
            }
            // With no place it is still in the log and on the pages. A room that is added later gets no old news.
            places
                .iter()
                .filter(|_| is_operators)
                .for_each(|place| changes.forward(&alert, self.lane_of(place)));
            changes.set_sent(self.lane, &[alert], true);
        }
        if !changes.is_empty() {
            self.wake(self.now());
            self.commit(changes).await?;
        }
        let Some(place) = place.filter(|_| !self.failed) else { return Ok(()) };
        self.read_privacy(here.iter().filter_map(Alert::pull).cloned().collect()).await?;
        let Some(room) = self.open(&place).await? else { return Ok(()) };
        self.send_new(Notice::new(new_notice_id(), place, room, Content::Alerts(here), self.now())).await
    }

    fn lane_of(&self, place: &Place) -> Lane {
        if self.outbox.operator_place(&self.context.map).as_ref() == Some(place) {
            Lane::Operator
        } else {
            Lane::for_alerts(place)
        }
    }

    /// The room of a place, once it is known who reads it. Otherwise the lane is put off.
    pub(super) async fn open(&mut self, place: &Place) -> Result<Option<RoomId>, Error> {
        let room = match place {
            Place::Room(room) => {
                self.look(room, None).await?;
                self.checks.unseen.get(room).cloned().map_or(Ok(Some(room.clone())), Err)
            }
            Place::Direct(with) => self.chats.direct(with).await,
        };
        Ok(room.inspect_err(|error| self.put_off(error)).ok().flatten())
    }

    pub(super) async fn read_privacy(&mut self, listed: Vec<SubjectRef>) -> Result<(), Error> {
        for name in listed.iter().filter_map(SubjectRef::repo).collect::<HashSet<_>>() {
            if self.outbox.storage.store.repo_named(name).await?.is_none_or(|known| known.repo.private) {
                self.private_repos.insert(name.clone());
            }
        }
        Ok(())
    }

    /// Once the retries are spent, or if the room will not have them, unaddressed messages wait for the next sweep.
    pub(super) fn put_off(&mut self, error: &ChatError) {
        self.failed = true;
        let delay = retry::delay(self.lease.failures + 1, error.wait(), fastrand::f64());
        if let Some(delay) = delay.filter(|_| error.passes()) {
            self.wake(self.now().later(delay));
        }
    }

    /// Ends the alerts on rooms that work again, even if nothing is waiting to go there.
    async fn check_on_rooms(&mut self) -> Result<(), Error> {
        let mut changes = self.outbox.storage.changes();
        for (alert, _) in &self.context.alerts {
            if let Alert::Room { room, .. } = alert
                && self.chats.may_post_in(room).await == Ok(true)
            {
                self.context.heal(&mut changes, |active| active == alert);
            }
        }
        if changes.is_empty() { Ok(()) } else { self.commit(changes).await }
    }
}
