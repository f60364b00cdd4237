//! A small HTTP server on loopback, with faults that a test can script.
//!
//! It works on the bare socket, because a framework will not lose a reply on request.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use regex::Regex;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Decoded, without the query.
    pub path: String,
    /// As it was sent, with the query.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    segments: Vec<String>,
}

impl Request {
    /// Each decoded by itself, so that an escaped slash stays inside its segment.
    pub fn segments(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    pub fn query(&self, key: &str) -> Option<String> {
        let (_, query) = self.target.split_once('?')?;
        url::form_urlencoded::parse(query.as_bytes())
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.into())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(given, _)| given.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// `Null` if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body: serde_json::to_vec(&body).unwrap() }
            .header("content-type", "application/json")
    }

    pub fn text(status: u16, body: &str) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }.header("content-type", "text/plain")
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    fn bytes(&self) -> Vec<u8> {
        let mut head = format!("HTTP/1.1 {} \r\ncontent-length: {}\r\n", self.status, self.body.len());
        for (name, value) in &self.headers {
            head.extend([name, ": ", value, "\r\n"]);
        }
        [head.as_bytes(), b"\r\n", &self.body].concat()
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// Answers this, without handling the request.
    Reply(Reply),
    /// Closes the connection, without handling the request.
    Drop,
    /// Handles the request, then closes the connection.
    LoseReply,
    /// Handles the request, and answers only after this long in real time.
    Late(std::time::Duration),
}

/// Stops when it is dropped.
pub struct Server {
    addr: SocketAddr,
    shared: Arc<Shared>,
    _task: AbortOnDropHandle<()>,
}

struct Shared {
    handler: Box<dyn Fn(Request) -> BoxFuture<'static, Reply> + Send + Sync>,
    calls: Mutex<HashMap<String, usize>>,
    faults: Mutex<Vec<(Regex, usize, Fault)>>,
}

impl Server {
    pub async fn start(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_async(move |request| std::future::ready(handler(&request))).await
    }

    pub async fn start_async<F: Future<Output = Reply> + Send + 'static>(
        handler: impl Fn(Request) -> F + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let addr = listener.local_addr().unwrap();
        let handler = Box::new(move |request| handler(request).boxed());
        let shared = Arc::new(Shared { handler, calls: Mutex::default(), faults: Mutex::default() });
        let task = tokio::spawn(accept(listener, Arc::clone(&shared)));
        Self { addr, shared, _task: AbortOnDropHandle::new(task) }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.addr)
    }

    /// How many requests came, failed ones too. `pattern` is a regex that is sought in `METHOD /path`.
    pub fn calls(&self, pattern: &str) -> usize {
        let pattern = Regex::new(pattern).unwrap();
        let calls = self.shared.calls.lock().unwrap();
        calls.iter().filter(|(line, _)| pattern.is_match(line)).map(|(_, count)| count).sum()
    }

    /// The next `times` requests that match meet `fault`. Faults take their turns in the order given.
    pub fn fail(&self, pattern: &str, times: usize, fault: Fault) {
        self.shared.faults.lock().unwrap().push((Regex::new(pattern).unwrap(), times, fault));
    }

    /// Whether a fault awaits this `METHOD /path`.
    pub fn fails(&self, line: &str) -> bool {
        let faults = self.shared.faults.lock().unwrap();
        faults.iter().any(|(pattern, times, _)| *times > 0 && pattern.is_match(line))
    }

    pub fn heal(&self) {
        self.shared.faults.lock().unwrap().clear();
    }
}

impl Shared {
    fn record(&self, request: &Request) -> Option<Fault> {
        let line = format!("{} {}", request.method, request.path);
        let mut faults = self.faults.lock().unwrap();
        faults.retain(|(_, times, _)| *times > 0);
        let fault = faults.iter_mut().find(|(pattern, ..)| pattern.is_match(&line));
        *self.calls.lock().unwrap().entry(line).or_default() += 1;
        let (_, times, fault) = fault?;
        *times -= 1;
        Some(fault.clone())
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        connections.spawn(converse(stream, Arc::clone(&shared)));
    }
}

/// Ends with the connection.
async fn converse(mut stream: TcpStream, shared: Arc<Shared>) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut buffer = Vec::with_capacity(16 << 10);
    loop {
        let request = read(&mut stream, &mut buffer).await?;
        let reply = match shared.record(&request) {
            None => (shared.handler)(request).await,
            Some(Fault::Reply(reply)) => reply,
            Some(Fault::Drop) => return None,
            Some(Fault::LoseReply) => {
                (shared.handler)(request).await;
                return None;
            }
            Some(Fault::Late(delay)) => {
                let reply = (shared.handler)(request).await;
                tokio::time::sleep(delay).await;
                reply
            }
        };
        stream.write_all(&reply.bytes()).await.ok()?;
    }
}

async fn read(stream: &mut TcpStream, buffer: &mut Vec<u8>) -> Option<Request> {
    loop {
        if let Some((request, length)) = parse(buffer) {
            buffer.drain(..length);
            return Some(request);
        }
        stream.read_buf(buffer).await.ok().filter(|read| *read > 0)?;
    }
}

/// A request and its length in bytes, once all of it has arrived.
fn parse(buffer: &[u8]) -> Option<(Request, usize)> {
    let start = buffer.windows(4).position(|window| window == b"\r\n\r\n")? + 4;
    let head = String::from_utf8_lossy(&buffer[..start]);
    let mut lines = head.lines();
    let (method, rest) = lines.next()?.split_once(' ')?;
    let (target, _version) = rest.split_once(' ')?;
    let segments: Vec<_> = target.split('?').next()?.split('/').skip(1).map(decode).collect();
    let headers = lines.filter_map(|line| line.split_once(':'));
    let mut request = Request {
        method: method.to_owned(),
        path: format!("/{}", segments.join("/")),
        target: target.to_owned(),
        headers: headers.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect(),
        body: Vec::new(),
        segments,
    };
    assert_eq!(request.header("transfer-encoding"), None, "this server reads only bodies of a stated length");
    let end = start + request.header("content-length").map_or(0, |length| length.parse().unwrap());
    request.body = buffer.get(start..end)?.to_vec();
    Some((request, end))
}

fn decode(segment: &str) -> String {
    // The form decoder would give these three a meaning that they lack in a path.
    let escaped = segment.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    url::form_urlencoded::parse(escaped.as_bytes()).map(|(text, _)| text).collect()
}

/// A client for loopback: no proxy, and no certificates to load.
pub fn client() -> reqwest::Client {
    // The service closes a connection that is idle for five seconds, which could be just as it is used.
    let builder = reqwest::Client::builder().pool_idle_timeout(std::time::Duration::from_secs(2));
    builder.no_proxy().tls_certs_only([]).build().unwrap()
}

/// For a server that binds it later. Its port is below those that the system hands out meanwhile.
pub fn spare_address() -> SocketAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || {
        let port = 20_000 + (std::process::id() % 60 * 200 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 12_000;
        SocketAddr::from(([127, 0, 0, 1], port as u16))
    };
    let mut tried = std::iter::repeat_with(next).take(1000);
    tried.find(|address| std::net::TcpListener::bind(address).is_ok()).expect("some port is free")
}
