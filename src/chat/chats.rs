//! The connections to chat, which one replica holds at a time.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tokio::sync::{OwnedMutexGuard, mpsc, watch};

use super::allowance::{Allowances, Favour};
use super::fence::Fenced;
use super::gap::Gaps;
use super::registry::{self, Ailment, Purpose};
use super::{Ability, Chat, ChatError, Directory, Incoming, Sight};
use crate::clock::Time;
use crate::config::ChatConfig;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::locks::{Locks, lock};
use crate::metrics::Metrics;

pub struct Chats {
    providers: BTreeMap<Provider, Fenced>,
    /// What each listener last said of its connection.
    pub links: Mutex<BTreeMap<Provider, Result<(), ChatError>>>,
    pub gaps: Gaps,
    /// By idempotency key, or by whatever else two callers must not change at once.
    pub calls: Locks<String>,
    rooms: Locks<RoomId>,
    allowances: Mutex<Allowances>,
    time: Time,
}

impl Chats {
    pub fn new(config: &ChatConfig, time: &Time, metrics: &Metrics) -> Self {
        let providers = registry::clients(config, Purpose::Serve, time);
        let providers = providers
            .into_iter()
            .map(|(provider, client)| (provider, Fenced::new(client, metrics.meter(provider))))
            .collect();
        Self {
            providers,
            links: Mutex::default(),
            gaps: Gaps::default(),
            calls: Locks::default(),
            rooms: Locks::default(),
            allowances: Mutex::default(),
            time: time.clone(),
        }
    }

    /// Cuts off every call that is under way, refuses any later one, and lets go of the clients.
    pub fn end(&self) {
        self.providers.values().for_each(Fenced::end);
    }

    /// Whether `who` may have the bot do this for them now. If so, it is counted.
    pub fn grants(&self, favour: Favour, who: &ChatId) -> bool {
        lock(&self.allowances).grant(favour, who, self.time.now())
    }

    pub fn on(&self, provider: Provider) -> Result<&dyn Directory, ChatError> {
        let chat = self.providers.get(&provider).map(|chat| chat as &dyn Directory);
        chat.ok_or_else(|| ChatError::Rejected(format!("{provider} is not configured")))
    }

    /// Runs until it is dropped.
    pub async fn listen(
        &self,
        provider: Provider,
        rooms: watch::Receiver<Vec<RoomId>>,
        events: mpsc::Sender<Incoming>,
    ) {
        if let Ok(chat) = self.on(provider) {
            chat.listen(rooms, events).await;
        }
    }

    /// The providers whose listeners do not hear everything.
    pub fn unheard(&self) -> Vec<Ailment> {
        let mut ailments = Vec::new();
        for (&provider, link) in lock(&self.links).iter() {
            let fault = link.clone().err().or_else(|| self.providers.get(&provider)?.deafness());
            ailments.extend(fault.and_then(|fault| Ailment::of_deafness(provider, &fault)));
        }
        ailments
    }

    /// Whether an answer or a press would be heard, as far as is known.
    pub fn is_listening(&self, provider: Provider) -> bool {
        lock(&self.links).get(&provider).is_none_or(Result::is_ok)
    }

    /// Whether all that has been said so far, on every provider, has been heard.
    pub fn is_up_to_date(&self) -> bool {
        let connected = lock(&self.links).values().filter(|link| link.is_ok()).count();
        connected == self.providers.len() && self.gaps.all().is_empty() && self.unheard().is_empty()
    }

    /// Calls to one room take turns. So a room that hangs holds up only itself, and a quick reply to
    /// a notice is not looked at before the notice's receipt is stored.
    pub async fn turn_in(&self, room: &RoomId) -> OwnedMutexGuard<()> {
        self.rooms.lock(room).await
    }

    pub async fn look(&self, room: &RoomId, who: Option<&ChatId>) -> Result<Sight, ChatError> {
        let _turn = self.turn_in(room).await;
        self.on(room.provider)?.look(room, who).await
    }

    pub async fn may_post_in(&self, room: &RoomId) -> Result<bool, ChatError> {
        self.look(room, None).await?;
        Ok(!self.on(room.provider)?.lacks(room).await?.contains(&Ability::Post))
    }

    /// `None` if the provider's conversation is with anybody else, or with anybody besides.
    pub async fn direct(&self, with: &ChatId) -> Result<Option<RoomId>, ChatError> {
        let direct = self.on(with.provider)?.open_direct(with).await?;
        Ok((direct.with == [with.clone()]).then_some(direct.room))
    }
}
