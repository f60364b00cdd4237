//! Judges from what people did and what the rooms received, and never asks the service. Each pull request
//! must be held, parked or flagged, and no message may come twice, blame somebody who acted or order a wrong merge.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::known::{Author, Known};
use super::reading::{Claim, Line, Step, claims, first_lines, is_a_due_question, reports, reports_block_of};
use crate::support::matrix::Message;
use crate::support::world::*;

/// The default horizon, in the hours of a working day.
const HORIZON: i64 = 16;
const OUTSIDER_HORIZON: i64 = 80;

#[derive(Default)]
pub struct Oracle {
    /// It reads no line of this step, as if Standcall had sent none.
    pub blind_to: Option<Step>,
    /// For how many working hours each pull request has been neither held, parked nor flagged.
    /// Each side of its exchange with its author is counted by itself.
    silent_for: HashMap<(u32, bool), i64>,
    /// For how many working hours somebody has sat on a line since they were last pinged or answered.
    /// Parked time does not count, nor a reviewer's while the author has something to do.
    sat: HashMap<(u32, String), (Timestamp, i64)>,
    judged_at: Timestamp,
    /// What each account has been woken for today, since anybody last acted on that pull request.
    woken_for: HashSet<(u32, String, String)>,
    /// A restore has lost the answers to due questions, so those may be asked again today.
    pub was_restored: bool,
    /// The step of each message that called somebody late.
    pub blames: Vec<Step>,
    pub violations: Vec<String>,
}

impl Oracle {
    pub fn blind_to(step: Step) -> Self {
        Self { blind_to: Some(step), ..Self::default() }
    }

    /// A new ping ends a silence, even if its line is done, or its reader has left, by the next judgement.
    pub fn note_pings(&mut self, lines: &[Line]) {
        let is_new = |line: &&Line| line.message.at > self.judged_at && Some(line.step) != self.blind_to;
        for line in lines.iter().filter(is_new) {
            self.silent_for.retain(|(number, _), _| *number != line.number);
        }
    }

    /// An author's leave begins, is extended or ends. They may again be back within a horizon, and their own
    /// time does not run while they are away.
    pub fn note_leave(&mut self, login: &str, pulls: &[Known]) {
        self.silent_for.retain(|(number, _), _| pulls[*number as usize - 1].author != login);
    }

    /// Leave begins and ends by the day, and brings turns back.
    pub fn note_morning(&mut self) {
        self.woken_for.clear();
        self.was_restored = false;
    }

    pub fn note_deed_on(&mut self, number: u32) {
        self.woken_for.retain(|(about, ..)| *about != number);
    }

    pub fn note_answer(&mut self, line: &Line) {
        self.sat.remove(&(line.number, line.login.clone()));
    }

    /// `pulls` must be as they were when it was sent.
    pub fn check_truth(&mut self, message: &Message, pulls: &[Known]) {
        for id in &message.woke {
            for (number, line) in first_lines(message) {
                let is_excused = self.was_restored && is_a_due_question(&line);
                if !self.woken_for.insert((number, id.clone(), line)) && !is_excused {
                    self.violations
                        .push(format!("#{number}: {id} was pinged twice, again at {}", message.at));
                }
            }
        }
        for (number, claim) in claims(message) {
            let known = &pulls[number as usize - 1];
            let is_false = match &claim {
                Claim::IsLate { login, step } => {
                    self.blames.push(*step);
                    known.has_done(login, *step)
                }
                Claim::IsReadyToMerge => known.must_not_merge(),
            };
            if is_false {
                self.violations.push(format!("#{number}: {claim:?} was false at {}", message.at));
            }
        }
    }

    /// `hours` of working time have gone by since the last call.
    pub fn judge(
        &mut self,
        world: &World,
        lines: &[Line],
        pulls: &[Known],
        is_away: impl Fn(&str) -> bool,
        hours: i64,
    ) {
        let now = world.clock.time();
        let alerts = world.matrix.messages_in(OPS);
        self.judged_at = now;
        self.count_sitting(lines, pulls, hours);
        for known in pulls.iter().filter(|known| known.is_open) {
            let number = known.pr.number;
            let is_held = self
                .sat
                .iter()
                .any(|((of, login), (_, sat))| *of == number && *sat <= 2 * HORIZON && !is_away(login));
            let is_seen_to = is_held
                || known.waits_on_hold(is_away(&known.author))
                || known.is_parked(now)
                || is_flagged(known, &alerts);

            self.silent_for.remove(&(number, !known.is_with_author()));
            let silent_for = self.silent_for.entry((number, known.is_with_author())).or_default();
            *silent_for = if is_seen_to { 0 } else { *silent_for + hours };
            if *silent_for > allowed_silence(known, is_away(&known.author), hours) {
                self.violations
                    .push(format!("#{number} has been silent for {silent_for} working hours at {now}"));
            }
        }
    }

    fn count_sitting(&mut self, lines: &[Line], pulls: &[Known], hours: i64) {
        let read = lines.iter().filter(|line| Some(line.step) != self.blind_to);
        let latest: HashMap<_, _> = read.map(|line| ((line.number, line.login.clone()), line)).collect();
        self.sat
            .retain(|key, (pinged_at, _)| latest.get(key).is_some_and(|line| line.message.at == *pinged_at));
        for (key, line) in latest {
            let known = &pulls[line.number as usize - 1];
            let waits_for_author =
                line.step == Step::Review && known.is_with_author() && !known.has_only_asides();
            let sat = &mut self.sat.entry(key).or_insert((line.message.at, 0)).1;
            if !known.is_parked(self.judged_at) && !waits_for_author {
                *sat += hours;
            }
        }
    }
}

fn is_flagged(known: &Known, alerts: &[Message]) -> bool {
    let number = known.pr.number;
    alerts.iter().filter(|alert| reports(alert, number)).any(|alert| {
        let block = known.reviewed_at.iter().find(|(login, _)| reports_block_of(alert, login, number));
        let last_review = block.map(|(_, at)| at).or(known.reviewed_at.values().max());
        last_review.is_none_or(|at| alert.at >= *at)
    })
}

/// In working hours: for whom GitHub tells, a bot's batch, who will be back soon, and who knows already.
fn allowed_silence(known: &Known, author_is_away: bool, round: i64) -> i64 {
    match known.kind {
        Author::Outsider if known.is_with_author() => OUTSIDER_HORIZON + round,
        Author::Bot if known.is_with_author() => HORIZON + 8 + round,
        Author::Bot => 8 + round,
        _ if author_is_away || known.has_only_asides() => HORIZON + round,
        Author::Member if known.has_its_nits_answered && !known.is_with_author() => HORIZON + round,
        Author::Member | Author::Outsider => 0,
    }
}
