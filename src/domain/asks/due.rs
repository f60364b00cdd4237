//! The due time that a notice shows, before the planner has heard that it was sent.

use std::ops::Range;

use jiff::Timestamp;

use super::ledger::{PingKind, Record};
use super::pause::{Pause, PauseReason};
use super::timing::Timing;
use super::turn::TurnKind;
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;

impl Record {
    /// When it falls due if its pending ping goes out `now`. `None` if that ping starts no horizon.
    pub fn due_if_told(
        &self,
        now: Timestamp,
        map: &Map,
        policy: &Policy,
        downtime: &[Range<Timestamp>],
    ) -> Option<Timestamp> {
        let (ping, delivery) = self.pending()?;
        let ask = &self.ask;
        let can_fall_due = match ask.subject.pull() {
            Some(_) => !ask.turn.kind.is_news() && !ask.item.traits.on_hold,
            None => ask.turn.kind == TurnKind::Request,
        };
        // A reminder leaves the horizon where it was.
        if !can_fall_due || ping.kind == PingKind::Reminder {
            return None;
        }
        let pauses: Vec<_> = downtime
            .iter()
            .map(|during| Pause::of_everything(PauseReason::Downtime, during.clone()))
            .collect();
        let calendar = map.calendar(&ask.holder);
        let span = ask.item.span(policy, &calendar);
        let mut timing = Timing::new(calendar, span, &pauses);
        if ask.item.traits.at_any_hour {
            timing = timing.around_the_clock();
        }
        Some(timing.horizon_from(delivery.told_at().unwrap_or(now)))
    }
}
