//! The workspace's channels, and who is in them.

use super::Slack;
use super::api::{decode, next_cursor};
use super::memory::Account;
use super::wire::{Channel, room_id};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, ChatFuture, Directory, Listed, Member, Profile};
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::Untrusted;

/// Of 999 channels each, since Slack takes no higher limit here.
const MAX_PAGES: usize = 5;
const MAX_OFFERED: usize = 100;

impl Directory for Slack {
    /// Those that the bot is in, and then public ones, which it can join.
    fn rooms(&self) -> ChatFuture<'_, Vec<Listed>> {
        Box::pin(async move {
            let (by, mut cursor, mut channels) = (Deadline::start(), String::new(), Vec::new());
            for _ in 0..MAX_PAGES {
                let kinds = ("types", "public_channel,private_channel");
                let fields = [kinds, ("exclude_archived", "true"), ("limit", "999"), ("cursor", &*cursor)];
                let page = self.api.read("conversations.list", &fields, by).await?;
                channels.extend(decode::<Vec<Channel>>(&page["channels"])?);
                let Some(next) = next_cursor(&page) else { break };
                cursor = next;
            }
            channels.sort_by_key(|channel| channel.is_member != Some(true));
            Ok(channels.iter().take(MAX_OFFERED).map(listed).collect())
        })
    }

    fn join<'a>(&'a self, room: &'a str) -> ChatFuture<'a, Listed> {
        Box::pin(async move {
            let room = RoomId::new(Provider::Slack, room);
            let (room, by) = (
                room.ok_or_else(|| ChatError::Rejected("that is not a Slack channel's id".into()))?,
                Deadline::start(),
            );
            if self.channel(&room.id, by).await?.is_member == Some(false) {
                self.api.read("conversations.join", &[("channel", &room.id)], by).await?;
            }
            Ok(listed(&self.audience(&room, by).await?.channel))
        })
    }

    fn is_guest<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, bool> {
        Box::pin(async move { Ok(self.account(&who.id, Deadline::start()).await?.outsider) })
    }

    fn profiles<'a>(&'a self, ids: &'a [ChatId]) -> ChatFuture<'a, Vec<Profile>> {
        Box::pin(async move {
            let ids = ids.iter().map(|id| id.id.clone()).collect();
            let accounts = self.accounts(&ids, Deadline::start()).await?;
            let profile =
                |Account { member, deactivated, zone, .. }| Profile { id: member.id, deactivated, zone };
            Ok(accounts.into_iter().map(profile).collect())
        })
    }

    fn members<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Member>> {
        Box::pin(async move {
            let by = Deadline::start();
            let audience = self.audience(room, by).await?;
            let accounts = self.accounts(&audience.members, by).await?;
            Ok(accounts
                .into_iter()
                .filter(|account| !account.deactivated)
                .map(|account| account.member)
                .collect())
        })
    }
}

fn listed(channel: &Channel) -> Listed {
    Listed {
        id: room_id(&channel.id),
        name: channel.name.as_ref().map(|name| Untrusted::new(format!("#{name}"))),
    }
}
