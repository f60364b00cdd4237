//! Which pings share a message.

use jiff::Timestamp;

use super::notice::{Notice, NoticeLine};
use super::pending::Pending;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::Place;
use crate::domain::people::routing::{Leg, Route, Target};

/// One message to be.
pub struct Batch {
    pub place: Place,
    pub targets: Vec<Target>,
    pub detour: Option<Cause>,
    pub lines: Vec<NoticeLine>,
    /// One of its pings is due. The others are only taken along.
    is_due: bool,
}

/// One holder's messages: one for each place and set of targets.
pub struct Batches {
    is_at_work: bool,
    all: Vec<Batch>,
}

impl Batches {
    pub fn new(is_at_work: bool) -> Self {
        Self { is_at_work, all: Vec::new() }
    }

    /// Puts a ping in the batch for each leg of its route. `horizon` is the due time that its line shows.
    pub fn add(&mut self, pending: &Pending, horizon: Option<Timestamp>, is_due: bool) {
        let Ok(route) = &pending.route else { return };
        for leg in &route.legs {
            let targets = pending.targets_on(leg, self.is_at_work);
            if targets.is_empty() {
                continue;
            }
            let line = NoticeLine {
                ask: pending.ask().id.clone(),
                ping: pending.ping.id.clone(),
                kind: pending.ping.kind,
                bare: leg.bare,
                horizon,
                head: None,
                owed: route.addressees(),
            };
            match self.all.iter_mut().find(|batch| batch.place == leg.place && batch.targets == targets) {
                Some(batch) => {
                    batch.lines.push(line);
                    batch.is_due |= is_due;
                }
                None => self.all.push(Batch {
                    place: leg.place.clone(),
                    targets,
                    detour: route.detour,
                    lines: vec![line],
                    is_due,
                }),
            }
        }
    }

    pub fn due(mut self) -> Vec<Batch> {
        self.all.retain(|batch| batch.is_due);
        self.all
    }
}

impl Notice {
    /// Whether a line would still go where this took it. It may hold only some of a leg's targets, since a
    /// person's hours can hold theirs back.
    pub fn fits(&self, line: &NoticeLine, route: &Route) -> bool {
        let has_them = |leg: &Leg| {
            leg.place == self.place && self.targets.iter().all(|target| leg.targets.contains(target))
        };
        route.addressees() == line.owed && route.legs.iter().any(has_them)
    }
}
