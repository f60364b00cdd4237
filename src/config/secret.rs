//! Values that may come from the environment or a file. No error here quotes one.

use std::env::{self, VarError};

use jsonwebtoken::{Algorithm, EncodingKey};
use secrecy::SecretString;
use url::Url;

use super::document::{Bad, Node, Value};
use super::error::quoted;
use super::{Database, read_text, values};
use crate::domain::base::text::Untrusted;

const FILE_LIMIT: u64 = 64 << 10;
const ADMIN_TOKEN_MIN: usize = 16;

/// The trimmed text of `"value"`, `{ env = "NAME" }` or `{ file = "path" }`.
fn fetch(node: Node) -> Result<String, Bad> {
    let Some(table) = node.raw().as_table() else { return node.text() };
    let mut entries = table.iter();
    let text = match (entries.next(), entries.next()) {
        (Some((source, name)), None) if source.get_ref() == "env" => {
            from_env(node, &node.child(name).text()?)?
        }
        (Some((source, path)), None) if source.get_ref() == "file" => {
            from_file(node, &node.child(path).text()?)?
        }
        _ => return Err(Bad::new(r#"must be text in quotes, { env = "NAME" } or { file = "path" }"#)),
    };
    Ok(text.trim().to_owned())
}

fn from_env(node: Node, name: &str) -> Result<String, Bad> {
    let name = name.trim_start_matches('$');
    let state = match env::var(name) {
        Ok(text) if !text.trim().is_empty() => return Ok(text),
        Ok(_) => "is empty",
        Err(VarError::NotPresent) => "is not set",
        Err(VarError::NotUnicode(_)) => "is not UTF-8 text",
    };
    // Anything but a conventional name may be the secret itself, pasted between the wrong quotes.
    let conventional =
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let variable = if conventional && name.len() <= 64 && !Untrusted::new(name).looks_secret() {
        format!("the environment variable {name}, which")
    } else {
        "an environment variable that".to_owned()
    };
    let fix = format!(r#"set that variable, or use {{ file = "path" }}. {}"#, node.key.about);
    Err(Bad::new(format!("comes from {variable} {state}")).fix(fix))
}

fn from_file(node: Node, path: &str) -> Result<String, Bad> {
    let why = match read_text(&node.document.resolve(path), FILE_LIMIT) {
        Ok(text) if !text.trim().is_empty() => return Ok(text),
        Ok(_) => "it is empty".to_owned(),
        Err(error) => error.problems.into_iter().map(|problem| problem.cause).collect(),
    };
    let fix =
        format!("put it there, or correct the path, which starts at this file's folder. {}", node.key.about);
    Err(Bad::new(format!("comes from the file {}, but {why}", quoted(path))).fix(fix))
}

impl Value for SecretString {
    fn read(node: Node) -> Result<Self, Bad> {
        fetch(node).map(Self::from)
    }
}

/// A secret that is sent in an `Authorization` header.
pub struct Token(pub SecretString);

fn token(node: Node) -> Result<String, Bad> {
    let text = fetch(node)?;
    let token = text.strip_prefix("Bot ").or(text.strip_prefix("Bearer ")).unwrap_or(&text);
    if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let fix = format!("copy it again, with nothing around it. {}", node.key.about);
        return Err(Bad::new("holds a space, a line break or a character outside ASCII").fix(fix));
    }
    Ok(token.to_owned())
}

impl Value for Token {
    fn read(node: Node) -> Result<Self, Bad> {
        token(node).map(|token| Self(token.into()))
    }
}

/// A token that the operator chose, and so could have chosen badly.
pub struct AdminToken(pub SecretString);

impl Value for AdminToken {
    fn read(node: Node) -> Result<Self, Bad> {
        let token = token(node)?;
        if token.len() < ADMIN_TOKEN_MIN {
            let cause = format!("is shorter than {ADMIN_TOKEN_MIN} characters, so it could be guessed");
            return Err(Bad::new(cause).fix("make a longer one with `openssl rand -hex 32`."));
        }
        Ok(Self(token.into()))
    }
}

/// An RSA key in PEM form that has proved able to sign.
pub struct PrivateKey(pub SecretString);

impl Value for PrivateKey {
    fn read(node: Node) -> Result<Self, Bad> {
        // Environment files cannot hold line breaks, so keys in them are written with `\n`.
        let pem = fetch(node)?.replace("\\n", "\n") + "\n";
        EncodingKey::from_rsa_pem(pem.as_bytes())
            .and_then(|key| jsonwebtoken::crypto::sign(b"", &key, Algorithm::RS256))
            .map_err(|_| {
                let fix =
                    format!(r#"name the downloaded key, like {{ file = "app.pem" }}. {}"#, node.key.about);
                Bad::new("is not a whole, unencrypted RSA private key in PEM form").fix(fix)
            })?;
        Ok(Self(pem.into()))
    }
}

/// An address that differs between replicas which share one file.
pub struct OwnUrl(pub Url);

impl Value for OwnUrl {
    fn read(node: Node) -> Result<Self, Bad> {
        values::web_address(&fetch(node)?).map(Self)
    }
}

impl Value for Database {
    fn read(node: Node) -> Result<Self, Bad> {
        let text = fetch(node)?;
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => {
                let path = rest.strip_prefix("//").unwrap_or(rest);
                if path.is_empty() || path == ":memory:" || path.contains('?') {
                    return Err(Bad::new("must name a SQLite file, with no options after it"));
                }
                Ok(Self::Sqlite(node.document.resolve(path)))
            }
            "postgres" | "postgresql" => match Url::parse(&text) {
                Ok(_) => Ok(Self::Postgres(text.into())),
                Err(why) => Err(Bad::new(format!("is not a valid address ({why})")).fix(
                    "write postgres://user:password@host/name, and percent-encode @ : / ? # in the password.",
                )),
            },
            _ => Err(Bad::new("starts with neither sqlite:// nor postgres://")),
        }
    }
}
