//! The tools that read the map and the verdicts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Agents;
use super::code::Code;
use super::tools::{Advice, complaint};
use crate::api::map::{Answer, Done, Index, News};
use crate::api::{PullFilter, PullView, Suggestion, Wanted, Window};
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::RepoName;
use crate::domain::base::subject::PullRef;
use crate::domain::base::words::counted;
use crate::domain::people::disclosure::Secret;
use crate::domain::people::fact::{Key, Predicate, Scope};
use crate::domain::people::principal::Principal;
use crate::people::{Question, Report, ScopedMap};
use crate::shared::{Error, require_agent};

const STUCK_SHOWN: usize = 50;
const SUGGESTED: usize = 5;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Quick {
    /// The room that the answer is for.
    room: String,
    /// The `as_of` of an earlier answer, or any RFC 3339 time.
    since: Option<Timestamp>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Overview {
    Index(Index),
    News(News),
}

impl Advice for Overview {
    fn advice(&self) -> String {
        "This is the short version. `who_is` and `room` have the rest.".to_owned()
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WhoIs {
    /// The room that the answer is for.
    room: String,
    /// A name, a team, an id such as slack:U024 or customer:acme, or some work such as acme/api:src/auth.
    about: String,
    /// `who` is this name or id (the default), who is in this `room`, who is the `owner` of this agent or
    /// component, `where` this work is discussed, or where to `reach` this person.
    question: Option<Question>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Room {
    /// The room that the answer is for.
    room: String,
    /// Another room to describe.
    about: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Collaborators {
    /// The room that the answer is for.
    room: String,
    /// A pull request such as acme/api#7, a repository, or a component's name.
    about: String,
    /// For a repository: the files concerned.
    #[serde(default)]
    paths: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Stuck {
    /// The room that the answer is for.
    room: String,
    /// Only this team's.
    team: Option<String>,
}

#[derive(Serialize)]
pub struct Flagged {
    pulls: Vec<PullView>,
    /// There are more than these.
    more: bool,
    withheld: bool,
}

impl Advice for Flagged {
    fn advice(&self) -> String {
        match self.pulls.len() as u32 {
            0 => "Nothing is stuck that may be named to you in this room.".to_owned(),
            count => format!(
                "Stuck: {}. Their holders have been told, so only report them to your owner.",
                counted(count, "pull request")
            ),
        }
    }
}

#[derive(Serialize)]
pub struct Found {
    /// Those who could review it now, best first.
    reviewers: Vec<Suggestion>,
    owners: Vec<String>,
    withheld: bool,
}

impl Advice for Found {
    fn advice(&self) -> String {
        match self.reviewers.first() {
            Some(best) => format!(
                "{} fits best. This asked nobody: for one more review, use `respond` with `add_reviewer`.",
                best.login
            ),
            None if self.owners.is_empty() => {
                "Nobody was found. Give a repository with `paths`, or ask your owner.".to_owned()
            }
            None => {
                format!("It is owned by {}. Use `ask` if you need something of them.", self.owners.join(", "))
            }
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Pull {
    /// The room that the answer is for.
    room: String,
    /// Such as acme/api#7, or its address.
    pull: String,
}

#[derive(Serialize)]
pub struct Explained {
    headline: String,
    #[serde(flatten)]
    pull: PullView,
    #[serde(flatten)]
    code: Code,
    withheld: bool,
}

impl Advice for Explained {
    fn advice(&self) -> String {
        let verdict = &self.pull.verdict;
        let next = match verdict.stuck {
            _ if verdict.has(FindingKind::QueuedOnNobody) => {
                "Use `find_collaborators`, then `respond` with `add_reviewer`."
            }
            true => "It is flagged: tell your owner what `findings` says.",
            false => "Standcall tells whoever has it, so message nobody.",
        };
        format!("{}. {next}", self.headline)
    }
}

impl Agents {
    pub(super) async fn quick_lookup(
        &self,
        caller: &Principal,
        Quick { room, since }: Quick,
    ) -> Result<Overview, Error> {
        Ok(match since {
            None => Overview::Index(self.people.map_index(caller, Some(&room)).await?),
            since => Overview::News(self.people.map_news(caller, Some(&room), since).await?),
        })
    }

    pub(super) async fn who_is(
        &self,
        caller: &Principal,
        WhoIs { room, about, question }: WhoIs,
    ) -> Result<Answer, Error> {
        let question = question.unwrap_or(Question::Who);
        let mut answer = self.people.ask_map(caller, question, &about, Some(&room)).await?;
        if question == Question::Owner {
            // A model pays for every word, and can ask who an owner is.
            for card in &mut answer.matches {
                card.facts.retain(|fact| {
                    fact.predicate == Predicate::Owns && fact.object.eq_ignore_ascii_case(about.trim())
                });
            }
        }
        Ok(answer)
    }

    pub(super) async fn describe_room(
        &self,
        caller: &Principal,
        Room { room, about }: Room,
    ) -> Result<Answer, Error> {
        self.people.ask_map(caller, Question::Room, about.as_ref().unwrap_or(&room), Some(&room)).await
    }

    pub(super) async fn observe(&self, caller: &Principal, report: Report) -> Result<Done, Error> {
        self.people.report(caller, &report).await
    }

    pub(super) async fn find_collaborators(
        &self,
        caller: &Principal,
        Collaborators { room, about, paths }: Collaborators,
    ) -> Result<Found, Error> {
        let (scoped, about) = (self.people.scoped_map(caller, Some(&room)).await?, about.trim());
        let repo = about.parse().map_or_else(|_| about.into(), |pull: PullRef| pull.repo);
        let part = paths.first().map_or(about.to_owned(), |path| format!("{repo}:{path}"));
        let name = |key: &Key| {
            scoped
                .map()
                .at(key)
                .filter(|_| scoped.hears(&Scope::Internal))
                .map_or(key.to_string(), |entity| entity.name.to_string())
        };
        let owners = self.people.owners(&scoped, &part).await?.iter().take(SUGGESTED).map(name).collect();
        let mut reviewers = Vec::new();
        if scoped.admits(&Scope::Internal) && self.may_name(&scoped, &repo).await? {
            let author =
                scoped.map().person_of(require_agent(caller)?).ok().and_then(|owner| owner.github.clone());
            reviewers = self.reviews.suggest(&Wanted { subject: about.to_owned(), paths, author }).await?;
            reviewers.truncate(SUGGESTED);
        }
        Ok(Found { reviewers, owners, withheld: scoped.has_withheld() })
    }

    pub(super) async fn explain_pull(
        &self,
        caller: &Principal,
        Pull { room, pull }: Pull,
    ) -> Result<Explained, Error> {
        let scoped = self.people.scoped_map(caller, Some(&room)).await?;
        let pull = pull.parse::<PullRef>().map_err(|why| Error::Invalid(complaint(why)))?;
        if !self.may_name(&scoped, &pull.repo).await? {
            // One answer for both, so that it does not show which private repositories exist.
            return Err(Error::NotFound(
                "Standcall knows no such repository, may not name it in that room, or has no word from GitHub that your owner may read it. Check its name, or ask in an internal room.".into(),
            ));
        }
        let code = self.code_of(self.storage.key_of(&pull).await?).await?;
        let mut pull = self.reviews.pull(&pull).await?;
        withhold_people(&scoped, &mut pull);
        Ok(Explained { headline: pull.verdict.headline.clone(), pull, code, withheld: scoped.has_withheld() })
    }

    pub(super) async fn stuck(
        &self,
        caller: &Principal,
        Stuck { room, team }: Stuck,
    ) -> Result<Flagged, Error> {
        let scoped = self.people.scoped_map(caller, Some(&room)).await?;
        let page = self
            .reviews
            .pulls(&PullFilter { team, stuck: Some(true), ..PullFilter::default() }, &Window::first(1000))
            .await?;
        let mut pulls = page.items;
        scoped.ask_about(pulls.iter().map(|pull| pull.verdict.repo.clone()).collect()).await?;
        pulls.retain(|PullView { verdict, .. }| {
            scoped.admits_secret(verdict.private.then_some(Secret::Repo(&verdict.repo)))
        });
        let more = pulls.len() > STUCK_SHOWN;
        pulls.truncate(STUCK_SHOWN);
        pulls.iter_mut().for_each(|pull| withhold_people(&scoped, pull));
        Ok(Flagged { pulls, more, withheld: scoped.has_withheld() })
    }

    async fn may_name(&self, scoped: &ScopedMap, name: &RepoName) -> Result<bool, Error> {
        let Some(known) = self.storage.store.repo_named(name).await? else { return Ok(false) };
        let repo = known.repo;
        scoped.ask_about(vec![repo.name.clone()]).await?;
        Ok(!repo.private || scoped.hears(&Scope::Repo(repo.name)))
    }
}

fn withhold_people(scoped: &ScopedMap, pull: &mut PullView) {
    if !scoped.admits(&Scope::Internal) {
        pull.withhold_people();
    }
}
