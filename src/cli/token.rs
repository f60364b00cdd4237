//! `standcall token`

use clap::{Args, Subcommand};
use strum::VariantArray;

use super::failure::Failure;
use super::print::{self, inert, table, time};
use super::remote::Remote;
use super::{Format, one_of};
use crate::api::{Confirmed, Grant, NewToken, Page, TokenView};
use crate::domain::base::words::counted;
use crate::domain::people::token::TokenScope;

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Make a token, and print it this once
    Create {
        /// An agent's name, exactly as the map has it
        agent: String,
        /// What it may do. The default is all but outreach
        #[arg(long = "scope", value_parser = one_of(TokenScope::VARIANTS), value_delimiter = ',', value_name = "SCOPE")]
        scopes: Vec<TokenScope>,
    },
    /// List the tokens that are not revoked
    List,
    /// Make a token stop working
    Revoke {
        /// Its id, from `token list`
        id: String,
    },
    /// Let the tokens and sessions that a restore brought back work again. First revoke any that should not
    Confirm,
}

pub async fn run(remote: &Remote, Options { command, format }: Options) -> Result<(), Failure> {
    match command {
        Command::Create { agent, scopes } => {
            let new: NewToken = remote.post("tokens", &Grant { agent: agent.into(), scopes }).await?;
            print::note(format!("Token {} is for {}. It is not shown again.", new.about.id, new.about.agent));
            format.print(&new, |new| vec![new.token.clone()])
        }
        Command::List => format.print(&remote.get("tokens", &()).await?, |page: &Page<TokenView>| {
            let row = |token: &TokenView| {
                let scopes: Vec<_> = token.scopes.iter().map(ToString::to_string).collect();
                [token.id.clone(), token.agent.to_string(), scopes.join(","), time(token.created_at)]
            };
            match page.items.is_empty() {
                true => vec!["There are no tokens.".into()],
                false => table(["ID", "AGENT", "SCOPES", "CREATED"], page.items.iter().map(row)),
            }
        }),
        Command::Confirm => {
            format.print(&remote.post("tokens/confirm", &()).await?, |confirmed: &Confirmed| {
                let tokens = counted(confirmed.tokens, "token");
                vec![format!("Confirmed {tokens} and {}.", counted(confirmed.sessions, "session"))]
            })
        }
        Command::Revoke { id } => {
            // A secret that is given by mistake must not end up in an address.
            if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                return Err(Failure::usage(
                    "That is no token's id.\nFix: take it from `standcall token list`.",
                ));
            }
            format.print(&remote.delete(&format!("tokens/{id}")).await?, |token: &TokenView| {
                vec![inert(format!("Revoked {} of {}.", token.id, token.agent))]
            })
        }
    }
}
