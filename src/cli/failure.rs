//! Why a command did not do its job, and the exit code that says so.

use std::fmt::Display;
use std::process::ExitCode;

use super::print;
use crate::config::ConfigError;

pub struct Failure {
    code: u8,
    message: String,
}

impl Failure {
    pub fn failed(message: impl Display) -> Self {
        Self { code: 1, message: message.to_string() }
    }

    /// Wrong usage or configuration: trying again cannot help.
    pub fn usage(message: impl Display) -> Self {
        Self { code: 2, message: message.to_string() }
    }

    pub fn refused(message: impl Display) -> Self {
        Self { code: 3, message: message.to_string() }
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
