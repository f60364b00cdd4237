//! Discord, through twilight. Sending needs only the REST API; the gateway is for listening.

mod access;
mod bridge;
mod controls;
mod conversation;
mod directory;
mod gateway;
mod heard;
mod inspect;
pub(super) mod markdown;
mod missed;
mod rest;
mod slash;
mod wire;

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use twilight_http::routing::Route;
use twilight_model::channel::message::MessageFlags;
use twilight_model::guild::Permissions;
use twilight_model::id::Id;
use twilight_model::id::marker::{ApplicationMarker, MessageMarker, UserMarker};

use self::access::{Access, Channel};
pub(super) use self::inspect::ADVICE;
use self::rest::{Rest, UNKNOWN_MESSAGE, decode};
use self::wire::{Posted, User, chat_id, room_id, snowflake, typed};
use super::pace::Deadline;
use super::{
    Ability, CLOCK_SKEW, Chat, ChatError, ChatFuture, DEADLINE, Direct, Effect, Heard, Incoming, Origin,
    Outgoing, Receipt, Sight,
};
use crate::clock::Time;
use crate::config::DiscordConfig;
use crate::domain::base::ids::{MessageId, NoticeId};
use crate::domain::base::message::Message;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::time::Later;

/// Discord promises "a few minutes".
const NONCE_WINDOW: SignedDuration = SignedDuration::from_mins(1);
const SNOWFLAKE_EPOCH_MS: i64 = 1_420_070_400_000;
const PAGE: u16 = 100;
const MAX_PAGES: usize = 20;

pub struct Discord {
    token: SecretString,
    rest: Arc<Rest>,
    access: Access,
    me: OnceLock<Id<UserMarker>>,
    application: OnceLock<Id<ApplicationMarker>>,
}

impl Discord {
    /// Must be called inside the runtime. It does not touch the network.
    pub fn new(config: &DiscordConfig, time: Time) -> Self {
        let rest = Arc::new(Rest::new(config, time.clone()));
        Self {
            token: config.token.clone(),
            access: Access::new(Arc::clone(&rest), time),
            rest,
            me: OnceLock::new(),
            application: OnceLock::new(),
        }
    }

    async fn ask_who_i_am(&self, by: Deadline) -> Result<Id<UserMarker>, ChatError> {
        let user: User = self.rest.get(Route::GetCurrentUser, by).await?;
        Ok(*self.me.get_or_init(|| user.id))
    }

    async fn me(&self, by: Deadline) -> Result<Id<UserMarker>, ChatError> {
        match self.me.get() {
            Some(me) => Ok(*me),
            None => self.ask_who_i_am(by).await,
        }
    }

    async fn reads_history(&self, room: &RoomId, by: Deadline) -> Result<bool, ChatError> {
        let channel = self.access.channel(&room.id, by).await?;
        self.access.allows(&channel, self.me(by).await?, Permissions::READ_MESSAGE_HISTORY, by).await
    }

    /// Discord refuses a reply from a bot that may not read history, so that goes as a plain message.
    async fn reference(&self, room: &RoomId, to: Option<&MessageId>, by: Deadline) -> Option<Value> {
        let id: Id<MessageMarker> = typed(to?.as_str()).ok()?;
        let allowed = self.reads_history(room, by).await.unwrap_or(false);
        allowed.then(|| json!({ "message_id": id, "fail_if_not_exists": false }))
    }

    async fn receipt(&self, outgoing: &Outgoing, posted: Posted, by: Deadline) -> Receipt {
        let is_its_thread = |id: &str| outgoing.thread.as_ref().is_some_and(|root| root.as_str() == id);
        let mut reached = posted.mentions;
        if let Some(id) = &posted.channel_id
            && let Ok(channel) = self.access.channel(id, by).await
            && !channel.recipients.is_empty()
        {
            reached = channel.recipients;
        }
        Receipt {
            message_id: posted.id.map(MessageId::from),
            room: posted
                .channel_id
                .map(|id| if is_its_thread(&id) { outgoing.room.clone() } else { room_id(id) }),
            reached: reached.iter().map(|user| chat_id(user.id)).collect(),
            broadcast: posted.mention_everyone || !posted.mention_roles.is_empty(),
        }
    }
}

/// A thread is a channel of its own, with its first message's id.
fn channel_of(room: &RoomId, thread: Option<&MessageId>) -> Result<u64, ChatError> {
    snowflake(thread.map_or(&room.id, MessageId::as_str))
}

/// The messages after one, or else the latest.
fn history(channel_id: u64, after: Option<u64>, limit: u16) -> Route<'static> {
    Route::GetMessages { channel_id, after, around: None, before: None, limit: Some(limit) }
}

/// It is lower than the id of any message from then on.
fn snowflake_at(time: Timestamp) -> u64 {
    let since_epoch = u64::try_from(time.as_millisecond() - SNOWFLAKE_EPOCH_MS).unwrap_or(0);
    since_epoch.saturating_mul(1 << 22).saturating_sub(1).max(1)
}

/// Every body names who may be pinged, an edit's too: without that Discord pings whoever is written.
fn body(message: &Message, mentions: &[ChatId], id: Option<&NoticeId>) -> Result<Value, ChatError> {
    let users: Vec<_> = mentions.iter().map(|who| &who.id).collect();
    let markdown::Rendered { content, components } = markdown::render(message, mentions, id)?;
    Ok(json!({
        "content": content,
        // An edit that left this out would keep the old buttons.
        "components": components,
        "allowed_mentions": { "parse": [], "users": users },
        "flags": MessageFlags::SUPPRESS_EMBEDS,
    }))
}

impl Chat for Discord {
    fn listen(
        &self,
        rooms: watch::Receiver<Vec<RoomId>>,
        events: mpsc::Sender<Incoming>,
    ) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            gateway::listen(self, rooms, events).await;
        })
    }

    /// A message in a thread comes as one in a channel of its own, whose id is that of the message
    /// that the thread is under.
    fn locate<'a>(&'a self, heard: &'a mut Heard) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let Some(root) = heard.origin.thread.take() else { return Ok(()) };
            if let Some(parent) = self.access.parent_of(root.as_str(), Deadline::start()).await? {
                (heard.origin.room, heard.origin.thread) = (room_id(parent), Some(root.clone()));
                heard.about = Some(root);
            }
            Ok(())
        })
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
        Box::pin(async move { self.ask_who_i_am(Deadline::start()).await.map(chat_id) })
    }

    fn look<'a>(&'a self, room: &'a RoomId, who: Option<&'a ChatId>) -> ChatFuture<'a, Sight> {
        Box::pin(async move {
            let by = Deadline::start();
            let channel = self.access.room(&room.id, by).await?;
            let there = match who {
                None => None,
                Some(who) if channel.recipients.is_empty() => {
                    self.access.allows(&channel, typed(&who.id)?, Permissions::empty(), by).await.ok()
                }
                Some(who) => Some(channel.recipients.iter().any(|user| chat_id(user.id) == *who)),
            };
            Ok(Sight { absent: there == Some(false), present: there == Some(true), ..Sight::default() })
        })
    }

    fn lacks<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Ability>> {
        Box::pin(async move { inspect::lacks(self, room).await })
    }

    fn open_direct<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, Direct> {
        Box::pin(async move {
            let body = json!({ "recipient_id": who.id });
            let opening =
                self.rest.call(Route::CreatePrivateChannel, Some(&body), Effect::Reads, Deadline::start());
            let channel: Channel = decode(opening.await?)?;
            let with = channel.recipients.iter().map(|user| chat_id(user.id)).collect();
            Ok(Direct { room: room_id(channel.id), with })
        })
    }

    fn send<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt> {
        Box::pin(async move {
            let by = Deadline::start();
            let mut body = body(&outgoing.message, &outgoing.mentions, Some(&outgoing.id))?;
            body["nonce"] = json!(outgoing.id);
            body["enforce_nonce"] = json!(true);
            if let Some(reference) = self.reference(&outgoing.room, outgoing.reply_to.as_ref(), by).await {
                body["message_reference"] = reference;
            }
            let route =
                Route::CreateMessage { channel_id: channel_of(&outgoing.room, outgoing.thread.as_ref())? };
            let reply = match self.rest.call(route, Some(&body), Effect::Posts, by).await {
                // An earlier attempt with this nonce arrived, and somebody has deleted it since.
                Err(failure) if failure.code == Some(UNKNOWN_MESSAGE) => Value::Null,
                reply => reply?,
            };
            let text = |key: &str| reply[key].as_str().map(str::to_owned);
            let ids_only = Posted { id: text("id"), channel_id: text("channel_id"), ..Posted::default() };
            Ok(self.receipt(outgoing, decode(reply).unwrap_or(ids_only), by).await)
        })
    }

    fn deduplicates(&self, first_attempt: Timestamp, now: Timestamp) -> bool {
        let age = now.duration_since(first_attempt);
        !age.is_negative() && age.unsigned_abs() + DEADLINE <= NONCE_WINDOW.unsigned_abs()
    }

    fn find<'a>(&'a self, outgoing: &'a Outgoing, since: Timestamp) -> ChatFuture<'a, Option<Receipt>> {
        Box::pin(async move {
            let by = Deadline::start();
            let (me, marker) = (self.me(by).await?, markdown::marker(&outgoing.id));
            let channel_id = channel_of(&outgoing.room, outgoing.thread.as_ref())?;
            let mut after = snowflake_at(since.earlier(CLOCK_SKEW));
            for _ in 0..MAX_PAGES {
                let page: Vec<Posted> = self.rest.get(history(channel_id, Some(after), PAGE), by).await?;
                let is_last = page.len() < usize::from(PAGE);
                after =
                    page.iter().filter_map(|posted| posted.id.as_ref()?.parse().ok()).fold(after, u64::max);
                if let Some(ours) =
                    page.into_iter().find(|posted| posted.is_by(me) && posted.content.ends_with(&marker))
                {
                    return Ok(Some(self.receipt(outgoing, ours, by).await));
                }
                if is_last {
                    // Without the permission, Discord answers with an empty list rather than an error.
                    self.access.forget();
                    return match self.reads_history(&outgoing.room, by).await {
                        Ok(true) => Ok(None),
                        Ok(false) | Err(ChatError::Forbidden(_) | ChatError::Rejected(_)) => break,
                        Err(error) => Err(error),
                    };
                }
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
            let route = Route::UpdateMessage {
                channel_id: channel_of(room, None)?,
                message_id: snowflake(id.as_str())?,
            };
            let body = body(message, people, None)?;
            self.rest.call(route, Some(&body), Effect::Posts, Deadline::start()).await?;
            Ok(())
        })
    }

    fn answer<'a>(&'a self, origin: &'a Origin, message: &'a Message) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let by = Deadline::start();
            let mut body = body(message, &[], None)?;
            let route = match (&origin.interaction, self.application.get()) {
                (Some(token), Some(application)) => Route::UpdateInteractionOriginal {
                    application_id: application.get(),
                    interaction_token: token.expose_secret(),
                },
                (Some(_), None) => {
                    return Err(ChatError::Rejected("the command came to another process".into()));
                }
                (None, _) => {
                    if let Some(reference) = self.reference(&origin.room, origin.under.as_ref(), by).await {
                        body["message_reference"] = reference;
                    }
                    Route::CreateMessage { channel_id: channel_of(&origin.room, origin.thread.as_ref())? }
                }
            };
            self.rest.call(route, Some(&body), Effect::Posts, by).await?;
            Ok(())
        })
    }
}
