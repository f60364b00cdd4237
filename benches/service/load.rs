//! Signed webhooks of GitHub's size, as fast as they are answered.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::figures::Samples;
use crate::support::github::WEBHOOK_SECRET;
use crate::support::github::hooks::{Hook, signature};

const SIZE: usize = 24_000;
const CONNECTIONS: usize = 64;
const ROUND: Duration = Duration::from_secs(4);
pub const ROUNDS: usize = 5;

#[derive(Default)]
pub struct Rounds {
    pub per_second: Samples,
    pub p99: Samples,
}

/// The whole request. Like GitHub's own, the body is mostly short fields that hold addresses.
pub fn request(hook: &Hook) -> Vec<u8> {
    let (mut body, mut size) = (serde_json::from_str::<Value>(&hook.body).unwrap(), hook.body.len());
    for field in 0.. {
        let (key, value) =
            (format!("field_{field}_url"), format!("https://api.github.example/repos/acme/api/{field}"));
        size += key.len() + value.len() + 6;
        if size > SIZE {
            break;
        }
        body[["pull_request", "repository"][field % 2]][key] = json!(value);
    }
    let body = body.to_string();
    (head(&hook.guid, &signature(WEBHOOK_SECRET, body.as_bytes()), body.len()) + body.as_str()).into_bytes()
}

/// The same as a push. Each `count` names another head.
pub fn push(hook: &Hook, count: u8) -> Vec<u8> {
    let mut body: Value = serde_json::from_str(&hook.body).unwrap();
    (body["action"], body["pull_request"]["head"]["sha"]) =
        (json!("synchronize"), json!(format!("{count:040x}")));
    request(&Hook { body: body.to_string(), ..hook.clone() })
}

pub fn head(guid: &str, signature: &str, length: usize) -> String {
    format!(
        "POST /webhooks/github HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\nx-github-event: pull_request\r\n\
         x-github-delivery: {guid}\r\nx-hub-signature-256: {signature}\r\ncontent-length: {length}\r\n\r\n"
    )
}

pub async fn connect(url: &str) -> TcpStream {
    let stream = TcpStream::connect(url.trim_start_matches("http://")).await.unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

/// Fails unless it is accepted.
pub async fn post(stream: &mut TcpStream, request: &[u8]) {
    stream.write_all(request).await.unwrap();
    let mut reply = Vec::with_capacity(512);
    loop {
        assert!(stream.read_buf(&mut reply).await.unwrap() > 0, "the connection was closed");
        let text = String::from_utf8_lossy(&reply).to_ascii_lowercase();
        let Some((head, body)) = text.split_once("\r\n\r\n") else { continue };
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse::<usize>().ok());
        if length.map_or(body.ends_with("0\r\n\r\n"), |length| body.len() >= length) {
            return assert!(head.starts_with("http/1.1 20"), "{text}");
        }
    }
}

impl Rounds {
    /// The connections are shared out among `urls`.
    pub async fn add(&mut self, urls: &[&str], requests: &[Vec<u8>]) {
        let began = Instant::now();
        let sender = async |number: usize| {
            let (mut stream, mut waits) = (connect(urls[number % urls.len()]).await, Samples::default());
            let mut turns = requests.iter().cycle().skip(number).step_by(CONNECTIONS);
            while let Some(request) = turns.next().filter(|_| began.elapsed() < ROUND) {
                waits.time(post(&mut stream, request)).await;
            }
            waits.0
        };
        let waits: Samples = join_all((0..CONNECTIONS).map(sender)).await.into_iter().flatten().collect();
        self.per_second.0.push(waits.0.len() as f64 / began.elapsed().as_secs_f64());
        self.p99.0.push(waits.quantile(0.99));
    }
}
