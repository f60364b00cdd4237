//! `standcall holidays`

use std::path::Path;

use clap::Args;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::failure::Failure;
use super::{Format, print};
use crate::clock::{SystemClock, Time};
use crate::config::Config;
use crate::config::roster::last_good;
use crate::domain::base::calendar::Calendar;
use crate::domain::people::roster::{Entity, Roster};

#[derive(Args)]
pub struct Options {
    /// A person's name or login in the roster. Without it, everybody's days
    name: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct DaysOff {
    days: Vec<Date>,
}

pub fn run(config: &Path, Options { name, format }: Options) -> Result<(), Failure> {
    let config = Config::load(config)?;
    let (roster, faults) = match last_good::successor(&config) {
        Ok(read) => read,
        Err(error) => {
            let kept = last_good::load(&config).ok_or_else(|| error.clone())?;
            print::note(format!("{error}\nThese are the days of the last good roster."));
            kept
        }
    };
    for fault in faults.iter().filter(|fault| fault.is_about_holidays) {
        print::note(fault);
    }
    let days = calendar_of(&roster, name.as_deref())?.holidays_in_sight(Time::new(SystemClock).now());
    format.print(&DaysOff { days }, |off| {
        if off.days.is_empty() {
            return vec!["No day is off this year or the next. `holidays` in the roster adds some.".into()];
        }
        off.days.iter().map(|day| day.strftime("%F  %a").to_string()).collect()
    })
}

fn calendar_of(roster: &Roster, name: Option<&str>) -> Result<Calendar, Failure> {
    let Some(name) = name else {
        return Ok(Calendar::new(TimeZone::UTC, None).with_holidays(roster.holidays.everybodys.clone()));
    };
    let wanted = name.trim().trim_start_matches('@').to_lowercase();
    let by_name = |entity: &&Entity| entity.name.as_str().to_lowercase() == wanted;
    let by_login = |entity: &&Entity| {
        entity.github.as_ref().is_some_and(|login| login.as_str().to_lowercase() == wanted)
    };
    let entity = roster.entities.iter().find(by_name).or_else(|| roster.entities.iter().find(by_login));
    match entity.and_then(Entity::person) {
        Some(person) => Ok(person.calendar.clone()),
        None => Err(Failure::usage(format!(
            "No person in the roster has the name or login {name:?}.\nFix: give it as the roster writes it, or \
             leave it out for everybody's days. `standcall doctor` lists entries that are left out for a fault."
        ))),
    }
}
