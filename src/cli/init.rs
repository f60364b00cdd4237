//! `standcall init`: the set-up page's steps, as questions. Answers may be piped in, one a line.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::net::SocketAddr;
use std::path::Path;

use clap::Args;
use jiff::tz::TimeZone;
use strum::VariantArray;
use url::Url;

use super::failure::Failure;
use super::one_of;
use super::print::{note, table};
use crate::chat::Slack;
use crate::clock::{SystemClock, Time};
use crate::config::{DiscordConfig, LISTEN, SlackConfig, read_text, starter};
use crate::domain::people::roster::Audience;
use crate::ops::setup::{AppRights, Credentials, NewApp, Row, Setback, Setup, Step, Tell, Telling};
use crate::shared::random_text;

const KEY_LIMIT: u64 = 64 << 10;

#[derive(Args)]
pub struct Options {
    /// Ask nothing, and write commented files to fill in by hand
    #[arg(long)]
    starter: bool,
    /// The address that the service will listen on
    #[arg(long, default_value_t = LISTEN, value_name = "ADDRESS")]
    listen: SocketAddr,
    /// Your own GitHub login, which may then see every page. In a terminal it is asked for
    #[arg(long, value_name = "LOGIN")]
    operator: Option<String>,
    /// Make the App public. With a private one, only members of its organisation can sign in
    #[arg(long)]
    public: bool,
    /// Let the App write to pull requests, which requesting reviews and the status comment need
    #[arg(long)]
    writes: bool,
    /// Where people are told of their turn [default: direct]. In a terminal it is asked for
    #[arg(long, value_parser = one_of(Tell::VARIANTS), value_name = "WHERE")]
    tell: Option<Tell>,
    /// The team's time zone. People are then told on weekdays from 09:00 to 18:00. In a terminal it is asked for
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// A team on GitHub to put in the roster, such as acme/platform. In a terminal they are offered
    #[arg(long = "team", value_name = "TEAM")]
    teams: Vec<String>,
    /// Discord's API, if it is reached through a proxy
    #[arg(long, default_value_t = DiscordConfig::usual_url(), value_name = "URL")]
    discord_url: Url,
    /// Slack's API, if it is reached through a proxy
    #[arg(long, default_value_t = SlackConfig::usual_url(), value_name = "URL")]
    slack_url: Url,
}

/// Why a step did not get done.
enum Halt {
    Setback(Setback),
    NoAnswer(String),
}

impl<E: Into<Setback>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Setback(error.into())
    }
}

pub async fn run(config: &Path, options: &Options) -> Result<(), Failure> {
    if options.starter {
        let written = starter::write(config)
            .map_err(|error| Failure::failed(format!("The files cannot be written: {error}")))?;
        written.iter().for_each(|path| note(format!("Wrote {}", path.display())));
        note("Fill in what the comments mark, then run `standcall doctor`.");
        return Ok(());
    }
    let mut setup = Setup::open(config, options.listen, Time::new(SystemClock)).map_err(Failure::usage)?;
    loop {
        let step = setup.step();
        let outcome = match step {
            Step::App => app(&mut setup, options).await,
            Step::Install => install(&mut setup).await,
            Step::Chat => chat(&mut setup, options).await,
            Step::Room => room(&mut setup, options).await,
            Step::People => people(&mut setup, options).await,
            Step::Launch => launch(&mut setup).await,
        };
        match outcome {
            Ok(()) if step == Step::Launch => return Ok(()),
            Ok(()) => note(""),
            Err(Halt::Setback(setback)) if stdin().is_terminal() => note(format!("{setback}\n")),
            Err(Halt::Setback(setback)) => return Err(Failure::failed(setback)),
            Err(Halt::NoAnswer(question)) => {
                return Err(Failure::usage(format!(
                    "\nThere was no answer to \"{question}\". Run it again to go on from here."
                )));
            }
        }
    }
}

async fn app(setup: &mut Setup, options: &Options) -> Result<(), Halt> {
    let organization = ask("GitHub organisation (blank for your own account)")?;
    let public_url = ask("Public address of this Standcall (blank for none, and no webhooks)")?;
    let site = ask("GitHub's address (blank for github.com)")?;
    let question = "Only the organisation's members can sign in with a private App. Make it public, so that outsiders can?";
    let public = options.public || (stdin().is_terminal() && !public_url.is_empty() && confirm(question)?);
    let question =
        "Let the App write to pull requests? Only solicit = \"request\" and status_comment need that.";
    let writes = options.writes || (stdin().is_terminal() && confirm(question)?);
    let registration = setup.describe_app(&site, &organization, &public_url, AppRights { public, writes })?;
    if setup.draft.went_to_github {
        note("\nIf you created the App last time, give its id below, and do not create another.");
    }
    setup.leave_for_github()?;
    note(format!("\nCreate the App here, on any machine. The form is filled in:\n  {}", registration.link()));
    let webhook_secret = registration.addresses.as_ref().map(|_| random_text(52));
    webhook_secret.iter().for_each(|secret| note(format!("Enter this as its webhook secret:\n  {secret}")));
    note("Then choose Generate a private key.\n");

    let id = NewApp::id(&ask("App ID")?)?;
    let private_key = read_text(Path::new(&ask("The private key's file")?), KEY_LIMIT)?;
    let client_id = if webhook_secret.is_some() {
        ask("Client ID (blank for no signing in with GitHub)")?
    } else {
        String::new()
    };
    let client = if client_id.is_empty() { None } else { Some((client_id, ask_secret("Client secret")?)) };
    Ok(setup.adopt_app(NewApp { id, private_key, webhook_secret, client }).await?)
}

async fn install(setup: &mut Setup) -> Result<(), Halt> {
    if setup.find_installations().await.is_ok() {
        return Ok(());
    }
    setup.draft.app.iter().for_each(|app| note(format!("Install it here:\n  {}", app.install_url)));
    ask("Press Enter once it is installed")?;
    Ok(setup.find_installations().await?)
}

async fn chat(setup: &mut Setup, Options { discord_url, slack_url, .. }: &Options) -> Result<(), Halt> {
    let homeserver = &ask("Matrix homeserver (or the word slack; blank to use Discord)")?;
    if homeserver.eq_ignore_ascii_case("slack") {
        note(format!(
            "\nCreate the app here, and install it. The form is filled in:\n  {}\n",
            Slack::creation_link()
        ));
        let bot_token = &ask_secret("Bot User OAuth Token, from OAuth & Permissions")?;
        let app_token = &ask_secret("App-level token with connections:write, from Basic Information")?;
        return Ok(setup
            .connect_chat(Credentials::Slack { api_url: slack_url.clone(), bot_token, app_token })
            .await?);
    }
    if homeserver.is_empty() {
        let token = &ask_secret("Discord bot token")?;
        return Ok(setup.connect_chat(Credentials::Discord { api_url: discord_url.clone(), token }).await?);
    }
    let user = &ask("The bot's user (blank to give an access token)")?;
    let secret = &ask_secret(if user.is_empty() { "Access token" } else { "Password" })?;
    Ok(setup.connect_chat(Credentials::Matrix { homeserver, user, secret }).await?)
}

async fn room(setup: &mut Setup, options: &Options) -> Result<(), Halt> {
    let (rooms, invitation) = setup.rooms().await.inspect_err(note_of).unwrap_or_default();
    invitation
        .iter()
        .for_each(|link| note(format!("If the bot is not in your server yet, add it here:\n  {link}")));
    for (room, number) in rooms.iter().zip(1..) {
        note(format!(
            "{number}. {} {}",
            room.id,
            room.name.as_ref().map(|name| name.line(80)).unwrap_or_default()
        ));
    }
    let typed = ask("The team's room, by number, name, id or alias")?;
    let listed = typed.parse().ok().and_then(|number: usize| rooms.get(number.checked_sub(1)?));
    let audience = if confirm("Do only your own people and agents read it?")? {
        Audience::Internal
    } else {
        Audience::Mixed
    };
    Ok(setup.choose_room(listed.map_or(&typed, |room| &room.id.id), audience, telling(options)?).await?)
}

fn telling(options: &Options) -> Result<Telling, Halt> {
    let is_asked = stdin().is_terminal();
    let tell = match options.tell {
        Some(tell) => tell,
        None if is_asked && confirm("Mention people in that room, and not in a direct message?")? => {
            Tell::Room
        }
        None => Tell::Direct,
    };
    let timezone = match &options.timezone {
        Some(given) => given.clone(),
        None if is_asked => {
            let own = TimeZone::system().iana_name().unwrap_or("UTC").to_owned();
            let typed = ask(&format!("The team's time zone (blank for {own})"))?;
            if typed.is_empty() { own } else { typed }
        }
        None => String::new(),
    };
    Ok(Telling::new(tell, &timezone, Telling::OFFICE_HOURS)?)
}

async fn people(setup: &mut Setup, options: &Options) -> Result<(), Halt> {
    for member in setup.members().await.inspect_err(note_of).unwrap_or_default().iter().take(100) {
        note(format!(
            "In the room: {} {}",
            member.id.id,
            member.name.as_ref().map(|name| name.line(60)).unwrap_or_default()
        ));
    }
    let recent = setup.recent_reviewers().await.inspect_err(note_of).unwrap_or_default();
    note(
        "\nFor each person give their chat id (on Slack, or their e-mail address), then their Stand's if they have one. A blank line skips them.",
    );
    setup
        .suggest_by_profile(recent.iter().map(|(login, _)| login))
        .await
        .iter()
        .for_each(|(.., words)| note(words));
    for (login, reviews) in recent {
        if setup.draft.rows.iter().all(|[answered, ..]| answered != login.as_str()) {
            let ids = ask(&format!("{login} (reviewed {reviews} of the latest merged)"))?;
            setup.add_row(row(login.as_str(), &ids)).await?;
        }
    }
    loop {
        let line = ask("Anybody else, as login then ids (blank to go on)")?;
        if line.is_empty() {
            break;
        }
        let (login, ids) = line.split_once(' ').unwrap_or((&line, ""));
        setup.add_row(row(login, ids)).await?;
    }
    let mut rows = setup.draft.rows.clone();
    let suggestions = setup.suggest_ids(&mut rows).await?;
    suggestions.iter().for_each(note);
    if !suggestions.is_empty() && !confirm("Is that right?")? {
        setup.keep_rows(|typed| rows.contains(typed))?;
        return Err(Setback::new("Those people were not added.", "give their chat ids instead.").into());
    }
    let people = match setup.read_people(&rows).await {
        Ok(people) => people,
        Err(setback) => {
            // No one answer was wrong by itself, so they are all asked for again.
            setup.keep_rows(|_| false)?;
            return Err(setback.into());
        }
    };
    let absent = setup.absent_ids(&people).await?;
    if let Some(setback) = setup.not_in_the_room(&absent) {
        note(setback);
        if stdin().is_terminal() && !confirm("Keep them all the same?")? {
            return Ok(setup.keep_rows(|typed| !absent.iter().any(|id| typed.contains(id)))?);
        }
    }
    teams(setup, options).await?;
    let operator = match &options.operator {
        None if stdin().is_terminal() => ask("Your own GitHub login, as the operator")?,
        given => given.clone().unwrap_or_default(),
    };
    Ok(setup.set_people(people, &operator).await?)
}

async fn teams(setup: &mut Setup, options: &Options) -> Result<(), Halt> {
    let mut typed = options.teams.join(" ");
    if typed.is_empty() && stdin().is_terminal() {
        let offered = setup.github_teams().await.inspect_err(note_of).unwrap_or_default();
        if !offered.is_empty() {
            note(format!("\nThe teams on GitHub: {}", offered.join(", ")));
            typed = ask("Which of them review pull requests? (blank for none)")?;
        }
    }
    let names: Vec<_> = typed.split([',', ' ']).filter(|name| !name.is_empty()).collect();
    Ok(setup.choose_teams(&names).await?)
}

fn row(login: &str, ids: &str) -> Row {
    let (id, stand) = ids.trim().split_once(' ').unwrap_or((ids, ""));
    [login, id, stand].map(|typed| typed.trim().to_owned())
}

async fn launch(setup: &mut Setup) -> Result<(), Halt> {
    let login = ask("Send a test mention to which login? (blank for none)")?;
    if !login.is_empty() {
        setup.test_mention(&login).await.map_or_else(note, note);
    }
    let rehearsal = setup.rehearse().await?;
    let rows = rehearsal.asks.iter().map(|(ask, route)| {
        let mention = route.clone().unwrap_or_else(|cause| format!("refused: {}", cause.problem()));
        [
            format!("{}#{}", ask.repo, ask.number),
            ask.holder.to_string(),
            ask.reason.words().to_owned(),
            mention,
        ]
    });
    let table = console::strip_ansi_codes(&table(["PULL", "WHOSE TURN", "WHY", "MENTION"], rows).join("\n"))
        .into_owned();
    note(if rehearsal.failed {
        format!("\nGitHub is failing, so this is not everybody who would be pinged:\n{table}")
    } else if rehearsal.asks.is_empty() {
        "\nNobody would be pinged just now.".to_owned()
    } else {
        format!("\nThis is who would be pinged:\n{table}")
    });
    if !rehearsal.complete {
        note("That is not all: there is more than could be read or shown here.");
    }
    let live = confirm("Go live? If not, it stays a dry run")?;
    let stands = setup.bot_for_stands().map(|bot| format!("Each Stand must have {bot} on its allowlist."));
    setup.finish(live, false).await?;
    stands.iter().for_each(note);
    note(format!(
        "Done. Run `standcall serve`, and sign in with the token in {}.",
        setup.admin_token_file().display()
    ));
    Ok(())
}

fn note_of(setback: &Setback) {
    note(setback);
}

fn line(question: &str) -> Result<String, Halt> {
    write!(stderr(), "{question}: ").ok();
    let line = stdin().lines().next().and_then(Result::ok);
    line.ok_or_else(|| Halt::NoAnswer(question.to_owned()))
}

fn ask(question: &str) -> Result<String, Halt> {
    Ok(line(question)?.trim_start_matches('\u{feff}').trim().to_owned())
}

fn ask_secret(question: &str) -> Result<String, Halt> {
    if !stdin().is_terminal() {
        return line(question);
    }
    dialoguer::Password::new()
        .with_prompt(question)
        .interact()
        .map_err(|_| Halt::NoAnswer(question.to_owned()))
}

fn confirm(question: &str) -> Result<bool, Halt> {
    Ok(ask(&format!("{question} [y/N]"))?.to_lowercase().starts_with('y'))
}
