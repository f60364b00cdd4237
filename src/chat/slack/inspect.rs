//! Whether the app is set up as its manifest says.

use std::path::Path;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::Slack;
use super::api::decode;
use super::wire::User;
use crate::chat::pace::Deadline;
use crate::chat::registry::{Advice, Ailment, Client};
use crate::chat::{Ability, ChatError, ChatFuture, Member};
use crate::domain::base::provider::{Provider, RoomId};

const MANIFEST: &str = include_str!("../../../app-manifest/slack.json");
/// Only the set-up uses these.
const OPTIONAL_SCOPES: [&str; 2] = ["channels:join", "users:read.email"];

pub const ADVICE: Advice = Advice {
    address_key: "api_url",
    token_key: "bot_token",
    let_in: |_| "check the channel's id, and add the app to it with /invite.".into(),
    let_post: |_| "give the app the scope chat:write, and install it again.".into(),
    let_read_history: "give the app the scopes channels:history and groups:history, and install it again.",
    find_token: "copy the Bot User OAuth Token, under OAuth & Permissions. It starts with xoxb-.",
    find_user_id: "open their profile in Slack, and choose Copy member ID from its menu.",
};

pub async fn lacks(slack: &Slack, room: &RoomId) -> Result<Vec<Ability>, ChatError> {
    let by = Deadline::start();
    slack.audience(room, by).await?;
    let may_post =
        slack.api.scopes(by).await?.is_none_or(|granted| granted.iter().any(|scope| scope == "chat:write"));
    let may_read = match slack.history(room, None, &[("limit", "1")], by).await {
        Err(ChatError::HistoryUnreadable) => false,
        page => page.map(|_| true)?,
    };
    let abilities = [(Ability::Post, may_post), (Ability::ReadHistory, may_read)];
    Ok(abilities.into_iter().filter_map(|(ability, has)| (!has).then_some(ability)).collect())
}

fn manifest() -> Value {
    MANIFEST.parse().expect("the manifest is JSON")
}

impl Slack {
    /// Slack's form for a new app, with the manifest filled in.
    pub fn creation_link() -> String {
        let manifest: String =
            url::form_urlencoded::byte_serialize(manifest().to_string().as_bytes()).collect();
        format!("https://api.slack.com/apps?new_app=1&manifest_json={}", manifest.replace('+', "%20"))
    }

    /// Whether the app-level token would get a connection. None is made.
    pub async fn accepts_app_token(&self) -> Result<(), ChatError> {
        self.api.open_connection(Deadline::start()).await.map(drop)
    }
}

impl Client for Slack {
    fn ailments<'a>(&'a self, _: &'a Path) -> BoxFuture<'a, Vec<Ailment>> {
        Box::pin(async move {
            let Ok(granted) = self.api.scopes(Deadline::start()).await else { return Vec::new() };
            let mut missing: Vec<String> =
                decode(&manifest()["oauth_config"]["scopes"]["bot"]).unwrap_or_default();
            missing.retain(|scope| {
                granted.as_ref().is_some_and(|granted| !granted.contains(scope))
                    && !OPTIONAL_SCOPES.contains(&&**scope)
            });
            let scopes = (!missing.is_empty()).then(|| Ailment {
                problem: format!("The Slack app lacks these scopes: {}.", missing.join(", ")),
                fix: "add them under OAuth & Permissions, and install the app again.".into(),
            });
            let deaf = self
                .api
                .socket_address(Deadline::start())
                .await
                .err()
                .and_then(|error| Ailment::of_deafness(Provider::Slack, &error));
            scopes.into_iter().chain(deaf).collect()
        })
    }

    fn by_email<'a>(&'a self, address: &'a str) -> ChatFuture<'a, Option<Member>> {
        Box::pin(async move {
            let user: User =
                match self.api.read("users.lookupByEmail", &[("email", address)], Deadline::start()).await {
                    Err(failure) if failure.is("users_not_found") => return Ok(None),
                    reply => decode(&reply?["user"])?,
                };
            Ok((user.is_email_confirmed && !user.deleted).then(|| user.member()))
        })
    }
}
