//! What the bot itself may do in a room, and whether it still has its keys.

use std::path::Path;

use futures_util::future::BoxFuture;
use matrix_sdk::ruma::RoomId;
use matrix_sdk::ruma::api::client::state::get_state_event_for_key::v3 as state;
use matrix_sdk::ruma::events::StateEventType;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use super::Matrix;
use super::errors::reading;
use super::session::{Session, store_dir};
use super::signing::Signing;
use crate::chat::registry::{Advice, Ailment, Client};
use crate::chat::{Ability, Chat, ChatError, ChatFuture, Outgoing, Receipt};
use crate::domain::base::text::Untrusted;

pub const ADVICE: Advice = Advice {
    address_key: "homeserver",
    token_key: "access_token",
    let_in: |bot| format!("check the room's id, and invite {}. The running service joins by itself.", bot.id),
    let_post: |bot| format!("raise the power level of {} to the one for sending messages.", bot.id),
    let_read_history: "let members read the room's history.",
    find_token: "copy the access token again, or give the bot's user and password.",
    find_user_id: "write it in full, like @ada:example.org.",
};

impl Session {
    pub async fn lacks(&self, room: &RoomId) -> Result<Vec<Ability>, ChatError> {
        self.require_joined(room).await?;
        let event = if self.is_encrypted(room).await? { "m.room.encrypted" } else { "m.room.message" };
        let levels = self.state(room, StateEventType::RoomPowerLevels, "").await?;
        // Rooms before version 10 may write a level as text.
        let number = |level: &Value| level.as_i64().or_else(|| level.as_str()?.parse().ok());
        let level = |own, default: &str| number(own).or_else(|| number(&levels[default])).unwrap_or(0);
        let held = level(&levels["users"][self.me.as_str()], "users_default");
        let may_post =
            held >= level(&levels["events"][event], "events_default") || self.outranks_levels(room).await?;
        Ok(Vec::from_iter((!may_post).then_some(Ability::Post)))
    }

    /// From room version 12, its creators have all power and are not among the levels.
    async fn outranks_levels(&self, room: &RoomId) -> Result<bool, ChatError> {
        let mut request = state::Request::new(room.to_owned(), StateEventType::RoomCreate, String::new());
        request.format = state::StateEventFormat::Event;
        let created = self.client.send(request).await.map_err(reading)?.event_or_content;
        let created: Value = serde_json::from_str(created.get()).unwrap_or_default();
        let version =
            created["content"]["room_version"].as_str().and_then(|version| version.parse::<u32>().ok());
        let others = created["content"]["additional_creators"].as_array().into_iter().flatten();
        Ok(version >= Some(12)
            && others.chain([&created["sender"]]).any(|creator| creator == self.me.as_str()))
    }
}

impl Matrix {
    /// Whether the token's device has published keys that `data_dir` does not hold.
    async fn has_lost_its_keys(&self, data_dir: &Path) -> Result<bool, ChatError> {
        self.read(async {
            let session = self.session().await?;
            let Some(meta) = session.client.session_meta() else { return Ok(false) };
            let published = session.published_keys(&session.me).await?;
            Ok(published.iter().any(|keys| keys.device_id == meta.device_id)
                && store_dir(data_dir, meta).try_exists().is_ok_and(|exists| !exists))
        })
        .await
    }
}

impl Client for Matrix {
    fn ailments<'a>(&'a self, data_dir: &'a Path) -> BoxFuture<'a, Vec<Ailment>> {
        Box::pin(async move {
            let mut ailments = Vec::new();
            if Self::is_short_lived(&self.config.access_token) {
                ailments.push(Ailment {
                    problem: "The Matrix token is a chat client's own, and expires within minutes.".into(),
                    fix: "log in with the bot's password, or run `mas-cli manage issue-compatibility-token`."
                        .into(),
                });
            }
            let signing = self.read(async { self.session().await?.signing().await }).await;
            if self.has_lost_its_keys(data_dir).await == Ok(true) {
                ailments.push(Ailment {
                problem: format!(
                    "The keys of the Matrix token's device are not in {}, so no encrypted room can be used.",
                    data_dir.display()
                ),
                fix: "put data_dir back, or log in again for a token with a new device.".into(),
            });
            } else if let Ok(Signing::Unsigned { has_identity, device, fingerprint }) = signing {
                let command = Untrusted::new(format!("/verify {device} {fingerprint}")).line(200);
                ailments.push(Ailment {
                problem: "The bot's Matrix device is not cross-signed, so clients may hide its encrypted messages.".into(),
                fix: match has_identity {
                    true => format!("sign in as the bot in Element, verify that session or reset its identity, and send `{command}` there."),
                    false => "start the service, which signs it. If it is running, its log says what stands in the way.".into(),
                },
            });
            }
            ailments
        })
    }

    /// A device that does not sync has no keys, and knows of no room.
    fn send_alone<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt> {
        Box::pin(async move {
            let (rooms, (events, _)) = (watch::Sender::new(vec![outgoing.room.clone()]), mpsc::channel(1));
            tokio::select! {
                sent = self.send(outgoing) => sent,
                () = self.listen(rooms.subscribe(), events) => Err(ChatError::Unavailable("the connection ended".into())),
            }
        })
    }
}
