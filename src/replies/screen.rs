//! What is worth a request to the provider, or a place in a long queue.

use super::Replies;
use crate::chat::{Chats, Event, Favour, Heard, Said};
use crate::domain::asks::command::Speaker;
use crate::domain::asks::command::{self, Command, Speech};
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::digest;
use crate::shared::{Context, Error};

/// What is lost if an event is dropped in a flood.
pub enum Weight {
    /// Only that its sender is active, which their other events say too.
    Sighting,
    /// One more reply or mention, among very many.
    Prose,
    Command,
}

impl Weight {
    pub fn of(event: &Event) -> Self {
        match event {
            Event::Posted(post) if post.mentions.is_empty() => Self::Sighting,
            Event::Overheard(heard) if speech(heard) == Some(Speech::Words) => Self::Sighting,
            Event::Posted(_) | Event::Overheard(_) | Event::Edited(_) => Self::Prose,
            Event::Heard(heard) if speech(heard) == Some(Speech::Words) => Self::Prose,
            _ => Self::Command,
        }
    }
}

fn speech(heard: &Heard) -> Option<Speech> {
    match &heard.said {
        Said::Press(action) => Some(Speech::Press(action.clone())),
        // Read as a person's, which finds every command that an agent's would.
        Said::Text(text) => Some(command::parse(text, Speaker::Person)),
        Said::Reaction(key) => Some(command::of_reaction(key)),
        Said::Visit => Some(Speech::Command(Command::Home)),
        Said::Withheld(_) => Some(Speech::Words),
    }
}

impl Replies {
    /// Whether something that was said is looked into. A stranger has a small allowance, and a right
    /// code needs none, so that other strangers cannot keep anybody from linking.
    pub(super) async fn is_heeded(
        &self,
        chats: &Chats,
        context: &Context,
        heard: &Heard,
    ) -> Result<bool, Error> {
        // An interaction's answer counts against no limit that notices share.
        if heard.origin.interaction.is_some() || context.map.speaker(&heard.sender).is_some() {
            return Ok(true);
        }
        Ok(match speech(heard) {
            Some(Speech::Words) if heard.is_a_direct_message() => {
                chats.grants(Favour::AnswerStranger, &heard.sender)
            }
            Some(Speech::Words | Speech::Bounce) => false,
            Some(Speech::Command(Command::Link { code }))
                if self.storage.store.link_target(&digest(&code), self.storage.now()).await?.is_some() =>
            {
                true
            }
            _ => chats.grants(Favour::AnswerStranger, &heard.sender),
        })
    }

    pub(super) async fn invited(&self, chats: &Chats, context: &Context, room: &RoomId, by: &ChatId) {
        let favour = if context.map.speaker(by).is_some() { Favour::JoinKnown } else { Favour::JoinStranger };
        if chats.grants(favour, by)
            && let Err(error) = async { chats.on(room.provider)?.accept(room).await }.await
        {
            tracing::warn!(%room, %error, "a direct conversation could not be joined");
        }
    }
}
