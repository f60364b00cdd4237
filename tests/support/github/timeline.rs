//! The GraphQL answers about a pull request's commits and events.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::graphql::{View, backwards, latest, nodes};
use super::state::{Commit, Event, Pull};

impl View<'_> {
    pub fn commits(&self, pull: &Pull) -> Value {
        let commits = latest(&pull.earlier_commits, 19).iter().chain([&pull.head]);
        nodes(commits.map(|commit| json!({ "commit": self.signed(commit) })))
    }

    /// Requests, dismissals and force pushes.
    pub fn events(&mut self, pull: &Pull) -> Value {
        let is_mark = |event: &Event| {
            matches!(
                event,
                Event::Drafted { .. } | Event::Ready | Event::Labelled { .. } | Event::Dequeued { .. }
            )
        };
        let events: Vec<_> = pull.events.iter().filter(|(_, event)| !is_mark(event)).collect();
        backwards(&events, self.cursor, |(at, event)| self.event(*at, event))
    }

    /// The short lists of the other events, each under its alias.
    pub fn marks(&mut self, pull: &Pull) -> [(&'static str, Value); 4] {
        let is_dequeued = |event: &Event| matches!(event, Event::Dequeued { .. });
        let queueing = match (pull.dequeued, &pull.queued) {
            (Some(_), _) => self.latest_events(pull, 1, is_dequeued),
            (None, Some(_)) => nodes([json!({ "__typename": "AddedToMergeQueueEvent" })]),
            (None, None) => nodes([json!({ "__typename": "PullRequestCommit" })]),
        };
        [
            ("queueing", queueing),
            ("dequeued", self.latest_events(pull, 10, is_dequeued)),
            (
                "drafting",
                self.latest_events(pull, 1, |event| matches!(event, Event::Drafted { .. } | Event::Ready)),
            ),
            ("labelling", self.latest_events(pull, 50, |event| matches!(event, Event::Labelled { .. }))),
        ]
    }

    fn latest_events(&mut self, pull: &Pull, count: usize, is_wanted: fn(&Event) -> bool) -> Value {
        let events: Vec<_> = pull.events.iter().filter(|(_, event)| is_wanted(event)).collect();
        nodes(latest(&events, count).iter().map(|(at, event)| self.event(*at, event)))
    }

    fn event(&mut self, at: Timestamp, event: &Event) -> Value {
        let mut node = match event {
            Event::Requested(of, by) => json!({
                "__typename": "ReviewRequestedEvent",
                "actor": self.actor(*by),
                "requestedReviewer": self.reviewer(*of),
            }),
            Event::Dismissed { review, was, by_push } => json!({
                "__typename": "ReviewDismissedEvent",
                "previousReviewState": was,
                "review": { "id": format!("PRR_{review}") },
                "pullRequestCommit": by_push.as_ref().map(|oid| json!({ "commit": { "oid": oid } })),
            }),
            Event::DismissedForBase { review } => json!({
                "__typename": "ReviewDismissedEvent",
                "previousReviewState": "APPROVED",
                "review": { "id": format!("PRR_{review}") },
                "dismissalMessage": "The merge-base changed after approval.",
            }),
            Event::BaseForcePushed { from } => {
                json!({ "__typename": "BaseRefForcePushedEvent", "beforeCommit": { "oid": from } })
            }
            Event::ForcePushed { by, from, to } => json!({
                "__typename": "HeadRefForcePushedEvent",
                "actor": self.actor(*by),
                "beforeCommit": self.state.commits.get(from).map(|commit| self.signed(commit)),
                "afterCommit": { "oid": to },
            }),
            Event::Drafted { by } => json!({ "__typename": "ConvertToDraftEvent", "actor": self.actor(*by) }),
            Event::Ready => json!({ "__typename": "ReadyForReviewEvent" }),
            Event::Labelled { by, name } => {
                json!({ "__typename": "LabeledEvent", "actor": self.actor(*by), "label": { "name": name } })
            }
            Event::Dequeued { reason } => {
                json!({ "__typename": "RemovedFromMergeQueueEvent", "reason": reason })
            }
        };
        node["createdAt"] = json!(at);
        node
    }

    fn signed(&self, commit: &Commit) -> Value {
        let signature = json!({ "user": self.user(commit.by) });
        json!({ "oid": commit.oid, "committedDate": commit.at, "committer": signature, "author": signature })
    }
}
