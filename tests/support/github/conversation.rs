//! The GraphQL answers about comments, reviews and threads.

use serde_json::{Value, json};

use super::graphql::{View, backwards, latest, nodes};
use super::state::{Pull, Review, Text, Thread};

impl View<'_> {
    pub fn review(&self, review: &Review) -> Value {
        json!({
            "id": format!("PRR_{}", review.id),
            "state": review.state,
            "submittedAt": review.at,
            "author": self.actor(review.by),
            "authorCanPushToRepository": self.can_write(review.by),
            "commit": self.state.commits.get(&review.commit).map(|commit| json!({ "oid": commit.oid })),
        })
    }

    /// The latest plain comments, without their words.
    pub fn said(&self, pull: &Pull) -> Value {
        let comments = latest(&pull.comments, 100).iter();
        let mut list = nodes(comments.map(|one| self.trace(format!("IC_{}", one.id), one.by, &one.text)));
        list["totalCount"] = pull.comments.len().into();
        list
    }

    /// The same for reviews.
    pub fn reviewed(&self, pull: &Pull) -> Value {
        let mut list = nodes(latest(&pull.reviews, 100).iter().map(|review| {
            let mut trace = self.trace(format!("PRR_{}", review.id), review.by, &review.text);
            trace["authorCanPushToRepository"] = self.can_write(review.by).into();
            trace
        }));
        list["totalCount"] = pull.reviews.len().into();
        list
    }

    pub fn conversation(&self, pull: &Pull) -> Value {
        let before = |list: &str| self.query.variables[list].as_str().map(|cursor| cursor.parse().unwrap());
        let comments = backwards(&pull.comments, before("comments"), |comment| {
            // To an App, a private member of the organization is a mere contributor.
            let heading = json!({
                "id": format!("IC_{}", comment.id),
                "createdAt": comment.at,
                "author": self.actor(comment.by),
                "authorAssociation": if self.is_personal && self.can_write(comment.by) { "MEMBER" } else { "CONTRIBUTOR" },
            });
            with_words(heading, &comment.text)
        });
        let reviews = backwards(&pull.reviews, before("reviews"), |review| {
            with_words(self.review(review), &review.text)
        });
        let numbered: Vec<_> = pull.threads.iter().enumerate().collect();
        let threads = backwards(&numbered, before("threads"), |(number, thread)| {
            let comments = latest(&thread.comments, 50).iter().map(|(id, text)| {
                let review = pull.reviews.iter().find(|review| review.id == *id);
                with_words(json!({ "pullRequestReview": review.map(|review| self.review(review)) }), text)
            });
            json!({
                "id": format!("PRRT_{number}"),
                "isResolved": thread.resolved_by.is_some(),
                "resolvedBy": thread.resolved_by.map(|by| self.user(by)),
                "comments": nodes(comments),
            })
        });
        json!({ "comments": comments, "reviews": reviews, "reviewThreads": threads })
    }

    fn trace(&self, id: String, by: i64, text: &Text) -> Value {
        json!({ "id": id, "author": self.actor(by), "lastEditedAt": text.edited_at, "isMinimized": text.hidden })
    }

    fn can_write(&self, id: i64) -> bool {
        self.state.users.get(&id).is_some_and(|user| user.can_write)
    }
}

pub fn thread_without_words(thread: &Thread) -> Value {
    let texts = latest(&thread.comments, 10).iter().map(|(_, text)| text);
    let mut comments =
        nodes(texts.map(|text| json!({ "lastEditedAt": text.edited_at, "isMinimized": text.hidden })));
    comments["totalCount"] = thread.comments.len().into();
    json!({ "isResolved": thread.resolved_by.is_some(), "comments": comments })
}

fn with_words(mut node: Value, text: &Text) -> Value {
    node["body"] = text.body.as_str().into();
    node["isMinimized"] = text.hidden.into();
    node
}
