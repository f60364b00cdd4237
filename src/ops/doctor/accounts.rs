//! The roster's logins against GitHub's accounts, in both directions.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};

use super::app::{UNREACHED, Watched};
use super::{AT_ONCE, Notes};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, UserId};
use crate::domain::base::outcome::Cause;
use crate::domain::base::words::counted;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::github::{Client, Error};

/// These bound what one run takes from the quota that it shares with the service.
const REPOS: usize = 100;
const LOGINS: usize = 1000;

/// Who has a roster entry's login today, and who its pinned id is, if that is somebody else.
struct Found {
    named: Option<Account>,
    pinned: Option<Account>,
}

pub async fn logins(map: &Map, watched: &[Watched], notes: &mut Notes) {
    let Some(Watched { client, .. }) = watched.first() else { return };
    let active = map.entities().iter().filter(|entity| entity.active && entity.disabled.is_none());
    let mut entries: Vec<_> = active.filter_map(|entity| Some((entity, entity.github.as_ref()?))).collect();
    if entries.len() > LOGINS {
        notes.ok(format!("Only the first {LOGINS} of {} logins are looked up on GitHub.", entries.len()));
        entries.truncate(LOGINS);
    }
    let lookups: Vec<_> =
        entries.iter().map(|(entity, login)| find(client, login, map.user_id(entity))).collect();
    let mut answers = stream::iter(lookups).buffered(AT_ONCE).zip(stream::iter(&entries));
    while let Some((found, (entity, login))) = answers.next().await {
        match found {
            Ok(found) => judge(entity, login, map.user_id(entity), found, notes),
            Err(error) => return notes.error(format!("The logins cannot be looked up: {error}"), UNREACHED),
        }
    }
}

async fn find(client: &Client, login: &Login, pin: Option<UserId>) -> Result<Found, Error> {
    let named = client.account_named(login).await?;
    let pinned = match pin.filter(|pin| named.as_ref().is_none_or(|named| named.id != *pin)) {
        Some(pin) => client.account_with(pin).await?,
        None => None,
    };
    Ok(Found { named, pinned })
}

fn judge(entity: &Entity, login: &Login, pin: Option<UserId>, found: Found, notes: &mut Notes) {
    let name = &entity.name;
    match (found.named, found.pinned) {
        (named, Some(Account { login: now, .. })) => {
            let reused = named.map(|_| format!(" Somebody else now has \"{login}\", and inherits nothing."));
            notes.warn(
                format!(
                    "{name}: \"{login}\" is now called \"{now}\" on GitHub. Asks still reach them.{}",
                    reused.unwrap_or_default()
                ),
                format!("write `github = \"{now}\"`."),
            );
        }
        (None, None) => notes.fail(
            format!("{name}: GitHub has no account called \"{login}\"."),
            "correct the login, or set `active = false` if they have left.",
        ),
        (Some(Account { id, .. }), None) => {
            if let Some(pin) = pin.filter(|pin| *pin != id) {
                notes.fail(
                    format!(
                        "{name}: their GitHub account {pin} is gone, and \"{login}\" is now the account {id}."
                    ),
                    format!("if that is still them, write `github_id = {id}`."),
                );
            }
        }
    }
}

/// Reports those who hold an ask, or have lately reviewed, and are not in the map.
pub async fn strangers(map: &Map, watched: &[Watched], holders: &[Account], notes: &mut Notes) {
    let is_stranger =
        |account: &Account| map.behind(account).is_err_and(|why| why == Cause::UnknownRecipient);
    // For each, their open asks and their reviews.
    let mut strangers: BTreeMap<Login, (u32, u32)> = BTreeMap::new();
    for holder in holders.iter().filter(|holder| is_stranger(holder)) {
        strangers.entry(holder.login.clone()).or_default().0 += 1;
    }
    let reads: Vec<_> = watched.iter().take(REPOS).map(recent_reviews).collect();
    let mut answers = stream::iter(reads).buffered(AT_ONCE);
    let mut read = 0;
    while let Some(reviews) = answers.next().await {
        match reviews {
            Ok(reviews) => {
                read += 1;
                for by in reviews.into_iter().filter(is_stranger) {
                    strangers.entry(by.login).or_default().1 += 1;
                }
            }
            Err(error) => {
                notes.error(format!("The latest reviews cannot be read: {error}"), UNREACHED);
                break;
            }
        }
    }

    if strangers.is_empty() && read > 0 {
        let among =
            format!("the latest merged pull requests, in {read} of {} watched repositories", watched.len());
        notes.ok(format!("Everyone who holds an ask or reviewed one of {among}, is in the map."));
    }
    for (login, (asks, reviews)) in strangers {
        let fix = format!("add a [[people]] entry with `github = \"{login}\"`.");
        if asks > 0 {
            notes.fail(
                format!("{login} is not in the map, and was not told of {}.", counted(asks, "open ask")),
                fix,
            );
        } else {
            let pulls = counted(reviews, "pull request");
            notes.warn(
                format!(
                    "{login} is not in the map, and reviewed {pulls} among each repository's last 50 merged."
                ),
                fix,
            );
        }
    }
}

/// One account for each of the latest merged pull requests that a writer reviewed.
async fn recent_reviews(Watched { repo, client }: &Watched) -> Result<Vec<Account>, Error> {
    let (writers, (merges, _)) = tokio::try_join!(client.writers(repo), client.merges(&repo.name, None))?;
    let writers: BTreeMap<_, _> = writers.into_iter().map(|writer| (writer.id, writer)).collect();
    Ok(merges.iter().flat_map(|merge| &merge.reviewers).filter_map(|id| writers.get(id).cloned()).collect())
}
