//! What happened to merged pull requests, and when.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::graphql::Page;
use super::nodes::Actor;
use super::{Client, Error};
use crate::domain::base::ids::RepoName;
use crate::domain::review::pace::{Event, Timeline};

const AT_ONCE: usize = 20;
/// The most pages that are read of one repository at a time.
pub const TIMELINE_PAGES: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    pull_requests: Page<Merged>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Merged {
    number: u32,
    created_at: Timestamp,
    updated_at: Timestamp,
    merged_at: Option<Timestamp>,
    author: Option<Actor>,
    reviews: Option<Page<Remark>>,
    comments: Page<Remark>,
    commits: Page<Pushed>,
    timeline_items: Page<Item>,
}

/// A review or a comment.
#[derive(Deserialize)]
struct Remark {
    state: Option<String>,
    at: Option<Timestamp>,
    author: Option<Actor>,
}

#[derive(Deserialize)]
struct Pushed {
    commit: Item,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default, rename = "__typename")]
    kind: String,
    /// Whose review it is about.
    of: Option<Box<Item>>,
    at: Option<Timestamp>,
}

impl Client {
    /// A page, for one point, of what people wrote and merged after `since`, and the cursor of the next.
    pub async fn timelines(
        &self,
        repo: &RepoName,
        since: Timestamp,
        after: Option<&str>,
    ) -> Result<(Vec<Timeline>, Option<String>), Error> {
        let found: Found = self.query_paged("Timelines", repo, AT_ONCE, json!({ "cursor": after })).await?;
        let page = found.pull_requests;
        // They come by their last update, which is never before the merge.
        let next = page.next().filter(|_| page.iter().all(|pull| pull.updated_at >= since));
        Ok((page.iter().filter_map(Merged::timeline).filter(|pull| pull.merged_at >= since).collect(), next))
    }
}

impl Merged {
    fn timeline(&self) -> Option<Timeline> {
        let account = |actor: &Option<Actor>| actor.as_ref().and_then(Actor::account);
        let author = account(&self.author);
        if author.as_ref().is_some_and(|author| author.bot) {
            return None;
        }
        let remarks = self.reviews.iter().flat_map(Page::iter).chain(self.comments.iter());
        let remarks = remarks.filter_map(|remark| {
            let by = account(&remark.author);
            let event = match remark.state.as_deref() {
                _ if by.is_some() && by == author => Event::AuthorActed,
                _ if by.is_some_and(|by| by.bot) => return None,
                // What is dismissed is mostly an approval, by a push.
                Some("APPROVED" | "DISMISSED") => Event::Approved,
                Some("CHANGES_REQUESTED") => Event::Blocked,
                Some(_) => Event::Commented,
                None => return None,
            };
            Some((remark.at?, event))
        });
        let items = self.timeline_items.iter().chain(self.commits.iter().map(|pushed| &pushed.commit));
        let items = items.filter_map(|item| {
            let event = match item.kind.as_str() {
                _ if item.of.as_ref().is_some_and(|of| of.kind == "Bot") => return None,
                "ReadyForReviewEvent" => Event::Ready,
                "ConvertToDraftEvent" => Event::Drafted,
                "ReviewRequestedEvent" => Event::Asked,
                "ReviewRequestRemovedEvent" => Event::Unasked,
                _ => Event::AuthorActed,
            };
            Some((item.at?, event))
        });
        let events = remarks.chain(items).collect();
        Some(Timeline { number: self.number, opened_at: self.created_at, merged_at: self.merged_at?, events })
    }
}
