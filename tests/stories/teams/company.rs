//! Three weeks of 30 people in four teams, one monorepo and three time zones.

use std::collections::BTreeSet;

use fastrand::Rng;
use jiff::ToSpan;

use super::*;

const PEOPLE: usize = 30;
/// The first two are on GitHub and are requested there. The others are listed, and own their folders.
const TEAMS: [&str; 4] = ["platform", "web", "data", "mobile"];
/// Each with the hour, in UTC, at which it is mid-morning there.
const ZONES: [(&str, i64); 3] = [("Asia/Tokyo", 1), ("Europe/Berlin", 9), ("America/New_York", 15)];
const OPENED_A_SHIFT: usize = 2;

fn login(person: usize) -> String {
    format!("dev{person}")
}

fn chat_id(person: usize) -> String {
    format!("@dev{person}:example.org")
}

fn room(team: usize) -> String {
    format!("!{}:example.org", TEAMS[team])
}

fn members(team: usize) -> impl Iterator<Item = usize> {
    (team..PEOPLE).step_by(TEAMS.len())
}

fn roster() -> String {
    let mut roster = Roster::default();
    roster.room("ops", &format!("matrix = '{OPS}'\naudience = 'internal'"));
    for person in 0..PEOPLE {
        let (zone, _) = ZONES[person % ZONES.len()];
        let ids =
            format!("github = '{}'\nmatrix = '{}'\nreach = ['dm:matrix']", login(person), chat_id(person));
        roster.person(&login(person), &format!("{ids}\ntimezone = '{zone}'\nhours = 'Mon-Fri 09:00-18:00'"));
    }
    for (team, name) in TEAMS.iter().enumerate() {
        roster.room(name, &format!("matrix = '{}'\naudience = 'internal'", room(team)));
        let (zone, _) = ZONES[team % ZONES.len()];
        let lead = login(team);
        roster
            .team(name, &format!("room = '{name}'\nlead = '{lead}'\nstandup = '09:30'\ntimezone = '{zone}'"));
        let listed: Vec<_> = members(team).map(login).collect();
        if team < 2 {
            roster.team(name, &format!("github = 'acme/{name}'"));
        } else {
            roster.team(name, &format!("members = {listed:?}\nowns = ['acme/mono:/{name}/']"));
        }
    }
    roster.text()
}

struct Company {
    world: World,
    /// In the order of their numbers, each with the team whose folder it changes.
    pulls: Vec<(Pr, usize)>,
    random: Rng,
}

impl Company {
    async fn start() -> Self {
        fastrand::seed(1);
        let world = World::build().at("2027-01-04T00:00:00Z").roster(|old| old.replace(&roster()));
        let mut world = world.stopped().await;
        world.github.state().repo("acme/mono");
        world.matrix.room(OPS, &[&chat_id(0), BOT]);
        for (team, name) in TEAMS.iter().enumerate() {
            let ids: Vec<_> = members(team).map(chat_id).chain([BOT.to_owned()]).collect();
            world.matrix.room(&room(team), &ids.iter().map(String::as_str).collect::<Vec<_>>());
            let logins: Vec<_> = members(team).map(login).collect();
            let logins: Vec<_> = logins.iter().map(String::as_str).collect();
            world.github.set_team(&format!("acme/{name}"), &logins).await;
        }
        world.resume().await;
        Self { world, pulls: Vec::new(), random: Rng::with_seed(1) }
    }

    /// One in five changes another team's folder.
    async fn open(&mut self, zone: usize) {
        let author = zone + ZONES.len() * self.random.usize(..PEOPLE / ZONES.len());
        let team =
            if self.random.u8(..5) == 0 { self.random.usize(..TEAMS.len()) } else { author % TEAMS.len() };
        let (path, on_github) = (format!("{}/src/lib.rs", TEAMS[team]), format!("acme/{}", TEAMS[team]));
        let reviewers = Vec::from_iter((team < 2).then_some(on_github.as_str()));
        let author = &login(author);
        let new =
            NewPr { repo: "acme/mono", author, paths: &[&path], reviewers: &reviewers, ..NewPr::default() };
        self.pulls.push((self.world.github.open(new).await, team));
    }

    /// A third of them act on a message at once, and two never do.
    async fn work(&mut self, zone: usize) {
        for pull in self.world.list("/api/v1/pulls").await {
            let Some(holder) = pull["holders"].get(0) else { continue };
            let name = holder["login"].as_str().unwrap();
            let person: usize = name.trim_start_matches("dev").parse().unwrap();
            let diligence = match person {
                0..10 => 100,
                10..28 => 50,
                _ => 0,
            };
            let is_told = !holder["due"].is_null();
            if person % ZONES.len() != zone || !is_told || self.random.u8(..100) >= diligence {
                continue;
            }
            let (pr, _) = &self.pulls[pull["number"].as_u64().unwrap() as usize - 1];
            match holder["reason"].as_str().unwrap() {
                "solicited" if self.random.u8(..5) == 0 => pr.block(name).await,
                "solicited" | "finding_addressed" => pr.approve(name).await,
                "changes_requested" => pr.push().await,
                "ready_to_merge" => pr.merge().await,
                _ => pr.close().await,
            }
        }
    }

    fn numbers_of(&self, team: usize) -> Vec<u64> {
        self.pulls.iter().filter(|(_, of)| *of == team).map(|(pr, _)| pr.number.into()).collect()
    }

    /// Its room has had each of its pull requests as one card, and no word of another's but in a stand-up.
    async fn check_room(&self, team: usize) {
        let (log, room) = (self.world.audit().await, room(team));
        let numbers_in = |kind: &str| {
            let there =
                log.iter().filter(|entry| entry["room"].as_str().is_some_and(|id| id.ends_with(&room)));
            let of_kind = there.filter(|entry| entry["kind"] == kind);
            let subjects = of_kind.flat_map(|entry| entry["subjects"].as_array().unwrap());
            let number =
                |subject: &Value| subject.as_str().unwrap().split_once('#').unwrap().1.parse().unwrap();
            let mut numbers: Vec<u64> = subjects.map(number).collect();
            numbers.sort_unstable();
            numbers
        };
        let own = self.numbers_of(team);
        assert_eq!(numbers_in("card"), own, "the cards of {}", TEAMS[team]);
        assert!(numbers_in("alert").iter().all(|number| own.contains(number)));

        let cards = cards_in(&self.world, &room).await;
        let merged =
            self.pulls.iter().filter(|(pr, of)| *of == team && pr.with(|pull| pull.state == "MERGED"));
        assert_eq!(cards.iter().filter(|card| card.text.contains("is merged")).count(), merged.count());
        assert!(self.world.matrix.messages_in(&room).iter().all(|message| message.woke.is_empty()));
        let standups = shown_in(&self.world, &room).matches("Stand-up for").count();
        assert!((10..=15).contains(&standups), "{} had {standups} stand-ups", TEAMS[team]);
    }

    /// How many of its pull requests each member was picked for.
    async fn picks(&self, team: usize) -> Vec<usize> {
        let (asks, own) = (self.world.asks().await, self.numbers_of(team));
        let picks_of = |person| {
            let theirs =
                asks.iter().filter(|ask| ask["reason"] == "solicited" && ask["holder"] == login(person));
            let numbers = theirs.map(|ask| ask["number"].as_u64().unwrap());
            numbers.filter(|number| own.contains(number)).collect::<BTreeSet<_>>().len()
        };
        members(team).map(picks_of).collect()
    }
}

#[tokio::test]
#[ignore = "takes a minute: run scripts/test"]
async fn in_three_weeks_each_team_shares_its_reviews_and_hears_only_of_its_own() {
    let mut company = Company::start().await;
    let first_day = company.world.clock.time();
    for day in (0..19).filter(|day| day % 7 < 5) {
        for (zone, (_, hour)) in ZONES.into_iter().enumerate() {
            company.world.advance_to(first_day + (24 * day + hour).hours()).await;
            for _ in 0..OPENED_A_SHIFT {
                company.open(zone).await;
            }
            company.world.advance("30m").await;
            company.work(zone).await;
        }
    }
    company.world.advance("1h").await;

    for (team, name) in TEAMS.iter().enumerate() {
        company.check_room(team).await;
        let picks = company.picks(team).await;
        let (all, most) = (picks.iter().sum::<usize>(), *picks.iter().max().unwrap());
        println!("{name}: {} pull requests, picks {picks:?}", company.numbers_of(team).len());
        assert!(all >= company.numbers_of(team).len(), "{name} was not picked for all its own");
        assert!(most * picks.len() <= 2 * all, "somebody in {name} has over twice their share: {picks:?}");
    }
    let pings: Vec<_> = (0..PEOPLE).map(|person| company.world.pings(&chat_id(person))).collect();
    let (all, most) = (pings.iter().sum::<usize>(), *pings.iter().max().unwrap());
    println!(
        "pings in 15 working days: {most} for the busiest, and a mean of {:.1}",
        all as f64 / PEOPLE as f64
    );
    assert!(all <= PEOPLE * 15, "{all} pings are more than one per person and working day");
    company.world.abandon().await;
}
