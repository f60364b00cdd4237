//! Slack, through its Web API. Sending needs only that; Socket Mode is for listening.

mod api;
mod audience;
pub(super) mod blocks;
mod controls;
mod conversation;
mod directory;
mod heard;
mod hearing;
mod home;
mod inspect;
mod memory;
mod missed;
mod socket;
mod wire;

use std::sync::Mutex;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::{OnceCell, mpsc, watch};

use self::api::{Api, Failure, decode, next_cursor};
use self::blocks::Rendered;
use self::hearing::Hearing;
use self::home::Home;
pub(super) use self::inspect::ADVICE;
use self::memory::Memory;
use self::wire::{Channel, Me, Posted, chat_id, room_id};
use super::pace::Deadline;
use super::{
    Ability, CLOCK_SKEW, Chat, ChatError, ChatFuture, Direct, Heard, Incoming, Origin, Outgoing, Receipt,
    Sight,
};
use crate::clock::Time;
use crate::config::SlackConfig;
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::Message;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::time::Later;
use crate::locks::lock;

/// The kind of metadata in which a message carries its notice's id. Slack drops one with a dot.
const NOTICE_KIND: &str = "standcall_notice";
/// Of two hundred messages each.
const MAX_PAGES: usize = 20;

pub struct Slack {
    api: Api,
    time: Time,
    me: OnceCell<Me>,
    memory: Mutex<Memory>,
    hearing: Mutex<Hearing>,
    home: Home,
}

impl Slack {
    /// It does not touch the network.
    pub fn new(config: &SlackConfig, time: Time) -> Self {
        let api = Api::new(config, time.clone());
        Self {
            api,
            time,
            me: OnceCell::new(),
            memory: Mutex::default(),
            hearing: Mutex::default(),
            home: Home::default(),
        }
    }

    async fn ask_who_i_am(&self, by: Deadline) -> Result<Me, ChatError> {
        let me: Me = decode(&self.api.read("auth.test", &[], by).await?)?;
        match me.bot_id {
            Some(_) => Ok(me),
            None => Err(ChatError::Rejected("that is a person's token, not the bot's".into())),
        }
    }

    async fn me(&self, by: Deadline) -> Result<&Me, ChatError> {
        self.me.get_or_try_init(|| self.ask_who_i_am(by)).await
    }

    /// Posts or edits. Nothing in the text is to be taken for a name or unfurled.
    async fn write(
        &self,
        method: &str,
        room: &RoomId,
        rendered: Rendered,
        more: &api::Fields<'_>,
        by: Deadline,
    ) -> Result<Value, ChatError> {
        let blocks = rendered.blocks.to_string();
        let mut fields =
            vec![("channel", &*room.id), ("text", &*rendered.text), ("blocks", &*blocks), ("parse", "none")];
        if method == "chat.postMessage" {
            fields.extend([("unfurl_links", "false"), ("unfurl_media", "false")]);
        }
        fields.extend(more.iter().copied().filter(|(_, value)| !value.is_empty()));
        let heard_before = lock(&self.hearing).events();
        let mut reply = self.api.post(method, &fields, by).await;
        if reply.as_ref().is_err_and(Failure::is_about_blocks) {
            // Nothing was posted, and the text holds the whole message.
            fields.retain(|(name, _)| !matches!(*name, "blocks" | "text"));
            fields.push(("text", &rendered.text_alone));
            reply = self.api.post(method, &fields, by).await;
        }
        if reply.is_ok() && method == "chat.postMessage" {
            lock(&self.hearing).posted(heard_before, self.time.now());
        }
        Ok(reply?)
    }

    /// Slack does not say whom a message reached. That is whoever its echo mentions and is a member.
    async fn receipt(
        &self,
        outgoing: &Outgoing,
        room: Option<RoomId>,
        echo: &Posted,
        by: Deadline,
    ) -> Receipt {
        let mut reached = Vec::new();
        if let Some(room) = &room
            && let Ok(audience) = self.audience(room, by).await
        {
            let is_reached = |who: &&ChatId| {
                audience.members.contains(&who.id) && echo.text.contains(&format!("<@{}>", who.id))
            };
            match &audience.channel.user {
                Some(partner) => reached.push(chat_id(partner)),
                None => reached.extend(outgoing.mentions.iter().filter(is_reached).cloned()),
            }
        }
        let broadcast =
            ["<!channel", "<!here", "<!everyone", "<!subteam"].iter().any(|all| echo.text.contains(all));
        let message_id = (!echo.ts.is_empty()).then(|| echo.ts.as_str().into());
        Receipt { message_id, room, reached, broadcast }
    }

    /// One page of a channel, newest first, or of a thread, oldest first.
    async fn history(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        more: &api::Fields<'_>,
        by: Deadline,
    ) -> Result<(Vec<Posted>, Option<String>), ChatError> {
        let mut fields = vec![("channel", &*room.id), ("include_all_metadata", "true")];
        fields.extend(thread.map(|root| ("ts", root.as_str())).into_iter().chain(more.iter().copied()));
        let method = if thread.is_some() { "conversations.replies" } else { "conversations.history" };
        let page = match self.api.read(method, &fields, by).await {
            Err(failure) if failure.is("missing_scope") => return Err(ChatError::HistoryUnreadable),
            page => page?,
        };
        match next_cursor(&page) {
            None if page["has_more"] == true => Err(ChatError::HistoryUnreadable),
            cursor => Ok((decode(&page["messages"])?, cursor)),
        }
    }
}

impl Chat for Slack {
    fn listen(
        &self,
        rooms: watch::Receiver<Vec<RoomId>>,
        events: mpsc::Sender<Incoming>,
    ) -> BoxFuture<'_, ()> {
        Box::pin(async move { socket::listen(self, &rooms, &events).await })
    }

    fn deafness(&self) -> Option<ChatError> {
        lock(&self.hearing).fault(self.time.now())
    }

    fn missed<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        since: Timestamp,
    ) -> ChatFuture<'a, Vec<Heard>> {
        Box::pin(missed::read(self, room, thread, since.earlier(CLOCK_SKEW)))
    }

    fn whoami(&self) -> ChatFuture<'_, ChatId> {
        Box::pin(async move { Ok(chat_id(&self.ask_who_i_am(Deadline::start()).await?.user_id)) })
    }

    /// A channel that the whole workspace may join is still the organisation's own. A guest in it, or
    /// a share with another organisation, is what opens it.
    fn look<'a>(&'a self, room: &'a RoomId, who: Option<&'a ChatId>) -> ChatFuture<'a, Sight> {
        Box::pin(async move {
            let by = Deadline::start();
            let audience = self.audience(room, by).await?;
            let is_shared = audience.channel.is_ext_shared || audience.channel.is_pending_ext_shared;
            let public = is_shared
                || self.accounts(&audience.members, by).await?.iter().any(|account| account.outsider);
            let Some(who) = who else { return Ok(Sight { public, ..Sight::default() }) };
            // Slack takes a deactivated account out of some channels, and leaves it in others.
            let deactivated = self.account(&who.id, by).await?.deactivated;
            let present = audience.members.contains(&who.id) && !deactivated;
            Ok(Sight { absent: !present, present, deactivated, public })
        })
    }

    fn lacks<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Ability>> {
        Box::pin(async move { inspect::lacks(self, room).await })
    }

    fn open_direct<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, Direct> {
        Box::pin(async move {
            let by = Deadline::start();
            let opened =
                self.api.read("conversations.open", &[("users", &who.id), ("return_im", "true")], by).await?;
            let mut channel: Channel = decode(&opened["channel"])?;
            if channel.user.is_none() {
                channel = self.channel(&channel.id, by).await?;
            }
            Ok(Direct {
                room: room_id(&channel.id),
                with: Vec::from_iter(channel.user.as_deref().map(chat_id)),
            })
        })
    }

    /// Slack has no replies but threads, where a notice would be overlooked, so `reply_to` is not used.
    fn send<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt> {
        Box::pin(async move {
            let (by, rendered) = (Deadline::start(), blocks::message(&outgoing.message, &outgoing.mentions)?);
            let metadata =
                json!({ "event_type": NOTICE_KIND, "event_payload": { "id": outgoing.id } }).to_string();
            let more = [
                ("metadata", &*metadata),
                ("thread_ts", outgoing.thread.as_ref().map_or("", MessageId::as_str)),
            ];
            let reply = self.write("chat.postMessage", &outgoing.room, rendered, &more, by).await?;
            let ts = reply["ts"].as_str().unwrap_or_default().to_owned();
            let echo = Posted { ts, ..decode(&reply["message"]).unwrap_or_default() };
            Ok(self.receipt(outgoing, reply["channel"].as_str().map(room_id), &echo, by).await)
        })
    }

    fn deduplicates(&self, _: Timestamp, _: Timestamp) -> bool {
        false
    }

    fn find<'a>(&'a self, outgoing: &'a Outgoing, since: Timestamp) -> ChatFuture<'a, Option<Receipt>> {
        Box::pin(async move {
            let by = Deadline::start();
            let (me, oldest) =
                (self.me(by).await?, format!("{}.000000", since.earlier(CLOCK_SKEW).as_second().max(0)));
            let mut cursor = String::new();
            for _ in 0..MAX_PAGES {
                let fields = [("oldest", &*oldest), ("limit", "200"), ("cursor", &*cursor)];
                let (page, next) =
                    self.history(&outgoing.room, outgoing.thread.as_ref(), &fields, by).await?;
                let is_it = |posted: &&Posted| {
                    posted.is_by(me) && posted.metadata["event_payload"]["id"] == outgoing.id.as_str()
                };
                if let Some(ours) = page.iter().find(is_it) {
                    return Ok(Some(self.receipt(outgoing, Some(outgoing.room.clone()), ours, by).await));
                }
                let Some(next) = next else { return Ok(None) };
                cursor = next;
            }
            Err(ChatError::HistoryUnreadable)
        })
    }

    fn edit<'a>(
        &'a self,
        room: &'a RoomId,
        id: &'a MessageId,
        message: &'a Message,
        people: &'a [ChatId],
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let rendered = blocks::message(message, people)?;
            self.write("chat.update", room, rendered, &[("ts", id.as_str())], Deadline::start())
                .await
                .map(drop)
        })
    }

    fn answer<'a>(&'a self, origin: &'a Origin, message: &'a Message) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let by = Deadline::start();
            if let Some(visit) = home::Visit::of(origin) {
                return self.show_home(visit, message, by).await;
            }
            let rendered = blocks::message(message, &[])?;
            let Some(address) = &origin.interaction else {
                let thread = [("thread_ts", origin.under.as_ref().map_or("", MessageId::as_str))];
                return self.write("chat.postMessage", &origin.room, rendered, &thread, by).await.map(drop);
            };
            // Unless it is told not to, Slack puts the answer to a press in the notice's place.
            let Rendered { text, blocks, .. } = rendered;
            let body = json!({ "response_type": "ephemeral", "replace_original": false, "text": text, "blocks": blocks });
            self.api.respond(address, &body, by).await
        })
    }
}
