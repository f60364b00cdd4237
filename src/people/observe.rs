//! What Standcall sees for itself, in the rooms of the roster and on pull requests. Never a message's text.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::People;
use super::learn::AT_ONCE;
use crate::chat::{ChatError, Chats, Member, Post};
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::time::Later;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Reach, Room};
use crate::locks::lock;
use crate::shared::Error;
use crate::store::{Again, FactQuery, Lease, Next};

const REREAD_AFTER: Duration = Duration::from_hours(24);
const ROOMS_A_RUN: usize = 10;
/// From this size on, a room is kept up member by member between its daily reads.
const LARGE: usize = 100;
/// Where a room's members are not listed, this many known ids are asked about one by one.
const ASKED_ABOUT: usize = 50;
const ACTIVITY_GRAIN: Duration = Duration::from_hours(1);

/// Who was lately noted as active where, so that a busy room is no stream of writes.
#[derive(Default)]
pub struct Sightings(Mutex<(Timestamp, HashSet<(RoomId, ChatId)>)>);

/// One look at a room.
struct Census {
    members: Vec<Member>,
    absent: Vec<ChatId>,
    coverage: &'static str,
    public: bool,
}

impl People {
    /// Reads the rooms that have gone longest unread. Its hint asks for all of them.
    pub async fn keep_up_the_map(&self, lease: &Lease, stopping: &CancellationToken) -> Result<(), Error> {
        let (chats, context, now) = (self.leader.chats()?, self.map.context().await?, self.storage.now());
        self.check_accounts(&chats, &context.map).await?;
        let reads = self
            .storage
            .facts(FactQuery::saying(&[Predicate::Coverage]))
            .await?
            .into_iter()
            .filter(|fact| fact.source == Source::Chat);
        let read_at: HashMap<_, _> = reads.map(|fact| (fact.subject, fact.observed_at)).collect();
        let mut due: Vec<_> = context
            .map
            .rooms()
            .iter()
            .map(|room| (read_at.get(&Key::from(&room.id)).copied(), room))
            .collect();
        due.retain(|(at, _)| {
            lease.hint::<Again>().is_some() || at.is_none_or(|at| at.later(REREAD_AFTER) <= now)
        });
        // Rooms that cannot be read stay the oldest, and must not use up every run.
        fastrand::shuffle(&mut due);
        due.sort_by_key(|(at, _)| at.is_some());
        let mut read = 0;
        for (_, room) in due.into_iter().take(4 * ROOMS_A_RUN) {
            if read < ROOMS_A_RUN && !stopping.is_cancelled() {
                read += usize::from(self.read_room(&chats, &context.map, room).await?);
            }
        }
        self.check_some_links(&chats, lease).await?;
        self.storage.finish(lease, Next::default()).await
    }

    /// Who is in a room, or who may read it, has changed.
    pub async fn room_changed(
        &self,
        chats: &Chats,
        map: &Map,
        room: &Room,
        public: bool,
    ) -> Result<(), Error> {
        let about = [Key::from(&room.id)];
        let sizes = self
            .storage
            .facts(FactQuery { subjects: Some(&about), ..FactQuery::pointing(&[Predicate::Size], ["large"]) })
            .await?;
        if sizes.iter().any(|fact| fact.source == Source::Chat)
            || !room.id.provider.capabilities().lists_members
        {
            return self.learn(Vec::from_iter(self.visibility(&room.id, public))).await.map(drop);
        }
        self.read_room(chats, map, room).await.map(drop)
    }

    pub async fn member_changed(
        &self,
        map: &Map,
        room: &RoomId,
        member: Member,
        joined: bool,
    ) -> Result<(), Error> {
        let Some(room) = map.room(room) else { return Ok(()) };
        if joined {
            self.note_members(map, room, &[member], Predicate::MemberOf).await
        } else {
            self.note_gone(&room.id, vec![Key::from(&member.id)]).await
        }
    }

    /// Somebody who posts is active there. That says nothing of who else is in the room.
    pub async fn saw_post(&self, map: &Map, post: Post) -> Result<(), Error> {
        let (Some(room), who) = (map.room(&post.room), post.sender) else { return Ok(()) };
        let is_new = {
            let (now, (since, seen)) = (self.storage.now(), &mut *lock(&self.sightings.0));
            if since.later(ACTIVITY_GRAIN) <= now {
                (*since, *seen) = (now, HashSet::new());
            }
            seen.insert((room.id.clone(), who.id.clone()))
        };
        if is_new { self.note_members(map, room, &[who], Predicate::ActiveIn).await } else { Ok(()) }
    }

    /// Returns whether it could be read. Trouble with a room is reported when something is sent to it.
    async fn read_room(&self, chats: &Chats, map: &Map, room: &Room) -> Result<bool, Error> {
        let Ok(Census { members, absent, coverage, public }) = census(chats, map, room).await else {
            return Ok(false);
        };
        let key = Key::from(&room.id);
        let here: HashSet<_> = members.iter().map(|member| Key::from(&member.id)).collect();
        let before = self
            .storage
            .facts(FactQuery::pointing(&[Predicate::MemberOf], [&key]))
            .await?
            .into_iter()
            .map(|fact| fact.subject);
        let absent: HashSet<_> = absent.iter().map(Key::from).collect();
        self.note_gone(
            &room.id,
            before.filter(|id| absent.contains(id) || (coverage == "full" && !here.contains(id))).collect(),
        )
        .await?;
        self.note_members(map, room, &members, Predicate::MemberOf).await?;

        let sees = self.origin_in(&room.id);
        let size = (coverage == "full").then(|| {
            sees.says(key.clone(), Predicate::Size, if members.len() >= LARGE { "large" } else { "small" })
        });
        let facts =
            [Some(sees.says(key, Predicate::Coverage, coverage)), size, self.visibility(&room.id, public)];
        self.learn(facts.into_iter().flatten().collect()).await.map(|_| true)
    }

    async fn note_members(
        &self,
        map: &Map,
        room: &Room,
        members: &[Member],
        how: Predicate,
    ) -> Result<(), Error> {
        let (sees, place) = (self.origin_in(&room.id), Key::from(&room.id));
        let (mut facts, mut strangers) = (Vec::new(), Vec::new());
        for some in members.chunks(AT_ONCE) {
            let ids: Vec<_> = some.iter().map(|member| Key::from(&member.id)).collect();
            let predicates = [
                Predicate::Kind,
                Predicate::Role,
                Predicate::PuppetOf,
                Predicate::ContactOf,
                Predicate::Left,
            ];
            let known = self
                .storage
                .facts(FactQuery { subjects: Some(&ids), ..FactQuery::saying(&predicates) })
                .await?;
            let (left, known): (Vec<_>, Vec<_>) =
                known.into_iter().partition(|fact| fact.predicate == Predicate::Left);
            self.unlearn(&left.into_iter().filter(|fact| fact.object == place.as_str()).collect::<Vec<_>>())
                .await?;
            let known: HashSet<_> = known.iter().map(|fact| &fact.subject).collect();
            for (member, id) in some.iter().zip(&ids).filter(|(_, id)| !map.has_forgotten(id)) {
                let alias = member.name.as_ref().map(|name| name.line(100)).filter(|name| !name.is_empty());
                facts.push(sees.says(id.clone(), how, &place));
                facts.extend(alias.iter().map(|alias| sees.says(id.clone(), Predicate::Alias, alias)));
                if map.at(id).is_none() {
                    let namesakes = alias.iter().flat_map(|alias| map.all_called(alias));
                    let resembles = namesakes
                        .map(|entity| sees.says(id.clone(), Predicate::Resembles, Key::from(&entity.name)));
                    facts.extend(resembles.map(|fact| Fact { confidence: 0.3, ..fact }));
                    strangers.extend(
                        (!known.contains(id)).then(|| sees.says(id.clone(), Predicate::Kind, "unknown")),
                    );
                }
            }
        }
        facts.extend(strangers);
        let news = self.learn(facts).await?;
        let ids: Vec<_> = news
            .into_iter()
            .filter(|fact| fact.predicate == Predicate::Kind)
            .map(|fact| fact.subject)
            .collect();
        match ids.first() {
            Some(id) => {
                self.storage
                    .write(|changes| {
                        changes.raise(&Alert::Strangers {
                            name: room.name.clone(),
                            first: id.clone(),
                            count: ids.len() as u32,
                        })
                    })
                    .await
            }
            None => Ok(()),
        }
    }

    async fn note_gone(&self, room: &RoomId, ids: Vec<Key>) -> Result<(), Error> {
        let (sees, place) = (self.origin_in(room), Key::from(room));
        for some in ids.chunks(AT_ONCE) {
            let there = FactQuery::pointing(&[Predicate::MemberOf, Predicate::ActiveIn], [&place]);
            let held = self.storage.facts(FactQuery { subjects: Some(some), ..there }).await?;
            self.unlearn(&held).await?;
            self.learn(
                held.into_iter().map(|fact| sees.says(fact.subject, Predicate::Left, &place)).collect(),
            )
            .await?;
        }
        Ok(())
    }

    fn origin_in(&self, room: &RoomId) -> FactOrigin {
        FactOrigin::new(Source::Chat, Scope::Room(room.into()), self.storage.now())
    }

    fn visibility(&self, room: &RoomId, public: bool) -> Option<Fact> {
        room.provider.capabilities().shows_visibility.then(|| {
            self.origin_in(room).says(room, Predicate::Visibility, if public { "public" } else { "private" })
        })
    }
}

async fn census(chats: &Chats, map: &Map, room: &Room) -> Result<Census, ChatError> {
    let (chat, public) = (chats.on(room.id.provider)?, chats.look(&room.id, None).await?.public);
    if room.id.provider.capabilities().lists_members {
        let (bot, mut members) = tokio::try_join!(chat.whoami(), chat.members(&room.id))?;
        // A list that lacks the bot itself, or holds a cut-off id, is not trusted to be whole.
        let is_whole = members.iter().any(|member| member.id == bot)
            && map.cut_off(members.iter().map(|member| &member.id)).is_empty();
        members.retain(|member| member.id != bot);
        return Ok(Census {
            members,
            absent: Vec::new(),
            coverage: if is_whole { "full" } else { "partial" },
            public,
        });
    }
    let reach = Reach::Room(room.name.clone());
    let expected =
        map.outsiders().chain(map.entities().iter().filter(|entity| entity.reach.contains(&reach)));
    let mut census = Census { members: Vec::new(), absent: Vec::new(), coverage: "partial", public };
    for id in expected.filter_map(|entity| entity.chat_id(room.id.provider)).take(ASKED_ABOUT) {
        let sight = chats.look(&room.id, Some(id)).await?;
        census.members.extend(sight.present.then(|| Member { id: id.clone(), bot: false, name: None }));
        census.absent.extend(sight.absent.then(|| id.clone()));
    }
    Ok(census)
}
