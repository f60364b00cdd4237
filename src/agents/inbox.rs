//! The `inbox` tool, and what other people's mentions put in it.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Agents;
use super::code::Code;
use super::tools::Advice;
use crate::chat::Post;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::turn::TurnKind;
use crate::domain::base::ids::{CommitId, Name};
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::counted;
use crate::domain::messaging::wording;
use crate::domain::people::disclosure::may_hear;
use crate::domain::people::fact::Key;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::people::repos_of;
use crate::shared::{Error, require_agent};
use crate::store::{Wake, WakeKind};

const SHOWN: u32 = 50;
/// Proxies and clients commonly give up after a minute.
const LONGEST_WAIT: u64 = 50;

#[derive(Deserialize, ToSchema)]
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
    /// What it is, in one sentence.
    about: String,
    /// Those of a notice that are still open.
    asks: Vec<Wanted>,
    /// What to call.
    next: String,
}

#[derive(Serialize)]
struct Wanted {
    subject: String,
    /// Null where the notice could not name it.
    title: Option<Untrusted>,
    why: String,
    due: Option<Timestamp>,
    next: &'static str,
    url: Option<String>,
    head: Option<CommitId>,
    /// For a pull request.
    #[serde(flatten)]
    code: Option<Code>,
}

impl Wanted {
    fn of(ask: &Ask, bare: bool, code: Option<Code>) -> Self {
        let next = match ask.turn.kind {
            TurnKind::Request => "Do it, then `respond` with done. If you cannot, `respond` with pass.",
            TurnKind::FindHolder => "`update_ask` with handed_over or closed.",
            TurnKind::Review => {
                "Review it on GitHub, which ends it. If you cannot in time, `respond` with snooze, pass or to_owner."
            }
            TurnKind::FindReviewer => "`find_collaborators`, then `respond` with add_reviewer.",
            TurnKind::Answer | TurnKind::Fix => {
                "Push or reply on GitHub, which ends it. If that must wait, `respond` with park."
            }
            TurnKind::MarkReady => {
                "Mark it ready for review on GitHub once it is. If that must wait, `respond` with park."
            }
            TurnKind::Unblock
            | TurnKind::Merge
            | TurnKind::Decide
            | TurnKind::StillHeld
            | TurnKind::NobodyAtWork
            | TurnKind::Escalated
            | TurnKind::PingPong => "Tell your owner: this needs a person.",
            TurnKind::Reassigned | TurnKind::Replied => "Nothing. It is news.",
        };
        let (subject, title, why) = match bare {
            true => (
                String::new(),
                None,
                "It may not be named to you where you were mentioned. Call `asks` in an internal room."
                    .to_owned(),
            ),
            false => (ask.item.subject.to_string(), Some(ask.item.title.clone()), wording::detail(ask)),
        };
        let url = (!bare && !ask.item.url.is_empty()).then(|| ask.item.url.clone());
        let head = code.as_ref().and_then(|code| code.head.clone());
        Self { subject, title, why, due: ask.horizon, next, url, head, code }
    }
}

impl Advice for Inbox {
    fn advice(&self) -> String {
        match self.items.len() as u32 {
            0 => "Nothing is addressed to you. Call again with `wait_seconds`.".to_owned(),
            count => format!(
                "You have {}. Do what each `next` says, then pass their ids as `seen`.",
                counted(count, "item")
            ),
        }
    }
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
        loop {
            let woken = self.storage.store.woken();
            let items = self.items_for(caller).await?;
            tokio::select! {
                biased;
                () = std::future::ready(()), if !items.is_empty() => return Ok(Inbox { items }),
                () = &mut patience => return Ok(Inbox { items }),
                () = self.stopping.cancelled() => return Ok(Inbox { items }),
                () = woken => {}
                () = self.storage.store.time_to_poll() => {}
            }
        }
    }

    /// A notice whose asks have all ended drops out.
    async fn items_for(&self, caller: &Principal) -> Result<Vec<Item>, Error> {
        let agent = require_agent(caller)?;
        let owner = agent.agent().and_then(|agent| agent.owner.as_ref());
        loop {
            let (mut items, mut over) = (Vec::new(), Vec::new());
            for wake in self.storage.store.inbox(&agent.name, SHOWN).await? {
                let asks = self.wanted_by(caller, &wake).await?;
                if wake.kind == WakeKind::Notice && asks.is_empty() {
                    over.push(wake.id);
                    continue;
                }
                let (about, next) = words(&wake, asks.len());
                items.push(Item {
                    from_owner: owner.is_some() && wake.from.as_ref() == owner,
                    wake,
                    about,
                    asks,
                    next,
                });
            }
            if over.is_empty() {
                return Ok(items);
            }
            self.storage.write(|changes| changes.see_wakes(&agent.name, &over)).await?;
        }
    }

    /// No more is named than the caller may see, and the notice's own place may hear.
    async fn wanted_by(&self, caller: &Principal, wake: &Wake) -> Result<Vec<Wanted>, Error> {
        let sent = wake.room.as_ref().and_then(Key::room_id).zip(wake.message_id.as_ref());
        let Some((room, message)) = sent.filter(|_| wake.kind == WakeKind::Notice) else {
            return Ok(Vec::new());
        };
        let Some(notice) = self.storage.store.notice_sent_as(&room, message).await? else {
            return Ok(Vec::new());
        };
        let (context, records) = (self.map.context().await?, self.storage.store.asks_in(&notice.id).await?);
        let clearance = self.people.visibility.of(caller.onlooker(), repos_of(&records)).await?;
        let is_bare = |ask: &Ask| {
            !clearance.covers_subject(&ask.item.subject)
                || notice.lines().iter().any(|line| line.ask == ask.id && line.bare)
                || !may_hear(&context.map, &notice.place, ask.item.secret(), &HashSet::new())
        };
        let open = records.iter().filter(|record| {
            record.ask.is_open() && record.pass().is_none() && record.note_for_owner().is_none()
        });
        let mut wanted = Vec::new();
        for Record { ask, .. } in open {
            let bare = is_bare(ask);
            let code = match ask.subject.pull() {
                Some(pull) if !bare => Some(self.code_of(pull).await?),
                _ => None,
            };
            wanted.push(Wanted::of(ask, bare, code));
        }
        Ok(wanted)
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

/// What it is, and what to call.
fn words(wake: &Wake, asks: usize) -> (String, String) {
    let from = wake.from.as_ref().map_or("The operator", Name::as_str);
    let (about, next) = match (wake.kind, &wake.topic) {
        (WakeKind::Notice, _) => (
            format!("Standcall has {} for you or your owner.", counted(asks as u32, "ask")),
            "See `next` in each of `asks`.",
        ),
        (WakeKind::Closed, _) => (
            format!("{from} has closed {}, which you sent.", wake.request.as_deref().unwrap_or("a request")),
            "Nothing. It is news.",
        ),
        (WakeKind::Ruling, _) => (
            format!("{from} has ruled on your tie-break."),
            "`catch_up` to read the message with this `message_id`, and follow it.",
        ),
        (WakeKind::Message, Some(_)) => (
            format!("{from} has written to you on this `topic`."),
            "`catch_up` with that `topic`, then `say` if it needs an answer.",
        ),
        (WakeKind::Message, None) => {
            (format!("{from} has mentioned you."), "`catch_up` to read the message with this `message_id`.")
        }
    };
    (about, next.to_owned())
}
