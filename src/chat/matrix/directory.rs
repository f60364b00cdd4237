//! Logging in, and finding a room. Nothing here goes through the SDK's sync, so no keys are published.

use std::time::Duration;

use matrix_sdk::Client;
use matrix_sdk::config::RequestConfig;
use matrix_sdk::ruma::api::client::filter::{Filter, FilterDefinition, RoomEventFilter};
use matrix_sdk::ruma::api::client::membership::{join_room_by_id_or_alias, joined_members};
use matrix_sdk::ruma::api::client::session::login;
use matrix_sdk::ruma::api::client::sync::sync_events;
use matrix_sdk::ruma::api::client::uiaa::{MatrixUserIdentifier, UserIdentifier};
use matrix_sdk::ruma::events::StateEventType;
use matrix_sdk::ruma::matrix_uri::MatrixId;
use matrix_sdk::ruma::serde::Raw;
use matrix_sdk::ruma::{MatrixToUri, OwnedRoomId, OwnedRoomOrAliasId};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use super::errors::reading;
use super::{JOINS, Matrix, chat_id, native_room, room_id};
use crate::chat::directory::{Directory, Listed, Member};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, ChatFuture, Effect, root_cause};
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;
use crate::locks::lock;

/// The events that can name a room, the best first, each with the field that does.
const NAMES: [(&str, &str); 2] = [("m.room.name", "name"), ("m.room.canonical_alias", "alias")];

impl Matrix {
    /// The address that clients connect to, for a server name such as `example.org`.
    pub async fn discover(server: &str) -> Result<Url, ChatError> {
        let finding = async {
            let client = Client::builder().server_name_or_homeserver_url(server).build().await;
            client
                .map(|client| client.homeserver())
                .map_err(|error| ChatError::Unavailable(root_cause(&error)))
        };
        Deadline::start().run(Effect::Reads, Box::pin(finding)).await
    }

    /// Whether a homeserver answers there. Any other site may refuse a login as well.
    pub async fn is_at(homeserver: &Url) -> Result<(), ChatError> {
        let asking = async {
            let address = format!("{}/_matrix/client/versions", homeserver.as_str().trim_end_matches('/'));
            let reply =
                reqwest::get(address).await.map_err(|error| ChatError::Unavailable(root_cause(&error)))?;
            let (status, body) =
                (reply.status(), reply.json::<serde_json::Value>().await.unwrap_or_default());
            let other = || ChatError::Rejected(format!("something else answered {}", status.as_u16()));
            body["versions"].is_array().then_some(()).ok_or_else(other)
        };
        Deadline::start().run(Effect::Reads, Box::pin(asking)).await
    }

    /// A token that is copied from a client which signed in with OAuth lasts some five minutes.
    pub fn is_short_lived(token: &SecretString) -> bool {
        token.expose_secret().starts_with("mat_")
    }

    /// An access token for a new device. A wrong user or password is [`ChatError::Forbidden`].
    pub async fn log_in(
        homeserver: &Url,
        user: &str,
        password: &SecretString,
    ) -> Result<SecretString, ChatError> {
        let user = UserIdentifier::Matrix(MatrixUserIdentifier::new(user.to_owned()));
        let password = login::v3::Password::new(user, password.expose_secret().to_owned());
        let mut request = login::v3::Request::new(login::v3::LoginInfo::Password(password));
        request.initial_device_display_name = Some("Standcall".to_owned());
        let logging_in = async {
            let client = Client::builder()
                .homeserver_url(homeserver)
                .request_config(RequestConfig::new().disable_retry())
                .build()
                .await
                .map_err(|error| ChatError::Unavailable(root_cause(&error)))?;
            Ok(client.send(request).await.map_err(reading)?.access_token.into())
        };
        Deadline::start().run(Effect::Reads, Box::pin(logging_in)).await
    }
}

impl Directory for Matrix {
    fn rooms(&self) -> ChatFuture<'_, Vec<Listed>> {
        Box::pin(async move {
            let mut filter = FilterDefinition::default();
            (filter.presence, filter.account_data) = (Filter::ignore_all(), Filter::ignore_all());
            filter.room.ephemeral = RoomEventFilter::ignore_all();
            filter.room.timeline = RoomEventFilter::ignore_all();
            filter.room.state.types = Some(NAMES.map(|(kind, _)| kind.to_owned()).into());
            let mut request = sync_events::v3::Request::new();
            request.filter = Some(filter.into());
            // A first sync never waits. But Synapse answers an equal request from a cache for two minutes,
            // which would hide the invitation that was just sent.
            request.timeout = Some(Duration::from_millis(fastrand::u64(1..30_000)));

            let syncing = async { self.session().await?.client.send(request).await.map_err(reading) };
            let rooms = self.read(syncing).await?.rooms;
            let invited = rooms.invite.iter().map(|(id, room)| listed(id, &room.invite_state.events));
            let joined = rooms.join.iter().map(|(id, room)| match &room.state {
                sync_events::v3::State::Before(state) => listed(id, &state.events),
                _ => Listed { id: room_id(id), name: None },
            });
            Ok(invited.chain(joined).collect())
        })
    }

    fn join<'a>(&'a self, room: &'a str) -> ChatFuture<'a, Listed> {
        Box::pin(async move {
            // A link names servers that are in the room, which a recent room's id no longer does.
            let link = MatrixToUri::parse(room).ok();
            let room: OwnedRoomOrAliasId = match link.as_ref().map(MatrixToUri::id) {
                Some(MatrixId::Room(id)) => id.clone().into(),
                Some(MatrixId::RoomAlias(alias)) => alias.clone().into(),
                _ => room
                    .parse()
                    .map_err(|_| ChatError::Rejected("that is no Matrix room's id, alias or link".into()))?,
            };
            let via = link
                .iter()
                .flat_map(MatrixToUri::via)
                .cloned()
                .chain(room.server_name().map(ToOwned::to_owned))
                .collect();
            self.read(async {
                let session = self.session().await?;
                let mut request = join_room_by_id_or_alias::v3::Request::new(room);
                request.via = via;
                let id = session.client.send(request).await.map_err(reading)?.room_id;
                let name = session.state(&id, StateEventType::RoomName, "").await?;
                Ok(Listed { id: room_id(&id), name: name["name"].as_str().map(Untrusted::new) })
            })
            .await
        })
    }

    fn accept<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let id = native_room(room)?;
            let joining = async {
                let session = self.writable_session().await?;
                let Some(inviter) = session.direct_inviter(&id).await else { return Ok(()) };
                lock(&session.directs).insert(id.clone(), inviter);
                session.client.join_room_by_id(&id).await.map(drop).map_err(reading)
            };
            self.stage(JOINS, Deadline::start(), Effect::Reads, joining).await
        })
    }

    fn members<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Member>> {
        Box::pin(async move {
            let request = joined_members::v3::Request::new(native_room(room)?);
            let asking = async { self.session().await?.client.send(request).await.map_err(reading) };
            let joined = self.read(asking).await?.joined.into_iter();
            Ok(joined
                .map(|(id, member)| Member {
                    id: chat_id(id),
                    bot: false,
                    name: member.display_name.map(Untrusted::new),
                })
                .collect())
        })
    }
}

fn listed<T>(id: &OwnedRoomId, state: &[Raw<T>]) -> Listed {
    let state: Vec<Value> = state.iter().filter_map(|event| event.deserialize_as_unchecked().ok()).collect();
    let name = NAMES.iter().find_map(|(kind, field)| {
        let event = state.iter().find(|event| event["type"] == *kind)?;
        event["content"][field].as_str().map(Untrusted::new).filter(|name| !name.is_blank())
    });
    Listed { id: room_id(id), name }
}
