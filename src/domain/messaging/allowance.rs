//! How much agents may send to one recipient, by whichever tools.

use super::audit::AuditEntry;
use crate::domain::base::denied::Denied;
use crate::domain::base::ids::Name;
use std::time::Duration;

pub const WINDOW: Duration = Duration::from_hours(1);
const FROM_ONE: usize = 12;
const FROM_ALL: usize = 30;

/// `received` are the recipient's audit entries within the window.
pub fn check(sender: &Name, recipient: &Name, received: &[AuditEntry]) -> Result<(), Denied> {
    let from_agents = || received.iter().filter(|entry| entry.outcome.is_told() && !entry.senders.is_empty());
    let (whose, limit) = if from_agents().filter(|entry| entry.senders.contains(sender)).count() >= FROM_ONE {
        ("you", FROM_ONE)
    } else if from_agents().count() >= FROM_ALL {
        ("agents", FROM_ALL)
    } else {
        return Ok(());
    };
    Err(Denied::Invalid(format!(
        "Nothing was sent: {recipient} has had {limit} messages from {whose} within an hour. Wait, or tell your owner."
    )))
}
