//! What Standcall sees for itself, in the rooms of the roster and on pull requests. Never a message's text.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;

use crate::chat::{ChatError, Member, Post};
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::fact::{Fact, Key, Predicate, Scope, Source, Witness};
use crate::domain::people::map::Map;
use crate::domain::people::roster::{Reach, Room};
use crate::domain::review::snapshot::{ReviewKind, Snapshot, Status};
use crate::locks::lock;
use crate::service::deliver::Again;
use crate::service::{Chats, Error, Service};
use crate::store::{Changes, FactQuery, Lease, Next};

const REREAD_AFTER: Duration = Duration::from_hours(24);
const ROOMS_A_RUN: usize = 10;
/// From this size on, a room is kept up member by member between its daily reads.
const LARGE: usize = 100;
/// Discord lists no channel's members, so this many known ids are asked about one by one.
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

impl Service {
    /// Reads the rooms that have gone longest unread. Its hint asks for all of them.
    pub(in crate::service) async fn keep_up_the_map(&self, lease: &Lease) -> Result<(), Error> {
        let (chats, context, now) = (self.chats()?, self.context().await?, self.time.now());
        let reads = self
            .facts(FactQuery::saying(&[Predicate::Coverage]))
            .await?
            .into_iter()
            .filter(|it| it.source == Source::Chat);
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
            if read < ROOMS_A_RUN && !self.stopping.is_cancelled() {
                read += usize::from(self.read_room(&chats, &context.map, room).await?);
            }
        }
        self.finish(lease, Next::default()).await
    }

    /// Who is in a room, or who may read it, has changed.
    pub(in crate::service) async fn room_changed(
        &self,
        chats: &Chats,
        map: &Map,
        room: &Room,
        public: bool,
    ) -> Result<(), Error> {
        let about = [Key::from(&room.id)];
        let sizes = self
            .facts(FactQuery { subjects: Some(&about), ..FactQuery::pointing(&[Predicate::Size], ["large"]) })
            .await?;
        if sizes.iter().any(|fact| fact.source == Source::Chat) || room.id.provider == Provider::Discord {
            return self.learn(Vec::from_iter(self.visibility(&room.id, public))).await.map(drop);
        }
        self.read_room(chats, map, room).await.map(drop)
    }

    pub(in crate::service) async fn member_changed(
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
    pub(in crate::service) async fn saw_post(&self, map: &Map, post: Post) -> Result<(), Error> {
        let (Some(room), who) = (map.room(&post.room), post.sender) else { return Ok(()) };
        let is_new = {
            let (now, (since, seen)) = (self.time.now(), &mut *lock(&self.sightings.0));
            if since.later(ACTIVITY_GRAIN) <= now {
                (*since, *seen) = (now, HashSet::new());
            }
            seen.insert((room.id.clone(), who.id.clone()))
        };
        if is_new { self.note_members(map, room, &[who], Predicate::ActiveIn).await } else { Ok(()) }
    }

    /// Writes only what differs between two snapshots of a pull request.
    pub(in crate::service) fn note_parts(
        &self,
        changes: &mut Changes,
        before: Option<&Snapshot>,
        after: &Snapshot,
    ) {
        let [before, after] = [before, Some(after)]
            .map(|it| it.map(|pull| pull_facts(pull, self.time.now())).unwrap_or_default());
        before.iter().filter(|fact| !after.contains(fact)).for_each(|fact| changes.drop_fact(fact));
        after.iter().filter(|fact| !before.contains(fact)).for_each(|fact| changes.save_fact(fact, true));
    }

    /// Returns whether it could be read. Trouble with a room is reported when something is sent to it.
    async fn read_room(&self, chats: &Chats, map: &Map, room: &Room) -> Result<bool, Error> {
        let Ok(Census { members, absent, coverage, public }) = census(chats, map, room).await else {
            return Ok(false);
        };
        let key = Key::from(&room.id);
        let here: HashSet<_> = members.iter().map(|member| Key::from(&member.id)).collect();
        let before = self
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

        let sees = self.witness_in(&room.id);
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
        let (sees, place) = (self.witness_in(&room.id), Key::from(&room.id));
        let (mut facts, mut strangers) = (Vec::new(), Vec::new());
        for some in members.chunks(super::AT_ONCE) {
            let ids: Vec<_> = some.iter().map(|member| Key::from(&member.id)).collect();
            let predicates = [
                Predicate::Kind,
                Predicate::Role,
                Predicate::PuppetOf,
                Predicate::ContactOf,
                Predicate::Left,
            ];
            let known =
                self.facts(FactQuery { subjects: Some(&ids), ..FactQuery::saying(&predicates) }).await?;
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
                self.write(|changes| {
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
        let (sees, place) = (self.witness_in(room), Key::from(room));
        for some in ids.chunks(super::AT_ONCE) {
            let there = FactQuery::pointing(&[Predicate::MemberOf, Predicate::ActiveIn], [&place]);
            let held = self.facts(FactQuery { subjects: Some(some), ..there }).await?;
            self.unlearn(&held).await?;
            self.learn(
                held.into_iter().map(|fact| sees.says(fact.subject, Predicate::Left, &place)).collect(),
            )
            .await?;
        }
        Ok(())
    }

    fn witness_in(&self, room: &RoomId) -> Witness {
        Witness::new(Source::Chat, Scope::Room(room.into()), self.time.now())
    }

    /// Discord does not say how open a channel is.
    fn visibility(&self, room: &RoomId, public: bool) -> Option<Fact> {
        (room.provider == Provider::Matrix).then(|| {
            self.witness_in(room).says(room, Predicate::Visibility, if public { "public" } else { "private" })
        })
    }
}

async fn census(chats: &Chats, map: &Map, room: &Room) -> Result<Census, ChatError> {
    let (chat, public) = (chats.on(room.id.provider)?, chats.look(&room.id, None).await?.public);
    if room.id.provider == Provider::Matrix {
        let (bot, mut members) = tokio::try_join!(chat.whoami(), chat.members(&room.id))?;
        // A list that lacks the bot itself, or holds a cut-off id, is not trusted to be whole.
        let is_whole =
            members.iter().any(|it| it.id == bot) && map.cut_off(members.iter().map(|it| &it.id)).is_empty();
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

/// Who has which part in a pull request. All of it ends with the pull request.
fn pull_facts(pull: &Snapshot, at: Timestamp) -> Vec<Fact> {
    if matches!(pull.status, Status::Closed | Status::Merged) || pull.repo.archived {
        return Vec::new();
    }
    let sees = Witness::new(
        Source::Github,
        if pull.repo.private { Scope::Repo(pull.repo.name.clone()) } else { Scope::Public },
        at,
    );
    let reviews = pull.reviews.iter().map(|it| {
        (&it.by, if it.kind == ReviewKind::Commented { Predicate::Commented } else { Predicate::Reviewed })
    });
    let owners =
        pull.code_owners.iter().flat_map(|owners| &owners.members).map(|owner| (owner, Predicate::CodeOwner));
    let parts = pull.author.iter().map(|author| (author, Predicate::Authored)).chain(reviews).chain(owners);
    let parts: BTreeSet<_> =
        parts.filter(|(it, _)| it.id.0 > 0).map(|(it, part)| (Key::from(&it.login), it.bot, part)).collect();
    let fact = |(id, bot, part): (Key, bool, _)| Fact {
        detail: bot.then(|| Untrusted::new("a bot")),
        ..sees.says(id, part, pull.reference())
    };
    parts.into_iter().map(fact).collect()
}
