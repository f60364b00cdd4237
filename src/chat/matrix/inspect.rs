//! What the bot itself may do in a room, and whether it still has its keys.

use std::path::Path;

use matrix_sdk::ruma::RoomId;
use matrix_sdk::ruma::events::StateEventType;
use serde_json::Value;

use super::Matrix;
use super::session::{Session, store_dir};
use crate::chat::{Ability, ChatError};

impl Session {
    pub async fn lacks(&self, room: &RoomId) -> Result<Vec<Ability>, ChatError> {
        self.require_joined(room).await?;
        let event = if self.is_encrypted(room).await? { "m.room.encrypted" } else { "m.room.message" };
        let levels = self.state(room, StateEventType::RoomPowerLevels, "").await?;
        // Rooms before version 10 may write a level as text.
        let number = |level: &Value| level.as_i64().or_else(|| level.as_str()?.parse().ok());
        let level = |own, default: &str| number(own).or_else(|| number(&levels[default])).unwrap_or(0);
        let held = level(&levels["users"][self.me.as_str()], "users_default");
        Ok(Vec::from_iter(
            (held < level(&levels["events"][event], "events_default")).then_some(Ability::Post),
        ))
    }
}

impl Matrix {
    /// Whether the token's device has published keys that `data_dir` does not hold.
    pub async fn has_lost_its_keys(&self, data_dir: &Path) -> Result<bool, ChatError> {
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
