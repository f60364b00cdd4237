//! Whom the author's replies were for.

use std::collections::BTreeMap;

use crate::domain::base::account::Account;
use crate::domain::review::comments::{Conversation, Place};
use crate::domain::review::snapshot::AuthorReply;

/// The latest reply to each set of reviewers, oldest first.
pub fn of_author(author: Option<&Account>, conversation: &Conversation) -> Vec<AuthorReply> {
    let mut openers = BTreeMap::new();
    let mut latest = BTreeMap::new();
    for comment in &conversation.comments {
        let mut to = comment.to.clone();
        if let Place::Thread(thread) = comment.place {
            to.push(*openers.entry(thread).or_insert(comment.by.id));
        }
        to.retain(|user| *user != comment.by.id);
        if author.is_some_and(|author| author.id == comment.by.id) {
            latest.insert(to, comment.at);
        }
    }
    let mut replies: Vec<_> = latest.into_iter().map(|(to, at)| AuthorReply { at, to }).collect();
    replies.sort_by_key(|reply| reply.at);
    replies
}
