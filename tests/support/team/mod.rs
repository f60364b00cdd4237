//! A team that lives by what it reads in chat: most people answer, some are slow, and a few never do.

pub mod oracle;

use std::collections::HashMap;

use fastrand::Rng;
use jiff::{Timestamp, ToSpan};

use self::oracle::{Author, Known, Line, Oracle, Step, id_of, open_lines};
use crate::support::github::pr::NewPr;
use crate::support::matrix::BOT;
use crate::support::world::*;

const PEOPLE: usize = 25;
const MOMENT: &str = "%a %d %H:%M";
const HOURS_A_ROUND: i64 = 2;
const FOLDERS: [&str; 5] =
    ["src/auth/a.rs", "src/billing/b.rs", "src/search/c.rs", "docs/d.md", "Cargo.lock"];

pub struct Team {
    pub world: World,
    pub pulls: Vec<Known>,
    pub oracles: Vec<Oracle>,
    /// What people said and did, each with how many messages Standcall had sent by then.
    deeds: Vec<(usize, String)>,
    random: Rng,
    back_at: HashMap<String, Timestamp>,
    day: i64,
    first_morning: Timestamp,
}

fn login(number: usize) -> String {
    format!("dev{number}")
}

pub fn everybody() -> impl Iterator<Item = String> {
    (0..PEOPLE).map(|number| id_of(&login(number)))
}

impl Team {
    /// The policy is the default, with bots batched as set-up has it.
    pub async fn start(seed: u64, oracles: Vec<Oracle>) -> Self {
        // The service's workers run on this thread, and draw their jitter from its generator.
        fastrand::seed(seed);
        let mut roster = format!(
            "[rooms.reviews]\nmatrix = '{REVIEWS}'\naudience = 'internal'\n[rooms.ops]\nmatrix = '{OPS}'\naudience = 'internal'\n"
        );
        for (login, id) in (0..PEOPLE).map(login).zip(everybody()) {
            roster += &*format!(
                "[[people]]\nname = '{login} Example'\ngithub = '{login}'\nmatrix = '{id}'\nreach = ['reviews']\nhours = 'Mon-Fri 09:00-17:00'\n"
            );
        }
        let world =
            World::build().policy("notify = 'person'\nbots = 'batch'").config("github.sweep_every = '12h'");
        let mut world = world.roster(|old| old.replace(&roster)).stopped().await;
        let members: Vec<_> = everybody().chain([BOT.to_owned()]).collect();
        for room in [REVIEWS, OPS] {
            world.matrix.room(room, &members.iter().map(String::as_str).collect::<Vec<_>>());
        }
        (0..PEOPLE).for_each(|number| world.github.set_write_access(&login(number), true));
        world.github.set_write_access("visitor", false);
        world.resume().await;
        let first_morning = world.clock.time();
        Self {
            world,
            pulls: Vec::new(),
            oracles,
            deeds: Vec::new(),
            random: Rng::with_seed(seed),
            back_at: HashMap::new(),
            day: 0,
            first_morning,
        }
    }

    /// Monday to Friday, with six new pull requests a day.
    pub async fn week(&mut self) {
        for _ in 0..5 {
            let morning = self.first_morning + (24 * self.day).hours();
            self.world.advance_to(morning).await;
            self.look();
            self.somebody_goes_away(morning).await;
            for (round, new) in (1..).zip([2, 2, 1, 1]) {
                for _ in 0..new {
                    self.open().await;
                }
                self.everybody_reads().await;
                self.others_move().await;
                // Nobody looks at the clock, and nobody works to the last minute.
                self.world
                    .advance_to(morning + (round * HOURS_A_ROUND * 60 - self.random.i64(30..60)).minutes())
                    .await;
                let (lines, now) = (open_lines(&self.world), self.world.clock.time());
                let is_away = |id: &str| self.back_at.get(id).is_some_and(|back| now < *back);
                self.oracles.iter_mut().for_each(|oracle| {
                    oracle.judge(&self.world, &lines, &self.pulls, is_away, HOURS_A_ROUND)
                });
            }
            self.day += 1;
        }
        self.day += 2;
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
        lines
    }

    fn note(&mut self, sent_before: usize, deed: &str) {
        self.deeds.push((sent_before, format!("{} {deed}", self.world.clock.time().strftime(MOMENT))));
    }

    async fn somebody_goes_away(&mut self, morning: Timestamp) {
        let (id, days) = (id_of(&login(self.random.usize(..PEOPLE))), self.random.i64(1..9));
        let back = morning + (24 * days - 9).hours();
        let before = self.world.matrix.sent_count();
        self.world.matrix.say(REVIEWS, &id, &format!("ooo until {}", back.strftime("%F"))).await;
        self.world.idle().await;
        assert!(self.world.matrix.messages()[before..].iter().any(|answer| answer.text.contains("is away")));
        self.oracles.iter_mut().for_each(|oracle| oracle.note_leave(&id, &self.pulls));
        self.back_at.insert(id, back);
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
        let pr = self
            .world
            .github
            .open(NewPr { author: &author, reviewers: &reviewers, paths, ..NewPr::default() })
            .await;
        if self.pulls.len() % 10 == 7 && !reviewers.is_empty() {
            // After two withdrawn requests nobody is picked, so the author has to find a reviewer.
            let other = (0..PEOPLE).map(login).find(|other| *other != asked && *other != author).unwrap();
            pr.request(&other).await;
            pr.unrequest(&asked).await;
            pr.unrequest(&other).await;
        }
        let is_red = self.random.u8(..6) == 0;
        pr.required_check("tests", if is_red { "FAILURE" } else { "SUCCESS" }).await;
        self.pulls.push(Known {
            pr,
            author,
            kind,
            is_open: true,
            is_with_author: is_red,
            parked_until: None,
            reviewed_at: HashMap::new(),
        });
    }

    async fn everybody_reads(&mut self) {
        let (mut lines, now) = (self.look(), self.world.clock.time());
        lines.reverse();
        let mut touched = Vec::new();
        for line in lines {
            let person: usize =
                line.to.trim_start_matches("@dev").split(':').next().unwrap().parse().unwrap();
            let in_a_hundred = match person {
                0..3 => 0,
                3..8 => 8,
                _ => 45,
            };
            let is_there = self.back_at.get(&line.to).is_none_or(|back| *back <= now);
            if self.random.u8(..100) < in_a_hundred
                && is_there
                && !touched.contains(&line.number)
                && self.pulls[line.number as usize - 1].is_open
            {
                touched.push(line.number);
                let (me, before) = (login(person), self.world.matrix.sent_count());
                let deed = self.act(&line, &me).await;
                self.note(before, &format!("{me}, told to {:?} #{}, {deed}", line.step, line.number));
            }
        }
    }

    /// Returns what was done, for the transcript.
    async fn act(&mut self, line: &Line, me: &str) -> String {
        let (known, now, roll) =
            (&mut self.pulls[line.number as usize - 1], self.world.clock.time(), self.random.u8(..20));
        let (pr, name) = (known.pr.clone(), known.pr.name());
        let words = match (line.step, roll) {
            (Step::Review, 0) => Some(format!("pass {name} please, no time")),
            (Step::Review | Step::Answer, 1) => Some(format!("keep {name}")),
            (Step::Review | Step::Fix, 2) => Some(format!("snooze {name} 1d")),
            (Step::Decide, 0..10) => Some(format!("take {name}")),
            (Step::Decide, 10..15) | (Step::Unblock, 0..5) => {
                known.parked_until = Some(now + 72.hours());
                Some(format!("park {name} for 3d"))
            }
            _ => None,
        };
        if let Some(words) = words {
            self.oracles.iter_mut().for_each(|oracle| oracle.note_answer(line));
            self.world.matrix.reply(&line.message, &line.to, &words).await;
            self.world.idle().await;
            if words.starts_with("take") {
                // Whoever takes it over gets no ping for that, and sets to work.
                pr.required_check("tests", "SUCCESS").await;
                pr.merge().await;
                known.is_open = false;
            }
            return format!("says: {words}");
        }
        let deed = match (line.step, roll) {
            (Step::Review, ..14) => {
                pr.approve(me).await;
                "approves"
            }
            (Step::Review, ..19) => {
                pr.block(me).await;
                known.is_with_author = true;
                "requests changes"
            }
            (Step::Review, _) => {
                pr.remark(me).await;
                known.is_with_author = true;
                "comments"
            }
            (Step::Answer | Step::Fix, _) => {
                mend(known).await;
                "pushes"
            }
            (Step::FindReviewer, _) => {
                pr.request(&login(8 + self.random.usize(..PEOPLE - 8))).await;
                "requests a review"
            }
            (Step::Merge, _) => {
                pr.merge().await;
                known.is_open = false;
                "merges"
            }
            (Step::Decide | Step::Unblock, _) => {
                pr.close().await;
                known.is_open = false;
                "closes it"
            }
        };
        if line.step == Step::Review {
            known.reviewed_at.insert(me.to_owned(), now);
        }
        deed.to_owned()
    }

    /// Outsiders and bots read GitHub, now and then.
    async fn others_move(&mut self) {
        for place in 0..self.pulls.len() {
            let known = &mut self.pulls[place];
            if known.is_open
                && known.kind != Author::Member
                && known.is_with_author
                && self.random.u8(..12) == 0
            {
                let (before, deed) =
                    (self.world.matrix.sent_count(), format!("{} pushes to #{}", known.author, place + 1));
                mend(known).await;
                self.note(before, &deed);
            }
        }
    }
}

async fn mend(known: &mut Known) {
    known.pr.push().await;
    known.pr.required_check("tests", "SUCCESS").await;
    known.is_with_author = false;
}
