//! A team that lives by what it reads in chat: most people answer, some are slow, and a few never do.

pub mod known;
pub mod oracle;
pub mod reading;
pub mod trouble;

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;
use jiff::{Timestamp, ToSpan};

use self::known::{Author, Known};
use self::oracle::Oracle;
use self::reading::{Line, Step, open_lines};
use self::trouble::Trouble;
use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::NewPr;
use crate::support::matrix::BOT;
use crate::support::world::*;

const PEOPLE: usize = 25;
/// These have a Stand, and the last of those never answers.
const WITH_STANDS: Range<usize> = 20..PEOPLE;
const MOMENT: &str = "%a %d %H:%M";
const HOURS_A_ROUND: i64 = 2;
const FOLDERS: [&str; 5] =
    ["src/auth/a.rs", "src/billing/b.rs", "src/search/c.rs", "docs/d.md", "Cargo.lock"];
const CHANGES: [&str; 7] = ["Speed up", "Log", "Simplify", "Document", "Cache", "Validate", "Translate"];
const THINGS: [&str; 6] = ["invoices", "sign-in", "uploads", "search results", "exports", "refunds"];

pub struct Team {
    pub world: World,
    pub pulls: Vec<Known>,
    pub oracles: Vec<Oracle>,
    /// What people said and did, each with how many messages Standcall had sent by then.
    deeds: Vec<(usize, String)>,
    /// How many messages the oracles have checked.
    checked: usize,
    random: Rng,
    /// What has gone wrong so far. `None` in weeks when nothing does.
    pub troubles: Option<Vec<Trouble>>,
    /// That of the present round.
    trouble: Option<Trouble>,
    back_at: HashMap<String, Timestamp>,
    day: i64,
    first_morning: Timestamp,
}

fn login(number: usize) -> String {
    format!("dev{number}")
}

fn id_of(login: &str) -> String {
    format!("@{login}:example.org")
}

fn stand_of(login: &str) -> String {
    format!("@{login}-stand:example.org")
}

/// The chat ids of the people, and then of their Stands.
pub fn everybody() -> impl Iterator<Item = String> {
    let stands = WITH_STANDS.map(|number| stand_of(&login(number)));
    (0..PEOPLE).map(|number| id_of(&login(number))).chain(stands)
}

fn roster() -> String {
    let mut roster = Roster::default();
    for (name, room) in [("reviews", REVIEWS), ("ops", OPS)] {
        roster.room(name, &format!("matrix = '{room}'\naudience = 'internal'"));
    }
    for number in 0..PEOPLE {
        let login = &login(number);
        let name = format!("{login} Example");
        let reach = |id: String| format!("matrix = '{id}'\nreach = ['reviews']");
        roster.person(
            &name,
            &format!("github = '{login}'\nhours = 'Mon-Fri 09:00-17:00'\n{}", reach(id_of(login))),
        );
        if WITH_STANDS.contains(&number) {
            let keys = format!("owner = '{name}'\nallowlisted = true\n{}", reach(stand_of(login)));
            roster.agent(&format!("{login}'s Stand"), &keys);
        }
    }
    roster.text()
}

/// In how many rounds of a hundred its reader acts on it.
fn diligence(line: &Line) -> u8 {
    let person: usize = line.login.trim_start_matches("dev").parse().unwrap();
    match person {
        _ if line.is_for_a_stand() && person == PEOPLE - 1 => 0,
        _ if line.is_for_a_stand() => 80,
        0..3 => 0,
        3..8 => 8,
        _ => 45,
    }
}

impl Team {
    /// The policy is the default.
    pub async fn start(seed: u64, oracles: Vec<Oracle>) -> Self {
        // One job at a time, so that a seed decides who is picked where two picks fall due together.
        let world = World::build().config("jobs_at_once = 1");
        let mut world = world.roster(|old| old.replace(&roster())).stopped().await;
        let members: Vec<_> = everybody().chain([BOT.to_owned()]).collect();
        for room in [REVIEWS, OPS] {
            world.matrix.room(room, &members.iter().map(String::as_str).collect::<Vec<_>>());
        }
        (0..PEOPLE).for_each(|number| world.github.set_write_access(&login(number), true));
        world.github.set_write_access("visitor", false);
        world.github.webhooks_are(Webhooks::OneByOne);
        world.resume().await;
        let first_morning = world.clock.time();
        Self {
            world,
            pulls: Vec::new(),
            oracles,
            deeds: Vec::new(),
            checked: 0,
            random: Rng::with_seed(seed),
            troubles: None,
            trouble: None,
            back_at: HashMap::new(),
            day: 0,
            first_morning,
        }
    }

    /// Monday to Friday, with six new pull requests a day.
    pub async fn week(&mut self) {
        for _ in 0..5 {
            let morning = self.first_morning + (24 * self.day).hours();
            self.pass_the_night(morning).await;
            self.check_truth().await;
            self.look();
            self.oracles.iter_mut().for_each(Oracle::note_morning);
            self.some_come_back(morning);
            self.somebody_goes_away(morning).await;
            for (round, new) in (1..).zip([2, 2, 1, 1]) {
                self.trouble_begins().await;
                for _ in 0..new {
                    self.open().await;
                }
                self.everybody_reads().await;
                self.others_move().await;
                // Nobody looks at the clock, and nobody works to the last minute.
                let end = morning + (round * HOURS_A_ROUND * 60 - self.random.i64(30..60)).minutes();
                self.world.advance_to(end).await;
                self.check_truth().await;
                if self.trouble_ends().await {
                    self.judge();
                }
            }
            self.day += 1;
        }
        self.day += 2;
    }

    fn judge(&mut self) {
        let (lines, now) = (open_lines(&self.world), self.world.clock.time());
        let is_away = |login: &str| self.back_at.get(login).is_some_and(|back| now < *back);
        for oracle in &mut self.oracles {
            oracle.judge(&self.world, &lines, &self.pulls, is_away, HOURS_A_ROUND);
        }
    }

    /// Who was woken in which minute, and for what. Two runs of one seed have the same.
    pub fn pings(&self) -> Vec<String> {
        let mut pings = Vec::new();
        for message in self.world.matrix.messages().iter().filter(|message| !message.woke.is_empty()) {
            for (number, line) in reading::first_lines(message) {
                pings.push(format!(
                    "{} {:?} #{number} {line}",
                    message.at.strftime("%F %H:%M"),
                    message.woke
                ));
            }
        }
        pings.sort();
        pings
    }

    /// Standcall's messages as they were first sent, among what people said and did.
    pub fn transcript(&self) -> String {
        let messages = self.world.matrix.messages().into_iter().enumerate().map(|(place, message)| {
            let text = as_seen(message.content["body"].as_str().unwrap());
            (place, format!("{} in {}\n{text}", message.at.strftime(MOMENT), message.room))
        });
        let mut all: Vec<_> = self.deeds.iter().cloned().chain(messages).collect();
        all.sort_by_key(|(place, _)| *place);
        all.into_iter().map(|(_, text)| text + "\n\n").collect()
    }

    /// What the rooms show to be done now. The oracles see it too.
    fn look(&mut self) -> Vec<Line> {
        let lines = open_lines(&self.world);
        self.oracles.iter_mut().for_each(|oracle| oracle.note_pings(&lines));
        for line in lines.iter().filter(|line| line.step == Step::Review) {
            self.pulls[line.number as usize - 1].were_asked.insert(line.login.clone());
        }
        lines
    }

    /// Called before each deed, so that a message is held to what was so when it was sent.
    async fn check_truth(&mut self) {
        self.world.idle().await;
        if self.checked == self.world.matrix.sent_count() {
            return;
        }
        for message in &self.world.matrix.messages()[self.checked..] {
            self.oracles.iter_mut().for_each(|oracle| oracle.check_truth(message, &self.pulls));
            self.checked += 1;
        }
    }

    fn note(&mut self, sent_before: usize, deed: &str) {
        self.deeds.push((sent_before, format!("{} {deed}", self.world.clock.time().strftime(MOMENT))));
    }

    fn some_come_back(&mut self, morning: Timestamp) {
        for (login, _) in self.back_at.extract_if(|_, back| *back <= morning) {
            self.oracles.iter_mut().for_each(|oracle| oracle.note_leave(&login, &self.pulls));
        }
    }

    async fn somebody_goes_away(&mut self, morning: Timestamp) {
        let (login, days) = (login(self.random.usize(..PEOPLE)), self.random.i64(1..9));
        let back = morning + (24 * days - 9).hours();
        let before = self.world.matrix.sent_count();
        self.world.matrix.say(REVIEWS, &id_of(&login), &format!("ooo until {}", back.strftime("%F"))).await;
        self.world.idle().await;
        assert!(self.world.matrix.messages()[before..].iter().any(|answer| answer.text.contains("is away")));
        self.oracles.iter_mut().for_each(|oracle| oracle.note_leave(&login, &self.pulls));
        self.back_at.insert(login, back);
    }

    async fn open(&mut self) {
        let (author, kind) = match self.pulls.len() % 10 {
            0 | 5 => ("dependabot[bot]".to_owned(), Author::Bot),
            3 => ("visitor".to_owned(), Author::Outsider),
            _ => (login(self.random.usize(..PEOPLE)), Author::Member),
        };
        let asked = login(self.random.usize(..PEOPLE));
        let reviewers = Vec::from_iter(
            (kind == Author::Member && asked != author && self.random.bool()).then_some(&*asked),
        );
        let before = self.world.matrix.sent_count();
        self.note(before, &format!("{author} opens #{}, and requests {reviewers:?}", self.pulls.len() + 1));
        let paths = &[self.random.choice(FOLDERS).unwrap()];
        let serial = self.pulls.len();
        let title = &format!("{} {}", CHANGES[serial % CHANGES.len()], THINGS[serial % THINGS.len()]);
        let pr = self
            .world
            .github
            .open(NewPr { title, author: &author, reviewers: &reviewers, paths, ..NewPr::default() })
            .await;
        if self.pulls.len() % 10 == 7 && !reviewers.is_empty() {
            // After two withdrawn requests nobody is picked, so the author has to find a reviewer.
            let other = (0..PEOPLE).map(login).find(|other| *other != asked && *other != author).unwrap();
            pr.request(&other).await;
            self.world.idle().await;
            pr.unrequest(&asked).await;
            pr.unrequest(&other).await;
        }
        let mut known = Known::new(pr, kind);
        known.run_checks(&self.world, self.random.u8(..6) == 0).await;
        if self.pulls.len() % 10 == 2 {
            known.set_hold(true).await;
            self.note(before, &format!("#{} is put on hold", known.pr.number));
        }
        self.pulls.push(known);
    }

    async fn everybody_reads(&mut self) {
        let (mut lines, now) = (self.look(), self.world.clock.time());
        lines.reverse();
        let mut touched = Vec::new();
        for line in lines {
            let is_there = self.back_at.get(&line.login).is_none_or(|back| *back <= now);
            let is_open = self.pulls[line.number as usize - 1].is_open;
            if self.random.u8(..100) < diligence(&line)
                && is_there
                && is_open
                && !touched.contains(&line.number)
            {
                touched.push(line.number);
                self.check_truth().await;
                self.oracles.iter_mut().for_each(|oracle| oracle.note_deed_on(line.number));
                let before = self.world.matrix.sent_count();
                let deed = match self.answer_in_chat(&line).await {
                    Some(words) => format!("says: {words}"),
                    None => self.act_on_github(&line).await.to_owned(),
                };
                self.note(before, &format!("{}, told to {:?} #{}, {deed}", line.to, line.step, line.number));
            }
        }
    }

    /// Returns what was said, if anything.
    async fn answer_in_chat(&mut self, line: &Line) -> Option<String> {
        if self.trouble.is_some_and(Trouble::loses_answers) {
            return None;
        }
        let known = &mut self.pulls[line.number as usize - 1];
        let name = known.pr.name();
        let words = match (line.step, self.random.u8(..20)) {
            (Step::Review, 0) if line.is_for_a_stand() => format!("pass {name}"),
            (Step::Review, 0) => format!("pass {name} please, no time"),
            (Step::Review | Step::Answer, 1) => format!("keep {name}"),
            (Step::Review | Step::Fix, 2) => format!("snooze {name} 1d"),
            (Step::Decide, 0..10) => format!("take {name}"),
            (Step::Decide, 10..15) | (Step::Unblock, 0..5) => {
                known.parked_until = Some(self.world.clock.time() + 72.hours());
                format!("park {name} for 3d")
            }
            _ => return None,
        };
        self.oracles.iter_mut().for_each(|oracle| oracle.note_answer(line));
        self.world.matrix.reply(&line.message, &line.to, &words).await;
        self.world.let_settle().await;
        if words.starts_with("take") {
            // Whoever takes it over gets no ping for that, and sets to work.
            known.pr.merge().await;
            known.is_open = false;
        }
        Some(words)
    }

    /// Returns what was done.
    async fn act_on_github(&mut self, line: &Line) -> &'static str {
        let known = &mut self.pulls[line.number as usize - 1];
        match line.step {
            Step::Review => {
                known.reviewed_at.insert(line.login.clone(), self.world.clock.time());
                review(known, &line.login, self.random.u8(..20)).await
            }
            Step::Answer if self.random.u8(..3) == 0 => {
                known.reply().await;
                "replies"
            }
            Step::Answer | Step::Fix => {
                known.push(&self.world).await;
                "pushes"
            }
            Step::FindReviewer => {
                let candidates = (8..PEOPLE).map(login).filter(|other| *other != known.author);
                let asked = self.random.choice(candidates.collect::<Vec<_>>()).unwrap();
                known.request(&asked).await;
                "requests a review"
            }
            Step::Merge => {
                known.pr.merge().await;
                known.is_open = false;
                "merges"
            }
            Step::Decide | Step::Unblock => {
                known.pr.close().await;
                known.is_open = false;
                "closes it"
            }
        }
    }

    /// What happens with no ping: outsiders and bots read GitHub now and then, people pass by, and holds end.
    async fn others_move(&mut self) {
        for place in 0..self.pulls.len() {
            self.check_truth().await;
            let before = self.world.matrix.sent_count();
            let passer_by = login(self.random.usize(..PEOPLE));
            let known = &mut self.pulls[place];
            if !known.is_open {
                continue;
            }
            let deed = match self.random.u8(..120) {
                0..10 if known.kind != Author::Member && known.is_with_author() => {
                    known.push(&self.world).await;
                    format!("{} pushes to", known.author)
                }
                10..20 if known.is_held => {
                    known.set_hold(false).await;
                    format!("{} lifts the hold on", known.author)
                }
                20 if passer_by != known.author => {
                    known.ask(&passer_by).await;
                    format!("{passer_by} passes by with a question on")
                }
                21..23 if passer_by != known.author => {
                    known.mention_in_passing(&passer_by).await;
                    format!("{passer_by} passes by with an aside on")
                }
                23..26 => {
                    known.pr.say("codecov[bot]", "Coverage has fallen. Is that meant?").await;
                    "A bot comments on".to_owned()
                }
                _ => continue,
            };
            self.oracles.iter_mut().for_each(|oracle| oracle.note_deed_on(place as u32 + 1));
            self.note(before, &format!("{deed} #{}", place + 1));
        }
    }
}

async fn review(known: &mut Known, me: &str, roll: u8) -> &'static str {
    match roll {
        0..10 => {
            known.approve(me, 0).await;
            "approves"
        }
        10..13 => {
            known.approve(me, 2).await;
            "approves with two nits"
        }
        13..15 => {
            known.block(me).await;
            "requests changes"
        }
        15 => {
            known.comment_on_lines(me).await;
            "comments on two lines"
        }
        16..18 => {
            known.ask(me).await;
            "asks a question"
        }
        18 => {
            known.mention_in_passing(me).await;
            "leaves an aside"
        }
        _ => {
            known.pr.say(me, "LGTM").await;
            "writes LGTM"
        }
    }
}
