//! People: who is a member, and who has lately been at work in a repository.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::access::User;
use super::client::Client;
use super::error::Error;
use super::graphql::Page;
use super::nodes::Actor;
use super::transport::{Call, Reply};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::time::Later;
use crate::domain::people::clearance::GitHubUser;
use crate::locks::lock;

/// Half of the smallest quota, so that nobody's looking can keep pull requests from being read.
const QUESTIONS_AN_HOUR: u32 = 2500;

/// When the present hour of questions about access ends, and how many it has had.
#[derive(Default)]
pub struct Questions(Mutex<(Timestamp, u32)>);

impl Questions {
    fn admit(&self, now: Timestamp) -> Result<(), Error> {
        let (until, count) = &mut *lock(&self.0);
        let hour_from_now = now.later(Duration::from_hours(1));
        let clock_went_back = *until > hour_from_now;
        if *until <= now || clock_went_back {
            *until = hour_from_now;
            *count = 0;
        }
        if *count >= QUESTIONS_AN_HOUR {
            return Err(Error::RateLimited { until: *until });
        }
        *count += 1;
        Ok(())
    }
}

/// The people behind one merged pull request. Bots are left out.
pub struct Credits {
    pub author: Option<Login>,
    pub reviewers: BTreeSet<Login>,
}

impl Client {
    /// The installation's repositories that are not archived, each with the time of its last push.
    pub async fn live_repos(&self) -> Result<Vec<(RepoName, Option<Timestamp>)>, Error> {
        #[derive(Deserialize)]
        struct Covered {
            repositories: Vec<Pushed>,
        }
        #[derive(Deserialize)]
        struct Pushed {
            full_name: RepoName,
            archived: bool,
            pushed_at: Option<Timestamp>,
        }
        let call = Call::get(self.transport.rest(&["installation", "repositories"]), "Metadata: read");
        let repos = self.list(call, |page: Covered| page.repositories).await?.into_iter();
        Ok(repos.filter(|repo| !repo.archived).map(|repo| (repo.full_name, repo.pushed_at)).collect())
    }

    /// The address on their profile. GitHub lets only one that they have verified stand there.
    pub async fn public_email(&self, login: &Login) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Profile {
            email: Option<String>,
        }
        let call = Call::get(self.transport.rest(&["users", login.as_str()]), "Metadata: read");
        Ok(self.call(&call).await?.json::<Profile>()?.email)
    }

    /// An account is the one member of itself. Without the permission to know, this is an error, never a no.
    pub async fn is_member(&self, organisation: &str, user: &GitHubUser) -> Result<bool, Error> {
        #[derive(Deserialize)]
        struct Membership {
            /// `pending` until an invitation is accepted.
            state: String,
        }
        if user.has_login(&organisation.into()) {
            return Ok(true);
        }
        let read = async {
            let route = |login: &Login| {
                let url = self.transport.rest(&["orgs", organisation, "memberships", login.as_str()]);
                Call::get(url, "Members: read")
            };
            let Some(reply) = self.ask_about(user, route).await? else { return Ok(false) };
            Ok(reply.json::<Membership>()?.state == "active")
        };
        self.access.memberships.get((organisation.to_owned(), user.clone()), self.time.now(), read).await
    }

    /// For a route that goes by login. A login can pass to somebody else, so the answer must name this account.
    pub(super) async fn ask_about(
        &self,
        user: &GitHubUser,
        route: impl Fn(&Login) -> Call,
    ) -> Result<Option<Reply>, Error> {
        if let Some(login) = &user.login
            && let Some(reply) = self.ask_naming(user, &route(login)).await?
        {
            return Ok(Some(reply));
        }
        let Some(id) = user.id else { return Ok(None) };
        let by_number = Call::get(self.transport.rest(&["user", &id.to_string()]), "Metadata: read");
        let Some(profile) = self.ask(&by_number).await? else { return Ok(None) };
        let present = Account::from(profile.json::<User>()?).login;
        if user.has_login(&present) {
            return Ok(None);
        }
        self.ask_naming(user, &route(&present)).await
    }

    async fn ask_naming(&self, user: &GitHubUser, call: &Call) -> Result<Option<Reply>, Error> {
        #[derive(Deserialize)]
        struct About {
            user: Option<User>,
        }
        let Some(reply) = self.ask(call).await? else { return Ok(None) };
        let is_about_them = reply.json::<About>()?.user.is_some_and(|named| user.is(&named.into()));
        Ok(is_about_them.then_some(reply))
    }

    /// One question about access. `None` is "not found".
    pub(super) async fn ask(&self, call: &Call) -> Result<Option<Reply>, Error> {
        self.access.questions.admit(self.time.now())?;
        match self.call(call).await {
            Err(Error::Gone) => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// Of the latest 25 merged pull requests, those that were merged after `since`. It costs one point.
    pub async fn credits(&self, repo: &RepoName, since: Timestamp) -> Result<Vec<Credits>, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            pull_requests: Page<Work>,
        }
        /// A pull request, or a review of one.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Work {
            author: Option<Actor>,
            merged_at: Option<Timestamp>,
            reviews: Option<Page<Work>>,
        }
        let person =
            |work: &Work| Some(work.author.as_ref()?.account().filter(|account| !account.bot)?.login);
        let credits = |pull: &Work| {
            let author = person(pull);
            let reviewers = pull.reviews.iter().flat_map(Page::iter).filter_map(person);
            Credits { reviewers: reviewers.filter(|login| Some(login) != author.as_ref()).collect(), author }
        };
        let found: Found = self.query_paged("Merges", repo, 25, json!({})).await?;
        Ok(found.pull_requests.iter().filter(|pull| pull.merged_at > Some(since)).map(credits).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_about_access_stop_at_their_share_until_the_hour_is_over() {
        let (questions, start) = (Questions::default(), Timestamp::from_second(1_800_000_000).unwrap());
        let until = start.later(Duration::from_hours(1));
        assert!((0..QUESTIONS_AN_HOUR).all(|_| questions.admit(start).is_ok()));
        assert_eq!(questions.admit(start), Err(Error::RateLimited { until }));
        assert_eq!(questions.admit(until), Ok(()));
    }
}
