//! The first roster. GitHub says who reviews; only the operator says who that is in chat.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::chat::unreached;
use super::{Bot, Setback, Setup};
use crate::chat::registry::advice;
use crate::domain::base::ids::Login;
use crate::domain::base::provider::{ChatId, bare_id};
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;

/// The repositories with the latest pushes, and how far back in them.
const REPOS: usize = 20;
const RECENT: Duration = Duration::from_hours(180 * 24);
const MOST_PEOPLE: usize = 200;
/// Slack allows 50 such questions a minute.
const MOST_SUGGESTED: usize = 30;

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

    /// Names the ids that are not in the room, if there are any.
    pub async fn absentees(&self, people: &[Person]) -> Result<Option<Setback>, Setback> {
        let absent = self.look_at_room(people).await?.absent;
        let mut ids: Vec<_> = absent.iter().map(|(_, id)| id.id.as_str()).collect();
        ids.sort_unstable();
        let fix = "correct the id, or invite them. Until they are there, they cannot be mentioned.";
        Ok((!ids.is_empty()).then(|| Setback::new(format!("Not in the room: {}.", ids.join(", ")), fix)))
    }

    /// The operator signs in with GitHub to every page. Blank is nobody.
    pub fn set_people(&mut self, people: Vec<Person>, operator: &str) -> Result<(), Setback> {
        let login = Login::typed(operator);
        if login.is_none() && !operator.trim().is_empty() {
            return Err(Setback::new(
                format!("{} is not a GitHub login.", quoted(operator)),
                "give your own.",
            ));
        }
        (self.draft.people, self.draft.operator) = (Some(people), login.map(|login| login.to_string()));
        self.save()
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
    pub async fn suggest_ids(&self, rows: &mut [[String; 3]]) -> Result<Vec<String>, Setback> {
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

    /// Each row is a login, a chat id and a Stand's chat id, as typed. One without ids is left out.
    pub fn read_people(&self, rows: &[[String; 3]]) -> Result<Vec<Person>, Setback> {
        let bot = &self.draft.bot.as_ref().ok_or_else(Setback::too_soon)?.id;
        let (mut people, mut seen) = (Vec::new(), HashSet::new());
        for [login, id, stand] in rows {
            let (id, stand) = (chat_id(bot, id)?, chat_id(bot, stand)?);
            if id.is_none() && stand.is_none() {
                continue;
            }
            let Some(login) = Login::typed(login) else {
                return Err(Setback::new(
                    format!("{} is not a GitHub login.", quoted(login)),
                    "give one with each chat id.",
                ));
            };
            let keys =
                id.iter().chain(&stand).map(|account| account.id.clone()).chain([login.folded().to_string()]);
            if let Some(twice) = keys.into_iter().find(|key| !seen.insert(key.clone())) {
                return Err(Setback::new(
                    format!("{} is there twice.", quoted(&twice)),
                    "give each login and id to one person.",
                ));
            }
            people.push(Person { login: login.to_string(), id, stand });
        }
        if people.is_empty() {
            return Err(Setback::new(
                "Nobody has a chat id, so nobody could be told.",
                "give at least one person theirs.",
            ));
        }
        Ok(people)
    }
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

fn quoted(typed: &str) -> String {
    format!("\"{}\"", Untrusted::new(typed).line(80))
}
