//! `emulate`: Slack's Web API as somebody else understood it. It has no Socket Mode, so only sending is shown.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::http;
use super::process::Process;

pub const BOT_TOKEN: &str = "xoxb-for-emulate";
const PERSONAL_TOKEN: &str = "xoxp-for-emulate";

pub struct Emulate {
    pub url: String,
    _process: Process,
    _dir: TempDir,
}

impl Emulate {
    /// The bot has just the scopes of the manifest. `ada` and `cy` are members, and `reviews` is a channel.
    pub async fn start() -> Self {
        let folder = std::env::var("STANDCALL_TEST_EMULATE")
            .expect("STANDCALL_TEST_EMULATE is not set: run scripts/test");
        let manifest: Value = include_str!("../../app-manifest/slack.json").parse().unwrap();
        let scopes = &manifest["oauth_config"]["scopes"]["bot"];
        let bot = json!({ "bot_id": "B0STANDCALL", "bot_user_id": "U0STANDCALL" });
        let with_bot = |mut fields: Value| {
            fields.as_object_mut().unwrap().extend(bot.as_object().unwrap().clone());
            fields
        };
        let seed = json!({ "slack": {
            "strict_scopes": true,
            "users": [{ "name": "ada" }, { "name": "cy" }],
            "channels": [{ "name": "reviews" }],
            "oauth_apps": [with_bot(json!({ "client_id": "1.1", "client_secret": "none", "name": "Standcall", "redirect_uris": [], "scopes": scopes }))],
            "tokens": [
                with_bot(json!({ "token": BOT_TOKEN, "type": "bot", "user_id": "U0STANDCALL", "scopes": scopes })),
                { "token": PERSONAL_TOKEN, "user": "ada", "scopes": ["users:read", "channels:read", "channels:history", "im:write", "im:history"] },
            ],
        } });
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("seed.json"), seed.to_string()).unwrap();
        let port = super::http::spare_address().port().to_string();
        let mut node = Command::new(format!("{folder}/bin/node"));
        node.current_dir(dir.path()).arg(format!("{folder}/node_modules/emulate/dist/index.js"));
        node.args([
            "start",
            "--service",
            "slack",
            "--seed",
            "seed.json",
            "--host",
            "127.0.0.1",
            "--port",
            &port,
        ]);
        let mut process = Process::spawn(node, dir.path().join("emulate.log"));
        process.printed(&format!("(:{port})")).await;
        Self { url: format!("http://127.0.0.1:{port}/api"), _process: process, _dir: dir }
    }

    /// As Ada.
    pub async fn call(&self, method: &str, fields: &[(&str, &str)]) -> Value {
        let request =
            http::client().post(format!("{}/{method}", self.url)).bearer_auth(PERSONAL_TOKEN).form(fields);
        let reply: Value = request.send().await.unwrap().json().await.unwrap();
        assert_eq!(reply["ok"], true, "{method}: {reply}");
        reply
    }

    /// Of a member or a channel.
    pub async fn id_of(&self, name: &str) -> String {
        let (users, channels) =
            tokio::join!(self.call("users.list", &[]), self.call("conversations.list", &[]));
        let mut all =
            [&users["members"], &channels["channels"]].into_iter().flat_map(|list| list.as_array().unwrap());
        all.find(|one| one["name"] == name).unwrap()["id"].as_str().unwrap().to_owned()
    }

    pub async fn messages_in(&self, channel: &str) -> Vec<Value> {
        let mut messages =
            self.call("conversations.history", &[("channel", channel)]).await["messages"].take();
        messages
            .as_array_mut()
            .unwrap()
            .drain(..)
            .filter(|message| message["subtype"] != "channel_join")
            .collect()
    }
}
