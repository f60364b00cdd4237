//! What a Stand says. A model may stream its answer, so each message waits until it has stopped changing.

use std::cmp::Reverse;

use super::Replies;
use super::commands::{note_allowlisted, utterance};
use crate::chat::{Chats, Edit, Heard, Origin, Said};
use crate::domain::asks::command::{Command, Gist, Speech};
use crate::domain::asks::ledger::{Act, Response};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::Provider;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::messaging::stand_answer::{self, Mention, Reading, Relation, SETTLES_IN};
use crate::domain::messaging::stand_test::{StandTest, TestResult};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::shared::{Context, Error};
use crate::store::{self, Lane, Lease, Next, Unsettled};

const AT_ONCE: u32 = 100;
/// How many of a holder's notices in a room are searched for what a message is about.
const NOTICES_SEARCHED: u32 = 20;

/// The agent that typed it, and what it comes to. A code for linking is a secret, so it is never kept waiting.
pub(super) fn said_by_an_agent<'m>(map: &'m Map, heard: &Heard) -> Option<(&'m Entity, Gist)> {
    let agent = map.speaker(&heard.sender).filter(|speaker| speaker.agent().is_some())?;
    match &heard.said {
        Said::Text(text) if heard.origin.interaction.is_none() => Some((agent, gist_to_keep(text)?)),
        _ => None,
    }
}

fn gist_to_keep(text: &Untrusted) -> Option<Gist> {
    let gist = Gist::of(text);
    let is_a_code = matches!(gist.speech(), Speech::Command(Command::Link { .. }));
    (!is_a_code).then_some(gist)
}

impl Replies {
    pub(super) async fn hold_until_settled(
        &self,
        chats: &Chats,
        map: &Map,
        stand: &Entity,
        heard: &Heard,
        gist: Gist,
    ) -> Result<(), Error> {
        let may_be_for_us = self.notice_about(chats, heard).await?.is_some()
            || heard.addressed
            || self.open_test(heard).await?.is_some()
            || !self.mentions_of(map, stand, heard).await?.is_empty();
        if !may_be_for_us {
            return Ok(());
        }
        let Origin { room, id: message, under, thread, direct, flooded, missed_at, .. } =
            heard.origin.clone();
        let Heard { sender: speaker, about, addressed, .. } = heard.clone();
        let unsettled = Unsettled {
            gist,
            speaker,
            room,
            message,
            about,
            under,
            thread,
            addressed,
            direct,
            flooded,
            missed_at,
        };
        self.storage.write(|changes| changes.add_unsettled(&unsettled)).await
    }

    /// Once a message has been acted on, its edits change nothing.
    pub(super) async fn edited(&self, edit: &Edit) -> Result<(), Error> {
        let Said::Text(text) = &edit.said else { return Ok(()) };
        let held = self.storage.store.unsettled_as(edit.room.provider, &edit.message).await?;
        let Some(mut unsettled) = held.filter(|held| held.speaker == edit.sender) else { return Ok(()) };
        unsettled.gist = gist_to_keep(text).unwrap_or(Gist::Prose);
        unsettled.addressed |= edit.addressed;
        self.storage.write(|changes| changes.edit_unsettled(&unsettled)).await
    }

    pub(super) async fn deleted(&self, provider: Provider, message: &MessageId) -> Result<(), Error> {
        let Some(unsettled) = self.storage.store.unsettled_as(provider, message).await? else {
            return Ok(());
        };
        self.storage.write(|changes| changes.drop_unsettled(&unsettled)).await
    }

    pub async fn settle(&self, lease: &Lease) -> Result<(), Error> {
        let chats = self.leader.chats()?;
        let waiting = self.storage.store.unsettled(AT_ONCE).await?;
        let may_be_more = waiting.len() == AT_ONCE as usize;
        for (unsettled, changed_at) in waiting {
            let settles_at = changed_at.later(SETTLES_IN);
            // A time in the future is from a clock that has been put right since.
            if (changed_at..settles_at).contains(&self.storage.now()) {
                return self.storage.finish(lease, Next::at(settles_at)).await;
            }
            let context = self.map.context().await?;
            self.act_on_settled(&chats, &context, &unsettled).await?;
            self.storage.write(|changes| changes.drop_unsettled(&unsettled)).await?;
        }
        self.storage.finish(lease, Next::at(may_be_more.then(|| self.storage.now()))).await
    }

    async fn act_on_settled(
        &self,
        chats: &Chats,
        context: &Context,
        settled: &Unsettled,
    ) -> Result<(), Error> {
        let Some(stand) = context.map.speaker(&settled.speaker) else { return Ok(()) };
        let heard = &as_heard(settled);
        let speech = settled.gist.speech();
        self.judge_test(context, stand, heard, &speech).await?;
        if matches!(speech, Speech::Command(Command::Confirm { .. })) {
            return Ok(());
        }
        let replied_to = self.notice_about(chats, heard).await?;
        let mentions = match replied_to.clone() {
            Some(notice) => {
                let asks = self.storage.store.asks_in(&notice.id).await?;
                Vec::from_iter(Mention::of(notice, asks, &heard.sender))
            }
            None => self.mentions_of(&context.map, stand, heard).await?,
        };
        let relation = if replied_to.is_some() || heard.addressed {
            Relation::ToUs
        } else if heard.about.is_some() {
            Relation::ToAnother
        } else {
            Relation::Alone
        };
        let notice = match relation {
            Relation::ToUs => replied_to,
            _ => mentions.first().map(|latest| latest.notice.clone()),
        };
        match stand_answer::read(speech, relation, &mentions, &heard.sender) {
            Reading::NotForUs => Ok(()),
            Reading::As(speech) => self.act_on(chats, context, heard, notice, speech).await,
            Reading::NeedsAHint => self.hint_once(&context.map, stand, heard, &mentions).await,
        }
    }

    async fn open_test(&self, heard: &Heard) -> Result<Option<StandTest>, Error> {
        let test = self.storage.store.stand_test(&heard.sender).await?;
        Ok(test.filter(|test| test.is_open_in(&heard.origin.room, self.storage.now())))
    }

    async fn judge_test(
        &self,
        context: &Context,
        stand: &Entity,
        heard: &Heard,
        speech: &Speech,
    ) -> Result<(), Error> {
        let Some(mut test) = self.open_test(heard).await? else { return Ok(()) };
        test.result = test.result_of(speech);
        let mut changes = self.storage.changes();
        changes.save_stand_test(&heard.sender, &test);
        match test.result {
            TestResult::Passed => {
                note_allowlisted(context, &mut changes, stand, true);
                context.note_sign_of(&mut changes, stand);
            }
            TestResult::Bounced => note_allowlisted(context, &mut changes, stand, false),
            TestResult::Silent | TestResult::OtherWords => {}
        }
        Ok(self.storage.store.commit(changes).await?)
    }

    /// It is recorded before it is sent, so it is never sent twice.
    async fn hint_once(
        &self,
        map: &Map,
        stand: &Entity,
        heard: &Heard,
        mentions: &[Mention],
    ) -> Result<(), Error> {
        let mut changes = self.storage.changes();
        changes.hear_once(&format!("{} {}", heard.origin.room, heard.origin.id));
        let response = Response {
            at: changes.now(),
            by: stand.name.clone(),
            act: Act::Unclear,
            said: Some(utterance(heard)),
        };
        for record in mentions.first().into_iter().flat_map(|latest| &latest.asks) {
            changes.respond(&record.ask, &response);
        }
        match self.storage.store.commit(changes).await {
            Ok(()) => self.outbox.hint_stand(map, mentions, &heard.origin.id).await,
            Err(store::Error::AlreadyHeard) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// What waits for the Stand in the room where it spoke, newest first.
    async fn mentions_of(&self, map: &Map, stand: &Entity, heard: &Heard) -> Result<Vec<Mention>, Error> {
        let store = &self.storage.store;
        let mut mentions = Vec::new();
        for holder in map.answers_for(stand) {
            for notice in
                store.open_notices(Lane::Holder(holder), &heard.origin.room, NOTICES_SEARCHED).await?
            {
                let asks = store.asks_in(&notice.id).await?;
                mentions.extend(Mention::of(notice, asks, &heard.sender));
            }
        }
        mentions.retain(|mention| heard.origin.could_be_about(mention.notice.created_at));
        mentions.sort_by_key(|mention| Reverse(mention.notice.created_at));
        Ok(mentions)
    }
}

/// Its words are gone by now.
fn as_heard(settled: &Unsettled) -> Heard {
    Heard {
        origin: Origin {
            under: settled.under.clone(),
            thread: settled.thread.clone(),
            direct: settled.direct,
            flooded: settled.flooded,
            missed_at: settled.missed_at,
            ..Origin::new(settled.room.clone(), settled.message.clone())
        },
        sender: settled.speaker.clone(),
        automated: true,
        about: settled.about.clone(),
        addressed: settled.addressed,
        said: Said::Text(Untrusted::default()),
    }
}
