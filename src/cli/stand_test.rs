//! `standcall doctor --stand`

use std::time::Duration;

use super::Format;
use super::failure::Failure;
use super::print::inert;
use super::remote::Remote;
use crate::api::{StandTestView, WhichStand};
use crate::domain::messaging::stand_test::TestResult;

const ROUTE: &str = "stands/test";

pub async fn run(remote: &Remote, stand: String, wait: u32, format: Format) -> Result<(), Failure> {
    let which = WhichStand { stand };
    let mut test: StandTestView = remote.post(ROUTE, &which).await?;
    if !format.json {
        let waiting =
            format!("{} has been mentioned. Waiting up to {wait} seconds for its answer.", test.stand);
        format.print(&test, |_| vec![inert(&waiting)])?;
    }
    for _ in 0..wait {
        if matches!(test.result, TestResult::Passed | TestResult::Bounced) {
            break;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        test = remote.get(ROUTE, &which).await?;
    }

    let name = &test.stand;
    let fault = match test.result {
        TestResult::Passed if test.allowlisted == Some(false) => Some(format!(
            "{name} answered, but the roster says that it does not allow Standcall.\n\
             Fix: remove `allowlisted = false` from its entry."
        )),
        TestResult::Passed => None,
        TestResult::Bounced => Some(format!(
            "{name} turned the test away.\nFix: ask its owner to put Standcall on its allowlist."
        )),
        TestResult::OtherWords => Some(format!(
            "{name} said something, but not what it was asked to.\n\
             Fix: read it in the room. A pairing code means that Standcall is not on its allowlist, and an error \
             that its model is failing."
        )),
        TestResult::Silent => Some(format!(
            "{name} has not answered, and a reaction does not count.\n\
             Fix: ask its owner whether it is running, and whether Standcall is on its allowlist. An answer still \
             counts for an hour."
        )),
    };
    format.print(&test, |_| match fault {
        None => vec![inert(format!("{name} answered: it hears Standcall, and its model works."))],
        Some(_) => Vec::new(),
    })?;
    fault.map_or(Ok(()), |fault| Err(Failure::failed(fault)))
}
