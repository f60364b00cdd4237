//! Puts a message that has arrived in the inbox of each agent that it mentions.

use super::Outbox;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::notice::Notice;
use crate::domain::people::map::Map;
use crate::store::{Changes, Wake, WakeKind};

impl Outbox {
    /// For a message of Standcall's own that has arrived.
    pub fn wake_targets(&self, changes: &mut Changes, map: &Map, notice: &Notice, topic: Option<&Untrusted>) {
        let Some(message) = &notice.message_id else { return };
        let kind = if notice.lines().is_empty() { WakeKind::Message } else { WakeKind::Notice };
        for agent in notice
            .targets
            .iter()
            .filter_map(|target| map.speaker(&target.id))
            .filter(|entity| entity.agent().is_some())
        {
            let wake = Wake::of_message(&agent.name, kind, &notice.room, message, self.storage.now());
            changes.wake(&Wake { from: notice.sender.clone(), topic: topic.cloned(), ..wake });
        }
    }
}
