//! What Standcall says to a Stand besides its notices. Each mentions it, or it would not be woken.

use std::collections::HashSet;

use super::Outbox;
use super::relay::{Destination, Relay};
use crate::domain::base::ids::MessageId;
use crate::domain::messaging::audit::AuditKind;
use crate::domain::messaging::stand_answer::Mention;
use crate::domain::messaging::stand_wording;
use crate::domain::people::disclosure::may_hear;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::routing::Addressee;
use crate::shared::Error;

impl Outbox {
    /// Tells a Stand what to send. `mentions` are those that wait for it in one room, newest first.
    pub async fn hint_stand(
        &self,
        map: &Map,
        mentions: &[Mention],
        reply_to: &MessageId,
    ) -> Result<(), Error> {
        let Some(Mention { notice: latest, .. }) = mentions.first() else { return Ok(()) };
        let mut lines = Vec::new();
        for Mention { notice, asks } in mentions {
            for record in asks {
                let Some(line) = notice.lines().iter().find(|line| line.ask == record.ask.id) else {
                    continue;
                };
                let mut line = line.clone();
                line.bare |= !may_hear(map, &notice.place, record.ask.item.secret(), &HashSet::new());
                lines.push((line, &record.ask));
            }
        }
        let message = stand_wording::hint(&lines.iter().map(|(line, ask)| (line, *ask)).collect::<Vec<_>>());

        let mut targets = latest.targets.clone();
        targets.retain(|target| target.addressee == Addressee::Stand);
        let recipient =
            targets.first().and_then(|stand| map.speaker(&stand.id)).map(|stand| stand.name.clone());
        let to = Destination {
            reply_to: Some(reply_to.clone()),
            ..Destination::new(latest.place.clone(), targets)
        };
        let relay = Relay { recipient, ..Relay::new(AuditKind::Hint, Ok(to), message) };
        match self.relay(&Principal::admin(), relay).await {
            // The audit log has why, and the due question will say it all again.
            Ok(_) | Err(Error::Unsent(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
