//! Slash commands: what is registered, and how one that was used becomes the words it stands for.
//! A press of a button arrives in the same way.

use serde::Deserialize;
use serde_json::{Value, json};
use twilight_http::routing::Route;
use twilight_model::application::command::{CommandOptionType, CommandType};
use twilight_model::application::interaction::InteractionType;
use twilight_model::channel::message::MessageFlags;
use twilight_model::http::interaction::InteractionResponseType;
use twilight_model::id::Id;
use twilight_model::id::marker::{ApplicationMarker, InteractionMarker};

use super::heard::{Member, said};
use super::rest::Rest;
use super::wire::{Posted, User, chat_id, room_id};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Effect, Heard, Origin, Said};

struct Command {
    name: &'static str,
    about: &'static str,
    /// In the order in which they are spoken.
    options: &'static [Argument],
}

struct Argument {
    name: &'static str,
    about: &'static str,
    /// The word that comes before the value when it is typed.
    lead: Option<&'static str>,
    required: bool,
}

const PULL: Argument =
    Argument { name: "pull", about: "Which pull request, such as acme/api#7", lead: None, required: false };
const TO: Argument = Argument { name: "to", about: "Who should take it", lead: Some("to"), required: false };
const FOR: Argument = Argument { name: "for", about: "How long, such as 1d", lead: None, required: true };
const UNTIL: Argument = Argument {
    name: "until",
    about: "A day, such as friday or 2027-01-04",
    lead: Some("until"),
    required: true,
};
const WHEN: Argument =
    Argument { name: "when", about: "Such as tomorrow, friday or 2h", lead: None, required: true };
const HOUR: Argument =
    Argument { name: "at", about: "A time such as 09:00, or off", lead: None, required: true };

const REQUEST: Argument =
    Argument { name: "request", about: "Which request, such as request#12", lead: None, required: true };
const LINK: Argument =
    Argument { name: "link", about: "Where the promise is recorded", lead: None, required: true };
const LABEL: Argument =
    Argument { name: "label", about: "One word, such as friendly or terse", lead: None, required: true };
const CODE: Argument =
    Argument { name: "code", about: "The code from the link page", lead: None, required: true };

const WHO: Argument = Argument { name: "who", about: "A name or a GitHub login", lead: None, required: true };
const ZONE: Argument = Argument { name: "zone", about: "Such as Europe/Berlin", lead: None, required: true };
const HOURS: Argument =
    Argument { name: "hours", about: "Such as Mon-Fri 09:00-17:00", lead: None, required: true };

const COMMANDS: &[Command] = &[
    Command { name: "mine", about: "See who has each of your pull requests", options: &[] },
    Command {
        name: "status",
        about: "See who has a pull request",
        options: &[Argument { required: true, ..PULL }],
    },
    Command { name: "add", about: "Add a reviewer to your pull request", options: &[WHO, PULL] },
    Command { name: "undo", about: "Take back what you have just handed off", options: &[] },
    Command { name: "settings", about: "See and change your settings", options: &[] },
    Command { name: "timezone", about: "Set your time zone", options: &[ZONE] },
    Command { name: "hours", about: "Set your working hours", options: &[HOURS] },
    Command { name: "sign-in", about: "Get a link that signs you in to the pages", options: &[] },
    Command { name: "keep", about: "Say that you are still on a review", options: &[PULL] },
    Command { name: "pass", about: "Hand a review to somebody else", options: &[PULL, TO] },
    Command { name: "snooze", about: "Put a review off for a while", options: &[FOR, PULL] },
    Command {
        name: "done",
        about: "Say that a request has been carried out",
        options: &[Argument { required: false, ..REQUEST }],
    },
    Command { name: "commit", about: "Record a promise to a customer", options: &[REQUEST, LINK] },
    Command { name: "remind", about: "Get one ping about it later", options: &[WHEN, PULL] },
    Command { name: "not-mine", about: "Say that it is the other side's turn", options: &[PULL] },
    Command { name: "fine", about: "Say that your approval still holds", options: &[PULL] },
    Command { name: "take", about: "Finish a pull request for its author", options: &[PULL] },
    Command { name: "park", about: "Let a pull request wait until a day", options: &[UNTIL, PULL] },
    Command { name: "unpark", about: "Stop letting a pull request wait", options: &[PULL] },
    Command { name: "mute", about: "Hear no more of a pull request", options: &[PULL] },
    Command {
        name: "reassign",
        about: "For its author or an operator: give a review to somebody",
        options: &[Argument { required: true, ..PULL }, Argument { required: true, ..TO }],
    },
    Command { name: "stuck", about: "List the pull requests that are stuck", options: &[] },
    Command { name: "digest", about: "Get your queue each morning", options: &[HOUR] },
    Command { name: "queue", about: "List what is waiting for you", options: &[] },
    Command { name: "away", about: "Take no reviews until a date", options: &[UNTIL] },
    Command { name: "back", about: "Take reviews again", options: &[] },
    Command { name: "link", about: "Link this account to yours on GitHub", options: &[CODE] },
    Command { name: "personality", about: "Choose the tone that your Stand takes", options: &[LABEL] },
    Command { name: "help", about: "Show what Standcall understands", options: &[] },
];

#[derive(Deserialize)]
pub struct Interaction {
    id: Id<InteractionMarker>,
    #[serde(rename = "type")]
    kind: InteractionType,
    token: String,
    channel_id: String,
    guild_id: Option<String>,
    member: Option<Member>,
    user: Option<User>,
    data: Used,
    /// The one whose button was pressed.
    message: Option<Posted>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Used {
    name: String,
    custom_id: String,
    /// What was chosen in a menu.
    values: Vec<String>,
    options: Vec<Given>,
}

#[derive(Deserialize)]
struct Given {
    name: String,
    value: String,
}

pub async fn register(rest: &Rest, application: Id<ApplicationMarker>) {
    let option = |option: &Argument| {
        json!({
            "type": CommandOptionType::String,
            "name": option.name,
            "description": option.about,
            "required": option.required,
        })
    };
    let command = |command: &Command| {
        json!({
            "type": CommandType::ChatInput,
            "name": command.name,
            "description": command.about,
            "options": command.options.iter().map(option).collect::<Value>(),
        })
    };
    let route = Route::SetGlobalCommands { application_id: application.get() };
    let body = COMMANDS.iter().map(command).collect();
    if let Err(failure) = rest.call(route, Some(&body), Effect::Reads, Deadline::start()).await {
        tracing::warn!(error = %ChatError::from(failure), "Discord's slash commands were not registered");
    }
}

/// Defers the answer, which Discord wants within three seconds. If that fails the user is shown an
/// error, so the command is not obeyed either.
pub async fn accept(rest: &Rest, interaction: Interaction) -> Option<Heard> {
    let said = match interaction.kind {
        InteractionType::ApplicationCommand => said(&words(&interaction.data)?),
        InteractionType::MessageComponent => {
            Said::pressed(interaction.data.values.first().unwrap_or(&interaction.data.custom_id))?
        }
        _ => return None,
    };
    let user = interaction.member.map(|member| member.user).or(interaction.user)?;
    let route = Route::InteractionCallback {
        interaction_id: interaction.id.get(),
        interaction_token: &interaction.token,
        with_response: false,
    };
    let body = json!({
        "type": InteractionResponseType::DeferredChannelMessageWithSource,
        "data": { "flags": MessageFlags::EPHEMERAL },
    });
    rest.call(route, Some(&body), Effect::Reads, Deadline::start()).await.ok()?;
    Some(Heard {
        origin: Origin {
            direct: interaction.guild_id.is_none(),
            interaction: Some(interaction.token.into()),
            ..Origin::new(room_id(interaction.channel_id), interaction.id.to_string().into())
        },
        sender: chat_id(user.id),
        automated: user.bot,
        about: interaction.message.and_then(|message| message.id).map(Into::into),
        addressed: true,
        said,
    })
}

fn words(used: &Used) -> Option<String> {
    let command = COMMANDS.iter().find(|command| command.name == used.name)?;
    let mut words = vec![command.name];
    for option in command.options {
        if let Some(given) = used.options.iter().find(|given| given.name == option.name) {
            words.extend(option.lead);
            words.push(given.value.trim());
        }
    }
    Some(words.join(" "))
}
