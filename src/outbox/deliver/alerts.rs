//! Alerts, which are addressed to nobody. All pass through the operator's lane, and those on a stuck pull request
//! go on from there to its teams' rooms, or to wherever its repository wants them.

use jiff::Timestamp;

use super::Round;
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::Place;
use crate::domain::base::time::Later;
use crate::domain::messaging::notice::{Content, Notice};
use crate::shared::{Error, new_notice_id};
use crate::store::Lane;

const AT_ONCE: u32 = 200;

impl Round<'_> {
    pub(super) async fn send_alerts(&mut self) -> Result<(), Error> {
        if self.is_swept && self.lane == Lane::Operator {
            self.check_on_rooms().await?;
        }
        let unsent = self.outbox.storage.store.unsent_alerts(self.lane, AT_ONCE).await?;
        let Some(due_at) = unsent.iter().map(|(alert, raised_at)| self.due_at(alert, *raised_at)).min()
        else {
            return Ok(());
        };
        if due_at > self.now() {
            self.wake(due_at);
            return Ok(());
        }
        let Some((place, alerts)) = self.sort_out(unsent).await? else { return Ok(()) };
        if self.has_failed {
            return Ok(());
        }
        let Some(room) = self.open(&place).await? else { return Ok(()) };
        let mut notice = Notice::new(new_notice_id(), place, room, Content::Alerts(alerts), self.now());
        if let Place::Direct(operator) = &notice.place {
            notice.recipient = self.context.map.speaker(operator).map(|operator| operator.name.clone());
        }
        self.look_up_listed(&notice).await?;
        self.send_new(notice).await
    }

    /// What is forwarded has been gathered already.
    fn due_at(&self, alert: &Alert, raised_at: Timestamp) -> Timestamp {
        if self.lane == Lane::Operator { raised_at.later(alert.gathers_for()) } else { raised_at }
    }

    /// Forwards what is for other places. Returns this lane's own place with its alerts, if it has any.
    async fn sort_out(
        &mut self,
        unsent: Vec<(Alert, Timestamp)>,
    ) -> Result<Option<(Place, Vec<Alert>)>, Error> {
        let mut changes = self.outbox.storage.changes();
        let mut own_place = None;
        let mut own_alerts = Vec::new();
        for (alert, _) in unsent {
            let places = self.places_of(&alert).await?;
            if let Some(place) = places.iter().find(|place| self.lane_of(place) == self.lane) {
                own_place = Some(place.clone());
                own_alerts.push(alert);
                continue;
            }
            if self.lane == Lane::Operator {
                for place in &places {
                    changes.forward(&alert, self.lane_of(place));
                }
            }
            // With no place it is still in the log and on the pages. A room that is added later gets no old news.
            changes.set_sent(self.lane, &[alert], true);
        }
        if !changes.is_empty() {
            self.wake(self.now());
            self.commit(changes).await?;
        }
        Ok(own_place.map(|place| (place, own_alerts)))
    }

    pub(super) async fn alerts_still_go_to(&self, place: &Place, alerts: &[Alert]) -> Result<bool, Error> {
        for alert in alerts {
            if !self.places_of(alert).await?.contains(place) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn places_of(&self, alert: &Alert) -> Result<Vec<Place>, Error> {
        let map = &self.context.map;
        Ok(self.outbox.places_for(map, alert, self.outbox.team_rooms_for(map, alert).await?))
    }

    fn lane_of(&self, place: &Place) -> Lane {
        if self.outbox.operator_place(&self.context.map).as_ref() == Some(place) {
            Lane::Operator
        } else {
            Lane::for_alerts(place)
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
        self.commit_if_any(changes).await
    }
}
