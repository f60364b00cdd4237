//! Headless Chromium, driven over WebDriver as a person would use it: by labels and visible text.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::http;

pub const TAB: char = '\u{e004}';
pub const ENTER: char = '\u{e007}';

/// How WebDriver marks a reference to an element.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const PATIENCE: Duration = Duration::from_secs(90);
const STARTS: usize = 10;

pub struct Browser {
    client: reqwest::Client,
    session: String,
    _driver: Driver,
}

/// Chromium is tied to it by a pipe, and so ends with it.
struct Driver {
    process: Child,
    files: TempDir,
}

impl Driver {
    /// It takes a port that is free on IPv6, and ends if some connection has the same one on IPv4.
    async fn start() -> (Self, u16) {
        let mut said = String::new();
        for _ in 0..STARTS {
            match Self::start_once().await {
                Ok(started) => return started,
                Err(words) => said = words,
            }
        }
        panic!("chromedriver ended before it listened, {STARTS} times:\n{said}")
    }

    /// Gives its port, or else all that it printed.
    async fn start_once() -> Result<(Self, u16), String> {
        let files = TempDir::new().unwrap();
        let process = Command::new("chromedriver")
            .arg("--port=0")
            .env("TMPDIR", files.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("chromedriver and Chromium must be on PATH");
        let mut driver = Self { process, files };
        let output = BufReader::new(driver.process.stdout.take().unwrap());
        let (announce, port) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let (mut lines, mut said) = (output.lines().map_while(Result::ok), Vec::new());
            let port = lines.by_ref().inspect(|line| said.push(line.clone())).find_map(|line| {
                line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok()
            });
            announce.send(port.ok_or(said.join("\n"))).ok();
            lines.for_each(drop);
        });
        Ok((driver, port.await.unwrap()?))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Browser {
    /// A fresh profile in a light 1280 by 900 window, which can reach only loopback.
    pub async fn start() -> Self {
        let (driver, port) = Driver::start().await;
        let mut args = vec![
            "--headless",
            "--remote-debugging-pipe",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
            "--hide-scrollbars",
            "--lang=en-US",
        ];
        // Chromium's sandbox refuses to start for root.
        if driver.files.path().metadata().unwrap().uid() == 0 {
            args.push("--no-sandbox");
        }
        let session = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self { client: http::client(), session, _driver: driver };
        let wanted =
            json!({ "goog:chromeOptions": { "args": args }, "goog:loggingPrefs": { "browser": "ALL" } });
        let made = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } })).await;
        browser.session = format!("{}/{}", browser.session, made["sessionId"].as_str().unwrap());
        browser.viewport(1280, 900).await;
        browser.dark(false).await;
        browser
    }

    pub async fn go(&self, url: &str) {
        self.post("/url", json!({ "url": url })).await;
    }

    pub async fn url(&self) -> String {
        self.string("return location.href", json!([])).await
    }

    /// The visible text of the first element that matches a CSS selector.
    pub async fn text(&self, selector: &str) -> String {
        let texts = self.texts(selector).await;
        match texts.into_iter().next() {
            Some(text) => text,
            None => panic!("nothing matches {selector} in:\n{}", self.page_text().await),
        }
    }

    pub async fn texts(&self, selector: &str) -> Vec<String> {
        let script =
            "return [...document.querySelectorAll(arguments[0])].map(it => it.innerText ?? it.textContent)";
        serde_json::from_value(self.run(script, json!([selector])).await).unwrap()
    }

    /// Clicks the link or button with exactly this text, and waits for the page that it leads to.
    pub async fn follow(&self, text: &str) {
        let script = "return [...document.querySelectorAll('a, button')]
            .find(it => it.checkVisibility() && it.innerText.trim() === arguments[0])";
        let element = self.find(script, text).await;
        self.leaving(self.post(&format!("/element/{element}/click"), json!({}))).await;
    }

    /// Clicks what matches a CSS selector and stays on the page: a radio button, an option, a summary.
    pub async fn click(&self, selector: &str) {
        let element = self.find("return document.querySelector(arguments[0])", selector).await;
        self.post(&format!("/element/{element}/click"), json!({})).await;
    }

    /// Replaces the text of the field whose label starts with `label`.
    pub async fn fill(&self, label: &str, text: &str) {
        let script = "return [...document.querySelectorAll('label')]
            .find(it => it.checkVisibility() && it.innerText.trim().startsWith(arguments[0]))?.control";
        let element = self.find(script, label).await;
        self.post(&format!("/element/{element}/clear"), json!({})).await;
        self.post(&format!("/element/{element}/value"), json!({ "text": text })).await;
    }

    /// Types at whatever has the focus.
    pub async fn press(&self, keys: impl IntoIterator<Item = char>) {
        let strokes = |key| ["keyDown", "keyUp"].map(|stroke| json!({ "type": stroke, "value": key }));
        let actions: Vec<_> = keys.into_iter().flat_map(strokes).collect();
        self.post("/actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": actions }] }))
            .await;
    }

    /// Presses Enter, and waits for the page that it leads to.
    pub async fn enter(&self) {
        self.leaving(self.press([ENTER])).await;
    }

    /// The label or text of what has the focus.
    pub async fn focused(&self) -> String {
        let script = "const it = document.activeElement; return (it.labels?.[0] ?? it).innerText.trim()";
        self.string(script, json!([])).await
    }

    pub async fn viewport(&self, width: u32, height: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", metrics).await;
    }

    pub async fn dark(&self, dark: bool) {
        let scheme = json!({ "name": "prefers-color-scheme", "value": if dark { "dark" } else { "light" } });
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": [scheme] })).await;
    }

    pub async fn time_zone(&self, zone: &str) {
        self.devtools("Emulation.setTimezoneOverride", json!({ "timezoneId": zone })).await;
    }

    pub async fn scrolls_sideways(&self) -> bool {
        let script = "const page = document.documentElement; return page.scrollWidth > page.clientWidth";
        self.run(script, json!([])).await == true
    }

    /// The console's errors since the last call: policy violations, and every load that got a 4xx or 5xx.
    pub async fn errors(&self) -> Vec<String> {
        let log = self.post("/se/log", json!({ "type": "browser" })).await;
        let errors = log.as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE");
        errors.map(|entry| entry["message"].as_str().unwrap().to_owned()).collect()
    }

    /// Saves the whole page as a PNG, if STANDCALL_TEST_SCREENSHOTS names a folder for that.
    pub async fn keep(&self, name: &str) {
        let Some(folder) = std::env::var_os("STANDCALL_TEST_SCREENSHOTS") else { return };
        let path = Path::new(&folder).join(name).with_extension("png");
        let size = self.devtools("Page.getLayoutMetrics", json!({})).await["cssContentSize"].take();
        let clip = json!({ "x": 0, "y": 0, "width": size["width"], "height": size["height"], "scale": 1 });
        let shot = self
            .devtools("Page.captureScreenshot", json!({ "clip": clip, "captureBeyondViewport": true }))
            .await;
        std::fs::write(path, STANDARD.decode(shot["data"].as_str().unwrap()).unwrap()).unwrap();
    }

    /// Runs a function body in the page. WebDriver is not bound by the page's policy.
    pub async fn run(&self, script: &str, arguments: Value) -> Value {
        self.post("/execute/sync", json!({ "script": script, "args": arguments })).await
    }

    async fn string(&self, script: &str, arguments: Value) -> String {
        self.run(script, arguments).await.as_str().unwrap().to_owned()
    }

    async fn page_text(&self) -> String {
        self.string("return `${location.href}\n${document.body.innerText}`", json!([])).await
    }

    async fn find(&self, script: &str, sought: &str) -> String {
        match self.run(script, json!([sought])).await[ELEMENT].as_str() {
            Some(element) => element.to_owned(),
            None => panic!("there is no {sought:?} in:\n{}", self.page_text().await),
        }
    }

    /// WebDriver may answer a click before the form that it submits has left the page.
    pub async fn leaving(&self, action: impl Future) {
        // A page that the browser keeps for Back must not come back marked.
        self.run("document.left = true; onpagehide = () => document.left = false", json!([])).await;
        action.await;
        let arrived =
            json!({ "script": "return !document.left && document.readyState === 'complete'", "args": [] });
        let started = Instant::now();
        while self.attempt("/execute/sync", &arrived).await != Ok(json!(true)) {
            assert!(started.elapsed() < PATIENCE, "the browser stayed on:\n{}", self.page_text().await);
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    async fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": parameters })).await
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        self.attempt(path, &body).await.unwrap_or_else(|error| panic!("WebDriver {path}: {error}"))
    }

    async fn attempt(&self, path: &str, body: &Value) -> Result<Value, String> {
        let request = self.client.post(format!("{}{path}", self.session)).json(body).timeout(PATIENCE);
        let response = request.send().await.unwrap();
        let succeeded = response.status().is_success();
        let value = response.json::<Value>().await.unwrap()["value"].take();
        if succeeded { Ok(value) } else { Err(value["message"].to_string()) }
    }
}
