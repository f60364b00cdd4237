//! A team room's lane: one card for each pull request, which mentions nobody and is edited until the end.

use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;

use super::Round;
use crate::domain::base::ids::TeamName;
use crate::domain::base::message::Message;
use crate::domain::base::provider::Place;
use crate::domain::base::subject::{PullRef, SubjectRef};
use crate::domain::base::time::Later;
use crate::domain::messaging::notice::{Card, Content, Notice};
use crate::domain::people::disclosure::Secret;
use crate::domain::review::card::{self, Showing};
use crate::shared::{Error, new_notice_id};
use crate::store::Lane;

/// A room that was out of reach for longer does not get all that it missed.
const LATEST: Duration = Duration::from_hours(24);

impl Round<'_> {
    /// One at a time. Each send has the lane run again.
    pub(super) async fn send_card(&mut self) -> Result<(), Error> {
        let store = &self.outbox.storage.store;
        let Some((pull, due_at)) = store.next_card(self.lane).await? else { return Ok(()) };
        if self.has_failed {
            return Ok(());
        }
        if due_at > self.now() {
            self.wake(due_at);
            return Ok(());
        }
        let context = Arc::clone(&self.context);
        let room = context.map.rooms().iter().find(|room| Lane::for_cards(&room.id) == self.lane);
        if let Some((room, row)) = room.zip(store.pull(pull).await?)
            && self.now() < due_at.later(LATEST)
        {
            let place = Place::Room(room.id.clone());
            let Some(room) = self.open(&place).await? else { return Ok(()) };
            let card = Card { pull, named: PullRef { repo: row.verdict.repo, number: pull.number } };
            let notice = Notice::new(new_notice_id(), place, room, Content::Card(card), self.now());
            self.look_up_listed(&notice).await?;
            if self.is_card_wanted(&notice) {
                return self.send_new(notice).await;
            }
        }
        let mut changes = self.outbox.storage.changes();
        changes.drop_card(pull, self.lane);
        self.wake(self.now());
        self.commit(changes).await
    }

    /// A card that could not name its pull request would be no use, so there is none.
    pub(super) fn is_card_wanted(&self, notice: &Notice) -> bool {
        let Some(showing) = self.showing(notice) else { return false };
        showing.verdict.state.has_holders()
            && !self.is_a_dry_card(notice)
            && !self.teams_with(notice, showing).is_empty()
            && self.may_hear(notice, self.secret_of_card(notice))
    }

    pub(super) fn is_a_dry_card(&self, notice: &Notice) -> bool {
        let Content::Card(card) = &notice.content else { return false };
        let branch = self.showing(notice).and_then(|showing| showing.verdict.branch.as_deref());
        self.outbox.policies.for_subject(&SubjectRef::Pull(card.named.clone()), branch).dry_run
    }

    pub(super) fn secret_of_card<'n>(&'n self, notice: &'n Notice) -> Option<Secret<'n>> {
        let Content::Card(card) = &notice.content else { return None };
        let present_name = self.showing(notice).map_or(&card.named.repo, |showing| &showing.verdict.repo);
        self.listed.private_repos.contains(&card.named.repo).then_some(Secret::Repo(present_name))
    }

    pub(super) fn message_of_card(&self, notice: &Notice) -> Message {
        match self.showing(notice) {
            Some(showing) if self.may_hear(notice, self.secret_of_card(notice)) => {
                let is_listening = self.chats.is_listening(notice.room.provider);
                showing.message(
                    &self.teams_with(notice, showing),
                    &self.voice(notice, &TimeZone::UTC),
                    is_listening,
                )
            }
            _ => card::withheld(),
        }
    }

    fn showing(&self, notice: &Notice) -> Option<&Showing> {
        self.listed.cards.get(&notice.id)
    }

    /// The teams in a card's room whose pull request it is.
    fn teams_with(&self, notice: &Notice, showing: &Showing) -> Vec<&TeamName> {
        let map = &self.context.map;
        let in_the_room = map.room(&notice.room).map(|room| map.teams_in(room)).unwrap_or_default();
        in_the_room
            .into_iter()
            .map(|team| &team.name)
            .filter(|name| showing.verdict.teams.contains(name))
            .collect()
    }
}
