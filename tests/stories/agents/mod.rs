//! Agents as users.

mod commands;
mod customers;
mod guards;
mod requests;
mod senders;
mod stewards;
mod together;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::world::*;

/// An agent that calls the tools through the API.
struct Caller<'a> {
    world: &'a World,
    token: String,
}

impl<'a> Caller<'a> {
    /// With the usual scopes, unless some are given.
    async fn new(world: &'a World, name: &str, scopes: &[&str]) -> Self {
        Self { world, token: world.token(name, scopes).await }
    }

    async fn attempt(&self, tool: &str, arguments: Value) -> (u16, Value) {
        self.world.call_as(&self.token, Method::POST, &format!("/api/v1/tools/{tool}"), Some(arguments)).await
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        let (status, answer) = self.attempt(tool, arguments).await;
        assert_eq!(status, 200, "{tool}: {answer}");
        self.world.idle().await;
        answer
    }

    /// The problem's `detail`.
    async fn refusal(&self, tool: &str, arguments: Value) -> String {
        let (status, problem) = self.attempt(tool, arguments).await;
        assert!((400..500).contains(&status), "{tool} gave {status}: {problem}");
        problem["detail"].as_str().unwrap().into()
    }

    /// With a horizon of one day.
    async fn ask(&self, to: &str, subject: &str) -> Value {
        self.call("ask", json!({ "room": "reviews", "to": to, "subject": subject, "horizon": "1d" })).await
    }
}

/// Ada's Stand accepts Pat's.
fn accepting() -> Builder {
    World::plain().roster(|roster| roster.set("Ada's Stand", r#"accepts = ["Pat's Stand"]"#))
}
