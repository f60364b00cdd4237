//! The fields of each form, in plain words.

use strum::VariantArray;

use super::section::Section;
use crate::config::form::{Draft, Header, Kind};
use crate::config::{DiscordConfig, SlackConfig, policy_keys};
use crate::domain::base::provider::{Provider, bare_id};

/// Each value with its words.
type Choices = &'static [(&'static str, &'static str)];

const YES_OR_NO: Choices = &[("true", "Yes"), ("false", "No")];
const OTHER: &str = "Other";

/// The policy's keys in the order of the form: heading, key, label, choices. One that is not here is still shown.
const POLICY: &[(&str, &str, &str, Choices)] = &[
    ("Time", "horizon", "Time to respond", &[]),
    ("Time", "urgent_horizon", "Time to respond when it is urgent", &[]),
    ("Time", "outsider_horizon", "Time that an outside author has", &[]),
    ("Time", "grace", "Quiet before a reviewer is asked", &[]),
    ("Time", "settle", "Wait before a message goes", &[]),
    ("Time", "ignore_idle_after", "An old pull request is idle after", &[]),
    ("Reviews", "required_approvals", "Approvals needed", &[]),
    (
        "Reviews",
        "stale",
        "An approval stops counting",
        &[
            ("owned", "When the approver's files change"),
            ("content", "When any code changes"),
            ("head", "At every push"),
            ("never", "Only when GitHub dismisses it"),
        ],
    ),
    (
        "Reviews",
        "solicit",
        "When a reviewer is missing",
        &[
            ("ask", "Pick one, and ask in chat"),
            ("request", "Also request them on GitHub"),
            ("off", "Only flag it"),
        ],
    ),
    ("Reviews", "max_open_asks", "Open reviews for one person", &[]),
    ("Reviews", "wait_for_checks", "Wait for green checks", YES_OR_NO),
    (
        "Reviews",
        "check_run",
        "Check run on GitHub",
        &[
            ("off", "None"),
            ("report", "One that never fails"),
            ("enforce", "One that fails until it is ready"),
        ],
    ),
    (
        "Reviews",
        "status_comment",
        "Status comment on GitHub",
        &[
            ("off", "None"),
            ("outsiders", "For authors whom chat cannot reach"),
            ("all", "On every pull request"),
        ],
    ),
    ("Messages", "dry_run", "Dry run", &[("false", "No, tell people"), ("true", "Yes, send nothing")]),
    (
        "Messages",
        "notify",
        "Whom to mention",
        &[
            ("either", "Their Stand if they have one, else them"),
            ("stand", "Only their Stand"),
            ("person", "Only them"),
            ("both", "Both"),
        ],
    ),
    ("Messages", "notify_author", "Tell authors", YES_OR_NO),
    ("Messages", "max_pings", "Pings a day on one pull request", &[]),
    ("Messages", "alert_room", "Room for what is stuck", &[]),
    ("Labels and titles", "urgent_labels", "Urgent labels", &[]),
    ("Labels and titles", "hold_labels", "Labels that hold the merge", &[]),
    ("Labels and titles", "author_labels", "Labels for the author's turn", &[]),
    ("Labels and titles", "ignore_labels", "Labels to ignore", &[]),
    ("Labels and titles", "draft_titles", "Titles that mean a draft", &[]),
    ("Bots", "bots", "Bots' pull requests", &[("batch", "Once a working day"), ("each", "One at a time")]),
    ("Bots", "bot_logins", "Accounts that are bots", &[]),
    ("Bots", "ignore_authors", "Authors to ignore", &[]),
    ("Bots", "review_bots", "Review bots to wait for", &[]),
    ("Bots", "review_bots_wait", "Longest wait for them", &[]),
];

pub struct Field {
    pub key: &'static str,
    pub kind: Kind,
    pub text: String,
    pub group: &'static str,
    pub label: String,
    pub hint: &'static str,
    /// What holds while it is blank, or an example.
    pub placeholder: String,
    pub choices: Choices,
}

impl Field {
    fn new(key: &'static str, kind: Kind, label: impl Into<String>, hint: &'static str) -> Self {
        let (text, placeholder) = Default::default();
        Self { key, kind, text, group: "", label: label.into(), hint, placeholder, choices: &[] }
    }

    fn like(self, placeholder: impl ToString) -> Self {
        Self { placeholder: placeholder.to_string(), ..self }
    }

    /// Its name in the form, where `token` is taken.
    pub fn input(&self) -> String {
        format!("key_{}", self.key)
    }

    pub fn take(&mut self, typed: &str) {
        self.text = match self.key {
            "matrix" | "discord" | "slack" => bare_id(typed),
            "allow" | "match" if typed.trim() != self.text => as_patterns(typed),
            _ => typed.trim().to_owned(),
        };
    }

    /// A value in the words of its choice.
    pub fn words<'a>(&self, value: &'a str) -> &'a str {
        self.choices
            .iter()
            .find(|(choice, _)| choice.eq_ignore_ascii_case(value))
            .map_or(value, |(_, words)| words)
    }

    pub fn is_chosen(&self, value: &str) -> bool {
        self.text.eq_ignore_ascii_case(value)
    }
}

/// An account alone stands for all its repositories, and an address for what it leads to.
fn as_patterns(typed: &str) -> String {
    let mut patterns = Vec::new();
    for item in typed.split([',', ' ', '\n']).map(str::trim).filter(|item| !item.is_empty()) {
        let path =
            item.split_once("://").and_then(|(_, rest)| rest.split_once('/')).map_or(item, |(_, path)| path);
        let path = path.trim_matches(['@', '/']).trim_end_matches(".git");
        patterns.push(if path.contains('/') { path.to_owned() } else { format!("{path}/*") });
    }
    patterns.join(", ")
}

/// Each with what the file has for it.
pub fn of(section: &Section, draft: &Draft, providers: &[Provider]) -> Vec<Field> {
    let header = section.header(draft, "");
    let mut fields = match section {
        Section::Live => policy().into_iter().filter(|field| field.key == "dry_run").collect(),
        Section::Policy => policy(),
        Section::Repos(_) => exception(draft),
        Section::Watched => vec![Field::new(
            "allow",
            Kind::List,
            "What to watch",
            "With commas between: `acme` for all of an account, `acme/api` for one repository, or `acme/web-*`.",
        )],
        Section::Room(_) => {
            room(|provider| providers.contains(&provider) || draft.has_key(&header, provider.into()))
        }
        Section::Team(_) => team(),
        Section::Holidays => {
            vec![Field::new(
            "holidays",
            Kind::List,
            "Everybody's days off",
            "With commas between: dates, and the names of iCalendar files that are beside the roster.",
        )
        .like("2027-12-24, public.ics")]
        }
        Section::Chat(provider) => chat(*provider),
        Section::Address => {
            vec![
                Field::new("public_url", Kind::Text, "Where people reach Standcall", "")
                    .like("https://standcall.example.org"),
            ]
        }
    };
    for field in &mut fields {
        field.text = draft.shown(&header, field.key, field.kind);
        if field.kind == Kind::Secret && draft.has_key(&header, field.key) {
            field.placeholder = "Blank keeps the present one".to_owned();
        }
    }
    fields
}

fn policy() -> Vec<Field> {
    let mut fields = Vec::new();
    for key in policy_keys() {
        let position = POLICY.iter().position(|(_, name, ..)| *name == key.name);
        let plain = (OTHER, key.name, key.name, if key.kind == Kind::Flag { YES_OR_NO } else { &[] });
        let (group, _, label, choices) = position.map_or(plain, |position| POLICY[position]);
        let field =
            Field { group, choices, ..Field::new(key.name, key.kind, label, key.about).like(key.default) };
        fields.push((position.unwrap_or(usize::MAX), field));
    }
    fields.sort_by_key(|(position, _)| *position);
    fields.into_iter().map(|(_, field)| field).collect()
}

fn exception(draft: &Draft) -> Vec<Field> {
    let hint = "With commas between, such as `acme/api` or `acme/web-*`.";
    let mut fields = vec![
        Field::new("match", Kind::List, "Repositories", hint),
        Field::new("base", Kind::List, "Only onto these branches", "Such as `release/*`.")
            .like("All of them"),
    ];
    for mut field in policy() {
        let for_all = draft.shown(&Header::Single("policy"), field.key, field.kind);
        if !for_all.is_empty() {
            field.placeholder = for_all;
        }
        fields.push(field);
    }
    fields
}

fn room(is_offered: impl Fn(Provider) -> bool) -> Vec<Field> {
    let providers = Provider::VARIANTS.iter().copied().filter(|provider| is_offered(*provider));
    let mut fields: Vec<_> = providers
        .map(|provider| {
            Field::new(provider.into(), Kind::Text, format!("Its id on {}", provider.title()), "")
        })
        .collect();
    let audiences: Choices =
        &[("internal", "Only our own people"), ("mixed", "Outsiders too"), ("external", "Mostly outsiders")];
    let only_internal = "Only a room of your own people hears about private repositories.";
    fields.extend([
        Field { choices: audiences, ..Field::new("audience", Kind::Text, "Who reads it", only_internal) },
        Field::new("repos", Kind::List, "Private repositories that it may hear of", "").like("All of them"),
        Field::new("digest", Kind::Text, "When it gets a digest", "Such as `Mon-Fri 09:00`.").like("Never"),
        Field::new("timezone", Kind::Text, "The digest's time zone", "Such as `Europe/Paris`.").like("UTC"),
    ]);
    fields
}

fn team() -> Vec<Field> {
    vec![
        Field::new("github", Kind::Text, "Team on GitHub", "Such as `acme/platform`."),
        Field::new("members", Kind::List, "Members", ""),
        Field::new(
            "lead",
            Kind::Text,
            "Lead",
            "They hear before the room does that a pull request is stuck.",
        ),
        Field::new("room", Kind::Text, "Room", "The name of one of the rooms."),
        Field::new("owns", Kind::List, "Paths that it owns", "Such as `acme/mono:/platform/`."),
        Field::new("horizon", Kind::Text, "Time to respond", "Such as `1d`.").like("As the policy says"),
        Field::new(
            "on_call",
            Kind::List,
            "On call",
            "A week each, from Monday. They get what is urgent, at any hour.",
        ),
        Field::new("standup", Kind::Text, "Stand-up", "Such as `Mon-Fri 09:30`.").like("None"),
        Field::new("timezone", Kind::Text, "Time zone", "Such as `Europe/Berlin`.").like("UTC"),
    ]
}

fn chat(provider: Provider) -> Vec<Field> {
    let api = |usual| Field::new("api_url", Kind::Text, "Address of its API", "").like(usual);
    match provider {
        Provider::Matrix => vec![
            Field::new(
                "access_token",
                Kind::Secret,
                "Access token",
                "It must come from a login that no other client uses.",
            ),
            Field::new("homeserver", Kind::Text, "Homeserver", "").like("https://matrix.example.org"),
        ],
        Provider::Discord => vec![
            Field::new(
                "token",
                Kind::Secret,
                "Bot token",
                "It is on the application's Bot page in Discord's Developer Portal.",
            ),
            api(DiscordConfig::usual_url()),
        ],
        Provider::Slack => vec![
            Field::new(
                "bot_token",
                Kind::Secret,
                "Bot token",
                "It starts with xoxb-, and is under OAuth & Permissions.",
            ),
            Field::new(
                "app_token",
                Kind::Secret,
                "App-level token",
                "It starts with xapp-. Without it, buttons and replies go unheard.",
            ),
            api(SlackConfig::usual_url()),
        ],
    }
}
