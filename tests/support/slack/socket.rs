//! Socket Mode: addresses that work once, envelopes, and the retry of events that were not acknowledged.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use actix_ws::{Message, MessageStream};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::APP;
use super::state::State;

const PING_EVERY: Duration = Duration::from_secs(10);

/// Stops when it is dropped.
pub struct SocketServer(ServerHandle);

#[derive(Default)]
pub struct Sockets {
    pub url: Option<String>,
    tickets: Vec<String>,
    /// Oldest first. Dropping one closes it.
    connections: Vec<UnboundedSender<Value>>,
    /// By envelope id, which sorts by age.
    pub unacknowledged: BTreeMap<String, Value>,
    sent: usize,
    /// How many connections there have been.
    pub opened: usize,
    /// The connections of another program with the same token, which `hello` counts.
    pub rivals: usize,
}

impl Sockets {
    pub fn address(&mut self) -> Option<String> {
        let ticket = format!("{:x}", fastrand::u64(..));
        let address = format!("{}/link/?ticket={ticket}&app_id={APP}", self.url.as_ref()?);
        self.tickets.push(ticket);
        Some(address)
    }

    pub fn is_connected(&self) -> bool {
        self.connections.iter().any(|connection| !connection.is_closed())
    }

    pub fn send(&mut self, kind: &str, payload: Value) {
        let mut envelope =
            json!({ "type": kind, "payload": payload, "accepts_response_payload": kind == "slash_commands" });
        if kind == "events_api" {
            (envelope["retry_attempt"], envelope["retry_reason"]) = (json!(0), json!(""));
        }
        self.deliver(envelope);
    }

    /// Slack gives an envelope to any one connection. This takes the oldest, which is the harder case.
    fn deliver(&mut self, mut envelope: Value) {
        self.sent += 1;
        let id = format!("envelope-{:08}", self.sent);
        envelope["envelope_id"] = json!(id);
        self.connections.retain(|connection| !connection.is_closed());
        self.connections.iter().take(1).for_each(|connection| drop(connection.send(envelope.clone())));
        self.unacknowledged.insert(id, envelope);
    }

    /// What Slack does a minute or five later. Presses and commands are not sent again.
    pub fn retry(&mut self) {
        for mut envelope in std::mem::take(&mut self.unacknowledged).into_values() {
            if let Some(attempt @ ..3) = envelope["retry_attempt"].as_u64() {
                (envelope["retry_attempt"], envelope["retry_reason"]) =
                    (json!(attempt + 1), json!("timeout"));
                self.deliver(envelope);
            }
        }
    }

    /// `reason` is `warning`, `refresh_requested` or `link_disabled`. The connection stays open.
    pub fn announce_disconnect(&self, reason: &str) {
        let notice = json!({ "type": "disconnect", "reason": reason, "debug_info": { "host": "stand-in" } });
        self.connections.iter().for_each(|connection| drop(connection.send(notice.clone())));
    }

    pub fn close_oldest(&mut self) {
        self.connections.retain(|connection| !connection.is_closed());
        self.connections.remove(0);
    }
}

impl SocketServer {
    pub fn start(state: &Arc<Mutex<State>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        state.lock().unwrap().sockets.url = Some(format!("ws://{}", listener.local_addr().unwrap()));
        let state = web::Data::from(Arc::clone(state));
        let app = move || App::new().app_data(state.clone()).route("/link/", web::get().to(upgrade));
        let server = HttpServer::new(app).workers(1).disable_signals().listen(listener).unwrap().run();
        let handle = server.handle();
        tokio::spawn(server);
        Self(handle)
    }
}

impl Drop for SocketServer {
    fn drop(&mut self) {
        // The order is given at once. The future would only wait for it to be carried out.
        drop(self.0.stop(false));
    }
}

async fn upgrade(
    request: HttpRequest,
    body: web::Payload,
    state: web::Data<Mutex<State>>,
) -> actix_web::Result<HttpResponse> {
    {
        let tickets = &mut state.lock().unwrap().sockets.tickets;
        let Some(place) = tickets.iter().position(|ticket| request.query_string().contains(ticket)) else {
            return Ok(HttpResponse::Unauthorized().finish());
        };
        tickets.remove(place);
    }
    let (response, socket, incoming) = actix_ws::handle(&request, body)?;
    actix_web::rt::spawn(converse(state, socket, incoming));
    Ok(response)
}

async fn converse(
    state: web::Data<Mutex<State>>,
    mut socket: actix_ws::Session,
    mut incoming: MessageStream,
) {
    let (connection, mut outgoing) = unbounded_channel();
    {
        let sockets = &mut state.lock().unwrap().sockets;
        sockets.connections.retain(|connection| !connection.is_closed());
        let count = sockets.connections.len() + sockets.rivals + 1;
        connection
            .send(json!({ "type": "hello", "num_connections": count, "connection_info": { "app_id": APP } }))
            .ok();
        sockets.connections.push(connection);
        sockets.opened += 1;
    }
    let mut pings = tokio::time::interval(PING_EVERY);
    loop {
        tokio::select! {
            envelope = outgoing.recv() => match envelope {
                Some(envelope) => drop(socket.text(envelope.to_string()).await),
                None => break,
            },
            _ = pings.tick() => drop(socket.ping(b"Ping from the stand-in").await),
            message = incoming.recv() => match message {
                Some(Ok(Message::Text(text))) => {
                    let ack: Value = text.parse().unwrap_or_default();
                    state.lock().unwrap().sockets.unacknowledged.remove(ack["envelope_id"].as_str().unwrap_or_default());
                }
                Some(Ok(Message::Ping(bytes))) => drop(socket.pong(&bytes).await),
                Some(Ok(Message::Close(_)) | Err(_)) | None => break,
                Some(Ok(_)) => {}
            },
        }
    }
    socket.close(None).await.ok();
}
