//! The App's key, which is made anew for each run, and GitHub's checks of a JWT.

use std::sync::LazyLock;

use aws_lc_rs::encoding::{AsDer, Pkcs8V1Der};
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use serde_json::Value;

use super::APP_ID;

static KEY: LazyLock<KeyPair> = LazyLock::new(|| KeyPair::generate(KeySize::Rsa2048).unwrap());

pub fn private_key() -> String {
    let der: Pkcs8V1Der = KEY.as_der().unwrap();
    let text = BASE64_STANDARD.encode(der.as_ref());
    let lines: Vec<_> = text.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
    format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "PRIVATE KEY", lines.join("\n"))
}

pub fn is_valid_jwt(token: &str, now: Timestamp) -> bool {
    verified_claims(token).is_some_and(|claims| {
        let now = now.as_second();
        (claims["iss"] == APP_ID || claims["iss"] == APP_ID.to_string().as_str())
            && claims["iat"].as_i64().is_some_and(|issued| issued <= now)
            && claims["exp"].as_i64().is_some_and(|expires| now < expires && expires <= now + 600)
    })
}

fn verified_claims(token: &str) -> Option<Value> {
    let (signed, signature) = token.rsplit_once('.')?;
    UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, KEY.public_key())
        .verify(signed.as_bytes(), &BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?)
        .ok()?;
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(signed.split_once('.')?.1).ok()?).ok()
}
