//! Everything that is set, each with the way to its form.

use actix_web::get;
use askama::Template;
use jiff::tz::TimeZone;
use strum::VariantArray;

use super::fields::{self, Field};
use super::section::Section;
use crate::config::form::{Draft, File};
use crate::domain::base::calendar::Calendar;
use crate::domain::base::provider::Provider;
use crate::web::html::filters;
use crate::web::pages::Page;
use crate::web::pages::viewer::{Frame, Viewer};

#[derive(Template)]
#[template(path = "pages/settings.html")]
struct Overview {
    frame: Frame,
    cards: Vec<Card>,
    /// Why a file cannot be shown.
    faults: Vec<String>,
}

struct Card {
    heading: &'static str,
    rows: Vec<Row>,
    /// The form for one more, with the words of its link.
    more: Option<(Section, &'static str)>,
}

struct Row {
    section: Section,
    link: String,
    summary: String,
}

impl Row {
    fn new(section: Section, link: impl Into<String>, summary: impl Into<String>) -> Self {
        Self { section, link: link.into(), summary: summary.into() }
    }
}

#[get("/settings")]
pub async fn show(viewer: Viewer) -> Page {
    let features = viewer.as_operator()?;
    let providers = features.map.providers();
    let (mut cards, mut faults) = (Vec::new(), Vec::new());
    match features.ops.open_file(File::Config).await {
        Ok(config) => {
            let left_out = features.ops.left_out().await.unwrap_or_default();
            cards.extend([policy(&config), github(&config, &left_out), chat(&providers)]);
        }
        Err(error) => faults.push(error.to_string()),
    }
    match features.ops.open_file(File::Roster).await {
        Ok(roster) => {
            let holidays = features.map.roster().roster.holidays.everybodys.clone();
            let calendar = Calendar::new(TimeZone::UTC, None).with_holidays(holidays);
            let days = calendar.holidays_in_sight(features.storage.now());
            let days: Vec<_> = days.iter().map(|day| day.strftime("%-d %b %Y").to_string()).collect();
            let days =
                Row::new(Section::Holidays, "Days off", or(days.join(", "), "None this year or the next."));
            let (rooms, teams) =
                (named(&roster, "rooms", Section::Room), named(&roster, "teams", Section::Team));
            cards.extend([
                Card { heading: "Rooms", rows: rooms, more: Some((Section::Room(None), "Add a room")) },
                Card { heading: "Teams", rows: teams, more: Some((Section::Team(None), "Add a team")) },
                Card { heading: "Holidays", rows: vec![days], more: None },
            ]);
        }
        Err(error) => faults.push(error.to_string()),
    }
    viewer.show(|frame| Overview { frame, cards, faults }).await
}

fn policy(config: &Draft) -> Card {
    let for_all = summary(&fields::of(&Section::Policy, config, &[]));
    let mut rows = vec![Row::new(Section::Policy, "All repositories", or(for_all, "The defaults."))];
    for position in 0..config.count("repos") {
        let section = Section::Repos(Some(position));
        let mut fields = fields::of(&section, config, &[]);
        let repos = fields.remove(0).text;
        rows.push(Row::new(section, or(repos, "No repository"), summary(&fields)));
    }
    Card { heading: "Policy", rows, more: Some((Section::Repos(None), "Add an exception")) }
}

fn github(config: &Draft, left_out: &[String]) -> Card {
    let only_value = |section: &Section| fields::of(section, config, &[]).remove(0).text;
    let mut watched = only_value(&Section::Watched);
    if !left_out.is_empty() {
        watched = format!("{watched}. The App is also installed on {}.", left_out.join(", "));
    }
    let rows = vec![
        Row::new(Section::Watched, "Accounts and repositories", watched),
        Row::new(
            Section::Address,
            "Public address",
            or(only_value(&Section::Address), "None, so messages link to no page."),
        ),
    ];
    Card { heading: "GitHub and links", rows, more: None }
}

fn chat(connected: &[Provider]) -> Card {
    let row = |provider: &Provider| {
        let state =
            if connected.contains(provider) { "In use. Its token can be replaced." } else { "Not in use." };
        Row::new(Section::Chat(*provider), provider.title(), state)
    };
    Card { heading: "Chat", rows: Provider::VARIANTS.iter().map(row).collect(), more: None }
}

/// A row for each table under `[rooms.NAME]`, or under `[teams.NAME]`.
fn named(roster: &Draft, parent: &str, section: fn(Option<String>) -> Section) -> Vec<Row> {
    let row = |name: String| {
        let section = section(Some(name.clone()));
        let summary = summary(&fields::of(&section, roster, &[]));
        Row::new(section, name, summary)
    };
    roster.names(parent).into_iter().map(row).collect()
}

/// The fields that are set.
fn summary(fields: &[Field]) -> String {
    let set = fields.iter().filter(|field| !field.text.is_empty());
    set.map(|field| format!("{}: {}", field.label, field.words(&field.text))).collect::<Vec<_>>().join(" · ")
}

fn or(text: String, if_blank: &str) -> String {
    if text.is_empty() { if_blank.to_owned() } else { text }
}
