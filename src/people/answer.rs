//! The five questions. Each finds some keys, and answers with a card for each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::People;
use super::scope::ScopedMap;
use crate::api::Window;
use crate::api::map::{Answer, Card, Member};
use crate::domain::base::account::Account;
use crate::domain::base::codeowners::as_file_or_folder;
use crate::domain::base::ids::RepoName;
use crate::domain::base::subject::PullRef;
use crate::domain::people::fact::{Fact, Key, Predicate, Scope};
use crate::domain::people::hearing::room_key;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Room;
use crate::domain::people::token::TokenScope;
use crate::domain::people::unsettled::conflicts;
use crate::shared::{Error, require_scope};
use crate::store::{AuditQuery, FactQuery};

const MATCHES: usize = 10;
const FACTS: usize = 100;
const MEMBERS: usize = 200;
/// From a puppet to an id, to a name, to the other ids.
const HOPS: usize = 4;
const IDENTITIES: usize = 50;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Question {
    /// Who is this name or id?
    Who,
    /// Who is in this room, and which are agents?
    Room,
    /// Who owns this agent or component?
    Owner,
    /// Where is this work discussed?
    Where,
    /// Where do I reach this person?
    Reach,
}

impl People {
    /// `room` is where the answer will be repeated.
    pub async fn ask_map(
        &self,
        caller: &Principal,
        question: Question,
        about: &str,
        room: Option<&str>,
    ) -> Result<Answer, Error> {
        require_scope(caller, TokenScope::Read)?;
        let (scoped, about) = (self.scoped_map(caller, room).await?, about.trim());
        let keys = match question {
            Question::Who => self.named(&scoped, about).await?,
            Question::Room => match room_key(scoped.map(), about) {
                Some(key) => vec![key],
                None => self.aliased(&scoped, about).await?,
            },
            Question::Owner => self.owners(&scoped, about).await?,
            Question::Where => self.discussing(&scoped, about).await?,
            Question::Reach => {
                let mut keys = self.named(&scoped, about).await?;
                let stands = keys.iter().filter_map(|key| scoped.map().stand_of(scoped.map().at(key)?).ok());
                keys.extend(stands.map(|stand| Key::from(&stand.name)).collect::<Vec<_>>());
                keys
            }
        };
        let mut matches: Vec<Card> = Vec::new();
        for key in keys.iter().take(MATCHES) {
            if !matches.iter().any(|card| card.ids.contains(key)) {
                matches.extend(self.card(&scoped, key, question).await?);
            }
        }
        let teams = self.teams_in_answer(&scoped, question, about);
        let caveats = self.caveats(&scoped).await?;
        let newest = matches.iter().flat_map(|card| &card.facts).map(|fact| fact.observed_at).max();
        Ok(Answer {
            observed_at: newest.or(caveats.sources.iter().filter_map(|source| source.read_at).max()),
            matches,
            teams,
            caveats,
        })
    }

    /// A display name finds everyone who uses it, each by themselves.
    async fn named(&self, scoped: &ScopedMap, typed: &str) -> Result<Vec<Key>, Error> {
        if let Some(key) = Key::parse(typed) {
            return Ok(vec![key]);
        }
        let mut entities: Vec<_> = scoped.map().all_called(typed).collect();
        entities.extend(scoped.map().called(typed).ok().filter(|_| entities.is_empty()));
        let entities = entities.into_iter().map(|entity| Key::from(&entity.name));
        let login = Key::parse(&format!("github:{}", typed.trim_start_matches('@')));
        Ok(entities.chain(self.aliased(scoped, typed).await?).chain(login).collect())
    }

    async fn aliased(&self, scoped: &ScopedMap, typed: &str) -> Result<Vec<Key>, Error> {
        self.subjects(scoped, FactQuery::pointing(&[Predicate::Alias], [typed])).await
    }

    async fn subjects(&self, scoped: &ScopedMap, query: FactQuery<'_>) -> Result<Vec<Key>, Error> {
        let facts = scoped.sift_asking(self.storage.facts(query).await?).await?;
        let subjects: BTreeSet<_> = facts.into_iter().map(|fact| fact.subject).collect();
        Ok(Vec::from_iter(subjects))
    }

    /// Having written, reviewed or commented is not owning.
    pub async fn owners(&self, scoped: &ScopedMap, typed: &str) -> Result<Vec<Key>, Error> {
        let mut keys = Vec::new();
        for key in self.named(scoped, typed).await?.iter().take(MATCHES) {
            keys.extend(
                self.gather(scoped, key)
                    .await?
                    .1
                    .iter()
                    .filter(|fact| fact.predicate == Predicate::OwnedBy)
                    .filter_map(Fact::target),
            );
        }
        let (repo, path) = typed.split_once(':').unwrap_or((typed, ""));
        let (repo, path) = (RepoName::from(repo), path.trim_start_matches('/'));
        let paths = as_file_or_folder(path);
        let stated = scoped.map().entities().iter().filter(|entity| {
            entity.person().is_some_and(|person| {
                person.owns.iter().any(|owned| paths.iter().any(|path| owned.covers(&repo, path)))
            })
        });
        keys.extend(stated.filter(|_| scoped.admits(&Scope::Internal)).map(|entity| Key::from(&entity.name)));
        keys.extend(
            self.subjects(scoped, FactQuery::pointing(&[Predicate::Owns, Predicate::CodeOwner], [typed]))
                .await?,
        );
        keys.extend(self.code_owners(scoped, &repo, &paths).await?);
        let mut seen = BTreeSet::new();
        keys.retain(|key| {
            seen.insert(scoped.map().at(key).map_or(key.clone(), |entity| Key::from(&entity.name)))
        });
        Ok(keys)
    }

    /// Those that the CODEOWNERS file of the default branch names.
    async fn code_owners(
        &self,
        scoped: &ScopedMap,
        repo: &RepoName,
        paths: &[String],
    ) -> Result<Vec<Key>, Error> {
        let known = self.storage.store.repo_named(repo).await?.filter(|known| !known.gone);
        let Some(known) = known else { return Ok(Vec::new()) };
        if !scoped.admits(&Scope::Internal) || !scoped.admits_repo(&known.repo).await? {
            return Ok(Vec::new());
        }
        let client = self.github.installation(known.installation);
        let mut owners = Vec::new();
        for path in paths.chunks(1) {
            owners = client.code_owners(&known.repo, "HEAD", path).await?;
            if !owners.is_empty() {
                break;
            }
        }
        let key = |account: &Account| {
            scoped.map().behind(account).map_or(Key::from(&account.login), |entity| Key::from(&entity.name))
        };
        Ok(owners.iter().flat_map(|owners| &owners.members).map(key).collect())
    }

    async fn discussing(&self, scoped: &ScopedMap, typed: &str) -> Result<Vec<Key>, Error> {
        let pull = typed.parse::<PullRef>().ok();
        let announced = match &pull {
            Some(pull) => self.announced_in(scoped, pull).await?,
            None => Vec::new(),
        };
        let (work, repo) =
            pull.map_or((typed.to_owned(), typed.into()), |pull| (pull.to_string(), pull.repo));
        let mut keys = self
            .subjects(scoped, FactQuery::pointing(&[Predicate::Discusses], [&work, repo.as_str()]))
            .await?;
        let stated = scoped
            .map()
            .rooms()
            .iter()
            .filter(|room| room.repos.iter().flatten().any(|pattern| pattern.matches(&repo)));
        keys.extend(stated.filter(|_| scoped.admits(&Scope::Internal)).map(|room| Key::from(&room.id)));
        keys.extend(announced);
        Ok(keys)
    }

    /// The rooms of the roster in which Standcall itself has spoken of it.
    async fn announced_in(&self, scoped: &ScopedMap, pull: &PullRef) -> Result<Vec<Key>, Error> {
        let known = self.storage.store.repo_named(&pull.repo).await?.map(|known| known.repo);
        let Some(repo) = known else { return Ok(Vec::new()) };
        if !scoped.admits(&Scope::Internal) || !scoped.admits_repo(&repo).await? {
            return Ok(Vec::new());
        }
        let query = AuditQuery { repo: Some(repo.id), number: Some(pull.number), ..AuditQuery::default() };
        let entries = self.storage.store.audit(&query, &Window::first(FACTS as u32)).await?.items;
        let was_told = |room: &&Room| {
            entries.iter().any(|entry| entry.outcome.is_told() && entry.room == Some(room.id.to_string()))
        };
        Ok(scoped.map().rooms().iter().filter(was_told).map(|room| Key::from(&room.id)).collect())
    }

    /// Every id that is one with `key`, as far as this room shows, and their facts.
    pub(super) async fn gather(
        &self,
        scoped: &ScopedMap,
        key: &Key,
    ) -> Result<(BTreeSet<Key>, Vec<Fact>), Error> {
        let (map, roster) = (scoped.map(), scoped.roster());
        let (mut ids, mut frontier, mut facts) =
            (BTreeSet::from([key.clone()]), vec![key.clone()], Vec::<Fact>::new());
        for _ in 0..HOPS {
            let links = FactQuery::pointing(&[Predicate::SameAs, Predicate::PuppetOf], &frontier);
            let (own, incoming) =
                tokio::try_join!(self.storage.facts(FactQuery::about(&frontier)), self.storage.facts(links))?;
            let stated = frontier.iter().flat_map(|key| map.stated_about(key, &roster));
            let found: Vec<_> = stated.chain(own).chain(incoming).collect();
            facts.extend(scoped.sift_asking(found).await?);

            frontier.clear();
            for (one, other) in facts
                .iter()
                .filter(|fact| fact.joins())
                .filter_map(|fact| Some((fact.subject.clone(), fact.target()?)))
            {
                let split = |fact: &Fact| {
                    fact.predicate == Predicate::DistinctFrom
                        && fact.subject == one
                        && fact.object == other.as_str()
                };
                let Some(new) = [&one, &other].into_iter().find(|id| !ids.contains(*id)) else { continue };
                // No report makes one entity of two that the map keeps apart.
                let known = ids.iter().find_map(|id| map.at(id));
                let apart = known.zip(map.at(new)).is_some_and(|(known, new)| known.name != new.name);
                if (ids.contains(&one) || ids.contains(&other))
                    && !apart
                    && !facts.iter().any(split)
                    && ids.len() < IDENTITIES
                {
                    frontier.push(new.clone());
                    ids.insert(new.clone());
                }
            }
            if frontier.is_empty() {
                break;
            }
        }
        let mut seen = BTreeSet::new();
        facts.retain(|fact| ids.contains(&fact.subject) && seen.insert(fact.id()));
        Ok((ids, facts))
    }

    async fn card(&self, scoped: &ScopedMap, key: &Key, question: Question) -> Result<Option<Card>, Error> {
        let (ids, mut facts) = self.gather(scoped, key).await?;
        let is_customer = key.on("customer").is_some();
        let members = match question {
            _ if is_customer => self.members(scoped, key, Predicate::ContactOf).await?,
            Question::Room => self.members(scoped, key, Predicate::MemberOf).await?,
            _ => Vec::new(),
        };
        if facts.is_empty() && members.is_empty() {
            return Ok(None);
        }
        facts.sort_by_key(|fact| (fact.predicate, !fact.is_established()));
        let is_room = matches!(question, Question::Room | Question::Where)
            || facts.iter().any(|fact| fact.predicate == Predicate::Coverage);
        let name = ids
            .iter()
            .find_map(Key::name)
            .map(|name| name.to_string())
            .or_else(|| first(&facts, Predicate::Alias));
        let kind = if is_customer {
            "customer".to_owned()
        } else if is_room {
            "room".to_owned()
        } else {
            kind(&facts)
        };
        let conflicts = conflicts(&facts, |fact| fact.predicate == Predicate::SameAs)
            .iter()
            .map(|group| group[0].predicate)
            .collect();
        facts.retain(|fact| {
            question != Question::Reach
                || matches!(
                    fact.predicate,
                    Predicate::Reach | Predicate::ActiveIn | Predicate::Allowlisted | Predicate::OwnedBy
                )
        });
        facts.retain(|fact| {
            fact.predicate != Predicate::Kind || fact.object != "unknown" || kind == "unknown"
        });
        // What agents say is the first to be left out.
        let mut room_for_reports =
            FACTS.saturating_sub(facts.iter().filter(|fact| fact.reporter().is_none()).count());
        facts.retain(|fact| {
            fact.reporter().is_none()
                || room_for_reports.checked_sub(1).map(|left| room_for_reports = left).is_some()
        });
        facts.truncate(FACTS);
        Ok(Some(Card { name, kind, ids: ids.into_iter().collect(), facts, conflicts, members }))
    }

    /// A room's members or a customer's contacts. Those who are in a room may know each other's names.
    async fn members(&self, scoped: &ScopedMap, of: &Key, how: Predicate) -> Result<Vec<Member>, Error> {
        let ties = scoped.sift(self.storage.facts(FactQuery::pointing(&[how], [of])).await?);
        let mut roles: BTreeMap<_, _> = ties.into_iter().map(|fact| (fact.subject, fact.detail)).collect();
        let mut ids: Vec<_> = roles.keys().cloned().collect();
        ids.sort_by_key(|id| scoped.map().at(id).is_none_or(|entity| entity.agent().is_none()));
        ids.truncate(MEMBERS);
        let unnamed: Vec<_> = ids.iter().filter(|id| scoped.map().at(id).is_none()).cloned().collect();
        let query =
            FactQuery { subjects: Some(&unnamed), ..FactQuery::saying(&[Predicate::Alias, Predicate::Kind]) };
        let mut about: HashMap<_, Vec<_>> = HashMap::new();
        scoped
            .sift(self.storage.facts(query).await?)
            .into_iter()
            .for_each(|fact| about.entry(fact.subject.clone()).or_default().push(fact));
        let member = |id: Key| match (scoped.map().at(&id), about.get(&id).map_or(&[][..], Vec::as_slice)) {
            (Some(entity), _) => Member {
                role: roles.remove(&id).flatten(),
                id,
                name: Some(entity.name.to_string()),
                kind: entity.kind_name().into(),
            },
            (None, facts) => Member {
                role: roles.remove(&id).flatten(),
                id,
                name: first(facts, Predicate::Alias),
                kind: kind(facts),
            },
        };
        Ok(ids.into_iter().map(member).collect())
    }
}

fn first(facts: &[Fact], predicate: Predicate) -> Option<String> {
    facts
        .iter()
        .find(|fact| fact.predicate == predicate && fact.object != "unknown")
        .map(|fact| fact.object.clone())
}

fn kind(facts: &[Fact]) -> String {
    first(facts, Predicate::Kind).unwrap_or_else(|| "unknown".into())
}
