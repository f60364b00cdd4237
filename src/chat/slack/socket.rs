//! Socket Mode. An event is acknowledged once it is stored, so Slack sends again what a crash lost.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
use futures_util::stream::{FuturesUnordered, StreamExt};
use futures_util::{FutureExt, SinkExt};
use jiff::Timestamp;
use reqwest::Upgraded;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_websockets::{ClientBuilder, Limits, Message, WebSocketStream};

use super::memory::Watch;
use super::wire::Me;
use super::{Slack, heard};
use crate::chat::pace::{Deadline, Link, emit, emit_all};
use crate::chat::{ChatError, DEADLINE, Event, Incoming, websocket};
use crate::domain::base::provider::RoomId;
use crate::domain::base::time::Later;
use crate::locks::lock;

const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// After this much silence Slack is pinged, and after as much again it is given up.
const SILENCE: Duration = Duration::from_secs(20);
/// How long a connection that Slack is about to close is still read, beside its successor.
const OVERLAP: Duration = Duration::from_secs(15);
/// Only a new connection is told how many others there are.
const COUNT_AGAIN_AFTER: Duration = Duration::from_mins(2);
const FRAME_LIMIT: usize = 4 << 20;

struct Connection<'a> {
    slack: &'a Slack,
    me: &'a Me,
    rooms: &'a watch::Receiver<Vec<RoomId>>,
    events: &'a mpsc::Sender<Incoming>,
    socket: WebSocketStream<Upgraded>,
    watch: Watch<'a>,
    /// When it makes way for another, because it was told of one that is not ours.
    renew_at: Option<Timestamp>,
    /// Each gives its envelope's id once what that brought is stored.
    storing: FuturesUnordered<BoxFuture<'static, Option<Value>>>,
}

pub async fn listen(slack: &Slack, rooms: &watch::Receiver<Vec<RoomId>>, events: &mpsc::Sender<Incoming>) {
    let mut link = Link::new(events.clone(), LONGEST_PAUSE);
    let mut retiring: FuturesUnordered<BoxFuture<'_, ()>> = FuturesUnordered::new();
    let mut pause = Duration::ZERO;
    loop {
        let (outcome, lasted) = {
            let mut current = pin!(async {
                sleep(pause).await;
                let began = Instant::now();
                let outcome = async {
                    let opening = Box::pin(Connection::open(slack, rooms, events));
                    let opened = timeout(DEADLINE, opening).await;
                    let mut connection = opened.map_err(|_| ChatError::no_socket("timed out"))??;
                    if connection.watch.ends_a_gap {
                        connection.catch_up().await;
                    }
                    link.report(Ok(())).await;
                    Ok::<_, ChatError>(connection.follow().await?.then_some(connection))
                };
                (outcome.await, began.elapsed())
            });
            loop {
                tokio::select! {
                    ended = &mut current => break ended,
                    Some(()) = retiring.next() => {}
                }
            }
        };
        if lasted >= LONGEST_PAUSE {
            link.steady();
        }
        pause = link.next_pause();
        match outcome {
            Ok(None) => {}
            Ok(Some(mut old)) => retiring.push(Box::pin(async move {
                timeout(OVERLAP, async { while old.follow().await == Ok(true) {} }).await.ok();
            })),
            Err(error) => {
                pause = pause.max(error.wait());
                link.report(Err(error)).await;
            }
        }
    }
}

impl<'a> Connection<'a> {
    async fn open(
        slack: &'a Slack,
        rooms: &'a watch::Receiver<Vec<RoomId>>,
        events: &'a mpsc::Sender<Incoming>,
    ) -> Result<Self, ChatError> {
        let by = Deadline::start();
        let me = slack.me(by).await?;
        let address = slack.api.socket_address(by).await?;
        let limits = Limits::default().max_payload_len(Some(FRAME_LIMIT));
        let connection = websocket::open(&address).await?;
        let mut socket = ClientBuilder::new().limits(limits).take_over(connection);
        let hello = loop {
            let message = socket
                .next()
                .await
                .and_then(Result::ok)
                .ok_or_else(|| ChatError::no_socket("it closed the connection"))?;
            match envelope(&message) {
                hello if hello["type"] == "hello" => break hello,
                other if other["reason"] == "link_disabled" => return Err(switched_off()),
                _ => {}
            }
        };
        let watch = Watch::begin(&slack.memory);
        let has_a_rival = hello["num_connections"].as_u64().is_some_and(|all| all > watch.of_ours as u64);
        lock(&slack.hearing).greeted(has_a_rival);
        let renew_at = has_a_rival.then(|| slack.time.now().later(COUNT_AGAIN_AFTER));
        Ok(Self { slack, me, rooms, events, socket, watch, renew_at, storing: FuturesUnordered::new() })
    }

    /// Slack keeps an event for only five minutes, so after a gap everything is looked at again.
    async fn catch_up(&mut self) {
        lock(&self.slack.hearing).start_afresh();
        let changes = heard::any_room_may_have_changed(&self.rooms.borrow());
        for event in [Event::Gap, Event::Accounts].into_iter().chain(changes) {
            emit(self.events, event).await;
        }
    }

    /// Ends with `true` when it is time for a successor, and with `false` when it has just closed.
    async fn follow(&mut self) -> Result<bool, ChatError> {
        let (mut heard_at, mut pinged) = (Instant::now(), false);
        let mut renewal =
            pin!(OptionFuture::from(self.renew_at.take().map(|at| self.slack.time.sleep_until(at).fuse())));
        loop {
            let message = tokio::select! {
                message = self.socket.next() => message,
                Some(()) = &mut renewal => return Ok(true),
                Some(stored) = self.storing.next() => {
                    if let Some(id) = stored {
                        self.acknowledge(&id).await;
                    }
                    continue;
                }
                () = sleep_until(heard_at + SILENCE) => {
                    if pinged {
                        return Err(ChatError::no_socket("it has fallen silent"));
                    }
                    (heard_at, pinged) = (Instant::now(), true);
                    self.send(Message::ping("standcall")).await;
                    continue;
                }
            };
            // Slack may leave the connection open after closing the socket.
            let Some(message) = message.and_then(Result::ok).filter(|message| !message.is_close()) else {
                return Ok(false);
            };
            let envelope = envelope(&message);
            match envelope["type"].as_str() {
                Some("disconnect") if envelope["reason"] == "link_disabled" => return Err(switched_off()),
                Some("disconnect") => return Ok(true),
                Some(kind) => self.take(kind, &envelope["envelope_id"], &envelope["payload"]).await,
                None => {}
            }
            (heard_at, pinged) = (Instant::now(), false);
        }
    }

    async fn take(&mut self, kind: &str, id: &Value, payload: &Value) {
        if kind == "events_api" {
            let had_stopped = lock(&self.slack.hearing).note_event(self.slack.time.now());
            if had_stopped {
                self.catch_up().await;
            }
            let events = heard::event(self.slack, self.me, payload, &self.rooms.borrow()).unwrap_or_default();
            let (stored, id) = (emit_all(self.events, events).await, id.clone());
            return self.storing.push(Box::pin(async move { stored.await.then_some(id) }));
        }
        // Slack does not send these again, and shows an error unless they are acknowledged at once.
        self.acknowledge(id).await;
        let events = match kind {
            "slash_commands" => heard::slash_command(payload),
            "interactive" => heard::press(payload),
            _ => None,
        };
        for event in events.unwrap_or_default() {
            emit(self.events, event).await;
        }
    }

    async fn acknowledge(&mut self, id: &Value) {
        if id.is_string() {
            self.send(Message::text(json!({ "envelope_id": id }).to_string())).await;
        }
    }

    /// A socket that cannot be written to shows that when it is next read.
    async fn send(&mut self, message: Message) {
        timeout(DEADLINE, self.socket.send(message)).await.ok();
    }
}

fn envelope(message: &Message) -> Value {
    message.as_text().and_then(|text| text.parse().ok()).unwrap_or_default()
}

fn switched_off() -> ChatError {
    ChatError::Deaf {
        why: "Socket Mode is switched off for the app".into(),
        fix: "Switch it on in the Slack app's settings, under Socket Mode.",
    }
}
