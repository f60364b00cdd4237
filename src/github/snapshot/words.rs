//! The answer to the `Conversation` operation. Nothing here has `Debug`, so that no log can show a
//! comment, and only shapes leave this file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};

use super::wire::{Pull, PullReview};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{RemarkId, UserId};
use crate::domain::review::comments::{Comment, Conversation, Deed, Place, Shape, Thread};
use crate::domain::review::shape::{Reduced, reduce};
use crate::domain::review::snapshot::{Review, ReviewKind};
use crate::github::graphql::Page;
use crate::github::nodes::Actor;

const INSIDERS: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub pull_request: Words,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Words {
    pub comments: Page<Plain>,
    pub reviews: Page<Summary>,
    pub review_threads: Page<ReviewThread>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plain {
    id: String,
    created_at: Timestamp,
    author: Option<Actor>,
    author_association: String,
    #[serde(flatten)]
    text: Text,
}

/// A review, and its own text.
#[derive(Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    review: PullReview,
    #[serde(flatten)]
    text: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewThread {
    id: String,
    is_resolved: bool,
    resolved_by: Option<Actor>,
    comments: Page<InThread>,
}

/// Its writer and time are its review's, since it is published with that.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InThread {
    pull_request_review: Option<PullReview>,
    #[serde(flatten)]
    text: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Text {
    /// `None` if it is empty.
    #[serde(deserialize_with = "reduced")]
    body: Option<Reduced>,
    is_minimized: bool,
}

/// The words go no further than the parser.
fn reduced<'de, D: Deserializer<'de>>(body: D) -> Result<Option<Reduced>, D::Error> {
    let words = String::deserialize(body)?;
    Ok((!words.trim().is_empty()).then(|| reduce(&words)))
}

/// A comment, but for its text.
struct Heading {
    id: RemarkId,
    by: Account,
    can_write: bool,
    at: Timestamp,
    place: Place,
}

impl Heading {
    fn in_review(review: &PullReview, place: Place) -> Option<Self> {
        let review = review.as_review(ReviewKind::Commented)?;
        Some(Self {
            id: (&review.id).into(),
            by: review.by,
            can_write: review.can_write,
            at: review.at,
            place,
        })
    }

    fn with(self, text: &Text, parties: &HashMap<String, UserId>) -> Comment {
        let Self { id, by, can_write, at, place } = self;
        let mut comment = Comment {
            id,
            by,
            can_write,
            at,
            place,
            shape: Shape::Silent,
            to: Vec::new(),
            is_addressed: false,
        };
        if text.is_minimized {
            return comment;
        }
        let Some(body) = &text.body else {
            // A comment review is a remark or a reply even with no words.
            return Comment { shape: Shape::Statement, ..comment };
        };
        let named: BTreeSet<_> = body.names.iter().filter_map(|name| parties.get(name).copied()).collect();
        comment.to = named.into_iter().filter(|user| *user != comment.by.id).collect();
        comment.shape = body.shape;
        comment.is_addressed = body.is_addressed;
        comment
    }
}

impl Words {
    pub fn count(&self) -> usize {
        self.comments.iter().count() + self.reviews.iter().count() + self.review_threads.iter().count()
    }

    pub fn has_comment(&self, id: &str) -> bool {
        self.comments.iter().any(|comment| comment.id == id)
    }

    pub fn has_review(&self, id: &str) -> bool {
        self.reviews.iter().any(|summary| summary.review.id.as_str() == id)
    }

    /// By anybody but the author.
    pub fn comment_reviews(&self, pull: &Pull) -> Vec<Review> {
        let listed = self.reviews.iter().map(|summary| &summary.review);
        let mut reviews = BTreeMap::new();
        for review in listed.chain(self.reviews_in_threads()) {
            if review.state == "COMMENTED" && !pull.is_author(review.author.as_ref()) {
                reviews.insert(&review.id, review);
            }
        }
        reviews.into_values().filter_map(|review| review.as_review(ReviewKind::Commented)).collect()
    }

    pub fn reduce(&self, pull: &Pull) -> Conversation {
        let (threads, mut written) = self.threads();
        written.extend(self.summaries());
        written.extend(self.plain_comments(pull));
        written.sort_by_key(|(heading, _)| heading.at);

        // A name is kept only as the account of somebody who takes part. Any other is just a word.
        let writers = written.iter().map(|(heading, _)| heading.by.clone());
        let reviewers = pull.reviews.iter().filter_map(|review| review.author.as_ref()?.account());
        let asked = pull.asked().into_iter().map(|asked| asked.who);
        let authors_side = pull.author.iter().chain(pull.assignees.iter()).filter_map(Actor::account);
        let parties: HashMap<_, _> = writers
            .chain(reviewers)
            .chain(asked)
            .chain(authors_side)
            .map(|account| (account.login.folded().as_str().trim_end_matches("[bot]").to_owned(), account.id))
            .collect();
        let comments = written.into_iter().map(|(heading, text)| heading.with(text, &parties)).collect();
        Conversation { version: None, comments, threads }
    }

    fn threads(&self) -> (Vec<Thread>, Vec<(Heading, &Text)>) {
        let mut threads = Vec::new();
        let mut written = Vec::new();
        for thread in self.review_threads.iter() {
            let mut last_at = None;
            for comment in thread.comments.iter() {
                let Some(review) = &comment.pull_request_review else { continue };
                let Some(heading) = Heading::in_review(review, Place::Thread(threads.len())) else {
                    continue;
                };
                last_at = last_at.max(Some(heading.at));
                written.push((heading, &comment.text));
            }
            let Some(at) = last_at else { continue };
            let by = thread.resolved_by.as_ref().and_then(Actor::account);
            threads.push(Thread {
                id: thread.id.clone(),
                resolved: thread.is_resolved.then_some(Deed { by, at }),
            });
        }
        (threads, written)
    }

    fn summaries(&self) -> Vec<(Heading, &Text)> {
        let with_threads: HashSet<_> = self.reviews_in_threads().map(|review| &review.id).collect();
        let mut written = Vec::new();
        for Summary { review, text } in self.reviews.iter() {
            let stands_alone = review.state == "COMMENTED" && !with_threads.contains(&review.id);
            if text.body.is_some() || stands_alone {
                written.extend(Heading::in_review(review, Place::Review).map(|heading| (heading, text)));
            }
        }
        written
    }

    fn plain_comments(&self, pull: &Pull) -> Vec<(Heading, &Text)> {
        let mut written = Vec::new();
        for comment in self.comments.iter().filter(|comment| !pull.is_another_app(comment.author.as_ref())) {
            let Some(by) = comment.author.as_ref().and_then(Actor::account) else { continue };
            let heading = Heading {
                id: comment.id.as_str().into(),
                by,
                can_write: INSIDERS.contains(&comment.author_association.as_str()),
                at: comment.created_at,
                place: Place::Plain,
            };
            written.push((heading, &comment.text));
        }
        written
    }

    fn reviews_in_threads(&self) -> impl Iterator<Item = &PullReview> {
        let comments = self.review_threads.iter().flat_map(|thread| thread.comments.iter());
        comments.filter_map(|comment| comment.pull_request_review.as_ref())
    }
}
