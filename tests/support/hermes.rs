//! The real Hermes Agent as a Stand on Synapse, with a script for its model. It can reach no other host.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::http::{Reply, Request, Server};
use super::synapse::{self, Scene};
use super::world::{World, as_seen};

/// What the model makes of a message.
pub enum Move {
    Say(String),
    /// One of Standcall's tools, with its arguments.
    Call(&'static str, Value),
    Fail,
}

pub struct Hermes {
    pub model: Server,
    child: Child,
    home: TempDir,
}

impl Hermes {
    /// As Ada's Stand, with its default reactions. It listens only to the ids in `allowed`.
    pub async fn start(world: &World, scene: &Scene, allowed: &[&str], script: fn(&str) -> Move) -> Self {
        let python = std::env::var("STANDCALL_TEST_HERMES_PYTHON")
            .expect("STANDCALL_TEST_HERMES_PYTHON is not set: run scripts/test");
        let model = Server::start(move |request| complete(request, script)).await;
        let home = tempfile::tempdir().unwrap();
        configure(&home, world, &model).await;

        let ports = [synapse::url(), model.url(), world.url()];
        let ports = ports.map(|url| Url::parse(&url).unwrap().port().unwrap().to_string()).join(",");
        let output = File::create(home.path().join("output")).unwrap();
        let child = Command::new(&python)
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/loopback_only.py"), &ports])
            .args([&python, "-m", "hermes_cli.main", "gateway", "run"])
            .current_dir(home.path())
            .env_clear()
            .env("HOME", home.path())
            .env("PATH", "/usr/bin:/bin")
            .env("MATRIX_HOMESERVER", synapse::url())
            .env("MATRIX_ACCESS_TOKEN", &scene.stand.token)
            .env("MATRIX_ALLOWED_USERS", allowed.join(","))
            .env("MATRIX_HOME_ROOM", &scene.room)
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env("HERMES_DISABLE_LAZY_INSTALLS", "1")
            .stdin(Stdio::null())
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap();
        let mut hermes = Self { model, child, home };
        world.until_busy(async || hermes.is_running()).await;
        hermes
    }

    fn is_running(&mut self) -> bool {
        assert_eq!(self.child.try_wait().unwrap(), None, "Hermes has ended");
        // Until this last line of its start it queues a mention, and marks it ✅ before any model has read it.
        self.read(".hermes/logs/gateway.log").contains("Press Ctrl+C to stop")
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.home.path().join(file)).unwrap_or_default()
    }
}

impl Drop for Hermes {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            eprintln!("{}\n{}", self.read("output"), self.read(".hermes/logs/gateway.log"));
        }
    }
}

async fn configure(home: &TempDir, world: &World, model: &Server) {
    let program = world.command().get_program().to_str().unwrap().to_owned();
    let access =
        json!({ "STANDCALL_URL": world.url(), "STANDCALL_TOKEN": world.token("Ada's Stand", &[]).await });
    let unwanted =
        ["terminal", "code_execution", "browser", "web", "file", "delegation", "computer_use", "cronjob"];
    let config = json!({
        "model": {
            "provider": "custom",
            "default": "scripted",
            "base_url": model.url() + "/v1",
            "api_key": "none",
            "context_length": 200_000,
        },
        "platform_toolsets": { "matrix": ["skills"] },
        "agent": { "disabled_toolsets": unwanted },
        "security": { "tirith_enabled": false, "allow_lazy_installs": false },
        // Hermes seems to hang when a turn ends just as its line about a tool call is sent.
        "display": { "tool_progress": "off" },
        "model_catalog": { "enabled": false },
        "curator": { "enabled": false },
        "mcp_servers": { "standcall": { "command": program, "args": ["mcp"], "env": access } },
    });
    // Hermes fetches two lists of models unless its copies are fresh.
    let files = [
        ("config.yaml", config),
        ("models_dev_cache.json", json!({ "none": { "models": {} } })),
        ("cache/openrouter_model_metadata.json", json!({ "none/none": { "context_length": 1000 } })),
    ];
    fs::create_dir_all(home.path().join(".hermes/cache")).unwrap();
    for (name, content) in files {
        fs::write(home.path().join(".hermes").join(name), content.to_string()).unwrap();
    }
}

/// As much of OpenAI's API as Hermes uses.
fn complete(request: &Request, script: fn(&str) -> Move) -> Reply {
    match request.path.as_str() {
        "/v1/models" => return Reply::json(200, json!({ "object": "list", "data": [{ "id": "scripted" }] })),
        "/v1/chat/completions" => {}
        _ => return Reply::text(404, ""),
    }
    let asked = request.json();
    let latest = asked["messages"].as_array().unwrap().last().unwrap();
    let chosen = match asked["tools"].as_array() {
        None => Move::Say("A title for the conversation".into()),
        Some(_) if latest["role"] == "tool" => Move::Say("I have seen to that.".into()),
        Some(_) => script(&as_seen(latest["content"].as_str().unwrap())),
    };
    let (message, finish) = match chosen {
        Move::Fail => {
            return Reply::json(400, json!({ "error": { "message": "This model has been retired." } }));
        }
        Move::Say(words) => (json!({ "role": "assistant", "content": words }), "stop"),
        Move::Call(tool, arguments) => {
            let mut names = asked["tools"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|tool| tool["function"]["name"].as_str());
            let name = names.find(|name| name.contains("standcall") && name.ends_with(tool));
            let function =
                json!({ "name": name.expect("Hermes offers the tool"), "arguments": arguments.to_string() });
            let call = json!({ "index": 0, "id": "call_1", "type": "function", "function": function });
            (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
    };
    let answer = |kind: &str, field: &str| {
        let choice = json!({ "index": 0, field: message, "finish_reason": finish });
        json!({ "id": "answer", "object": kind, "created": 0, "model": "scripted", "choices": [choice] })
    };
    if asked["stream"] != true {
        return Reply::json(200, answer("chat.completion", "message"));
    }
    let events = format!("data: {}\n\ndata: [DONE]\n\n", answer("chat.completion.chunk", "delta"));
    Reply { status: 200, headers: Vec::new(), body: events.into() }
        .header("content-type", "text/event-stream")
}
