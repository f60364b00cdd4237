//! What a set-up leaves on disk. Only its owner can read any of it.

use super::teams::teams_text;
use crate::chat::Listed;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use secrecy::{ExposeSecret, SecretString};

use super::{Draft, Person, Setback, Setup, Tell, Telling};
use crate::chat::registry::{Advice, advice};
use crate::config::read_text;
use crate::domain::base::provider::{ChatId, Provider};
use crate::domain::people::roster::Audience;
use crate::shared::random_text;

const DRAFT: &str = "secrets/setup.json";
const TRIAL: [&str; 2] = [".trial.standcall.toml", "secrets/trial-roster.toml"];
const SIZE_LIMIT: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Secret {
    Admin,
    AppKey,
    Webhook,
    Client,
    Chat(Provider),
    Listening(Provider),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Files {
    Trial,
    Final { live: bool },
}

impl Secret {
    fn file(self) -> String {
        match self {
            Self::Admin => "secrets/admin-token".into(),
            Self::AppKey => "secrets/app.pem".into(),
            Self::Webhook => "secrets/webhook-secret".into(),
            Self::Client => "secrets/client-secret".into(),
            Self::Chat(provider) => format!("secrets/{provider}-token"),
            Self::Listening(provider) => format!("secrets/{provider}-app-token"),
        }
    }

    fn key(self, name: &str) -> String {
        format!("{name} = {{ file = \"{}\" }}", self.file())
    }
}

impl Setup {
    pub(super) fn beside(&self, name: impl AsRef<Path>) -> PathBuf {
        self.config.with_file_name(name.as_ref())
    }

    pub fn admin_token_file(&self) -> PathBuf {
        self.beside(Secret::Admin.file())
    }

    /// Also proves that the folder can be written to, before anything is made that could be lost.
    pub(super) fn restore(&mut self) -> Result<(), Setback> {
        let (folder, draft) = (self.beside("secrets"), self.beside(DRAFT));
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .map_err(|error| unwritable(&folder, &error))?;
        if draft.exists() {
            self.draft = serde_json::from_str(&read_text(&draft, SIZE_LIMIT)?).map_err(|_| {
                Setback::new(
                    format!("{} is not from a set-up of this version.", draft.display()),
                    "remove it to start again.",
                )
            })?;
        }
        if self.config.exists() {
            return Err(Setback::new(
                format!("{} exists already.", self.config.display()),
                "check it with `standcall doctor`, or move it away.",
            ));
        }
        self.save()
    }

    pub(super) fn save(&self) -> Result<(), Setback> {
        replace(
            &self.beside(DRAFT),
            &serde_json::to_string_pretty(&self.draft).expect("a draft is plain data"),
        )
    }

    pub(super) fn forget_draft(&self) -> Result<(), Setback> {
        TRIAL.into_iter().for_each(|name| drop(fs::remove_file(self.beside(name))));
        let path = self.beside(DRAFT);
        fs::remove_file(&path).map_err(|error| unwritable(&path, &error))
    }

    pub(super) fn secret(&self, secret: Secret) -> Result<SecretString, Setback> {
        Ok(read_text(&self.beside(secret.file()), SIZE_LIMIT)?.trim().into())
    }

    pub(super) fn keep(&self, secret: Secret, value: &str) -> Result<(), Setback> {
        let path = self.beside(secret.file());
        if self.secret(secret).is_ok_and(|old| old.expose_secret() != value.trim()) {
            set_aside(&path)?;
        }
        replace(&path, &format!("{}\n", value.trim()))
    }

    /// Gives the configuration's path. A file of the operator's that is in the way is kept beside it.
    pub(super) fn write_files(&self, files: Files) -> Result<PathBuf, Setback> {
        let (config, roster) = self.texts(files).ok_or_else(Setback::too_soon)?;
        if !self.admin_token_file().exists() {
            self.keep(Secret::Admin, &format!("standcall_{}", random_text(48)))?;
        }
        let [config_path, roster_path] = match files {
            Files::Trial => TRIAL.map(|name| self.beside(name)),
            Files::Final { .. } => [self.config.clone(), self.beside("roster.toml")],
        };
        // The configuration comes last, because it is what ends the set-up.
        for (path, text) in [(&roster_path, roster), (&config_path, config)] {
            if files != Files::Trial && !read_text(path, SIZE_LIMIT).is_ok_and(|old| old == text) {
                set_aside(path)?;
            }
            replace(path, &text)?;
        }
        Ok(config_path)
    }

    fn texts(&self, files: Files) -> Option<(String, String)> {
        let Draft {
            registration: Some(registration),
            app: Some(app),
            owners,
            bot: Some(bot),
            room: Some((room, audience)),
            people: Some(people),
            ..
        } = &self.draft
        else {
            return None;
        };
        let (provider, home) =
            (bot.id.provider, registration.addresses.as_ref().map(|addresses| &addresses.home));
        let (name, dry_run) = (room_name(room), files != Files::Final { live: true });
        let mut config = vec![
            "# Standcall's configuration. A change to the policy, `allow` or chat takes effect at once."
                .to_owned(),
            key("listen", self.listen),
            home.map_or("# public_url = \"https://standcall.example.org\"".to_owned(), |url| {
                key("public_url", url)
            }),
            Secret::Admin.key("admin_token"),
            format!("operators = {}", toml::Value::from(Vec::from_iter(self.draft.operator.clone()))),
            format!(
                "{}{}  # hears of outages and refusals, in place of the operators themselves",
                if self.can_tell_the_operator() { "# " } else { "" },
                key("operator_room", &name)
            ),
            key("roster", if files == Files::Trial { TRIAL[1] } else { "roster.toml" }),
            "\n[github]".to_owned(),
            format!("app_id = {}", app.id),
            Secret::AppKey.key("private_key"),
            Secret::Webhook.key("webhook_secret"),
            key("api_url", &registration.host.api),
            format!(
                "allow = {}",
                toml::Value::from(owners.iter().map(|owner| format!("{owner}/*")).collect::<Vec<_>>())
            ),
        ];
        config.extend(
            app.client_id.iter().flat_map(|id| [key("client_id", id), Secret::Client.key("client_secret")]),
        );
        config
            .extend(home.is_none().then(|| {
                "sweep_every = \"2m\"  # there is no webhook, so sweeps find everything".to_owned()
            }));
        let Advice { address_key: address, token_key: token, .. } = advice(provider);
        config.extend([format!("\n[{provider}]"), key(address, &bot.url), Secret::Chat(provider).key(token)]);
        config.extend(bot.listening_token.then(|| Secret::Listening(provider).key("app_token")));
        config.push(format!("\n[policy]\ndry_run = {dry_run}"));
        config.push(format!("{}  # hears what is stuck\n", key("alert_room", &name)));

        let roster = roster_text(room, *audience, people, &self.draft.telling);
        Some((config.join("\n"), roster + teams_text(&self.draft.teams).as_str()))
    }

    /// If not, what needs an operator has to go to the room.
    pub fn can_tell_the_operator(&self) -> bool {
        let Some(operator) = &self.draft.operator else { return false };
        let mut people = self.draft.people.iter().flatten();
        people.any(|person| person.id.is_some() && person.login.eq_ignore_ascii_case(operator))
    }
}

fn roster_text(room: &Listed, audience: Audience, people: &[Person], telling: &Telling) -> String {
    let (name, provider) = (room_name(room), room.id.provider);
    let timezone = telling.timezone.as_ref().map(|zone| key("timezone", zone));
    let in_the_room = format!("reach = [\"{name}\"]");
    let reach = match telling.tell {
        Tell::Direct => format!("reach = [\"dm:{provider}\", \"{name}\"]"),
        Tell::Room => in_the_room.clone(),
    };
    let chat_id = |id: &ChatId| key(&provider.to_string(), &id.id);

    let mut lines = vec![
        "# Who is who, and where to reach them. Standcall reloads this file when it changes.\n".to_owned(),
        format!("[rooms.{name}]"),
        key(&provider.to_string(), &room.id),
        key("audience", audience),
        key("digest", "Mon-Fri 09:00"),
    ];
    lines.extend(timezone.clone());
    for person in people {
        lines.extend(["\n[[people]]".to_owned(), key("name", &person.login), key("github", &person.login)]);
        if let Some(id) = &person.id {
            lines.extend([chat_id(id), reach.clone()]);
        }
        lines.extend(timezone.clone());
        lines.extend(telling.hours.as_ref().map(|hours| key("hours", hours)));
        if let Some(stand) = &person.stand {
            lines.extend([
                "\n[[agents]]".to_owned(),
                key("name", format!("{}'s Stand", person.login)),
                key("owner", &person.login),
                chat_id(stand),
                in_the_room.clone(),
                "# allowlisted = true  # once it allows Standcall; until then its owner is mentioned too"
                    .to_owned(),
            ]);
        }
    }
    lines.join("\n") + "\n"
}

/// What the roster calls the room: its own name, as far as that makes a plain key.
fn room_name(room: &Listed) -> String {
    let name = room.name.as_ref().map(|name| name.line(40).to_lowercase()).unwrap_or_default();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "room".to_owned() } else { words.join("-") }
}

fn key(name: &str, value: impl ToString) -> String {
    format!("{name} = {}", toml::Value::from(value.to_string()))
}

/// Keeps a file that was there before, under a name that is free.
fn set_aside(path: &Path) -> Result<(), Setback> {
    let free =
        (1..).map(|count| path.with_added_extension(format!("old{count}"))).find(|name| !name.exists());
    match free.filter(|_| path.exists()) {
        Some(free) => fs::rename(path, free).map_err(|error| unwritable(path, &error)),
        None => Ok(()),
    }
}

/// All at once, and durably.
fn replace(path: &Path, text: &str) -> Result<(), Setback> {
    let fresh = path.with_added_extension(random_text(8));
    let write = || {
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&fresh)?;
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all())?;
        fs::rename(&fresh, path)
    };
    write().map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Setback {
    Setback::new(
        format!("{} cannot be written: {error}.", path.display()),
        "use a folder that may be written to, or name one with --config.",
    )
}
