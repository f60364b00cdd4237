//! The webhooks that the stand-in sends, and the ways in which they go astray.

use std::collections::VecDeque;
use std::sync::Arc;

use aws_lc_rs::hmac;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::state::State;
use super::{GitHub, WEBHOOK_SECRET, rest};

/// GitHub, too, keeps deliveries only for a while.
const KEPT: usize = 1000;

#[derive(Clone, Debug)]
pub struct Hook {
    pub event: &'static str,
    pub guid: String,
    pub body: String,
}

/// What becomes of new webhooks.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Webhooks {
    /// A deed returns once the service has done all that follows from it.
    #[default]
    Delivered,
    /// A deed returns once its webhooks are acknowledged, so the next one races with the service.
    Racing,
    /// Each waits until the story lets the service come to rest, so that one read finds many deeds.
    OneByOne,
    Lost,
    /// Kept for [`GitHub::take_webhooks`].
    Held,
}

/// Waits until the service has nothing to do.
pub type Rest = Arc<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

#[derive(Default)]
pub struct Hooks {
    /// The App has no webhook, and so no events.
    pub inactive: bool,
    /// Where the App has said that they go.
    pub moved_to: Option<String>,
    mode: Webhooks,
    target: Option<String>,
    /// A service that is a process of its own has none, and is always raced.
    rest: Option<Rest>,
    outbox: Vec<Hook>,
    recent: VecDeque<Hook>,
    /// Each delivery, as the App's own API lists it.
    pub attempts: Vec<Value>,
}

impl State {
    /// An event of the installation on `owner`. A suspended or removed one gets no more.
    pub fn announce(&mut self, owner: &str, event: &'static str, mut payload: Value) {
        let installation = self.installation(owner);
        if (installation.suspended || installation.removed) && event != "installation" {
            return;
        }
        if installation.unsubscribed.contains(&event) {
            return;
        }
        payload["installation"] = json!({ "id": installation.id });
        let guid = format!("00000000-0000-4000-8000-{:012}", self.next_id());
        let hook = Hook { event, guid, body: payload.to_string() };
        if self.hooks.mode != Webhooks::Lost && !self.hooks.inactive {
            self.hooks.outbox.push(hook.clone());
        }
        if self.hooks.recent.len() == KEPT {
            self.hooks.recent.pop_front();
        }
        self.hooks.recent.push_back(hook);
    }

    pub fn announce_in(&mut self, repo: usize, event: &'static str, mut payload: Value) {
        let repo = &self.repos[repo];
        payload["repository"] = rest::repo(repo);
        let owner = repo.owner().to_owned();
        self.announce(&owner, event, payload);
    }

    pub fn announce_pull(&mut self, repo: usize, number: u32, event: &'static str, mut payload: Value) {
        let action = (self.now(), payload["action"].as_str().unwrap_or_default().to_owned());
        self.repos[repo].pull_mut(number).actions.push(action);
        payload["pull_request"] = rest::pull(self, self.repos[repo].pull(number).unwrap());
        self.announce_in(repo, event, payload);
    }
}

impl GitHub {
    /// The service's address. With none, webhooks are lost: GitHub never retries one.
    pub fn send_webhooks_to(&self, service: Option<String>) {
        self.state().hooks.target = service;
    }

    pub fn wait_after_deeds_for(&self, rest: Rest) {
        self.state().hooks.rest = Some(rest);
    }

    pub fn webhooks_are(&self, mode: Webhooks) {
        self.state().hooks.mode = mode;
    }

    /// Those that were held, for the caller to deliver in any order, twice, or never.
    pub fn take_webhooks(&self) -> Vec<Hook> {
        std::mem::take(&mut self.state().hooks.outbox)
    }

    /// Oldest first, whatever became of them.
    pub fn recent_webhooks(&self) -> Vec<Hook> {
        self.state().hooks.recent.iter().cloned().collect()
    }

    pub fn last_webhook(&self) -> Hook {
        self.state().hooks.recent.back().unwrap().clone()
    }

    pub async fn repeat_last_webhook(&self) {
        assert_eq!(self.deliver(&self.last_webhook()).await, Some(202));
    }

    /// Sends those of a deed, unless they are to wait.
    pub async fn flush_webhooks(&self) {
        let (mode, rest) = {
            let hooks = &self.state().hooks;
            (hooks.mode, hooks.rest.clone())
        };
        match (mode, rest) {
            (Webhooks::OneByOne, _) => {}
            (Webhooks::Delivered, Some(rest)) => {
                rest().await;
                while self.deliver_due_webhooks().await {
                    rest().await;
                }
            }
            _ => while self.deliver_next_webhook().await {},
        }
    }

    /// All that are waiting, or the first if they go one by one. Says whether there was any.
    pub async fn deliver_due_webhooks(&self) -> bool {
        let any = self.deliver_next_webhook().await;
        if self.state().hooks.mode != Webhooks::OneByOne {
            while self.deliver_next_webhook().await {}
        }
        any
    }

    /// Says whether one was waiting.
    async fn deliver_next_webhook(&self) -> bool {
        let hook = {
            let hooks = &mut self.state().hooks;
            if hooks.mode == Webhooks::Held || hooks.outbox.is_empty() {
                return false;
            }
            hooks.outbox.remove(0)
        };
        self.deliver(&hook).await;
        true
    }

    /// The status of the answer, if there was one.
    pub async fn deliver(&self, hook: &Hook) -> Option<u16> {
        let target = self.state().hooks.target.clone()?;
        let request = self
            .http
            .post(format!("{target}/webhooks/github"))
            // GitHub keeps no connection, and the service may close an idle one just as it is used.
            .header("connection", "close")
            .header("content-type", "application/json")
            .header("x-github-event", hook.event)
            .header("x-github-delivery", &hook.guid)
            .header("x-hub-signature-256", signature(WEBHOOK_SECRET, hook.body.as_bytes()))
            .body(hook.body.clone());
        let response = request.send().await.ok()?;
        let status = response.status().as_u16();
        let attempt = json!({ "guid": hook.guid, "delivered_at": self.state().now(), "status_code": status });
        self.state().hooks.attempts.push(attempt);
        response.bytes().await.ok().map(|_| status)
    }
}

pub fn signature(secret: &str, body: &[u8]) -> String {
    format!("sha256={}", hex::encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body)))
}
