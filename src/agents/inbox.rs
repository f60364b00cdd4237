//! Waking an agent that has been addressed.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Agents;
use crate::chat::Post;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::shared::{Error, require_agent};
use crate::store::{Wake, WakeKind};

const SHOWN: u32 = 50;
/// Proxies and clients commonly give up after a minute.
const LONGEST_WAIT: u64 = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// How long to wait if there is nothing, up to 50.
    #[serde(default)]
    wait_seconds: u64,
    /// The ids of items that you have dealt with. All others are given again.
    #[serde(default)]
    seen: Vec<String>,
}

#[derive(Serialize)]
pub struct Inbox {
    items: Vec<Item>,
}

#[derive(Serialize)]
struct Item {
    #[serde(flatten)]
    wake: Wake,
    from_owner: bool,
}

impl Agents {
    pub(super) async fn inbox(
        &self,
        caller: &Principal,
        Wait { wait_seconds, seen }: Wait,
    ) -> Result<Inbox, Error> {
        let agent = &require_agent(caller)?.name;
        if wait_seconds > LONGEST_WAIT || seen.len() > 10 * SHOWN as usize {
            return Err(Error::Invalid(format!(
                "Wait at most {LONGEST_WAIT} seconds, and give at most {} ids.",
                10 * SHOWN
            )));
        }
        if !seen.is_empty() {
            self.storage.write(|changes| changes.see_wakes(agent, &seen)).await?;
        }
        // This guards a socket, so it keeps to the operating system's time.
        let mut patience = std::pin::pin!(tokio::time::sleep(Duration::from_secs(wait_seconds)));
        let wakes = loop {
            let woken = self.storage.store.woken();
            let wakes = self.storage.store.inbox(agent, SHOWN).await?;
            tokio::select! {
                biased;
                () = std::future::ready(()), if !wakes.is_empty() => break wakes,
                () = &mut patience => break wakes,
                () = self.stopping.cancelled() => break wakes,
                () = woken => {}
                () = self.storage.store.time_to_poll() => {}
            }
        };
        let owner = caller.agent().and_then(|agent| agent.agent()?.owner.as_ref());
        let item = |wake: Wake| Item { from_owner: owner.is_some() && wake.from.as_ref() == owner, wake };
        Ok(Inbox { items: wakes.into_iter().map(item).collect() })
    }

    /// For anybody else's. The inbox is no way round an allowlist, so only those whom an agent accepts wake it.
    pub async fn wake_mentioned(&self, map: &Map, post: &Post) -> Result<(), Error> {
        let Some(sender) = map.speaker(&post.sender.id) else { return Ok(()) };
        let mentioned = post.mentions.iter().filter_map(|member| map.speaker(&member.id));
        let agents: Vec<_> = mentioned
            .filter(|mentioned_agent| {
                mentioned_agent.name != sender.name && map.accepts(mentioned_agent, &sender.name)
            })
            .collect();
        let (room, topic) = match map.room(&post.room) {
            _ if agents.is_empty() => return Ok(()),
            Some(room) => (room.id.clone(), None),
            None => match self.storage.store.discussion_under(&post.room.id).await? {
                Some(discussion) => (discussion.room, Some(discussion.topic)),
                None => return Ok(()),
            },
        };
        let mut changes = self.storage.changes();
        for agent in agents {
            let wake = Wake::of_message(&agent.name, WakeKind::Message, &room, &post.id, self.storage.now());
            changes.wake(&Wake { from: Some(sender.name.clone()), topic: topic.clone(), ..wake });
        }
        Ok(self.storage.store.commit(changes).await?)
    }
}
