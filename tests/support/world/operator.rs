//! What the operator can ask: the API and the commands.

use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use super::{ADMIN_TOKEN, World};
use crate::support::browser::Browser;
use crate::support::github::pr::Pr;

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    /// A request with no credentials, for the caller to finish.
    pub fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, self.url() + path)
    }

    /// With the operator's token. A body that is not JSON comes back as a string.
    pub async fn call(&self, method: Method, path: &str, body: Option<Value>) -> (u16, Value) {
        self.call_as(ADMIN_TOKEN, method, path, body).await
    }

    pub async fn call_as(
        &self,
        token: &str,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> (u16, Value) {
        let mut request = self.request(method, path).bearer_auth(token);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        (status, serde_json::from_str(&text).unwrap_or(text.into()))
    }

    /// Waits for the service to come to rest first, and fails on any status but 200.
    pub async fn get(&self, path: &str) -> Value {
        self.idle().await;
        let (status, body) = self.call(Method::GET, path, None).await;
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// Every page of a list.
    pub async fn list(&self, path: &str) -> Vec<Value> {
        let first = format!("{path}{}limit=1000", if path.contains('?') { '&' } else { '?' });
        let (mut items, mut next) = (Vec::new(), Some(first.clone()));
        while let Some(path) = next {
            let mut page = self.get(&path).await;
            items.append(page["items"].as_array_mut().unwrap());
            let cursor =
                page["next"].as_str().map(|cursor| serde_urlencoded::to_string([("cursor", cursor)]));
            next = cursor.map(|cursor| format!("{first}&{}", cursor.unwrap()));
        }
        items
    }

    /// Newest first.
    pub async fn audit(&self) -> Vec<Value> {
        self.list("/api/v1/audit").await
    }

    /// What the log says of a login or name, oldest first: `confirmed`, `refused: no_stand`.
    pub async fn outcomes(&self, requested: &str) -> Vec<String> {
        let outcome = |entry: &Value| {
            let parts = [&entry["outcome"], &entry["reason"]].into_iter().filter_map(Value::as_str);
            parts.collect::<Vec<_>>().join(": ")
        };
        self.audit().await.iter().rev().filter(|entry| entry["requested"] == requested).map(outcome).collect()
    }

    /// Newest first.
    pub async fn asks(&self) -> Vec<Value> {
        self.list("/api/v1/asks").await
    }

    pub async fn verdict(&self, pr: &Pr) -> Value {
        self.get(&format!("/api/v1/pulls/{}/{}", pr.repo_name(), pr.number)).await
    }

    /// Their kinds, in order.
    pub async fn findings(&self, pr: &Pr) -> Vec<String> {
        each(&self.verdict(pr).await["findings"], &["kind"])
    }

    /// Each as `ada: review_requested`.
    pub async fn holders(&self, pr: &Pr) -> Vec<String> {
        each(&self.verdict(pr).await["holders"], &["login", "reason"])
    }

    /// Why no ping is on its way to somebody, if the verdict gives a reason.
    pub async fn silence(&self, pr: &Pr, login: &str) -> String {
        let verdict = self.verdict(pr).await;
        let found = verdict["participants"].as_array().unwrap().iter().find(|one| one["login"] == login);
        found.unwrap_or_else(|| panic!("no {login} in {verdict}"))["silence"].as_str().unwrap_or("").into()
    }

    /// With the usual scopes, unless some are given.
    pub async fn token(&self, agent: &str, scopes: &[&str]) -> String {
        let (_, new) = self
            .call(Method::POST, "/api/v1/tokens", Some(json!({ "agent": agent, "scopes": scopes })))
            .await;
        new["token"].as_str().unwrap_or_else(|| panic!("{new}")).into()
    }

    /// What `standcall map` prints. It must succeed.
    pub async fn map(&self, arguments: &[&str]) -> String {
        let ran = self.cli(&[&["map"], arguments].concat()).await;
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.stdout
    }

    pub async fn browse_as_operator(&self) -> Browser {
        let browser = Browser::start().await;
        browser.go(&self.url()).await;
        browser.fill("Admin token", ADMIN_TOKEN).await;
        browser.follow("Sign in").await;
        browser
    }

    pub async fn browse_as(&self, login: &str, path: &str) -> Browser {
        let browser = Browser::start().await;
        self.github.state().site.visitor = login.into();
        browser.go(&(self.url() + path)).await;
        browser.follow("Sign in with GitHub").await;
        browser
    }

    /// The real binary, in the world's folder, with none of our environment.
    pub fn command(&self) -> Command {
        let binary =
            option_env!("CARGO_BIN_EXE_standcall").ok_or("only tests and benchmarks have the binary");
        let mut command = Command::new(self.program.clone().unwrap_or_else(|| binary.unwrap().into()));
        command.current_dir(self.dir()).env_clear();
        command
    }

    pub async fn cli(&self, arguments: &[&str]) -> Ran {
        let mut command = self.command();
        command.args(arguments);
        self.run(command).await
    }

    /// Runs a command to its end, while the stand-ins keep answering.
    pub async fn run(&self, mut command: Command) -> Ran {
        self.idle().await;
        let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// Fails unless the command succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn each(list: &Value, fields: &[&str]) -> Vec<String> {
    let line = |item: &Value| {
        fields.iter().map(|field| item[field].as_str().unwrap()).collect::<Vec<_>>().join(": ")
    };
    list.as_array().unwrap().iter().map(line).collect()
}
