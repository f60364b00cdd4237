//! Agents as users.

mod commands;
mod customers;
mod guards;
mod requests;
mod senders;
mod stewards;
mod together;

use crate::support::mcp::Agent;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::world::*;

/// Runs each of these stories with the official client, once over each transport.
macro_rules! over_both {
    ($($story:ident),+ $(,)?) => {$(
        mod $story {
            #[tokio::test]
            #[ignore = "needs an MCP client: run scripts/test"]
            async fn over_stdio() {
                super::$story(super::Transport::Stdio).await;
            }

            #[tokio::test]
            #[ignore = "needs an MCP client: run scripts/test"]
            async fn over_http() {
                super::$story(super::Transport::Http).await;
            }
        }
    )+};
}
use over_both;

#[derive(Clone, Copy)]
enum Transport {
    Stdio,
    Http,
}

impl Transport {
    async fn agent(self, world: &World, name: &str) -> Agent {
        match self {
            Self::Stdio => Agent::over_stdio(world, name).await,
            Self::Http => Agent::over_http(world, name).await,
        }
    }

    async fn caller<'a>(self, world: &'a World, name: &str) -> Caller<'a> {
        Caller { world, token: String::new(), client: Some(self.agent(world, name).await) }
    }
}

/// An agent that calls the tools through the API, unless it has a client.
struct Caller<'a> {
    world: &'a World,
    token: String,
    client: Option<Agent>,
}

impl<'a> Caller<'a> {
    /// With the usual scopes, unless some are given.
    async fn new(world: &'a World, name: &str, scopes: &[&str]) -> Self {
        Self { world, token: world.token(name, scopes).await, client: None }
    }

    async fn attempt(&self, tool: &str, arguments: Value) -> (u16, Value) {
        self.world.call_as(&self.token, Method::POST, &format!("/api/v1/tools/{tool}"), Some(arguments)).await
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        let (status, answer) = match &self.client {
            Some(client) => (200, client.call(tool, arguments).await),
            None => self.attempt(tool, arguments).await,
        };
        assert_eq!(status, 200, "{tool}: {answer}");
        self.world.idle().await;
        answer
    }

    /// The problem's `detail`.
    async fn refusal(&self, tool: &str, arguments: Value) -> String {
        if let Some(client) = &self.client {
            return client.attempt(tool, arguments).await.unwrap_err();
        }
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
