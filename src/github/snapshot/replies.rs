//! Whom the author's replies were for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;
use serde_json::json;

use super::wire::Pull;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{RepoName, UserId};
use crate::domain::review::snapshot::AuthorReply;
use crate::github::client::Client;
use crate::github::error::Error;
use crate::github::graphql::Page;
use crate::github::nodes::{Actor, id_of};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    pull_request: Conversation,
}

#[derive(Deserialize)]
struct Conversation {
    comments: Page<Words>,
    reviews: Page<Words>,
}

/// A comment, a review, or a comment in a review. It has no `Debug`, so that no log can show it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Words {
    at: Option<Timestamp>,
    author: Option<Actor>,
    #[serde(default)]
    body: String,
    comments: Option<Page<Words>>,
    /// The first comment of its thread.
    reply_to: Option<Box<Words>>,
}

impl Words {
    fn addressees(&self, reviewers: &[Account]) -> BTreeSet<UserId> {
        let parts = || [self].into_iter().chain(self.comments.iter().flat_map(Page::iter));
        let threads: Vec<_> =
            parts().filter_map(|part| id_of(part.reply_to.as_ref()?.author.as_ref())).collect();
        let named: BTreeSet<_> = parts().flat_map(|part| names_in(&part.body)).collect();
        let is_meant = |reviewer: &&Account| {
            threads.contains(&reviewer.id)
                || named.contains(reviewer.login.folded().as_str().trim_end_matches("[bot]"))
        };
        reviewers.iter().filter(is_meant).map(|reviewer| reviewer.id).collect()
    }
}

/// The logins that a text @-names, in lower case. What it quotes is somebody else's.
fn names_in(text: &str) -> impl Iterator<Item = String> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[^\w`/])@([A-Za-z0-9_-]+/?)").expect("the pattern is valid"));
    let own = text.lines().filter(|line| !line.trim_start().starts_with('>'));
    own.flat_map(|line| NAME.captures_iter(line)).map(|found| found[1].to_ascii_lowercase())
}

impl Client {
    /// The latest reply to each set of reviewers. It costs a point, so it is read only if the author
    /// has answered a review and there is more than one reviewer to tell apart.
    pub(super) async fn replies(&self, repo: &RepoName, pull: &Pull) -> Result<Vec<AuthorReply>, Error> {
        let reviews = pull.reviews_by_others();
        let requested =
            pull.review_requests.iter().filter_map(|request| request.requested_reviewer.as_ref()?.account());
        let mut reviewers: Vec<_> = reviews.iter().map(|review| review.by.clone()).chain(requested).collect();
        reviewers.sort_by_key(|reviewer| reviewer.id);
        reviewers.dedup();
        if reviewers.len() < 2
            || reviews.first().is_none_or(|first| pull.author_replied_at() < Some(first.at))
        {
            return Ok(Vec::new());
        }

        let found: Found = self.query("Replies", repo, json!({ "number": pull.outline.number })).await?;
        let Conversation { comments, reviews } = &found.pull_request;
        let own = comments.iter().chain(reviews.iter()).filter(|words| pull.is_author(words.author.as_ref()));
        let read: Vec<_> = own.filter_map(|words| Some((words.at?, words.addressees(&reviewers)))).collect();
        let unread = pull.author_reply_times().filter(|at| read.iter().all(|(known, _)| known != at));
        let mut latest = BTreeMap::new();
        for (at, to) in unread.map(|at| (at, BTreeSet::new())).chain(read.iter().cloned()) {
            latest.entry(to).and_modify(|kept: &mut Timestamp| *kept = at.max(*kept)).or_insert(at);
        }
        let mut replies: Vec<_> =
            latest.into_iter().map(|(to, at)| AuthorReply { at, to: to.into_iter().collect() }).collect();
        replies.sort_by_key(|reply| reply.at);
        Ok(replies)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_an_address_and_a_team_name_nobody() {
        let text = "> @cy said so\n@Ada, see bo@example.org and `@di` (@eve-2). cc @acme/auth";
        assert_eq!(names_in(text).collect::<Vec<_>>(), ["ada", "eve-2", "acme/"]);
    }
}
