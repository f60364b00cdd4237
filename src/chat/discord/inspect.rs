//! What the bot itself may do in a channel.

use futures_util::future::BoxFuture;
use twilight_model::guild::Permissions;

use super::Discord;
use crate::chat::pace::Deadline;
use crate::chat::registry::{Advice, Client};
use crate::chat::{Ability, ChatError};
use crate::domain::base::provider::RoomId;

pub const ADVICE: Advice = Advice {
    address_key: "api_url",
    token_key: "token",
    let_in: |_| {
        "check that the id is a text channel's, add the bot to that server, and give it View Channel there."
            .into()
    },
    let_post: |_| "give it View Channel and Send Messages there.".into(),
    let_read_history: "give it Read Message History there.",
    find_token: "choose Reset Token on the application's Bot page, and copy that. It is not the client secret.",
    find_user_id: "turn on Developer Mode in Discord, right-click the user and choose Copy User ID.",
};

impl Client for Discord {
    fn invitation(&self) -> BoxFuture<'_, Option<String>> {
        Box::pin(async move { self.invitation_link().await.ok() })
    }
}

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
