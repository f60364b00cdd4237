//! A provider's client for as long as one term of leading lasts.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{
    Ability, Chat, ChatError, ChatFuture, Conversation, Direct, Directory, Effect, Heard, Incoming, Listed,
    Member, Origin, Outgoing, Posting, Profile, Receipt, Sight,
};
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::Message;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::Untrusted;
use crate::locks::lock;
use crate::metrics::Meter;

const ENDED: &str = "this replica no longer leads";

pub struct Fenced {
    client: Mutex<Option<Arc<dyn Directory>>>,
    ended: CancellationToken,
    meter: Meter,
}

impl Fenced {
    pub fn new(client: Box<dyn Directory>, meter: Meter) -> Self {
        Self { client: Mutex::new(Some(client.into())), ended: CancellationToken::new(), meter }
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
        let began = Instant::now();
        tokio::select! {
            biased;
            () = self.ended.cancelled() => Err(effect.unanswered(ENDED)),
            outcome = call => {
                self.meter.note(began, outcome.as_ref().err().map(ChatError::cause));
                outcome
            }
        }
    }
}

impl Chat for Fenced {
    fn listen(
        &self,
        rooms: watch::Receiver<Vec<RoomId>>,
        events: mpsc::Sender<Incoming>,
    ) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            if let Ok(client) = self.client() {
                self.ended.run_until_cancelled(client.listen(rooms, events)).await;
            }
        })
    }

    fn locate<'a>(&'a self, heard: &'a mut Heard) -> ChatFuture<'a, ()> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.locate(heard)).await })
    }

    fn deafness(&self) -> Option<ChatError> {
        self.client().ok()?.deafness()
    }

    fn missed<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        since: Timestamp,
    ) -> ChatFuture<'a, Vec<Heard>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.missed(room, thread, since)).await })
    }

    fn whoami(&self) -> ChatFuture<'_, ChatId> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.whoami()).await })
    }

    fn look<'a>(&'a self, room: &'a RoomId, who: Option<&'a ChatId>) -> ChatFuture<'a, Sight> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.look(room, who)).await })
    }

    fn lacks<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Ability>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.lacks(room)).await })
    }

    fn open_direct<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, Direct> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.open_direct(who)).await })
    }

    fn send<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt> {
        Box::pin(async move { self.run(Effect::Posts, self.client()?.send(outgoing)).await })
    }

    fn deduplicates(&self, first_attempt: Timestamp, now: Timestamp) -> bool {
        self.client().is_ok_and(|client| client.deduplicates(first_attempt, now))
    }

    fn find<'a>(&'a self, outgoing: &'a Outgoing, since: Timestamp) -> ChatFuture<'a, Option<Receipt>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.find(outgoing, since)).await })
    }

    fn edit<'a>(
        &'a self,
        room: &'a RoomId,
        id: &'a MessageId,
        message: &'a Message,
        people: &'a [ChatId],
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move { self.run(Effect::Posts, self.client()?.edit(room, id, message, people)).await })
    }

    fn answer<'a>(&'a self, origin: &'a Origin, message: &'a Message) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            if origin.flooded && origin.interaction.is_none() {
                return Ok(());
            }
            self.run(Effect::Posts, self.client()?.answer(origin, message)).await
        })
    }
}

impl Conversation for Fenced {
    fn recent<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        limit: u8,
    ) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.recent(room, thread, limit)).await })
    }

    fn own_since<'a>(&'a self, room: &'a RoomId, since: Timestamp) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.own_since(room, since)).await })
    }

    fn react<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        to: &'a MessageId,
        emoji: &'a str,
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move { self.run(Effect::Posts, self.client()?.react(room, thread, to, emoji)).await })
    }

    fn open_thread<'a>(
        &'a self,
        room: &'a RoomId,
        root: &'a MessageId,
        name: &'a Untrusted,
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.open_thread(room, root, name)).await })
    }

    fn server_of<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Option<String>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.server_of(room)).await })
    }
}

impl Directory for Fenced {
    fn rooms(&self) -> ChatFuture<'_, Vec<Listed>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.rooms()).await })
    }

    fn join<'a>(&'a self, room: &'a str) -> ChatFuture<'a, Listed> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.join(room)).await })
    }

    fn accept<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, ()> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.accept(room)).await })
    }

    fn is_guest<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, bool> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.is_guest(who)).await })
    }

    fn profiles<'a>(&'a self, ids: &'a [ChatId]) -> ChatFuture<'a, Vec<Profile>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.profiles(ids)).await })
    }

    fn members<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Member>> {
        Box::pin(async move { self.run(Effect::Reads, self.client()?.members(room)).await })
    }
}
