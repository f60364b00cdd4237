//! A ping that may have gone out after the backup was made.

use crate::domain::asks::ask::Ask;
use crate::domain::asks::delivery::Delivery;
use crate::domain::base::ids::PingId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::map::Map;
use crate::shared::Storage;
use crate::store::Changes;

/// Takes it as told, logs that, and has the planner start its horizon. Returns the delivery that it now has.
pub fn take_as_told_after_restore(
    storage: &Storage,
    changes: &mut Changes,
    map: &Map,
    ask: &Ask,
    ping: &PingId,
) -> Delivery {
    let delivery = Delivery::taken_as_told(changes.now());
    changes.save_delivery(ping, &delivery);
    changes.replan(ask.subject);
    let entry = AuditEntry::new(changes.now(), AuditKind::Ask, Outcome::Withheld, Some(Cause::Restored));
    storage.audit(changes, &entry.about(map, [ask]), &[ask.subject]);
    delivery
}
