//! The first roster. GitHub says who reviews; only the operator says who that is in chat.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::chat::unreached;
use super::{Bot, Setback, Setup, Tell};
use crate::chat::registry::advice;
use crate::domain::base::ids::Login;
use crate::domain::base::provider::{ChatId, bare_id};
use crate::domain::base::time::Later;
use crate::github;
use crate::shared::quoted;

/// The repositories with the latest pushes, and how far back in them.
const REPOS: usize = 20;
const RECENT: Duration = Duration::from_hours(180 * 24);
const MOST_PEOPLE: usize = 200;
/// Slack allows 50 such questions a minute.
const MOST_SUGGESTED: usize = 30;
const AT_ONCE: usize = 8;

/// A login, a chat id and a Stand's chat id, as they were typed.
pub type Row = [String; 3];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Person {
    pub login: String,
    pub id: Option<ChatId>,
    pub stand: Option<ChatId>,
}

impl Person {
    pub(super) fn ids(&self) -> impl Iterator<Item = &ChatId> {
        self.id.iter().chain(&self.stand)
    }

    pub fn is_on(&self, bot: &Bot) -> bool {
        self.ids().all(|id| id.provider == bot.id.provider)
    }
}

impl Setup {
    /// The accounts that have confirmed the address on these people's GitHub profiles, each with that evidence.
    /// It is only a help, so it stops at the first failure.
    pub async fn suggest_by_profile(
        &self,
        logins: impl Iterator<Item = &Login>,
    ) -> Vec<(Login, ChatId, String)> {
        let mut found = Vec::new();
        let search = async {
            if !self.bot()?.0.id.provider.capabilities().finds_by_email {
                return Ok(());
            }
            let (app, chat) = (self.github()?, self.chat()?);
            let github = app.installation(*app.installations().await?.first().ok_or_else(Setback::too_soon)?);
            for login in logins.take(MOST_SUGGESTED) {
                let Some(address) = github.public_email(login).await? else { continue };
                if let Some(member) = chat.by_email(&address).await.map_err(unreached)? {
                    let (name, address) = (member.name.unwrap_or_default().line(60), quoted(&address));
                    let words =
                        format!("{login} shows {address} on GitHub, which is {} ({name}).", member.id.id);
                    found.push((login.clone(), member.id, words));
                }
            }
            Ok::<_, Setback>(())
        };
        search.await.ok();
        found
    }

    /// Those that are not in the room.
    pub async fn absent_ids(&self, people: &[Person]) -> Result<Vec<String>, Setback> {
        let absent = self.look_at_room(people).await?.absent;
        let mut ids: Vec<_> = absent.into_iter().map(|(_, id)| id.id).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    pub fn not_in_the_room(&self, ids: &[String]) -> Option<Setback> {
        let fix = match self.draft.telling.tell {
            Tell::Direct => {
                "correct the id, or invite them. A direct message needs no room, but a Stand does."
            }
            Tell::Room => "correct the id, or invite them. Until they are there, they cannot be mentioned.",
        };
        (!ids.is_empty()).then(|| Setback::new(format!("Not in the room: {}.", ids.join(", ")), fix))
    }

    /// The operator signs in with GitHub to every page. Blank is nobody.
    pub async fn set_people(&mut self, people: Vec<Person>, operator: &str) -> Result<(), Setback> {
        let login = Login::typed(operator);
        if login.is_none() && !operator.trim().is_empty() {
            return Err(Setback::new(
                format!("{} is not a GitHub login.", quoted(operator)),
                "give your own.",
            ));
        }
        Setback::all(self.unknown_to_github(Vec::from_iter(login.clone())).await?)?;
        self.draft.people = Some(people);
        self.draft.operator = login.map(|login| login.to_string());
        self.draft.rows.clear();
        self.save()
    }

    /// Keeps one more answer, if it is good, so that a later one that is not loses none.
    pub async fn add_row(&mut self, row: Row) -> Result<(), Setback> {
        let mut checked = [row.clone()];
        self.suggest_ids(&mut checked).await?;
        let (people, setbacks) = self.people_in(&checked)?;
        Setback::all(setbacks)?;
        Setback::all(self.unknown_to_github(logins_of(&people)).await?)?;
        let is_taken = |typed: &&String| {
            !typed.is_empty() && self.draft.rows.iter().any(|kept| has_ids(kept) && kept.contains(typed))
        };
        if let Some(twice) = row.iter().find(is_taken) {
            return Err(there_twice(twice));
        }
        self.draft.rows.push(row);
        self.save()
    }

    pub fn keep_rows(&mut self, is_kept: impl Fn(&Row) -> bool) -> Result<(), Setback> {
        self.draft.rows.retain(is_kept);
        self.save()
    }

    /// One setback for each login that is nobody's.
    async fn unknown_to_github(&self, logins: Vec<Login>) -> Result<Vec<Setback>, Setback> {
        let app = self.github()?;
        let github = app.installation(*app.installations().await?.first().ok_or_else(Setback::too_soon)?);
        let profiles = stream::iter(&logins).map(|login| github.public_email(login)).buffered(AT_ONCE);
        let mut setbacks = Vec::new();
        for (login, profile) in logins.iter().zip(profiles.collect::<Vec<_>>().await) {
            match profile {
                Err(github::Error::Gone) => setbacks.push(Setback::new(
                    format!("GitHub has no account called {}.", quoted(login.as_str())),
                    "copy the login from the address of their profile.",
                )),
                profile => drop(profile?),
            }
        }
        Ok(setbacks)
    }

    /// Those who lately reviewed or wrote a merged pull request, with how many each reviewed. Most first.
    pub async fn recent_reviewers(&self) -> Result<Vec<(Login, u32)>, Setback> {
        let (app, mut repos) = (self.github()?, Vec::new());
        for id in app.installations().await? {
            repos.extend(
                app.installation(id)
                    .live_repos()
                    .await?
                    .into_iter()
                    .map(|(name, pushed_at)| (Reverse(pushed_at), id, name)),
            );
        }
        repos.sort();
        let (since, mut reviews) = (self.time.now().earlier(RECENT), BTreeMap::new());
        let reads = repos
            .iter()
            .take(REPOS)
            .map(async |(_, id, name)| app.installation(*id).credits(name, since).await);
        for credits in futures_util::future::try_join_all(reads).await?.into_iter().flatten() {
            for (login, count) in credits
                .reviewers
                .into_iter()
                .map(|login| (login, 1))
                .chain(credits.author.map(|login| (login, 0)))
            {
                *reviews.entry(login).or_default() += count;
            }
        }
        let mut people: Vec<_> = reviews.into_iter().collect();
        people.sort_by_key(|(_, count)| Reverse(*count));
        people.truncate(MOST_PEOPLE);
        Ok(people)
    }

    /// Puts a chat id in the place of each e-mail address that the provider has verified, and says whose
    /// each is. That is a suggestion: the operator confirms it before the rows are kept.
    pub async fn suggest_ids(&self, rows: &mut [Row]) -> Result<Vec<String>, Setback> {
        let is_address =
            |typed: &str| bare_id(typed).split_once('@').is_some_and(|(name, _)| !name.is_empty());
        let mut suggestions = Vec::new();
        let mut wanted = rows.iter_mut().filter(|[_, id, _]| is_address(id)).take(MOST_PEOPLE).peekable();
        let Some(chat) = wanted.peek().map(|_| self.chat()).transpose()? else { return Ok(suggestions) };
        for [_, id, _] in wanted {
            let member = chat.by_email(id.trim()).await.map_err(unreached)?.ok_or_else(|| {
                Setback::new(
                    format!("No account is known to have confirmed {}.", quoted(id)),
                    "give their chat id instead.",
                )
            })?;
            let name = member.name.unwrap_or_default().line(60);
            suggestions.push(format!("{} is {} ({name}).", quoted(id), member.id.id));
            *id = member.id.id;
        }
        Ok(suggestions)
    }

    /// A row without ids is left out. An error names every row that is wrong.
    pub async fn read_people(&self, rows: &[Row]) -> Result<Vec<Person>, Setback> {
        if rows.iter().filter(|row| has_ids(row)).count() > MOST_PEOPLE {
            let problem = format!("The set-up takes {MOST_PEOPLE} people.");
            return Err(Setback::new(problem, "add the others afterwards, with `standcall map import`."));
        }
        let (people, mut setbacks) = self.people_in(rows)?;
        setbacks.extend(self.unknown_to_github(logins_of(&people)).await?);
        Setback::all(setbacks)?;
        if people.is_empty() {
            return Err(Setback::new(
                "Nobody has a chat id, so nobody could be told.",
                "give at least one person theirs.",
            ));
        }
        Ok(people)
    }

    /// Those of the good rows, and what is wrong with each of the others.
    fn people_in(&self, rows: &[Row]) -> Result<(Vec<Person>, Vec<Setback>), Setback> {
        let bot = &self.draft.bot.as_ref().ok_or_else(Setback::too_soon)?.id;
        let (mut people, mut setbacks, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for row in rows.iter().filter(|row| has_ids(row)) {
            match person_in(row, bot, &mut seen) {
                Ok(person) => people.push(person),
                Err(setback) => setbacks.push(setback),
            }
        }
        Ok((people, setbacks))
    }
}

fn has_ids([_, id, stand]: &Row) -> bool {
    !id.trim().is_empty() || !stand.trim().is_empty()
}

fn logins_of(people: &[Person]) -> Vec<Login> {
    people.iter().map(|person| person.login.as_str().into()).collect()
}

/// `seen` holds the logins and ids of the rows above.
fn person_in([login, id, stand]: &Row, bot: &ChatId, seen: &mut HashSet<String>) -> Result<Person, Setback> {
    let (id, stand) = (chat_id(bot, id)?, chat_id(bot, stand)?);
    let Some(login) = Login::typed(login) else {
        return Err(Setback::new(
            format!("{} is not a GitHub login.", quoted(login)),
            "give one with each chat id.",
        ));
    };
    for key in id.iter().chain(&stand).map(|account| account.id.clone()).chain([login.folded().to_string()]) {
        if !seen.insert(key.clone()) {
            return Err(there_twice(&key));
        }
    }
    Ok(Person { login: login.to_string(), id, stand })
}

fn there_twice(typed: &str) -> Setback {
    Setback::new(format!("{} is there twice.", quoted(typed)), "give each login and id to one person.")
}

fn chat_id(bot: &ChatId, typed: &str) -> Result<Option<ChatId>, Setback> {
    let (provider, fix) = (bot.provider, advice(bot.provider).find_user_id);
    match ChatId::new(provider, &bare_id(typed)) {
        None if typed.trim().is_empty() => Ok(None),
        None => Err(Setback::new(format!("{} is not an id on {}.", quoted(typed), provider.title()), fix)),
        Some(id) if id == *bot => Err(Setback::new(format!("{} is the bot's own id.", quoted(typed)), fix)),
        id => Ok(id),
    }
}
