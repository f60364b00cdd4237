//! Matrix, through matrix-sdk, with end-to-end encryption.

pub(super) mod content;
mod conversation;
mod directory;
mod errors;
mod heard;
mod history;
mod inspect;
mod joining;
mod pills;
mod posting;
mod rooms;
mod session;
mod signing;
mod sync;
mod timeline;

use std::path::{Path, PathBuf};

use futures_util::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use matrix_sdk::ruma::{self, OwnedRoomId, OwnedUserId, TransactionId, UserId};
use serde_json::json;
use tokio::sync::{Mutex, Notify, OnceCell, mpsc, watch};

use self::errors::{not_in_room, reading};
pub(super) use self::inspect::ADVICE;
use self::posting::{reached, receipt};
use self::session::Session;
use super::pace::{Deadline, Holds};
use super::{
    Ability, Chat, ChatError, ChatFuture, Direct, Effect, Heard, Incoming, Origin, Outgoing, Receipt, Sight,
};
use crate::clock::Time;
use crate::config::MatrixConfig;
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::Message;
use crate::domain::base::provider::{ChatId, Provider, RoomId};

/// Synapse remembers a transaction for a day, but the specification promises no duration.
const TRANSACTION_WINDOW: SignedDuration = SignedDuration::from_hours(1);

/// Homeservers limit an account's messages as a whole, and its new rooms apart from them.
const MESSAGES: &str = "messages";
const NEW_ROOMS: &str = "new rooms";
const JOINS: &str = "joins";

pub struct Matrix {
    config: MatrixConfig,
    /// `None` when only inspecting.
    data_dir: Option<PathBuf>,
    /// Transactions belong to a device, and an earlier process may have had another.
    made_at: Timestamp,
    time: Time,
    holds: Holds,
    session: OnceCell<Session>,
    /// Whether the latest sync succeeded. It is set again after each one.
    synced: watch::Sender<bool>,
    /// Cuts the listener's pause short, for a send that is waiting on it.
    sync_wanted: Notify,
    /// Keeps two callers from each opening a conversation with the same person.
    opening: Mutex<()>,
}

impl Matrix {
    /// Without `data_dir` it has no key store, and can only look. Sending needs [`Chat::listen`] to
    /// be running.
    pub(super) fn new(config: &MatrixConfig, data_dir: Option<&Path>, time: Time) -> Self {
        Self {
            config: config.clone(),
            data_dir: data_dir.map(Path::to_owned),
            made_at: time.now(),
            holds: Holds::new(time.clone()),
            time,
            session: OnceCell::new(),
            synced: watch::Sender::new(false),
            sync_wanted: Notify::new(),
            opening: Mutex::new(()),
        }
    }

    async fn session(&self) -> Result<&Session, ChatError> {
        self.session.get_or_try_init(|| Box::pin(Session::open(&self.config, self.data_dir.as_deref()))).await
    }

    async fn writable_session(&self) -> Result<&Session, ChatError> {
        match self.data_dir {
            Some(_) => self.session().await,
            None => Err(ChatError::Rejected("this connection is only for inspecting".into())),
        }
    }

    /// Runs one stage of a call, unless a rate limit is being waited out, and notes a new limit.
    async fn stage<T>(
        &self,
        scope: &str,
        by: Deadline,
        effect: Effect,
        work: impl Future<Output = Result<T, ChatError>>,
    ) -> Result<T, ChatError> {
        self.holds.check(scope)?;
        match by.run(effect, Box::pin(work)).await {
            Err(ChatError::RateLimited(wait)) => {
                Err(self.holds.impose(scope, (!wait.is_zero()).then_some(wait)))
            }
            outcome => outcome,
        }
    }

    async fn read<T>(&self, work: impl Future<Output = Result<T, ChatError>>) -> Result<T, ChatError> {
        self.stage(MESSAGES, Deadline::start(), Effect::Reads, work).await
    }
}

fn chat_id(user: impl AsRef<str>) -> ChatId {
    ChatId { provider: Provider::Matrix, id: user.as_ref().to_owned() }
}

fn room_id(room: &ruma::RoomId) -> RoomId {
    RoomId { provider: Provider::Matrix, id: room.to_string() }
}

fn native_room(room: &RoomId) -> Result<OwnedRoomId, ChatError> {
    room.id.parse().map_err(|_| ChatError::Rejected("that is not a Matrix room id".into()))
}

fn native_user(who: &ChatId) -> Result<OwnedUserId, ChatError> {
    UserId::parse(&who.id).map_err(|_| ChatError::Rejected("that is not a Matrix user id".into()))
}

fn native_users(mentions: &[ChatId]) -> Result<Vec<OwnedUserId>, ChatError> {
    mentions.iter().map(native_user).collect()
}

impl Chat for Matrix {
    fn listen(
        &self,
        rooms: watch::Receiver<Vec<RoomId>>,
        events: mpsc::Sender<Incoming>,
    ) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            if self.data_dir.is_some() {
                tokio::join!(sync::run(self, &events), joining::run(self, rooms), signing::run(self));
            }
        })
    }

    /// Private things are said in a direct conversation, so one that has gained a member is none.
    fn locate<'a>(&'a self, heard: &'a mut Heard) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let (session, room) = (self.session().await?, native_room(&heard.origin.room)?);
            let Some(partner) = session.partner(&room).filter(|partner| *partner == heard.sender.id) else {
                return Ok(());
            };
            let alone = Deadline::start()
                .run(Effect::Reads, Box::pin(session.is_private_with(&room, &partner)))
                .await;
            heard.origin.direct = alone == Ok(true);
            // If it cannot be told, a command is obeyed, and answered as if others could read along.
            heard.addressed |= alone != Ok(false);
            alone.map(drop)
        })
    }

    fn whoami(&self) -> ChatFuture<'_, ChatId> {
        Box::pin(async move {
            self.read(async {
                Ok(chat_id(self.session().await?.client.whoami().await.map_err(reading)?.user_id))
            })
            .await
        })
    }

    fn look<'a>(&'a self, room: &'a RoomId, who: Option<&'a ChatId>) -> ChatFuture<'a, Sight> {
        Box::pin(async move {
            let (room, who) = (native_room(room)?, who.map(native_user).transpose()?);
            self.read(async {
                let session = self.session().await?;
                if self.data_dir.is_some() {
                    session.enter(&room).await?;
                }
                session.look(&room, who.as_deref()).await
            })
            .await
        })
    }

    fn lacks<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Ability>> {
        Box::pin(async move {
            let room = native_room(room)?;
            self.read(async { self.session().await?.lacks(&room).await }).await
        })
    }

    fn open_direct<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, Direct> {
        Box::pin(async move {
            let who = native_user(who)?;
            let opening = async {
                let _alone = self.opening.lock().await;
                self.writable_session().await?.open_direct(&who).await
            };
            let (room, with) = self.stage(NEW_ROOMS, Deadline::start(), Effect::Reads, opening).await?;
            Ok(Direct { room: room_id(&room), with: with.iter().map(chat_id).collect() })
        })
    }

    fn send<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt> {
        Box::pin(async move {
            let mentions = native_users(&outgoing.mentions)?;
            let content = content::message(&outgoing.message, &mentions)?;
            let mut content = content::replying(content, outgoing.reply_to.as_ref());
            if let Some(root) = &outgoing.thread {
                content["m.relates_to"] = json!({ "rel_type": "m.thread", "event_id": root, "is_falling_back": true, "m.in_reply_to": { "event_id": root } });
            }
            content[content::NOTICE_KEY] = json!(outgoing.id);
            self.post(&outgoing.room, &mentions, outgoing.id.as_str().into(), content).await
        })
    }

    fn deduplicates(&self, first_attempt: Timestamp, now: Timestamp) -> bool {
        first_attempt >= self.made_at && now.duration_since(first_attempt) < TRANSACTION_WINDOW
    }

    fn find<'a>(&'a self, outgoing: &'a Outgoing, since: Timestamp) -> ChatFuture<'a, Option<Receipt>> {
        Box::pin(async move {
            let (id, mentions) = (native_room(&outgoing.room)?, native_users(&outgoing.mentions)?);
            self.read(async {
                let session = self.writable_session().await?;
                session.enter(&id).await?;
                let room = session.client.get_room(&id).ok_or_else(not_in_room)?;
                let Some(found) = history::find(&room, &outgoing.id, since).await? else { return Ok(None) };
                Ok(Some(receipt(Some(found), &outgoing.room, &reached(session, &id, &mentions).await?)))
            })
            .await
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
            self.post(room, &[], TransactionId::new(), content::edit(id, message, &native_users(people)?)?)
                .await
                .map(drop)
        })
    }

    fn answer<'a>(&'a self, origin: &'a Origin, message: &'a Message) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let content = content::replying(content::message(message, &[])?, origin.under.as_ref());
            self.post(&origin.room, &[], TransactionId::new(), content).await.map(drop)
        })
    }
}
