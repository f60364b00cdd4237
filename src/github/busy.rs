//! Who has said on GitHub that they are busy. No webhook tells of it.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::access::unless_hidden;
use super::client::Client;
use super::error::Error;
use super::graphql::Page;
use super::nodes::{Actor, id_of};
use crate::domain::base::ids::{RepoName, UserId};

/// At 100 statuses and one point a page, the most recently set first.
const MAX_PAGES: usize = 10;

#[derive(Deserialize)]
struct Found {
    owner: Owner,
}

/// A person's account has no members.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Owner {
    member_statuses: Option<Page<Status>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    indicates_limited_availability: bool,
    expires_at: Option<Timestamp>,
    user: Actor,
}

/// Each with when their status expires.
pub type Busy = Arc<[(UserId, Option<Timestamp>)]>;

impl Client {
    /// Among the members of the repository's organization. Nobody, if the App may not see them.
    pub async fn busy(&self, repo: &RepoName) -> Result<HashSet<UserId>, Error> {
        let read = async {
            let (mut busy, mut cursor) = (Vec::new(), None);
            for _ in 0..MAX_PAGES {
                let found =
                    unless_hidden(self.query::<Found>("Statuses", repo, json!({ "cursor": cursor })).await)?;
                let Some(page) = found.and_then(|found| found.owner.member_statuses) else { break };
                let limited = page.iter().filter(|status| status.indicates_limited_availability);
                busy.extend(
                    limited.filter_map(|status| Some((id_of(Some(&status.user))?, status.expires_at))),
                );
                cursor = page.next();
                if cursor.is_none() {
                    break;
                }
            }
            Ok(Arc::from(busy))
        };
        let (organization, now) = (repo.owner_and_name().0.to_ascii_lowercase(), self.time.now());
        let busy = self.access.busy.get(organization, now, read).await?;
        Ok(busy
            .iter()
            .filter(|(_, until)| until.is_none_or(|until| now < until))
            .map(|(id, _)| *id)
            .collect())
    }
}
