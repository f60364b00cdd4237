//! `standcall tell`

use std::io::{Read, stdin};

use clap::Args;
use strum::VariantArray;

use super::failure::Failure;
use super::print::{inert, optional};
use super::remote::Remote;
use super::{Format, one_of};
use crate::domain::base::provider::Provider;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::AuditEntry;
use crate::outbox::Tell;

/// Far above what the service takes, so that it is the one to refuse.
const INPUT_LIMIT: u64 = 64 << 10;

#[derive(Args)]
pub struct Options {
    /// A name exactly as the roster has it, such as "Ada Example"
    name: String,
    /// Up to 1,500 characters. With -, it is read from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The chat network, for somebody who is on both
    #[arg(long, value_parser = one_of(Provider::VARIANTS), value_name = "PROVIDER")]
    via: Option<Provider>,
    /// Running this again with the same key repeats no message
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(
    remote: &Remote,
    Options { name, mut text, via, idempotency_key, format }: Options,
) -> Result<(), Failure> {
    if text == "-" {
        let mut bytes = Vec::new();
        stdin().take(INPUT_LIMIT).read_to_end(&mut bytes).map_err(Failure::failed)?;
        let (decoded, _, garbled) = encoding_rs::UTF_8.decode(&bytes);
        if garbled && bytes.len() < INPUT_LIMIT as usize {
            return Err(Failure::usage("Standard input is not UTF-8 text, so nothing was sent."));
        }
        text = decoded.into_owned();
    }
    let tell = Tell { to: name, text: Untrusted::new(text), via, idempotency_key };
    let entry: AuditEntry = remote.post("tell", &tell).await.map_err(|failure| failure.shown_as(format))?;
    format.print(&entry, |entry| {
        let (name, target) = (optional(entry.recipient.as_ref()), optional(entry.target.as_ref()));
        vec![inert(format!(
            "Sent to {name} at {target}: {}, message {}.",
            entry.outcome,
            optional(entry.message_id.as_ref())
        ))]
    })
}
