//! A provider's client for as long as one term of leading lasts.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jiff::Timestamp;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{
    Ability, Chat, ChatError, Conversation, Direct, Directory, Effect, Heard, Incoming, Listed, Member,
    Origin, Outgoing, Posting, Receipt, Sight,
};
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::Message;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::Untrusted;
use crate::locks::lock;

const ENDED: &str = "this replica no longer leads";

pub struct Fenced {
    client: Mutex<Option<Arc<dyn Directory>>>,
    ended: CancellationToken,
}

impl Fenced {
    pub fn new(client: Box<dyn Directory>) -> Self {
        Self { client: Mutex::new(Some(client.into())), ended: CancellationToken::new() }
    }

    /// Cuts off every call. The client, and with it a Matrix device, goes as the last of them returns.
    pub fn end(&self) {
        self.ended.cancel();
        lock(&self.client).take();
    }

    fn client(&self) -> Result<Arc<dyn Directory>, ChatError> {
        lock(&self.client).clone().ok_or_else(|| ChatError::Unavailable(ENDED.into()))
    }

    async fn run<T>(
        &self,
        effect: Effect,
        call: impl Future<Output = Result<T, ChatError>>,
    ) -> Result<T, ChatError> {
        tokio::select! {
            biased;
            () = self.ended.cancelled() => Err(effect.unanswered(ENDED)),
            outcome = call => outcome,
        }
    }
}

#[async_trait]
impl Chat for Fenced {
    async fn listen(&self, rooms: watch::Receiver<Vec<RoomId>>, events: mpsc::Sender<Incoming>) {
        if let Ok(client) = self.client() {
            self.ended.run_until_cancelled(client.listen(rooms, events)).await;
        }
    }

    async fn locate(&self, heard: &mut Heard) -> Result<(), ChatError> {
        self.run(Effect::Reads, self.client()?.locate(heard)).await
    }

    async fn whoami(&self) -> Result<ChatId, ChatError> {
        self.run(Effect::Reads, self.client()?.whoami()).await
    }

    async fn look(&self, room: &RoomId, who: Option<&ChatId>) -> Result<Sight, ChatError> {
        self.run(Effect::Reads, self.client()?.look(room, who)).await
    }

    async fn lacks(&self, room: &RoomId) -> Result<Vec<Ability>, ChatError> {
        self.run(Effect::Reads, self.client()?.lacks(room)).await
    }

    async fn open_direct(&self, who: &ChatId) -> Result<Direct, ChatError> {
        self.run(Effect::Reads, self.client()?.open_direct(who)).await
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<Receipt, ChatError> {
        self.run(Effect::Posts, self.client()?.send(outgoing)).await
    }

    fn deduplicates(&self, first_attempt: Timestamp, now: Timestamp) -> bool {
        self.client().is_ok_and(|client| client.deduplicates(first_attempt, now))
    }

    async fn find(&self, outgoing: &Outgoing, since: Timestamp) -> Result<Option<Receipt>, ChatError> {
        self.run(Effect::Reads, self.client()?.find(outgoing, since)).await
    }

    async fn edit(
        &self,
        room: &RoomId,
        id: &MessageId,
        message: &Message,
        people: &[ChatId],
    ) -> Result<(), ChatError> {
        self.run(Effect::Posts, self.client()?.edit(room, id, message, people)).await
    }

    async fn answer(&self, origin: &Origin, message: &Message) -> Result<(), ChatError> {
        if origin.flooded && origin.interaction.is_none() {
            return Ok(());
        }
        self.run(Effect::Posts, self.client()?.answer(origin, message)).await
    }
}

#[async_trait]
impl Conversation for Fenced {
    async fn recent(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        limit: u8,
    ) -> Result<Vec<Posting>, ChatError> {
        self.run(Effect::Reads, self.client()?.recent(room, thread, limit)).await
    }

    async fn react(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        to: &MessageId,
        emoji: &str,
    ) -> Result<(), ChatError> {
        self.run(Effect::Posts, self.client()?.react(room, thread, to, emoji)).await
    }

    async fn open_thread(&self, room: &RoomId, root: &MessageId, name: &Untrusted) -> Result<(), ChatError> {
        self.run(Effect::Reads, self.client()?.open_thread(room, root, name)).await
    }

    async fn server_of(&self, room: &RoomId) -> Result<Option<String>, ChatError> {
        self.run(Effect::Reads, self.client()?.server_of(room)).await
    }
}

#[async_trait]
impl Directory for Fenced {
    async fn rooms(&self) -> Result<Vec<Listed>, ChatError> {
        self.run(Effect::Reads, self.client()?.rooms()).await
    }

    async fn join(&self, room: &str) -> Result<Listed, ChatError> {
        self.run(Effect::Reads, self.client()?.join(room)).await
    }

    async fn accept(&self, room: &RoomId) -> Result<(), ChatError> {
        self.run(Effect::Reads, self.client()?.accept(room)).await
    }

    async fn members(&self, room: &RoomId) -> Result<Vec<Member>, ChatError> {
        self.run(Effect::Reads, self.client()?.members(room)).await
    }
}
