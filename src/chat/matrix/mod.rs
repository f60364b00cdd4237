//! Matrix, through matrix-sdk, with end-to-end encryption.

mod content;
mod conversation;
mod directory;
mod errors;
mod heard;
mod history;
mod inspect;
mod joining;
mod pills;
mod rooms;
mod session;
mod signing;
mod sync;
mod timeline;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use matrix_sdk::ruma::api::client::message::send_message_event;
use matrix_sdk::ruma::events::MessageLikeEventType;
use matrix_sdk::ruma::serde::Raw;
use matrix_sdk::ruma::{self, OwnedRoomId, OwnedTransactionId, OwnedUserId, TransactionId, UserId};
use matrix_sdk::{Room, RoomMemberships, RoomState};
use serde_json::{Value, json};
use tokio::sync::{Mutex, Notify, OnceCell, mpsc, watch};

use self::errors::{classify, is_garbled_success, not_in_room, reading};
pub(super) use self::inspect::ADVICE;
use self::session::Session;
use super::pace::{Deadline, Holds};
use super::{Ability, Chat, ChatError, Direct, Effect, Heard, Incoming, Origin, Outgoing, Receipt, Sight};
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

/// Everything that was checked before a message is posted.
struct Cleared<'a> {
    session: &'a Session,
    /// `Some` if the message must be encrypted.
    sealed: Option<Room>,
    reached: Vec<OwnedUserId>,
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

    /// Waits until a sync has succeeded and `found` gives something.
    async fn after_sync<T>(&self, found: impl Fn() -> Option<T>) -> T {
        let mut synced = self.synced.subscribe();
        loop {
            if !*synced.borrow_and_update() {
                self.sync_wanted.notify_one();
            } else if let Some(value) = found() {
                return value;
            }
            synced.changed().await.ok();
        }
    }

    async fn clear(&self, room: &ruma::RoomId, mentions: &[OwnedUserId]) -> Result<Cleared<'_>, ChatError> {
        let session = self.writable_session().await?;
        if session.sync_token().await?.is_none() {
            // An answer that arrived with the very first sync would be taken for history.
            self.after_sync(|| Some(())).await;
        }
        session.enter(room).await?;
        let reached = reached(session, room, mentions).await?;
        // Asked last, to leave the least time in which encryption could be switched on unseen.
        let sealed = match session.is_encrypted(room).await? {
            true => {
                // Somebody who is invited to their direct conversation reads it when they join.
                let invited = session.partner(room).filter(|partner| !reached.contains(partner));
                let readers: Vec<_> = reached.iter().cloned().chain(invited).collect();
                Some(self.ready_to_encrypt(session, room, &readers).await?)
            }
            false => None,
        };
        Ok(Cleared { session, sealed, reached })
    }

    /// Makes sure that every device of `readers` will get the key, even one newer than our last sync.
    async fn ready_to_encrypt(
        &self,
        session: &Session,
        id: &ruma::RoomId,
        readers: &[OwnedUserId],
    ) -> Result<Room, ChatError> {
        if !session.owns_device {
            return Err(ChatError::Forbidden(
                "the room is encrypted, and the keys of this token's device are not in data_dir; \
                 log in again for a token with a new device"
                    .into(),
            ));
        }
        session.require_joined(id).await?;
        let is_ready =
            |room: &Room| room.state() == RoomState::Joined && room.encryption_state().is_encrypted();
        let room = self.after_sync(|| session.client.get_room(id).filter(is_ready)).await;
        let known = session.client.state_store().get_user_ids(id, RoomMemberships::ACTIVE).await;
        let known = known.map_err(reading)?;
        if readers.iter().any(|reader| !known.contains(reader)) {
            room.mark_members_missing();
        }
        room.sync_members().await.map_err(reading)?;
        for reader in readers {
            session.client.encryption().request_user_identity(reader).await.map_err(reading)?;
        }
        Ok(room)
    }

    async fn post(
        &self,
        room: &RoomId,
        mentions: &[OwnedUserId],
        transaction: OwnedTransactionId,
        content: Value,
    ) -> Result<Receipt, ChatError> {
        let (id, by) = (native_room(room)?, Deadline::start());
        let Cleared { session, sealed, reached } =
            self.stage(MESSAGES, by, Effect::Reads, self.clear(&id, mentions)).await?;
        let posting = async {
            let content = Raw::new(&content).map_err(reading)?.cast_unchecked();
            let sent = match &sealed {
                Some(room) => {
                    let sending = room.send_raw("m.room.message", content).with_transaction_id(&transaction);
                    sending.await.map(|sent| sent.response)
                }
                None => {
                    let kind = MessageLikeEventType::RoomMessage;
                    let request = send_message_event::v3::Request::new_raw(id, transaction, kind, content);
                    session.client.send(request).await.map_err(Into::into)
                }
            };
            match sent {
                Ok(sent) => Ok(Some(sent.event_id.as_str().into())),
                // When encrypting, that reply may have been to a request for keys instead.
                Err(error) if is_garbled_success(&error) && sealed.is_none() => Ok(None),
                Err(error) => Err(classify(&error, Effect::Posts)),
            }
        };
        let message_id = self.stage(MESSAGES, by, Effect::Posts, posting).await?;
        self.holds.relax(MESSAGES);
        Ok(receipt(message_id, room, &reached))
    }
}

/// Those of `mentions`, and a direct conversation's recipient, whom a message in `room` reaches.
async fn reached(
    session: &Session,
    room: &ruma::RoomId,
    mentions: &[OwnedUserId],
) -> Result<Vec<OwnedUserId>, ChatError> {
    let mut meant = mentions.to_vec();
    meant.extend(session.partner(room).filter(|partner| !mentions.contains(partner)));
    let there = try_join_all(meant.iter().map(|who| session.reaches(room, who))).await?;
    Ok(meant.into_iter().zip(there).filter_map(|(who, there)| there.then_some(who)).collect())
}

/// A homeserver's reply names no room: an event can only be in the one that it was sent to.
fn receipt(message_id: Option<MessageId>, room: &RoomId, reached: &[OwnedUserId]) -> Receipt {
    Receipt {
        room: message_id.is_some().then(|| room.clone()),
        message_id,
        reached: reached.iter().map(chat_id).collect(),
        broadcast: false,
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

#[async_trait]
impl Chat for Matrix {
    async fn listen(&self, rooms: watch::Receiver<Vec<RoomId>>, events: mpsc::Sender<Incoming>) {
        if self.data_dir.is_some() {
            tokio::join!(sync::run(self, &events), joining::run(self, rooms), signing::run(self));
        }
    }

    /// Private things are said in a direct conversation, so one that has gained a member is none.
    async fn locate(&self, heard: &mut Heard) -> Result<(), ChatError> {
        let (session, room) = (self.session().await?, native_room(&heard.origin.room)?);
        let Some(partner) = session.partner(&room).filter(|partner| *partner == heard.sender.id) else {
            return Ok(());
        };
        let alone =
            Deadline::start().run(Effect::Reads, Box::pin(session.is_private_with(&room, &partner))).await;
        heard.origin.direct = alone == Ok(true);
        // If it cannot be told, a command is obeyed, and answered as if others could read along.
        heard.addressed |= alone != Ok(false);
        alone.map(drop)
    }

    async fn whoami(&self) -> Result<ChatId, ChatError> {
        self.read(async {
            Ok(chat_id(self.session().await?.client.whoami().await.map_err(reading)?.user_id))
        })
        .await
    }

    async fn look(&self, room: &RoomId, who: Option<&ChatId>) -> Result<Sight, ChatError> {
        let (room, who) = (native_room(room)?, who.map(native_user).transpose()?);
        self.read(async {
            let session = self.session().await?;
            if self.data_dir.is_some() {
                session.enter(&room).await?;
            }
            session.look(&room, who.as_deref()).await
        })
        .await
    }

    async fn lacks(&self, room: &RoomId) -> Result<Vec<Ability>, ChatError> {
        let room = native_room(room)?;
        self.read(async { self.session().await?.lacks(&room).await }).await
    }

    async fn open_direct(&self, who: &ChatId) -> Result<Direct, ChatError> {
        let who = native_user(who)?;
        let opening = async {
            let _alone = self.opening.lock().await;
            self.writable_session().await?.open_direct(&who).await
        };
        let (room, with) = self.stage(NEW_ROOMS, Deadline::start(), Effect::Reads, opening).await?;
        Ok(Direct { room: room_id(&room), with: with.iter().map(chat_id).collect() })
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<Receipt, ChatError> {
        let mentions = native_users(&outgoing.mentions)?;
        let content = content::message(&outgoing.message, &mentions)?;
        let mut content = content::replying(content, outgoing.reply_to.as_ref());
        if let Some(root) = &outgoing.thread {
            content["m.relates_to"] = json!({ "rel_type": "m.thread", "event_id": root, "is_falling_back": true, "m.in_reply_to": { "event_id": root } });
        }
        content[content::NOTICE_KEY] = json!(outgoing.id);
        self.post(&outgoing.room, &mentions, outgoing.id.as_str().into(), content).await
    }

    fn deduplicates(&self, first_attempt: Timestamp, now: Timestamp) -> bool {
        first_attempt >= self.made_at && now.duration_since(first_attempt) < TRANSACTION_WINDOW
    }

    async fn find(&self, outgoing: &Outgoing, since: Timestamp) -> Result<Option<Receipt>, ChatError> {
        let (id, mentions) = (native_room(&outgoing.room)?, native_users(&outgoing.mentions)?);
        self.read(async {
            let session = self.writable_session().await?;
            session.enter(&id).await?;
            let room = session.client.get_room(&id).ok_or_else(not_in_room)?;
            let Some(found) = history::find(&room, &outgoing.id, since).await? else { return Ok(None) };
            Ok(Some(receipt(Some(found), &outgoing.room, &reached(session, &id, &mentions).await?)))
        })
        .await
    }

    async fn edit(
        &self,
        room: &RoomId,
        id: &MessageId,
        message: &Message,
        people: &[ChatId],
    ) -> Result<(), ChatError> {
        self.post(room, &[], TransactionId::new(), content::edit(id, message, &native_users(people)?)?)
            .await
            .map(drop)
    }

    async fn answer(&self, origin: &Origin, message: &Message) -> Result<(), ChatError> {
        let content = content::replying(content::message(message, &[])?, origin.under.as_ref());
        self.post(&origin.room, &[], TransactionId::new(), content).await.map(drop)
    }
}
