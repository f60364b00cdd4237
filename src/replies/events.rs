//! What each event from chat leads to.

use super::Replies;
use super::stands::said_by_an_agent;
use crate::chat::{ChatError, Chats, Event, Said};
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::Provider;
use crate::locks::lock;
use crate::shared::Error;
use crate::store::Job;

impl Replies {
    pub async fn hear(&self, chats: &Chats, provider: Provider, event: Event) -> Result<(), Error> {
        let mut context = self.map.context().await?;
        let mut changes = self.storage.changes();
        match event {
            Event::Heard(mut heard) => {
                if !self.is_heeded(chats, &context, &heard).await? {
                    return Ok(());
                }
                if let Some(speaker) = context.map.speaker(&heard.sender)
                    && self.people.check_links(Some(chats), &context.map, speaker).await?
                {
                    context = self.map.context().await?;
                }
                if let Err(error) = chats.on(provider)?.locate(&mut heard).await {
                    tracing::warn!(room = %heard.origin.room, %error, "a room could not be looked at");
                }
                if let Some((stand, gist)) = said_by_an_agent(&context.map, &heard) {
                    return self.hold_until_settled(chats, &context.map, stand, &heard, gist).await;
                }
                let is_typed = matches!(heard.said, Said::Text(_) | Said::Withheld(_));
                let is_a_ruling = is_typed && self.agents.hear_ruling(&context.map, &heard).await?;
                if is_a_ruling && heard.origin.direct {
                    return Ok(());
                }
                return match heard.said {
                    Said::Withheld(how) => self.hint(chats, &context, &heard, how).await,
                    _ => self.heard(chats, &context, &heard).await,
                };
            }
            Event::Overheard(heard) => {
                let Some((stand, gist)) = said_by_an_agent(&context.map, &heard) else { return Ok(()) };
                return self.hold_until_settled(chats, &context.map, stand, &heard, gist).await;
            }
            Event::Edited(edit) => return self.edited(&edit).await,
            Event::Deleted { message, .. } => return self.deleted(provider, &message).await,
            Event::Invited { room, by } => {
                self.invited(chats, &context, &room, &by).await;
                return Ok(());
            }
            Event::Posted(post) => {
                self.agents.wake_mentioned(&context.map, &post).await?;
                return self.people.saw_post(&context.map, post).await;
            }
            Event::Member { room, member, joined } => {
                return self.people.member_changed(&context.map, &room, member, joined).await;
            }
            Event::Membership(id) => {
                let Some(room) = context.map.room(&id) else { return Ok(()) };
                match chats.look(&id, None).await {
                    Ok(sight) => self.people.room_changed(chats, &context.map, room, sight.public).await?,
                    Err(error) => context.note_health(&mut changes, &id, Some(&error)),
                }
            }
            Event::Gap => {
                chats.gaps.open(provider);
                changes.mark(Job::CatchUp);
            }
            Event::Accounts => changes.mark(Job::Observe),
            Event::Connection(state) => {
                lock(&chats.links).insert(provider, state.clone());
                match state {
                    Ok(()) => {
                        tracing::info!(%provider, "listening");
                        let was_down = |alert: &Alert| matches!(alert, Alert::Provider { provider: down, .. } if *down == provider);
                        context.heal(&mut changes, was_down);
                    }
                    Err(error) => {
                        tracing::warn!(%provider, %error, "replies and commands cannot be heard");
                        if error == ChatError::Unauthorized {
                            context.raise(&mut changes, &Alert::Provider { provider, cause: error.cause() });
                        }
                        return Ok(self.storage.store.commit(changes).await?);
                    }
                }
            }
        }
        self.storage.store.commit(changes).await?;
        self.storage.retry_unsent().await
    }
}
