//! Why a command did not do its job, and the exit code that says so.

use std::fmt::Display;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::{Format, print};
use crate::app::StartError;
use crate::config::ConfigError;

pub struct Failure {
    code: u8,
    message: String,
    /// The service's own answer.
    problem: Option<Box<Value>>,
}

impl Failure {
    pub fn failed(message: impl Display) -> Self {
        Self { code: 1, message: message.to_string(), problem: None }
    }

    /// Wrong usage or configuration: trying again cannot help.
    pub fn usage(message: impl Display) -> Self {
        Self { code: 2, ..Self::failed(message) }
    }

    pub fn refused(message: impl Display) -> Self {
        Self { code: 3, ..Self::failed(message) }
    }

    pub fn with(self, problem: Value) -> Self {
        Self { problem: Some(Box::new(problem)), ..self }
    }

    /// With `--json`, prints the service's answer too, for a program that needs its reason.
    pub fn shown_as(self, format: Format) -> Self {
        if let Some(problem) = &self.problem {
            format.print(problem, |_| Vec::new()).ok();
        }
        self
    }

    /// For a program: the service's own answer, or the like of one.
    pub fn into_problem(self) -> Value {
        self.problem
            .map_or_else(|| json!({ "reason": "unreachable", "detail": self.message }), |problem| *problem)
    }

    pub fn report(self) -> ExitCode {
        print::note(&self.message);
        ExitCode::from(self.code)
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::usage(error)
    }
}

impl From<StartError> for Failure {
    fn from(error: StartError) -> Self {
        if error.is_in_a_file() { Self::usage(error) } else { Self::failed(error) }
    }
}
