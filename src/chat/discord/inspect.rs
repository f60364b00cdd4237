//! What the bot itself may do in a channel.

use twilight_model::guild::Permissions;

use super::Discord;
use crate::chat::pace::Deadline;
use crate::chat::{Ability, ChatError};
use crate::domain::base::provider::RoomId;

pub async fn lacks(discord: &Discord, room: &RoomId) -> Result<Vec<Ability>, ChatError> {
    let by = Deadline::start();
    let (me, channel) = (discord.me(by).await?, discord.access.channel(&room.id, by).await?);
    let send = match channel.kind.is_thread() {
        true => Permissions::SEND_MESSAGES_IN_THREADS,
        false => Permissions::SEND_MESSAGES,
    };
    let mut lacking = Vec::new();
    for (ability, wanted) in
        [(Ability::Post, send), (Ability::ReadHistory, Permissions::READ_MESSAGE_HISTORY)]
    {
        if !discord.access.allows(&channel, me, wanted, by).await? {
            lacking.push(ability);
        }
    }
    Ok(lacking)
}
