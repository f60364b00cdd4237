//! Reads the conversation, when it has changed.

use std::collections::HashMap;

use serde_json::json;

use super::wire::{Latest, Pull, Trace};
use super::words::{Found, Words};
use crate::domain::base::ids::{Fingerprint, UserId};
use crate::domain::review::comments::{Conversation, Place};
use crate::domain::review::snapshot::{Repo, Review, ReviewKind, Snapshot};
use crate::github::client::Client;
use crate::github::digest;
use crate::github::error::Error;
use crate::github::graphql::Page;
use crate::github::nodes::Actor;

/// Of plain comments and of threads, the latest are read.
const MOST: usize = 1000;
/// Each reply in a thread is a review too, and comes with its thread. So older ones add only their own text.
const MOST_REVIEWS: usize = 200;
/// Each is a request. For any further commenter, their association with the repository has to do.
const MOST_PERMISSIONS: usize = 20;

impl Client {
    /// With it come the reviews that only comment, by anybody but the author.
    pub(super) async fn conversation(
        &self,
        repo: &Repo,
        pull: &Pull,
        last: Option<&Snapshot>,
    ) -> Result<(Conversation, Vec<Review>), Error> {
        let version = Some(pull.conversation_version());
        if let Some(last) = last.filter(|last| last.conversation.version == version) {
            let commented = last.reviews.iter().filter(|review| review.kind == ReviewKind::Commented);
            return Ok((last.conversation.clone(), commented.cloned().collect()));
        }
        if pull.is_silent() {
            return Ok((Conversation { version, ..Conversation::default() }, Vec::new()));
        }
        let words = self.words(repo, pull).await?;
        // An answer that lags would be kept under the new version, and never read again.
        let lacks_comment =
            pull.comments_that_count().last().is_some_and(|said| !words.has_comment(&said.id));
        let lacks_review = pull.reviewed.traces().last().is_some_and(|review| !words.has_review(&review.id));
        if lacks_comment || lacks_review {
            return Err(Error::Unavailable("the conversation changed while it was being read".into()));
        }
        let mut conversation = Conversation { version, ..words.reduce(pull) };
        self.settle_write_access(repo, pull, &mut conversation).await?;
        Ok((conversation, words.comment_reviews(pull)))
    }

    /// A point for each page, which has 100 of each of the three lists.
    async fn words(&self, repo: &Repo, pull: &Pull) -> Result<Words, Error> {
        let number = pull.outline.number;
        let first: Found =
            self.query_paged("Conversation", &repo.name, 100, json!({ "number": number })).await?;
        let mut words = first.pull_request;
        while wants_more(&words.comments, MOST)
            || wants_more(&words.review_threads, MOST)
            || wants_more(&words.reviews, MOST_REVIEWS)
        {
            let cursors = json!({
                "number": number,
                "comments": words.comments.edge(),
                "reviews": words.reviews.edge(),
                "threads": words.review_threads.edge(),
            });
            let earlier: Found = self.query_paged("Conversation", &repo.name, 100, cursors).await?;
            let Words { comments, reviews, review_threads } = earlier.pull_request;
            let before = words.count();
            take_in(&mut words.comments, comments);
            take_in(&mut words.reviews, reviews);
            take_in(&mut words.review_threads, review_threads);
            if words.count() == before {
                break;
            }
        }
        Ok(words)
    }

    /// A review says whether its writer may push. A plain comment has only an association, which
    /// includes those who may only read, and which leaves out private members when an App asks.
    async fn settle_write_access(
        &self,
        repo: &Repo,
        pull: &Pull,
        conversation: &mut Conversation,
    ) -> Result<(), Error> {
        let in_reviews = conversation.comments.iter().filter(|comment| comment.place != Place::Plain);
        let mut known: HashMap<UserId, bool> =
            in_reviews.map(|comment| (comment.by.id, comment.can_write)).collect();
        let author = pull.author.as_ref().and_then(Actor::account);
        let mut asked = 0;
        for comment in conversation.comments.iter_mut().rev() {
            if let Some(can_write) = known.get(&comment.by.id) {
                comment.can_write = *can_write;
                continue;
            }
            let matters = comment.shape.is_speech() && Some(&comment.by) != author.as_ref();
            // A person's token may not be told of permissions, but sees associations as they are.
            if matters && !self.is_personal() && asked < MOST_PERMISSIONS {
                asked += 1;
                comment.can_write = self.can_write(repo, &comment.by).await?.unwrap_or(comment.can_write);
                known.insert(comment.by.id, comment.can_write);
            }
        }
        Ok(())
    }
}

fn wants_more<T>(list: &Page<T>, most: usize) -> bool {
    list.next().is_some() && list.iter().count() < most
}

fn take_in<T>(list: &mut Page<T>, earlier: Page<T>) {
    if wants_more(list, MOST) {
        list.absorb_earlier(earlier);
    }
}

impl Latest {
    fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.nodes.iter().flatten()
    }
}

impl Pull {
    fn conversation_version(&self) -> Fingerprint {
        let comments: Vec<_> = self.comments_that_count().collect();
        let reviews: Vec<_> = self.reviewed.traces().collect();
        let threads: Vec<_> = self.review_threads.iter().collect();
        digest(&(comments, self.reviewed.total_count, reviews, threads)).into()
    }

    /// Many Apps comment on every push, or edit what they wrote.
    fn comments_that_count(&self) -> impl Iterator<Item = &Trace> {
        self.said.traces().filter(|said| !self.is_another_app(said.author.as_ref()))
    }

    fn is_silent(&self) -> bool {
        let shows_every_comment = self.said.total_count <= self.said.nodes.len();
        self.reviewed.total_count == 0 && shows_every_comment && self.comments_that_count().next().is_none()
    }
}
