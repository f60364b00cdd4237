//! The bot's servers and their channels, and the link that adds it to a server.

use futures_util::future::try_join_all;
use serde::Deserialize;
use twilight_http::routing::Route;
use twilight_model::channel::ChannelType;
use twilight_model::guild::Permissions;
use twilight_model::id::Id;
use twilight_model::id::marker::{ApplicationMarker, GuildMarker, UserMarker};

use super::Discord;
use super::access::Channel;
use super::rest::Failure;
use super::wire::{chat_id, room_id};
use crate::chat::directory::{Directory, Listed, Member};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, ChatFuture};
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

const MAX_SERVERS: u16 = 20;
const MAX_MEMBERS: u16 = 1000;

#[derive(Deserialize)]
struct Server {
    id: Id<GuildMarker>,
    name: String,
}

#[derive(Deserialize)]
struct Membership {
    user: Account,
    nick: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    id: Id<UserMarker>,
    username: String,
    #[serde(default)]
    bot: bool,
}

impl Discord {
    /// Where a server's manager adds the bot, with the permissions that it needs.
    pub(super) async fn invitation_link(&self) -> Result<String, ChatError> {
        #[derive(Deserialize)]
        struct Application {
            id: Id<ApplicationMarker>,
        }
        let Application { id } =
            self.rest.get(Route::GetCurrentUserApplicationInfo, Deadline::start()).await?;
        let needs = Permissions::VIEW_CHANNEL
            | Permissions::SEND_MESSAGES
            | Permissions::SEND_MESSAGES_IN_THREADS
            | Permissions::READ_MESSAGE_HISTORY
            | Permissions::ADD_REACTIONS
            | Permissions::CREATE_PUBLIC_THREADS;
        Ok(format!(
            "https://discord.com/oauth2/authorize?client_id={id}&scope=bot+applications.commands&permissions={}",
            needs.bits()
        ))
    }

    async fn channels(&self, server: &Server, by: Deadline) -> Result<Vec<Listed>, ChatError> {
        let all: Vec<Channel> = self.rest.get(Route::GetChannels { guild_id: server.id.get() }, by).await?;
        let takes_text = |channel: &Channel| {
            matches!(channel.kind, ChannelType::GuildText | ChannelType::GuildAnnouncement)
        };
        let listed = |channel: Channel| Listed {
            name: channel.name.map(|name| Untrusted::new(format!("#{name} in {}", server.name))),
            id: room_id(channel.id),
        };
        Ok(all.into_iter().filter(takes_text).map(listed).collect())
    }
}

impl Directory for Discord {
    /// Discord lists a server's hidden channels too. Picking one is what finds that out.
    fn rooms(&self) -> ChatFuture<'_, Vec<Listed>> {
        Box::pin(async move {
            let by = Deadline::start();
            let route = Route::GetGuilds { after: None, before: None, limit: Some(MAX_SERVERS), shard: None };
            let servers: Vec<Server> = self.rest.get(route, by).await?;
            Ok(try_join_all(servers.iter().map(|server| self.channels(server, by))).await?.concat())
        })
    }

    fn join<'a>(&'a self, room: &'a str) -> ChatFuture<'a, Listed> {
        Box::pin(async move {
            let by = Deadline::start();
            let channel = self.access.room(room, by).await?;
            if !self.access.allows(&channel, self.me(by).await?, Permissions::SEND_MESSAGES, by).await? {
                return Err(ChatError::forbidden("the bot may not send messages in the channel"));
            }
            Ok(Listed {
                id: room_id(channel.id),
                name: channel.name.map(|name| Untrusted::new(format!("#{name}"))),
            })
        })
    }

    /// The whole server's, and only for a bot that has the Server Members intent.
    fn members<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Member>> {
        Box::pin(async move {
            let by = Deadline::start();
            let Some(server) = self.access.channel(&room.id, by).await?.guild_id else {
                return Ok(Vec::new());
            };
            let route =
                Route::GetGuildMembers { guild_id: server.get(), after: None, limit: Some(MAX_MEMBERS) };
            let listing: Result<Vec<Membership>, Failure> = self.rest.get(route, by).await;
            let member = |Membership { user, nick }| Member {
                id: chat_id(user.id),
                bot: user.bot,
                name: Some(Untrusted::new(match nick {
                    Some(nick) => format!("{nick} ({})", user.username),
                    None => user.username,
                })),
            };
            match listing.map_err(ChatError::from) {
                Err(ChatError::Forbidden(_)) => Ok(Vec::new()),
                listing => Ok(listing?.into_iter().map(member).collect()),
            }
        })
    }
}
