//! Discord's gateway: sessions that are identified, kept alive, dropped and resumed.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use actix_web::dev::ServerHandle;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use actix_ws::{CloseCode, Message, MessageStream};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use twilight_model::gateway::Intents;

use super::state::State;
use super::{BOT, BOT_ROLE, GUILD};

const SWITCHED_OFF: Intents = Intents::GUILD_MEMBERS.union(Intents::GUILD_PRESENCES);
const HEARTBEAT_MS: u64 = 41_250;

/// Stops when it is dropped.
pub struct Gateway(ServerHandle);

#[derive(Clone)]
pub enum Out {
    Payload(Value),
    Close(u16),
}

pub struct Session {
    id: String,
    intents: Intents,
    /// Every dispatch so far. The first has the sequence number 1.
    log: Vec<Value>,
    connection: Option<UnboundedSender<Out>>,
}

impl Gateway {
    pub fn start(state: &Arc<Mutex<State>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        state.lock().unwrap().gateway_url = Some(format!("ws://{}", listener.local_addr().unwrap()));
        let state = web::Data::from(Arc::clone(state));
        let app = move || App::new().app_data(state.clone()).route("/", web::get().to(upgrade));
        let server = HttpServer::new(app).workers(1).disable_signals().listen(listener).unwrap().run();
        let handle = server.handle();
        tokio::spawn(server);
        Self(handle)
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        // The order is given at once. The future would only wait for it to be carried out.
        drop(self.0.stop(false));
    }
}

impl Session {
    pub fn is_connected(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| !connection.is_closed())
    }

    pub fn dispatch(&mut self, kind: &str, event: &Value) {
        let needed = match (kind, event["guild_id"].is_null()) {
            ("MESSAGE_CREATE" | "MESSAGE_UPDATE", false) => Intents::GUILD_MESSAGES,
            ("MESSAGE_CREATE" | "MESSAGE_UPDATE", true) => Intents::DIRECT_MESSAGES,
            ("MESSAGE_REACTION_ADD", false) => Intents::GUILD_MESSAGE_REACTIONS,
            ("MESSAGE_REACTION_ADD", true) => Intents::DIRECT_MESSAGE_REACTIONS,
            ("GUILD_CREATE" | "CHANNEL_UPDATE", _) => Intents::GUILDS,
            _ => Intents::empty(),
        };
        // The switch in the portal is not enough: the connection must ask for the text too.
        let mut event = event.clone();
        let mentions_the_bot =
            event["mentions"].as_array().is_some_and(|all| all.iter().any(|user| user["id"] == BOT));
        let is_anothers =
            needed == Intents::GUILD_MESSAGES && !mentions_the_bot && event["author"]["id"] != BOT;
        if is_anothers && !self.intents.contains(Intents::MESSAGE_CONTENT) {
            event["content"] = json!("");
        }
        if self.intents.contains(needed) {
            self.log.push(json!({ "t": kind, "s": self.log.len() + 1, "op": 0, "d": event }));
            self.replay(self.log.len() - 1);
        }
    }

    pub fn hang_up(&mut self, last: Out) {
        if let Some(connection) = self.connection.take() {
            connection.send(last).ok();
        }
    }

    fn replay(&self, after: usize) {
        let Some(connection) = &self.connection else { return };
        for payload in self.log.iter().skip(after) {
            connection.send(Out::Payload(payload.clone())).ok();
        }
    }
}

async fn upgrade(
    request: HttpRequest,
    body: web::Payload,
    state: web::Data<Mutex<State>>,
) -> actix_web::Result<HttpResponse> {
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
    connection.send(payload(10, json!({ "heartbeat_interval": HEARTBEAT_MS }))).ok();
    let code = loop {
        tokio::select! {
            Some(out) = outgoing.recv() => match out {
                Out::Payload(payload) => drop(socket.text(text(&payload)).await),
                Out::Close(code) => break code,
            },
            message = incoming.recv() => match message {
                Some(Ok(Message::Text(text))) => {
                    let command = serde_json::from_str(&text).unwrap_or_default();
                    if let Some(out) = obey(&mut state.lock().unwrap(), &command, &connection) {
                        connection.send(out).ok();
                    }
                }
                Some(Ok(Message::Close(_)) | Err(_)) | None => break 1000,
                Some(Ok(_)) => {}
            },
        }
    };
    socket.close(Some(CloseCode::from(code).into())).await.ok();
}

fn obey(state: &mut State, command: &Value, connection: &UnboundedSender<Out>) -> Option<Out> {
    let data = &command["d"];
    let token = data["token"].as_str().map(|token| token.trim_start_matches("Bot "));
    match command["op"].as_u64() {
        Some(1) => Some(payload(11, Value::Null)),
        Some(2 | 6) if !state.token_is_valid || token != Some(&state.token) => Some(Out::Close(4004)),
        Some(2) => identify(state, data, connection),
        Some(6) => {
            let Some(session) = state.sessions.iter_mut().find(|session| data["session_id"] == session.id)
            else {
                return Some(payload(9, json!(false)));
            };
            session.connection = Some(connection.clone());
            session.replay(data["seq"].as_u64().unwrap() as usize);
            session.dispatch("RESUMED", &json!({}));
            state.resumes += 1;
            None
        }
        _ => Some(Out::Close(4001)),
    }
}

fn identify(state: &mut State, data: &Value, connection: &UnboundedSender<Out>) -> Option<Out> {
    let Some(intents) = data["intents"].as_u64().and_then(Intents::from_bits) else {
        return Some(Out::Close(4013));
    };
    if intents.intersects(SWITCHED_OFF)
        || (intents.contains(Intents::MESSAGE_CONTENT) && !state.reads_content)
    {
        return Some(Out::Close(4014));
    }
    let id = state.next_id();
    let ready = json!({
        "v": 10,
        "user": state.user_json(BOT),
        "application": { "id": BOT, "flags": 0 },
        "guilds": [{ "id": GUILD, "unavailable": true }],
        "session_id": id,
        "resume_gateway_url": state.gateway_url,
    });
    let mut session = Session { id, intents, log: Vec::new(), connection: Some(connection.clone()) };
    session.dispatch("READY", &ready);
    session.dispatch(
        "GUILD_CREATE",
        &json!({ "id": GUILD, "roles": [{ "id": GUILD }, { "id": BOT_ROLE, "tags": { "bot_id": BOT } }] }),
    );
    state.sessions.push(session);
    state.identifies += 1;
    None
}

fn payload(op: u8, data: Value) -> Out {
    Out::Payload(json!({ "t": null, "s": null, "op": op, "d": data }))
}

/// With the data last, as Discord writes it. Clients find the other fields by scanning for them.
fn text(payload: &Value) -> String {
    format!(r#"{{"t":{},"s":{},"op":{},"d":{}}}"#, payload["t"], payload["s"], payload["op"], payload["d"])
}
