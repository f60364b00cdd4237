//! A digest's lane. The notice that is stored for a morning is what keeps it from being sent twice.

use std::sync::Arc;
use std::time::Duration;

use super::Round;
use crate::api::Window;
use crate::domain::asks::summary::Summary;
use crate::domain::base::outcome::Outcome;
use crate::domain::base::provider::Place;
use crate::domain::base::time::Later;
use crate::domain::messaging::lists::Digest;
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::people::clearance::Onlooker;
use crate::domain::people::roster::{Entity, Room};
use crate::domain::people::routing::{RouteQuery, Whom, route};
use crate::domain::people::subscriber::Reader;
use crate::shared::{Error, new_notice_id};
use crate::store::{AskQuery, Lane, Setting};

const LISTED: u32 = 200;
const ASK_GITHUB_AGAIN: Duration = Duration::from_mins(5);

impl Round<'_> {
    pub(super) async fn send_digest(&mut self) -> Result<(), Error> {
        let context = Arc::clone(&self.context);
        let now = self.now();
        let Some(subscriber) =
            context.map.subscribers().find(|subscriber| Lane::for_digest(subscriber) == self.lane)
        else {
            return Ok(());
        };
        self.wake_if(subscriber.next(now));
        if self.has_failed || self.outbox.policies.is_all_a_dry_run() {
            return Ok(());
        }
        let Some(due) = subscriber.due(now) else { return Ok(()) };
        let may_have_gone = self.context.settings.get(Setting::RestoredAt).is_some_and(|at| due < at);
        if may_have_gone || self.outbox.storage.store.has_notice_since(self.lane, due).await? {
            return Ok(());
        }
        let Some(place) = self.place_of(subscriber.reader) else { return Ok(()) };
        let Some(room) = self.open(&place).await? else { return Ok(()) };
        let (content, recipient) = match subscriber.reader {
            Reader::Room(its_room) => (Content::Digest(self.stuck_for(its_room).await?), None),
            Reader::Team(team) => (Content::Standup(self.gather_standup(team, &room).await?), None),
            Reader::Person(person) => {
                let Some(queue) = self.queue_of(person).await? else {
                    self.wake(now.later(ASK_GITHUB_AGAIN));
                    return Ok(());
                };
                (Content::Digest(queue), Some(person.name.clone()))
            }
        };
        let mut notice = Notice { recipient, ..Notice::new(new_notice_id(), place, room, content, now) };
        if notice.listed().is_empty() {
            notice.outcome = Some(Outcome::Withheld);
            let mut changes = self.outbox.storage.changes();
            changes.save_notice(self.lane, &notice);
            return self.commit(changes).await;
        }
        self.look_up_listed(&notice).await?;
        self.send_new(notice).await
    }

    /// Whether whoever asked for this digest would still get it there.
    pub(super) fn is_digest_place(&self, place: &Place) -> bool {
        let mut subscribers = self.context.map.subscribers();
        subscribers.any(|subscriber| {
            Lane::for_digest(&subscriber) == self.lane
                && self.place_of(subscriber.reader).as_ref() == Some(place)
        })
    }

    fn place_of(&self, reader: Reader) -> Option<Place> {
        let map = &self.context.map;
        match reader {
            Reader::Room(room) => Some(Place::Room(room.id.clone())),
            Reader::Team(team) => Some(Place::Room(map.room_of(team)?.id.clone())),
            Reader::Person(entity) => {
                let holder = map.holder_named(&entity.name);
                let policy = self.outbox.policies.base();
                let query = RouteQuery { whom: Whom::Person, ..RouteQuery::usual(&holder, &policy) };
                let mut route = route(map, &query, &self.checks.reachability).ok()?;
                route.legs.pop().map(|leg| leg.place)
            }
        }
    }

    /// A team's room hears only of that team's pull requests.
    async fn stuck_for(&self, room: &Room) -> Result<Digest, Error> {
        let store = &self.outbox.storage.store;
        let teams = self.context.map.teams_in(room);
        let mut stuck = Vec::new();
        if teams.is_empty() || self.outbox.is_for_everybody(&room.name) {
            stuck = store.stuck(None).await?;
        } else {
            for team in teams {
                let mut theirs = store.stuck(Some(&team.name)).await?;
                theirs.retain(|summary| !stuck.contains(summary));
                stuck.append(&mut theirs);
            }
        }
        stuck.retain(|summary| {
            summary.pull.repo().is_none_or(|repo| room.follows(repo)) && self.is_live(summary)
        });
        Ok(Digest::new(None, stuck))
    }

    /// `None` while GitHub does not say which repositories they may read.
    async fn queue_of(&self, person: &Entity) -> Result<Option<Digest>, Error> {
        let map = &self.context.map;
        let query =
            AskQuery { holders: Some(map.answers_for(person)), open: Some(true), ..AskQuery::default() };
        let records = self.outbox.storage.store.asks(&query, &Window::first(LISTED)).await?.items;
        let asks = records.iter().map(|record| &record.ask);
        let held = asks.filter(|ask| !ask.turn.kind.is_news() && !ask.item.traits.optional);
        let mut items: Vec<_> = held.map(Summary::of).filter(|summary| self.is_live(summary)).collect();

        let repos = items.iter().filter_map(|summary| summary.pull.repo()).cloned().collect();
        let clearance = self.outbox.visibility.of(&Onlooker::of(map, person), repos).await?;
        if clearance.is_incomplete() {
            return Ok(None);
        }
        items.retain(|summary| clearance.covers_subject(&summary.pull));
        Ok(Some(Digest::new(Some(person.name.clone()), items)))
    }

    /// It is in no dry run.
    pub(super) fn is_live(&self, summary: &Summary) -> bool {
        !self.outbox.policies.for_subject(&summary.pull, summary.branch.as_deref()).dry_run
    }
}
