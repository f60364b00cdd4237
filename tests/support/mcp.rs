//! An agent that has the official MCP client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::world::World;

pub struct Agent {
    child: Child,
    answers: Arc<Mutex<BufReader<ChildStdout>>>,
    pub tools: Value,
}

impl Agent {
    /// Through `standcall mcp`, with the handshake of the older protocol versions.
    pub async fn over_stdio(world: &World, name: &str) -> Self {
        Self::start(world, name, world.command().get_program().to_str().unwrap()).await
    }

    /// At `/mcp`, with the newest version that both know.
    pub async fn over_http(world: &World, name: &str) -> Self {
        Self::start(world, name, &(world.url() + "/mcp")).await
    }

    async fn start(world: &World, name: &str, server: &str) -> Self {
        let python = std::env::var("STANDCALL_TEST_MCP_PYTHON")
            .expect("STANDCALL_TEST_MCP_PYTHON is not set: run scripts/test");
        let mut command = Command::new(python);
        command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/mcp_client.py"), server]);
        command.env("STANDCALL_URL", world.url()).env("STANDCALL_TOKEN", world.token(name, &[]).await);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = Arc::new(Mutex::new(BufReader::new(child.stdout.take().unwrap())));
        let mut agent = Self { child, answers, tools: Value::Null };
        agent.tools = agent.read().await;
        agent
    }

    /// An error is the problem's `detail`.
    pub async fn attempt(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        writeln!(self.child.stdin.as_ref().unwrap(), "{}", json!([tool, arguments])).unwrap();
        let (failed, answer): (bool, Value) = serde_json::from_value(self.read().await).unwrap();
        if failed { Err(answer["detail"].as_str().unwrap().to_owned()) } else { Ok(answer) }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.attempt(tool, arguments).await.unwrap_or_else(|why| panic!("{tool}: {why}"))
    }

    async fn read(&self) -> Value {
        let answers = Arc::clone(&self.answers);
        let line = tokio::task::spawn_blocking(move || (&mut *answers.lock().unwrap()).lines().next());
        serde_json::from_str(&line.await.unwrap().expect("the client is running").unwrap()).unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
