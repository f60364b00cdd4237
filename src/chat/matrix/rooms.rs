//! Rooms as the server sees them now. The SDK's copy is only as new as its last sync.

use matrix_sdk::RoomState;
use matrix_sdk::ruma::api::client::config::get_global_account_data;
use matrix_sdk::ruma::api::client::membership::get_member_events;
use matrix_sdk::ruma::api::client::room::create_room;
use matrix_sdk::ruma::api::client::state::get_state_event_for_key;
use matrix_sdk::ruma::events::room::encryption::RoomEncryptionEventContent;
use matrix_sdk::ruma::events::room::member::MembershipState;
use matrix_sdk::ruma::events::{GlobalAccountDataEventType, InitialStateEvent, StateEventType};
use matrix_sdk::ruma::{OwnedRoomId, OwnedUserId, RoomId, UserId};
use serde_json::Value;
use tokio::try_join;

use super::errors::{is_not_found, not_in_room, reading};
use super::session::Session;
use crate::chat::{ChatError, Sight};
use crate::domain::base::provider::{self, Provider};
use crate::locks::lock;

/// How many earlier conversations with one person are considered for reuse.
const DIRECT_CANDIDATES: usize = 5;

#[derive(PartialEq)]
enum Openness {
    InviteOnly,
    /// Somebody in it must still let each newcomer in.
    Guarded,
    /// It can be joined or read without anybody's leave.
    Open,
}

impl Session {
    /// Joins a room that the listener has not got to yet. After a kick it takes a new invitation.
    pub async fn enter(&self, room: &RoomId) -> Result<(), ChatError> {
        if self.client.get_room(room).is_none_or(|room| room.state() == RoomState::Invited) {
            self.join(room).await.map_err(|error| match error {
                ChatError::Forbidden(_) | ChatError::Rejected(_) => not_in_room(),
                error => error,
            })?;
        }
        Ok(())
    }

    /// Without an invitation, our server needs to be told of one that is in the room.
    pub async fn join(&self, room: &RoomId) -> Result<(), ChatError> {
        let via = Vec::from_iter(room.server_name().map(ToOwned::to_owned));
        self.client.join_room_by_id_or_alias(room.into(), &via).await.map(drop).map_err(reading)
    }

    pub async fn look(&self, room: &RoomId, who: Option<&UserId>) -> Result<Sight, ChatError> {
        let present = async {
            match who {
                Some(who) => self.reaches(room, who).await,
                None => Ok(true),
            }
        };
        let ((), present, openness) = try_join!(self.require_joined(room), present, self.openness(room))?;
        Ok(Sight {
            absent: !present,
            present: present && who.is_some(),
            deactivated: false,
            public: openness == Openness::Open,
        })
    }

    /// A former member can still read a room's state, as it was when they left.
    pub async fn require_joined(&self, room: &RoomId) -> Result<(), ChatError> {
        if self.membership(room, &self.me).await? == "join" { Ok(()) } else { Err(not_in_room()) }
    }

    /// Somebody who is only invited is told of the invitation, and of no message.
    pub async fn reaches(&self, room: &RoomId, who: &UserId) -> Result<bool, ChatError> {
        Ok(self.membership(room, who).await? == "join")
    }

    pub async fn is_encrypted(&self, room: &RoomId) -> Result<bool, ChatError> {
        // Encryption cannot be switched off, so a server that says otherwise is not believed.
        if self.client.get_room(room).is_some_and(|room| room.encryption_state().is_encrypted()) {
            return Ok(true);
        }
        Ok(!self.state(room, StateEventType::RoomEncryption, "").await?.is_null())
    }

    /// Whom `room` is a direct conversation with, if it is one.
    pub fn partner(&self, room: &RoomId) -> Option<OwnedUserId> {
        lock(&self.directs).get(room).cloned().or_else(|| {
            let targets = Vec::from_iter(self.client.get_room(room)?.direct_targets());
            let [only] = targets.as_slice() else { return None };
            only.as_user_id().map(UserId::to_owned)
        })
    }

    /// Who has invited the bot to `room`, if that invitation is open and is to a direct conversation.
    pub async fn direct_inviter(&self, room: &RoomId) -> Option<OwnedUserId> {
        let room = self.client.get_room(room).filter(|room| room.state() == RoomState::Invited)?;
        let inviter = room.invite_details().await.ok()?.inviter_id;
        room.is_direct().await.ok()?.then_some(inviter)
    }

    /// The conversation with `who`, and everyone else who is in it or invited.
    pub async fn open_direct(&self, who: &UserId) -> Result<(OwnedRoomId, Vec<OwnedUserId>), ChatError> {
        for room in self.earlier_directs(who).await?.into_iter().rev().take(DIRECT_CANDIDATES) {
            if self.is_private_with(&room, who).await? {
                lock(&self.directs).insert(room.clone(), who.to_owned());
                return Ok((room, vec![who.to_owned()]));
            }
        }
        let mut request = create_room::v3::Request::new();
        request.preset = Some(create_room::v3::RoomPreset::PrivateChat);
        request.is_direct = true;
        request.invite = vec![who.to_owned()];
        if !self.published_keys(who).await?.is_empty() {
            let encryption = RoomEncryptionEventContent::with_recommended_defaults();
            request.initial_state = vec![InitialStateEvent::with_empty_state_key(encryption).to_raw_any()];
        }
        let room = self.client.create_room(request).await.map_err(reading)?.room_id().to_owned();
        lock(&self.directs).insert(room.clone(), who.to_owned());
        let others = self.others(&room).await?;
        Ok((room, others))
    }

    /// Whether the bot and `who` have the room to themselves, and nobody else can join or read it.
    pub async fn is_private_with(&self, room: &RoomId, who: &UserId) -> Result<bool, ChatError> {
        match try_join!(self.require_joined(room), self.others(room), self.openness(room)) {
            Ok(((), others, openness)) => Ok(others == [who] && openness == Openness::InviteOnly),
            Err(ChatError::Forbidden(_) | ChatError::Rejected(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Everyone in the room or invited to it, apart from the bot.
    async fn others(&self, room: &RoomId) -> Result<Vec<OwnedUserId>, ChatError> {
        let request = get_member_events::v3::Request::new(room.to_owned());
        let mut others = Vec::new();
        for member in self.client.send(request).await.map_err(reading)?.chunk {
            let member = member.deserialize().map_err(reading)?;
            if matches!(member.membership(), MembershipState::Join | MembershipState::Invite)
                && *member.state_key() != self.me
            {
                others.push(member.state_key().clone());
            }
        }
        Ok(others)
    }

    /// Oldest first. The server keeps this list, so it outlives a key store.
    async fn earlier_directs(&self, who: &UserId) -> Result<Vec<OwnedRoomId>, ChatError> {
        let request =
            get_global_account_data::v3::Request::new(self.me.clone(), GlobalAccountDataEventType::Direct);
        match self.client.send(request).await {
            Ok(response) => {
                Ok(response.account_data.get_field(who.as_str()).ok().flatten().unwrap_or_default())
            }
            Err(error) if is_not_found(&error) => Ok(Vec::new()),
            Err(error) => Err(reading(error)),
        }
    }

    /// An error for a room that has been upgraded, where a post may still succeed and nobody reads it.
    /// Its successor can have another audience, so only the operator moves Standcall there.
    async fn openness(&self, room: &RoomId) -> Result<Openness, ChatError> {
        let (rules, history, tombstone) = try_join!(
            self.state(room, StateEventType::RoomJoinRules, ""),
            self.state(room, StateEventType::RoomHistoryVisibility, ""),
            self.state(room, StateEventType::RoomTombstone, ""),
        )?;
        if let Some(successor) = tombstone["replacement_room"].as_str() {
            return Err(ChatError::upgraded(provider::RoomId::new(Provider::Matrix, successor)));
        }
        // Any member of an allowed space may join, and the space may be public.
        let allows_a_space = rules["allow"].as_array().is_some_and(|allowed| !allowed.is_empty());
        Ok(match rules["join_rule"].as_str() {
            _ if history["history_visibility"] == "world_readable" => Openness::Open,
            Some("public") => Openness::Open,
            Some("restricted" | "knock_restricted") if allows_a_space => Openness::Open,
            Some("invite") => Openness::InviteOnly,
            _ => Openness::Guarded,
        })
    }

    async fn membership(&self, room: &RoomId, who: &UserId) -> Result<Value, ChatError> {
        Ok(self.state(room, StateEventType::RoomMember, who.as_str()).await?["membership"].clone())
    }

    /// A state event's content, or `Null` if there is none.
    pub async fn state(&self, room: &RoomId, kind: StateEventType, key: &str) -> Result<Value, ChatError> {
        let request = get_state_event_for_key::v3::Request::new(room.to_owned(), kind, key.to_owned());
        match self.client.send(request).await {
            Ok(response) => response.into_content().deserialize_as_unchecked().map_err(reading),
            Err(error) if is_not_found(&error) => Ok(Value::Null),
            Err(error) => Err(match reading(error) {
                ChatError::Forbidden(_) => not_in_room(),
                error => error,
            }),
        }
    }
}
