//! The gateway connection. Each shard is used for one connection, so that the pauses are ours.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};
use twilight_gateway::error::ReceiveMessageErrorType;
use twilight_gateway::{ConfigBuilder, Intents, Message, Session, Shard, ShardId, ShardState};
use twilight_http::routing::Route;
use twilight_model::gateway::CloseCode;
use twilight_model::id::Id;
use twilight_model::id::marker::ApplicationMarker;
use twilight_model::oauth::ApplicationFlags;
use url::Url;

use super::bridge::Bridge;
use super::rest::decode;
use super::wire::{Posted, User, chat_id, room_id};
use super::{Discord, heard, slash};
use crate::chat::pace::{Deadline, Link, emit};
use crate::chat::{ChatError, DEADLINE, Event, Incoming, root_cause, websocket};
use crate::domain::base::provider::{Provider, RoomId};

/// None of these is privileged.
const INTENTS: Intents = Intents::GUILDS
    .union(Intents::GUILD_MESSAGES)
    .union(Intents::GUILD_MESSAGE_REACTIONS)
    .union(Intents::DIRECT_MESSAGES)
    .union(Intents::DIRECT_MESSAGE_REACTIONS);
/// Discord resets the token of a bot that starts 1,000 sessions in a day. This allows 720.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
struct Address {
    url: Url,
}

#[derive(Deserialize)]
struct Dispatch {
    t: String,
    s: u64,
    d: Value,
}

#[derive(Deserialize)]
struct Ready {
    user: User,
    application: Application,
}

#[derive(Deserialize)]
struct Application {
    id: Id<ApplicationMarker>,
    flags: Option<ApplicationFlags>,
}

struct Listener<'a> {
    discord: &'a Discord,
    rooms: watch::Receiver<Vec<RoomId>>,
    events: mpsc::Sender<Incoming>,
    link: Link,
    session: Option<Session>,
    resume_url: Option<Url>,
    own_roles: HashSet<String>,
    /// Requests that must not keep the shard from its heartbeat.
    errands: FuturesUnordered<BoxFuture<'a, ()>>,
}

pub async fn listen(discord: &Discord, rooms: watch::Receiver<Vec<RoomId>>, events: mpsc::Sender<Incoming>) {
    let link = Link::new(events.clone(), LONGEST_PAUSE);
    let errands = FuturesUnordered::new();
    let mut listener = Listener {
        discord,
        rooms,
        events,
        link,
        session: None,
        resume_url: None,
        own_roles: HashSet::new(),
        errands,
    };
    loop {
        let began = Instant::now();
        match listener.connect().await {
            Ok(()) if began.elapsed() >= LONGEST_PAUSE => listener.link.steady(),
            Ok(()) => {}
            Err(error) => listener.link.report(Err(error)).await,
        }
        while listener.errands.next().await.is_some() {}
        sleep(listener.link.next_pause()).await;
    }
}

impl Listener<'_> {
    /// Runs one connection to its end. Discord drops working ones routinely, which is no error.
    async fn connect(&mut self) -> Result<(), ChatError> {
        let (gateway, intents) = (self.gateway().await?, self.intents().await?);
        let bridge =
            if websocket::needs_a_proxy(&gateway) { Some(Bridge::to(&gateway).await?) } else { None };
        let address = match &bridge {
            Some(bridge) => bridge.address.clone(),
            None => socket_address(&gateway).ok_or_else(|| down("its address is not a WebSocket's"))?,
        };
        let mut config =
            ConfigBuilder::new(self.discord.token.expose_secret().to_owned(), intents).proxy_url(address);
        if let Some(session) = self.session.clone() {
            config = config.session(session);
        }
        let mut shard = Shard::with_config(ShardId::ONE, config.build());
        let ended = self.follow(&mut shard).await;

        self.session = shard.session().cloned();
        if shard.state() == ShardState::FatallyClosed {
            self.session = None;
        }
        if let Some(url) = shard.resume_url() {
            self.resume_url = url.parse().ok();
        } else if ended.is_ok() {
            // Only a new session is told where to resume, and a resumed one goes on there.
            self.resume_url = Some(gateway);
        }
        ended
    }

    /// Messages' text must be both switched on in the portal and asked for, and asking while it is off is fatal.
    async fn intents(&mut self) -> Result<Intents, ChatError> {
        if self.session.is_some() {
            // It keeps those that it began with.
            return Ok(INTENTS);
        }
        let application: Application =
            self.discord.rest.get(Route::GetCurrentUserApplicationInfo, Deadline::start()).await?;
        let switches =
            ApplicationFlags::GATEWAY_MESSAGE_CONTENT | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
        let is_switched_on = application.flags.is_some_and(|flags| flags.intersects(switches));
        Ok(if is_switched_on { INTENTS | Intents::MESSAGE_CONTENT } else { INTENTS })
    }

    /// A session is resumed at an address of its own. If that fails, the next try is at the usual one.
    async fn gateway(&mut self) -> Result<Url, ChatError> {
        if let Some(url) = self.resume_url.take()
            && self.session.is_some()
        {
            return Ok(url);
        }
        match self.discord.rest.get::<Address>(Route::GetGatewayBot, Deadline::start()).await {
            Ok(address) => Ok(address.url),
            Err(failure) => Err(match failure.into() {
                ChatError::Rejected(why) => down(&why),
                error => error,
            }),
        }
    }

    async fn follow(&mut self, shard: &mut Shard) -> Result<(), ChatError> {
        let ready_by = Instant::now() + 2 * DEADLINE;
        let mut was_ready = false;
        loop {
            let message = tokio::select! {
                message = shard.next() => message,
                Some(()) = self.errands.next() => continue,
                () = sleep_until(ready_by), if !was_ready => return Err(ChatError::no_socket("timed out")),
            };
            match message {
                Some(Ok(Message::Text(text))) => {
                    if let Ok(dispatch) = serde_json::from_str(&text) {
                        self.handle(dispatch, shard.session().map_or("", Session::id).to_owned()).await;
                    }
                }
                Some(Ok(Message::Close(Some(frame)))) if shard.state() == ShardState::FatallyClosed => {
                    return Err(match CloseCode::try_from(frame.code) {
                        Ok(CloseCode::AuthenticationFailed) => ChatError::Unauthorized,
                        _ => ChatError::Deaf {
                            why: format!("its gateway refuses the bot with code {}", frame.code),
                            fix: "Look that close code up in Discord's documentation, and check the application's Bot page.",
                        },
                    });
                }
                Some(Err(error)) if matches!(error.kind(), ReceiveMessageErrorType::Reconnect) => {
                    return Err(ChatError::no_socket(&root_cause(&error)));
                }
                Some(Ok(Message::Close(_)) | Err(_)) | None => {}
            }
            match shard.state() {
                ShardState::Active if !was_ready => {
                    was_ready = true;
                    self.link.report(Ok(())).await;
                }
                ShardState::Active | ShardState::Identifying | ShardState::Resuming => {}
                // A session that has expired is no fault either: the next connection starts another.
                _ if was_ready || (self.session.is_some() && shard.session().is_none()) => return Ok(()),
                _ => return Err(ChatError::no_socket("it closed the connection")),
            }
        }
    }

    async fn handle(&mut self, Dispatch { t: kind, s: sequence, d: data }: Dispatch, session: String) {
        let discord = self.discord;
        if let (true, Some(me)) = (kind.starts_with("GUILD_"), discord.me.get()) {
            let roles = data["roles"].as_array().into_iter().flatten().chain([&data["role"]]);
            let own = roles.filter(|role| role["tags"]["bot_id"] == me.to_string());
            self.own_roles.extend(own.filter_map(|role| role["id"].as_str().map(str::to_owned)));
        }
        let event = match (kind.as_str(), discord.me.get().copied()) {
            ("READY", _) => {
                if let Ok(ready) = decode::<Ready>(data) {
                    discord.me.get_or_init(|| ready.user.id);
                    let application = *discord.application.get_or_init(|| ready.application.id);
                    self.errands.push(Box::pin(slash::register(&discord.rest, application)));
                }
                // Only a session that is resumed is given what it missed.
                emit(&self.events, Event::Gap).await;
                None
            }
            ("MESSAGE_CREATE", Some(me)) => {
                let Ok(posted) = decode::<Posted>(data) else { return };
                if let Some(mut post) = posted.post().filter(|_| !posted.is_by(me)) {
                    post.mentions.retain(|member| member.id != chat_id(me));
                    emit(&self.events, Event::Posted(post)).await;
                }
                heard::message(
                    posted,
                    &heard::Surroundings { me, own_roles: &self.own_roles, rooms: &self.rooms.borrow() },
                )
            }
            ("MESSAGE_UPDATE", Some(me)) => {
                let Ok(posted) = decode::<Posted>(data) else { return };
                heard::edit(
                    posted,
                    &heard::Surroundings { me, own_roles: &self.own_roles, rooms: &self.rooms.borrow() },
                )
            }
            ("MESSAGE_DELETE", _) => {
                let Ok(Posted { id: Some(id), channel_id: Some(channel), .. }) = decode(data) else { return };
                Some(Event::Deleted { room: room_id(channel), message: id.into() })
            }
            ("MESSAGE_REACTION_ADD", Some(me)) => {
                let place = format!("{session}/{sequence}");
                decode(data).ok().and_then(|reaction| heard::reaction(reaction, place, me)).map(Event::Heard)
            }
            ("INTERACTION_CREATE", _) => {
                let events = self.events.clone();
                self.errands.push(Box::pin(async move {
                    if let Ok(interaction) = decode(data)
                        && let Some(heard) = slash::accept(&discord.rest, interaction).await
                    {
                        emit(&events, Event::Heard(heard)).await;
                    }
                }));
                None
            }
            // Who can see a channel may have changed. Of other members' changes we are told nothing.
            (
                "GUILD_CREATE"
                | "GUILD_DELETE"
                | "GUILD_ROLE_UPDATE"
                | "GUILD_ROLE_DELETE"
                | "GUILD_MEMBER_UPDATE"
                | "CHANNEL_UPDATE"
                | "CHANNEL_DELETE",
                _,
            ) => {
                discord.access.forget();
                let mut rooms = self.rooms.borrow().clone();
                rooms.retain(|room| {
                    room.provider == Provider::Discord && (kind.starts_with("GUILD") || data["id"] == room.id)
                });
                for room in rooms {
                    emit(&self.events, Event::Membership(room)).await;
                }
                None
            }
            _ => None,
        };
        if let Some(event) = event {
            emit(&self.events, event).await;
        }
    }
}

/// twilight panics on an address that it cannot parse, and appends its own slash and query.
fn socket_address(url: &Url) -> Option<String> {
    let address = url[..url::Position::AfterPath].trim_end_matches('/');
    (matches!(url.scheme(), "ws" | "wss") && address.parse::<http::Uri>().is_ok()).then(|| address.to_owned())
}

fn down(why: &str) -> ChatError {
    ChatError::Unavailable(format!("Discord's gateway: {why}"))
}
