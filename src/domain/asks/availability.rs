//! Booking leave, and taking it back.

use std::time::Duration;

use jiff::Timestamp;

use super::answer::Declined;
use crate::domain::base::calendar::{Calendar, Leave};
use crate::domain::base::ids::Name;
use crate::domain::base::time::Later;
use crate::domain::base::when::Day;
use crate::domain::base::words::day;

const LONGEST: Duration = Duration::from_hours(2 * 366 * 24);
const RANGES_KEPT: usize = 50;
/// Leave that is over still keeps its days from counting, for as long as an ask may have been waiting.
const REMEMBERED: Duration = Duration::from_hours(120 * 24);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeaveChange {
    Book {
        from: Option<Day>,
        until: Day,
    },
    /// One day, beside any other leave.
    DayOff(Day),
    /// Ends the leave that is running.
    Back,
    /// Takes back what has not begun.
    Cancel,
}

/// Their leave after a change, and what to say. `stated` is their calendar as the roster has it.
pub fn change_leave(
    name: &Name,
    mut leave: Vec<Leave>,
    change: LeaveChange,
    stated: &Calendar,
    now: Timestamp,
) -> Result<(Vec<Leave>, String), Declined> {
    let today = stated.today(now);
    let has_begun = |leave: &Leave| leave.from.is_none_or(|from| from <= today);
    let end_running = |leave: &mut Vec<Leave>| {
        leave
            .iter_mut()
            .filter(|leave| has_begun(leave))
            .for_each(|leave| leave.until = leave.until.min(today))
    };
    let words = match change {
        LeaveChange::Book { from, until } => {
            let from = from.map_or(today, |from| stated.date_of(from, today)).max(today);
            let until = stated.date_of(until, from);
            if until <= from || stated.start_of(until) > now.later(LONGEST) {
                return Err(Declined::BadDay);
            }
            if from == today {
                end_running(&mut leave);
            }
            leave.retain(|booked| booked.from != Some(from));
            leave.push(Leave { from: Some(from), until });
            let start = if from == today { String::new() } else { format!(" from {} ({from})", day(from)) };
            format!(
                "{name} is away{start} until {until}, and back on {}. Others will be asked meanwhile.",
                day(until)
            )
        }
        LeaveChange::DayOff(off) => {
            let from = stated.date_of(off, today);
            let day_off = Leave { from: Some(from), until: stated.date_of(Day::Tomorrow, from) };
            if !leave.contains(&day_off) {
                leave.push(day_off);
            }
            format!("{name} is away on {}. Others will be asked meanwhile.", day(from))
        }
        LeaveChange::Back => {
            end_running(&mut leave);
            match stated.back_at(now).map(|back| stated.today(back)) {
                Some(back) => format!(
                    "The roster says that {name} is away until {back}. Only the operator can change that."
                ),
                None => format!("Welcome back, {name}."),
            }
        }
        LeaveChange::Cancel => {
            leave.retain(has_begun);
            format!("{name} has no leave booked ahead, apart from any in the roster.")
        }
    };
    leave.retain(|leave| {
        leave.from != Some(leave.until) && stated.start_of(leave.until).later(REMEMBERED) > now
    });
    if leave.len() > RANGES_KEPT { Err(Declined::TooMuchLeave) } else { Ok((leave, words)) }
}

#[cfg(test)]
mod tests {
    use jiff::civil::{Weekday, date};

    use super::*;

    #[test]
    fn leave_is_booked_ahead_in_several_ranges_and_coming_back_ends_only_the_one_that_runs() {
        let on = |day: i8, leave, change| {
            let calendar = Calendar::default();
            change_leave(&"Ada".into(), leave, change, &calendar, calendar.start_of(date(2027, 1, day)))
                .map(|(leave, _)| leave)
        };
        let range = |from, until| Leave { from: Some(date(2027, 1, from)), until: date(2027, 1, until) };
        let (monday, friday) = (Day::Weekday(Weekday::Monday), Day::Weekday(Weekday::Friday));
        let leave = on(4, Vec::new(), LeaveChange::Book { from: Some(monday), until: friday }).unwrap();
        let leave = on(4, leave, LeaveChange::Book { from: None, until: friday }).unwrap();
        assert_eq!(leave, [range(11, 15), range(4, 8)]);
        assert_eq!(on(6, leave.clone(), LeaveChange::Back).unwrap(), [range(11, 15), range(4, 6)]);
        assert_eq!(on(6, leave, LeaveChange::Cancel).unwrap(), [range(4, 8)]);
        assert_eq!(
            on(6, Vec::new(), LeaveChange::Book { from: None, until: Day::Today }),
            Err(Declined::BadDay)
        );
    }
}
