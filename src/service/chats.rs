//! The connections to chat, which one replica holds at a time.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedMutexGuard, mpsc};

use super::context::Context;
use super::{Error, Service};
use crate::chat::{Ability, ChatError, Directory, Discord, Event, Matrix, Sight};
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::locks::{Locks, lock};
use crate::store::{Changes, Queue};

pub struct Chats {
    providers: BTreeMap<Provider, Box<dyn Directory>>,
    /// What each listener last said of its connection.
    pub(super) links: Mutex<BTreeMap<Provider, Result<(), ChatError>>>,
    /// By idempotency key, or by whatever else two callers must not change at once.
    pub(super) calls: Locks<String>,
    rooms: Locks<RoomId>,
}

impl Chats {
    pub(super) fn on(&self, provider: Provider) -> Result<&dyn Directory, ChatError> {
        let chat = self.providers.get(&provider).map(Box::as_ref);
        chat.ok_or_else(|| ChatError::Rejected(format!("{provider} is not configured")))
    }

    /// Calls to one room take turns. So a room that hangs holds up only itself, and a quick reply to
    /// a notice is not looked at before the notice's receipt is stored.
    pub(super) async fn turn_in(&self, room: &RoomId) -> OwnedMutexGuard<()> {
        self.rooms.lock(room).await
    }

    pub(super) async fn look(&self, room: &RoomId, who: Option<&ChatId>) -> Result<Sight, ChatError> {
        let _turn = self.turn_in(room).await;
        self.on(room.provider)?.look(room, who).await
    }

    pub(super) async fn may_post_in(&self, room: &RoomId) -> Result<bool, ChatError> {
        self.look(room, None).await?;
        Ok(!self.on(room.provider)?.lacks(room).await?.contains(&Ability::Post))
    }

    /// `None` if the provider's conversation is with anybody else, or with anybody besides.
    pub(super) async fn direct(&self, with: &ChatId) -> Result<Option<RoomId>, ChatError> {
        let direct = self.on(with.provider)?.open_direct(with).await?;
        Ok((direct.with == [with.clone()]).then_some(direct.room))
    }
}

impl Context {
    /// Raises or ends the alerts that a call to `room` proves or disproves.
    pub(super) fn note_health(&self, changes: &mut Changes, room: &RoomId, error: Option<&ChatError>) {
        match (error, self.map.room(room)) {
            (None, _) => self.heal(changes, |alert| match alert {
                Alert::Room { room: alerted, .. } => alerted == room,
                Alert::Provider { provider, .. } => *provider == room.provider,
                _ => false,
            }),
            (Some(error @ ChatError::Unauthorized), _) => {
                self.raise(changes, &Alert::Provider { provider: room.provider, cause: error.cause() });
            }
            (Some(error @ ChatError::Forbidden(_)), Some(known)) => {
                let (room, name) = (room.clone(), known.name.clone());
                self.raise(changes, &Alert::Room { room, name, cause: error.cause() });
            }
            _ => {}
        }
    }
}

impl Service {
    /// Makes this the replica that talks to chat, until [`disconnect`](Self::disconnect).
    pub fn connect(&self) -> Arc<Chats> {
        let (config, time) = (&self.config, || self.time.clone());
        let mut providers: BTreeMap<_, Box<dyn Directory>> = BTreeMap::new();
        if let Some(matrix) = &config.matrix {
            providers.insert(Provider::Matrix, Box::new(Matrix::new(matrix, &config.data_dir, time())));
        }
        if let Some(discord) = &config.discord {
            providers.insert(Provider::Discord, Box::new(Discord::new(discord, time())));
        }
        let chats =
            Chats { providers, links: Mutex::default(), calls: Locks::default(), rooms: Locks::default() };
        let chats = Arc::clone(lock(&self.chats).insert(Arc::new(chats)));
        self.store.ring(Queue::Deliver);
        chats
    }

    pub fn disconnect(&self) {
        *lock(&self.chats) = None;
    }

    pub fn leads(&self) -> bool {
        lock(&self.chats).is_some()
    }

    pub(super) fn chats(&self) -> Result<Arc<Chats>, Error> {
        lock(&self.chats).clone().ok_or(Error::NotLeading)
    }

    /// Runs until it is dropped.
    pub async fn listen(&self, chats: &Chats, provider: Provider, events: mpsc::Sender<Event>) {
        if let Ok(chat) = chats.on(provider) {
            chat.listen(self.rooms.subscribe(), events).await;
        }
    }

    pub async fn hear(&self, chats: &Chats, provider: Provider, event: Event) -> Result<(), Error> {
        let context = self.context().await?;
        let mut changes = self.changes();
        match event {
            Event::Heard(heard) => return self.heard(chats, &context, &heard).await,
            Event::Posted(post) => {
                self.wake_mentioned(&context.map, &post).await?;
                return self.saw_post(&context.map, post).await;
            }
            Event::Member { room, member, joined } => {
                return self.member_changed(&context.map, &room, member, joined).await;
            }
            Event::Membership(id) => {
                let Some(room) = context.map.room(&id) else { return Ok(()) };
                match chats.look(&id, None).await {
                    Ok(sight) => self.room_changed(chats, &context.map, room, sight.public).await?,
                    Err(error) => context.note_health(&mut changes, &id, Some(&error)),
                }
            }
            Event::Connection(state) => {
                lock(&chats.links).insert(provider, state.clone());
                match state {
                    Ok(()) => {
                        tracing::info!(%provider, "listening");
                        let was_down = |it: &Alert| matches!(it, Alert::Provider { provider: down, .. } if *down == provider);
                        context.heal(&mut changes, was_down);
                    }
                    Err(error) => {
                        tracing::warn!(%provider, %error, "replies and commands cannot be heard");
                        if error == ChatError::Unauthorized {
                            context.raise(&mut changes, &Alert::Provider { provider, cause: error.cause() });
                        }
                        return Ok(self.store.commit(changes).await?);
                    }
                }
            }
        }
        self.store.commit(changes).await?;
        self.try_again().await
    }
}
