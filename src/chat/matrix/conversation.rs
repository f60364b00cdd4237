//! Reading a room back, and reacting in it.

use jiff::Timestamp;
use matrix_sdk::room::{IncludeRelations, MessagesOptions, RelationsOptions};
use matrix_sdk::ruma::api::client::message::send_message_event;
use matrix_sdk::ruma::api::error::ErrorKind;
use matrix_sdk::ruma::events::MessageLikeEventType;
use matrix_sdk::ruma::events::relation::RelationType;
use matrix_sdk::ruma::serde::Raw;
use matrix_sdk::ruma::{EventId, TransactionId};
use serde_json::json;

use super::errors::{classify, not_in_room, reading};
use super::heard::Wire;
use super::{MESSAGES, Matrix, history, native_room};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, ChatFuture, Conversation, Effect, Posting};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

/// Edits are messages too, and are left out after they have been read.
const READ_AHEAD: u32 = 3;

impl Conversation for Matrix {
    fn recent<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        limit: u8,
    ) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move {
            let (id, wanted) = (native_room(room)?, (u32::from(limit) * READ_AHEAD).into());
            let root =
                thread.map(|root| EventId::parse(root.as_str()).map_err(|_| no_message())).transpose()?;
            let events = self.read(async {
                let session = self.writable_session().await?;
                session.enter(&id).await?;
                let joined = session.client.get_room(&id).ok_or_else(not_in_room)?;
                let Some(root) = root else {
                    let mut options = MessagesOptions::backward();
                    options.limit = wanted;
                    options.filter.types = Some(vec!["m.room.message".into(), "m.room.encrypted".into()]);
                    return Ok(joined.messages(options).await.map_err(reading)?.chunk);
                };
                let include_relations = IncludeRelations::RelationsOfType(RelationType::Thread);
                let options =
                    RelationsOptions { limit: Some(wanted), include_relations, ..Default::default() };
                let mut events = joined.relations(root.clone(), options).await.map_err(reading)?.chunk;
                events.push(joined.event(&root, None).await.map_err(reading)?);
                Ok(events)
            });
            let events = events.await?;
            let events: Vec<_> = events.iter().map(Wire::of).collect();
            let mut postings: Vec<_> =
                events.iter().filter_map(|event| event.posting(room, &events)).take(limit.into()).collect();
            postings.reverse();
            Ok(postings)
        })
    }

    fn own_since<'a>(&'a self, room: &'a RoomId, since: Timestamp) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move {
            let id = native_room(room)?;
            let events = self.read(async {
                let session = self.writable_session().await?;
                session.enter(&id).await?;
                history::own_since(&session.client.get_room(&id).ok_or_else(not_in_room)?, since).await
            });
            let events = events.await?;
            Ok(events.iter().filter_map(|event| event.posting(room, &events)).collect())
        })
    }

    /// Matrix encrypts no reaction, since the server must read it to count it.
    fn react<'a>(
        &'a self,
        room: &'a RoomId,
        _: Option<&'a MessageId>,
        to: &'a MessageId,
        emoji: &'a str,
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let (id, target) = (native_room(room)?, EventId::parse(to.as_str()).map_err(|_| no_message())?);
            let content =
                json!({ "m.relates_to": { "rel_type": "m.annotation", "event_id": target, "key": emoji } });
            let reacting = async {
                let (kind, content) =
                    (MessageLikeEventType::Reaction, Raw::new(&content).map_err(reading)?.cast_unchecked());
                let request =
                    send_message_event::v3::Request::new_raw(id, TransactionId::new(), kind, content);
                match self.writable_session().await?.client.send(request).await {
                    Err(error) if error.client_api_error_kind() != Some(&ErrorKind::DuplicateAnnotation) => {
                        Err(classify(&error.into(), Effect::Posts))
                    }
                    _ => Ok(()),
                }
            };
            self.stage(MESSAGES, Deadline::start(), Effect::Posts, reacting).await
        })
    }

    /// Its first reply makes one.
    fn open_thread<'a>(&'a self, _: &'a RoomId, _: &'a MessageId, _: &'a Untrusted) -> ChatFuture<'a, ()> {
        Box::pin(async move { Ok(()) })
    }

    fn server_of<'a>(&'a self, _: &'a RoomId) -> ChatFuture<'a, Option<String>> {
        Box::pin(async move { Ok(None) })
    }
}

fn no_message() -> ChatError {
    ChatError::Rejected("that is not a Matrix event id".into())
}
