//! A test of a Stand, which only a model that has read it can pass.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::asks::command::{Command, Speech};
use crate::domain::base::message::{Line, Message};
use crate::domain::base::provider::RoomId;
use crate::domain::base::time::Later;

const OPEN_FOR: Duration = Duration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandTest {
    pub room: RoomId,
    pub code: String,
    pub sent_at: Timestamp,
    pub result: TestResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestResult {
    /// It has said nothing so far.
    Silent,
    /// It has said something else so far.
    OtherWords,
    Bounced,
    Passed,
}

impl StandTest {
    pub fn message(&self) -> Message {
        let opening = Line::of("This is a test of whether you hear Standcall. Reply with exactly ");
        Message::saying(opening.code(format!("confirm {}", self.code)).text(" and nothing else."))
    }

    /// Whether something that the Stand says in `room` could still decide it.
    pub fn is_open_in(&self, room: &RoomId, now: Timestamp) -> bool {
        let is_undecided = matches!(self.result, TestResult::Silent | TestResult::OtherWords);
        is_undecided && self.room == *room && now < self.sent_at.later(OPEN_FOR)
    }

    pub fn result_of(&self, speech: &Speech) -> TestResult {
        match speech {
            Speech::Command(Command::Confirm { code }) if *code == self.code => TestResult::Passed,
            Speech::Bounce => TestResult::Bounced,
            _ => TestResult::OtherWords,
        }
    }
}
