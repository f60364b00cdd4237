//! Posting one event, after making sure that it will be encrypted if it must be, and for whom.

use futures_util::future::try_join_all;
use matrix_sdk::ruma::api::client::message::send_message_event;
use matrix_sdk::ruma::events::MessageLikeEventType;
use matrix_sdk::ruma::serde::Raw;
use matrix_sdk::ruma::{self, OwnedTransactionId, OwnedUserId};
use matrix_sdk::{Room, RoomMemberships, RoomState};
use serde_json::Value;

use super::errors::{classify, is_garbled_success, reading};
use super::session::Session;
use super::{MESSAGES, Matrix, chat_id, native_room};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Effect, Receipt};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;

/// Everything that was checked before a message is posted.
struct Cleared<'a> {
    session: &'a Session,
    /// `Some` if the message must be encrypted.
    sealed: Option<Room>,
    reached: Vec<OwnedUserId>,
}

impl Matrix {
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
            return Err(ChatError::forbidden(
                "the room is encrypted, and the keys of this token's device are not in data_dir; \
                 log in again for a token with a new device",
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

    pub(super) async fn post(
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
pub async fn reached(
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
pub fn receipt(message_id: Option<MessageId>, room: &RoomId, reached: &[OwnedUserId]) -> Receipt {
    Receipt {
        room: message_id.is_some().then(|| room.clone()),
        message_id,
        reached: reached.iter().map(chat_id).collect(),
        broadcast: false,
    }
}
