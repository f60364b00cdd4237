use std::fmt::Write;

use super::*;
use crate::domain::base::policy::Notify;
use crate::domain::base::provider::Provider;
use crate::domain::people::roster::{Audience, Reach, Role};

const ROOM: &str = "[rooms.reviews]\nmatrix = '!abc:example.org'\naudience = 'internal'\n";

fn read(text: &str) -> (Roster, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("roster.toml");
    std::fs::write(&path, text).unwrap();
    let (roster, faults) = load(&path).unwrap();
    let faults = faults.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    (roster, faults.replace(&format!("{}/", folder.path().display()), ""))
}

fn disabled(roster: &Roster) -> Vec<Option<Disabled>> {
    roster.entities.iter().map(|entity| entity.disabled).collect()
}

#[test]
fn a_roster_as_people_type_it_reads_like_a_clean_one() {
    let clean = r#"
        [rooms.guild]
        discord = "100000000000000009"
        audience = "mixed"
        [[people]]
        name = "Ada Example"
        github = "ada"
        github_id = 42
        discord = "18446744073709551615"
        reach = ["dm:discord", "guild"]
        role = "external_collaborator"
        notify = "both"
        owns = ["acme/api:/src/auth/"]
        timezone = "America/New_York"
        hours = "Mon-Fri 09:00-24:00"
        away_until = 2027-01-04
        [[agents]]
        name = "Ada's Stand"
        owner = "Ada Example"
        allowlisted = false
    "#;
    let typed = r#"
        [rooms.guild]
        discord = 100000000000000009
        audience = " Mixed"
        [[people]]
        name = " Ada Example "
        github = "@ada"
        github_id = "42"
        discord = 18446744073709551615
        reach = ["DM: Discord", "guild "]
        role = "External collaborator"
        notify = "BOTH"
        owns = "acme/api:/src/auth/"
        timezone = "america/new york"
        hours = "mon – fri 9:00 – 24:00"
        away_until = "2027-01-04"
        [agents]
        name = "Ada's Stand"
        owner = "Ada Example "
        allowlisted = "False"
    "#;
    let (roster, faults) = read(clean);
    let (ada, stand) = (&roster.entities[0], roster.entities[1].agent().unwrap());
    let person = ada.person().unwrap();
    assert_eq!(faults, "");
    assert_eq!(roster.rooms[0].audience, Audience::Mixed);
    assert_eq!(ada.reach, [Reach::Direct(Provider::Discord), Reach::Room("guild".into())]);
    assert_eq!((ada.github_id, ada.active, ada.relay, ada.exclusive), (Some(UserId(42)), true, true, false));
    assert_eq!((person.role, person.notify), (Role::ExternalCollaborator, Some(Notify::Both)));
    assert_eq!(person.away_until, Some(jiff::civil::date(2027, 1, 4)));
    assert_eq!((stand.owner.as_ref(), stand.allowlisted), (Some(&ada.name), Some(false)));

    let (same, faults) = read(&format!("\u{feff}{}", typed.replace('\n', "\r\n")));
    assert_eq!(faults, "");
    assert_eq!(format!("{same:?}"), format!("{roster:?}"));
}

#[test]
fn a_fault_disables_only_its_own_entry() {
    let (roster, faults) = read(
        "[[people]]\nname = 'Ivy'\ndiscord = 'ivy#1234'\nmatrix = '@ivy:example.org'\nreach = ['dm:discord']\n\
         [[people]]\nname = 'Bo'\nactiv = false\nallowlisted = true\nhours = 'Mon-Fri 9-5'\naway_until = '04/01/2027'\n\
         [[people]]\ngithub = 'nameless'\n\
         [[people]]\nname = 'Cy'\n",
    );
    assert_eq!(disabled(&roster), [Some(Disabled::InvalidId), Some(Disabled::Faulty), None]);
    assert_eq!(roster.entities[0].chat_id(Provider::Discord), None);
    insta::assert_snapshot!(faults);
}

#[test]
fn whatever_two_entries_share_disables_both() {
    let pairs = [
        ("name = 'Sam'", "name = 'Sam '"),
        ("name = 'A'\ngithub = 'AliceB'", "name = 'B'\ngithub = '@aliceb'"),
        ("name = 'A'\ngithub_id = 7", "name = 'B'\ngithub_id = '7'"),
        ("name = 'A'\nmatrix = '@a:x.org'", "name = 'B'\nmatrix = '@a:x.org'"),
        ("name = 'A'\ndiscord = 17", "name = 'B'\ndiscord = '17'"),
    ];
    for (person, agent) in pairs {
        let (roster, faults) =
            read(&format!("[[people]]\n{person}\n[[people]]\nname = 'sam'\n[[agents]]\n{agent}"));
        assert_eq!(
            disabled(&roster),
            [Some(Disabled::Ambiguous), None, Some(Disabled::Ambiguous)],
            "{person}"
        );
        assert_eq!(faults.matches("is also at roster.toml:").count(), 2, "{faults}");
    }
}

#[test]
fn a_faulty_room_is_left_out_and_reported_once() {
    let (roster, faults) = read(&format!(
        "{ROOM}[rooms.alias]\nmatrix = '#ops:example.org'\naudience = 'internal'\n\
         [rooms.open]\ndiscord = 5\n\
         [rooms.narrow]\ndiscord = 6\naudience = 'internal'\nrepos = ['acme']\n\
         [rooms.a]\ndiscord = 7\naudience = 'internal'\n\
         [rooms.b]\ndiscord = 7\naudience = 'external'\n\
         [[people]]\nname = 'Ada'\nmatrix = '@ada:example.org'\nreach = ['alias', 'reviews']\n"
    ));
    assert_eq!(roster.rooms.iter().map(|room| room.name.as_str()).collect::<Vec<_>>(), ["reviews"]);
    assert_eq!(roster.entities[0].reach, [Reach::Room("reviews".into())]);
    insta::assert_snapshot!(faults);
}

#[test]
fn a_loose_end_is_reported_and_disables_nobody() {
    let (roster, faults) = read(&format!(
        "{ROOM}[[people]]\nname = 'Ada Example'\ngithub = 'ada'\nreach = ['reveiws', 'reviews']\n\
         [[people]]\nname = 'Bo'\nstand = 'One'\n\
         [[agents]]\nname = 'One'\nowner = 'Ada Example'\ndiscord = 1\nreach = ['dm:discord']\n\
         [[agents]]\nname = 'Two'\nowner = 'Ada Example'\n\
         [[agents]]\nname = 'Three'\nowner = 'ada'\n"
    ));
    assert_eq!(disabled(&roster), [None; 5]);
    assert!(roster.entities.iter().all(|entity| entity.reach.is_empty()));
    insta::assert_snapshot!(faults);
}

#[test]
fn a_file_that_is_missing_or_not_toml_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("roster.toml");
    assert!(load(&path).unwrap_err().to_string().contains("Fix: create it"));
    std::fs::write(&path, "[[people]]\nname = 'Ada'\nmatrix = @ada:example.org\n").unwrap();
    assert!(load(&path).unwrap_err().to_string().contains("roster.toml:3: this is not valid TOML"));
}

#[test]
fn a_fault_that_hides_a_whole_list_is_an_error() {
    let cases = [
        ("[[agent]]\nname = 'Lost'", "did you mean `agents`?"),
        ("[room.reviews]\ndiscord = 7", "did you mean `rooms`?"),
        ("people = 'Ada'", "people is not a table of keys"),
    ];
    for (text, said) in cases {
        let error = parse(Path::new("roster.toml"), text.into()).unwrap_err().to_string();
        assert!(error.starts_with("roster.toml:1: ") && error.contains(said), "{error}");
    }
}

#[test]
fn ten_thousand_entities_load_even_when_every_one_is_at_fault() {
    let mut text = ROOM.to_owned();
    for n in 0..5000 {
        write!(text, "[[people]]\nname = 'P{n}'\ngithub = 'same'\nowns = ['acme/r{n}:/src/']\n").unwrap();
        write!(text, "[[agents]]\nname = 'A{n}'\nowner = 'Nobody {n}'\n").unwrap();
    }
    let (roster, faults) = read(&text);
    assert_eq!((roster.entities.len(), faults.matches("Fix: ").count()), (10_000, 10_000));
}
