//! Calendar files as people have them, and the days that Standcall takes from them.

use jiff::ToSpan;
use jiff::civil::{Weekday, date};
use jiff::tz::TimeZone;

use crate::support::world::*;

/// `standcall holidays` goes by the system's clock, so each story's dates are in the coming year.
struct Office {
    world: World,
    year: i16,
}

impl Office {
    async fn open() -> Self {
        let world = World::build().system_clock().stopped().await;
        let year = TimeZone::UTC.to_datetime(world.clock.time()).year() + 1;
        world.write("roster.toml", &format!("holidays = 'days.ics'\n{}", Roster::cast().text()));
        Self { world, year }
    }

    /// In each event, `|` ends a line, `YYYY` is the coming year and `LAST` the one before.
    fn save(&self, events: &[&str]) {
        let events: String = events.iter().map(|event| format!("BEGIN:VEVENT|{event}|END:VEVENT|")).collect();
        let text = format!("BEGIN:VCALENDAR|VERSION:2.0|{events}END:VCALENDAR|").replace('|', "\r\n");
        let text = text.replace("YYYY", &self.year.to_string()).replace("LAST", &(self.year - 1).to_string());
        self.world.write("days.ics", &text);
    }

    /// The coming year's days off as `01-05 01-06`, and what is said beside them.
    async fn days_in(&self, events: &[&str]) -> (String, String) {
        self.save(events);
        let ran = self.world.cli(&["holidays", "--json"]).await;
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        let (listed, year) = (ran.json(), format!("{}-", self.year));
        let days = listed["days"].as_array().unwrap().iter();
        let days: Vec<_> = days.filter_map(|day| day.as_str().unwrap().strip_prefix(&year)).collect();
        (days.join(" "), ran.stderr)
    }

    /// One event on each of the coming year's first weekdays.
    fn weekdays(&self, descriptions: &[&str]) -> Vec<String> {
        let days = date(self.year, 1, 1).series(1.day());
        let days = days.filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday));
        let event = |(day, description): (jiff::civil::Date, &&str)| {
            format!("DTSTART;VALUE=DATE:{}|DESCRIPTION:{description}", day.strftime("%Y%m%d"))
        };
        days.zip(descriptions).map(event).collect()
    }
}

#[tokio::test]
async fn repetitions_exceptions_and_whole_days_written_as_times_give_the_right_days() {
    let office = Office::open().await;
    let memorial = date(office.year, 5, 1).nth_weekday_of_month(-1, Weekday::Monday).unwrap();
    let memorial = format!("01-05 {}", memorial.strftime("%m-%d"));
    let yearly = "UID:a|DTSTART;VALUE=DATE:LAST0105|RRULE:FREQ=YEARLY";
    let cases: [(&[&str], &str); 17] = [
        (&[yearly, "DTSTART;VALUE=DATE:20200525|RRULE:FREQ=YEARLY;BYMONTH=5;BYDAY=-1MO"], &memorial),
        (&["DTSTART;VALUE=DATE:LAST0105|RRULE:FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=5;COUNT=10"], "01-05"),
        (&["DTSTART:YYYY0105|DTEND:YYYY0105|RRULE:"], "01-05"),
        (&["DTSTART;VALUE=DATE:LAST0105|RRULE:FREQ=YEARLY;UNTIL=YYYY0105;"], "01-05"),
        (&["DTSTART;VALUE=DATE:LAST0105|RRULE:FREQ=YEARLY;UNTIL=YYYY0104"], ""),
        (&["DTSTART;VALUE=DATE:LAST0105|RRULE:FREQ=YEARLY|EXDATE;VALUE=DATE:20100105,YYYY0105"], ""),
        (&["DTSTART;VALUE=DATE:YYYY0105|RDATE;VALUE=DATE:YYYY0301"], "01-05 03-01"),
        (&[yearly, "UID:a|RECURRENCE-ID;VALUE=DATE:YYYY0105|DTSTART;VALUE=DATE:YYYY0107"], "01-07"),
        (&[yearly, "UID:a|RECURRENCE-ID:YYYY0105|DTSTART:YYYY0105|STATUS:CANCELLED"], ""),
        (&["dtstart;value=date:YYYY0105|duration:P2D"], "01-05 01-06"),
        (&["DTSTART;TZID=W. Europe Standard Time:YYYY0105T000000|DTEND:YYYY0107T000000"], "01-05 01-06"),
        (&["DTSTART:YYYY0105T000000|DTEND:YYYY0105T235959"], "01-05"),
        (&["DTSTART:YYYY0105T000000Z|DTEND:YYYY0106T000000Z"], "01-05"),
        (&["DTSTART:YYYY0104T230000Z|DTEND:YYYY0105T230000Z"], "01-05"),
        (&["DTSTART:YYYY0105T080000Z|DTEND:YYYY0106T080000Z"], "01-05"),
        (&[yearly, "DTSTART:YYYY0106T000000|DTEND:YYYY0106T010000"], "01-05"),
        (&[yearly, "DTSTART:YYYY0106T090000|DTEND:YYYY0107T090000"], "01-05"),
    ];
    for (events, days) in cases {
        assert_eq!(office.days_in(events).await, (days.to_owned(), String::new()), "{events:?}");
    }
}

#[tokio::test]
async fn one_odd_event_is_named_and_loses_no_other() {
    let office = Office::open().await;
    let cases = [
        ("SUMMARY:Odd|DTSTART:YYYY0230", "\"Odd\", whose date"),
        ("SUMMARY:Odd", "\"Odd\", without a date"),
        ("SUMMARY:Odd|DTSTART:YYYY0301|RRULE:FREQ=OFTEN", "\"Odd\", whose rule of repetition"),
        ("SUMMARY:Odd|DTSTART:YYYY0301|RRULE:FREQ=SECONDLY", "\"Odd\", that repeats more than once a day"),
        ("SUMMARY:Odd|DTSTART:YYYY0301|DTEND:YYYY0901", "\"Odd\", that is longer than 60 days"),
        ("DTSTART:YYYY0301|BEGIN:VEVENT|DTSTART:YYYY0105", "number 1, that is cut short"),
    ];
    for (odd, said) in cases {
        let (days, notes) = office.days_in(&[odd, "DTSTART;VALUE=DATE:YYYY0105"]).await;
        assert_eq!(days, "01-05", "{odd}");
        assert_says(&notes, &["days.ics", said, "Fix: "]);
    }
}

#[tokio::test]
async fn an_observance_is_a_working_day() {
    let office = Office::open().await;
    let events = [
        r"DTSTART:YYYY0105|DESCRIPTION:Observance\nTo hide observances\, go to Google Calendar Sett| ings > Holidays",
        r"DTSTART:YYYY0106|DESCRIPTION:Gedenktag\nZum Ausblenden: Google Kalender-Einstellungen > Feiertage",
        "DTSTART:YYYY0107|DESCRIPTION:Public holiday",
        "DTSTART:YYYY0108|DESCRIPTION:The office is closed in observance of its founding",
    ];
    assert_eq!(office.days_in(&events).await, ("01-07 01-08".to_owned(), String::new()));
    assert_eq!(office.days_in(&events[..1]).await, (String::new(), String::new()));
    assert_says(&office.world.cli(&["doctor"]).await.stdout, &["days.ics gives no day off"]);
}

#[tokio::test]
async fn a_national_feed_gives_its_public_holidays_or_is_refused_with_the_count() {
    let office = Office::open().await;
    let labelled = [
        &["Federal Holiday - A day."; 10][..],
        &["State Holiday - A day."; 30],
        &["Local observance - A day."; 32],
    ];
    let events = office.weekdays(&labelled.concat());
    let (days, _) = office.days_in(&events.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!(days.split(' ').count(), 10);
    assert_says(&office.world.cli(&["doctor"]).await.stdout, &["observances or regional days: 62 events"]);

    let events = office.weekdays(&["A day."; 72]);
    let (days, notes) = office.days_in(&events.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!(days, "");
    assert_says(&notes, &[&format!("would take 72 weekdays off {}", office.year), "list the dates"]);
}

#[tokio::test]
async fn a_calendar_that_has_run_out_loads_and_doctor_says_so() {
    let office = Office::open().await;
    assert_eq!(office.days_in(&["DTSTART:20160105|DTEND:20160106"]).await, (String::new(), String::new()));
    assert_says(&office.world.cli(&["doctor"]).await.stdout, &["have run out: the last was on 2016-01-05"]);
}

#[tokio::test]
async fn a_persons_days_are_everybodys_and_their_own() {
    let office = Office::open().await;
    let (world, year) = (&office.world, office.year);
    office.save(&["DTSTART:YYYY0105"]);
    let own = format!("holidays = [{year}-07-14, {}-07-14]", year + 1);
    world.write("roster.toml", &format!("holidays = 'days.ics'\n{}", Roster::cast().set(ADA, &own).text()));
    for name in [ADA, "@ADA"] {
        let days = world.cli(&["holidays", name, "--json"]).await.json();
        assert_eq!(days, serde_json::json!({ "days": [format!("{year}-01-05"), format!("{year}-07-14")] }));
    }
    assert_omits(&world.cli(&["holidays", "bo"]).await.stdout, &["07-14"]);
    let unknown = world.cli(&["holidays", "zed"]).await;
    assert_eq!(unknown.code, 2);
    assert_says(&unknown.stderr, &["No person in the roster"]);
}

#[tokio::test]
async fn a_calendar_that_is_put_right_takes_effect_without_touching_the_roster() {
    let world = World::build().with_github_sign_in().config("operators = ['ada']").start().await;
    world.edit_roster(|roster| roster.set(ADA, "holidays = 'days.ics'")).await;
    assert_eq!(world.get("/readyz").await["status"], "degraded");
    world.write("days.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270105\nEND:VEVENT\nEND:VCALENDAR\n");
    world.until(async || world.get("/readyz").await["status"] == "ready").await;
    assert_says(&world.sign_in("ada").await.get("/people/edit?who=ada").await, &["Tue 5 Jan 2027"]);
    world.finish().await;
}
