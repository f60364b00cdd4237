//! A stand-in for GitHub that keeps state, checks credentials, counts quotas and sends webhooks.
//!
//! Accounts, teams, repositories and installations come to exist when they are first named.

mod auth;
mod comments;
mod conversation;
mod graphql;
pub mod hooks;
mod listings;
mod merging;
mod own_comments;
pub mod pr;
mod query;
mod rest;
mod rules;
pub mod site;
mod stacks;
pub mod state;
mod timeline;

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::json;

use self::state::{Installation, Settings, State};
use super::clock::TestClock;
use super::http::Server;

pub const APP_ID: u64 = 1;
pub const WEBHOOK_SECRET: &str = "the-stand-ins-webhook-secret";
pub const PERSONAL_TOKEN: &str = "the-stand-ins-personal-token";

#[derive(Clone)]
pub struct GitHub {
    pub server: Arc<Server>,
    state: Arc<Mutex<State>>,
    http: reqwest::Client,
}

impl GitHub {
    pub async fn start(clock: TestClock) -> Self {
        let state = Arc::new(Mutex::new(State::new(clock)));
        let served = Arc::clone(&state);
        let server = Server::start(move |request| rest::answer(&mut served.lock().unwrap(), request)).await;
        Self { server: Arc::new(server), state, http: super::http::client() }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// In PEM form.
    pub fn private_key(&self) -> String {
        auth::private_key()
    }

    /// For whatever has no method here. It sends no webhook.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How often a GraphQL operation was answered: `Pull` is a snapshot, `OpenPulls` a sweep's page.
    pub fn reads(&self, operation: &str) -> usize {
        self.state().operations.get(operation).copied().unwrap_or(0)
    }

    /// The GraphQL points that have been spent so far, by GitHub's formula.
    pub fn points(&self) -> u32 {
        self.state().points
    }

    /// Sets a "busy" status that expires after so many hours. There is no webhook for it.
    pub fn set_busy(&self, login: &str, hours: i64) {
        let mut state = self.state();
        state.user(login).busy_until = Some(state.now() + jiff::SignedDuration::from_hours(hours));
    }

    /// Sends no webhook: only an App with the Administration permission hears of rules.
    pub fn configure(&self, repo: &str, change: impl FnOnce(&mut Settings)) {
        let mut state = self.state();
        let repo = state.repo(repo);
        change(&mut state.repos[repo].settings);
    }

    pub fn require_approvals(&self, count: u32) {
        self.configure("acme/api", |repo| repo.rulesets = vec![count]);
    }

    pub fn code_owners(&self, text: &str) {
        self.configure("acme/api", |repo| drop(repo.files.insert(".github/CODEOWNERS", text.into())));
    }

    pub fn installation(&self, owner: &str, change: impl FnOnce(&mut Installation)) {
        change(self.state().installation(owner));
    }

    pub fn set_write_access(&self, login: &str, can_write: bool) {
        self.state().user(login).can_write = can_write;
    }

    pub fn rename_user(&self, from: &str, to: &str) {
        self.state().user(from).login = to.into();
    }

    pub fn revoke_tokens(&self) {
        self.state().tokens.clear();
    }

    /// In `acme/api`, which GitHub announces.
    pub async fn remove_write_access(&self, login: &str) {
        self.set_write_access(login, false);
        self.act(|state| {
            let (repo, id) = (state.repo("acme/api"), state.user(login).id);
            state.announce_in(
                repo,
                "member",
                json!({ "action": "edited", "member": { "id": id, "login": login } }),
            );
        })
        .await;
    }

    /// `name` is `organization/slug`.
    pub async fn set_team(&self, name: &str, members: &[&str]) {
        self.act(|state| {
            let team = state.team(name);
            state.teams[team].members = members.iter().map(|login| state.user(login).id).collect();
            state.announce(name.split_once('/').unwrap().0, "membership", json!({ "action": "added" }));
        })
        .await;
    }

    /// To another owner, this is a transfer, which only the new owner hears of.
    pub async fn move_repo(&self, from: &str, to: &str) {
        self.act(|state| {
            let index = state.repo(from);
            let repo = &mut state.repos[index];
            let action =
                if to.starts_with(&format!("{}/", repo.owner())) { "renamed" } else { "transferred" };
            repo.former_names.push(std::mem::replace(&mut repo.name, to.into()));
            state.announce_in(index, "repository", json!({ "action": action }));
        })
        .await;
    }

    /// `action` is `archived`, `privatized`, `publicized` or `deleted`.
    pub async fn change_repo(&self, name: &str, action: &str) {
        self.act(|state| {
            let index = state.repo(name);
            let repo = &mut state.repos[index];
            match action {
                "archived" => repo.settings.archived = true,
                "privatized" | "publicized" => repo.settings.public = action == "publicized",
                "deleted" => repo.visible = false,
                other => panic!("a repository cannot be {other}"),
            }
            state.announce_in(index, "repository", json!({ "action": action }));
        })
        .await;
    }

    /// `action` is `suspend`, `unsuspend` or `deleted`, or `created` to install the App again.
    pub async fn change_installation(&self, owner: &str, action: &str) {
        self.act(|state| {
            match action {
                "suspend" | "unsuspend" => state.installation(owner).suspended = action == "suspend",
                "deleted" => state.installation(owner).removed = true,
                "created" => state.installation(owner).owner = format!("{owner}, formerly"),
                other => panic!("an installation has no {other}"),
            }
            state.announce(owner, "installation", json!({ "action": action }));
        })
        .await;
    }

    async fn act(&self, action: impl FnOnce(&mut State)) {
        action(&mut self.state());
        self.flush_webhooks().await;
    }
}
