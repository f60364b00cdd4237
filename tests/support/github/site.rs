//! The parts of GitHub that a browser visits: making an App from a manifest, installing it, signing in.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::state::State;
use super::{APP_ID, WEBHOOK_SECRET, auth, rest};
use crate::support::http::{Reply, Request};

pub const CLIENT_ID: &str = "the-stand-ins-client";
pub const CLIENT_SECRET: &str = "the-stand-ins-client-secret";

#[derive(Default)]
pub struct Site {
    /// The login that the browser is signed in with.
    pub visitor: String,
    /// The last one that was posted.
    pub manifest: Value,
    /// Each good for one use: a code, and for a sign-in its challenge.
    codes: Vec<(String, Option<String>)>,
}

pub fn answer(state: &mut State, request: &Request, path: &[&str]) -> Option<Reply> {
    let back = |to: &str, code: &str| {
        let query =
            serde_urlencoded::to_string([("code", code), ("state", &request.query("state")?)]).ok()?;
        Some(Reply::text(302, "").header("location", format!("{to}?{query}")))
    };
    let (code, codes) = (state.next_hash(), &mut state.site.codes);
    let mut redeem =
        |wanted: (String, Option<String>)| codes.extract_if(.., |code| *code == wanted).count() == 1;
    match (request.method.as_str(), path) {
        ("POST", ["organizations", _, "settings", "apps", "new"] | ["settings", "apps", "new"]) => {
            let (_, manifest) =
                url::form_urlencoded::parse(&request.body).find(|(key, _)| key == "manifest")?;
            state.site.codes.push((code.clone(), None));
            state.site.manifest = serde_json::from_str(&manifest).ok()?;
            back(state.site.manifest["redirect_url"].as_str()?, &code)
        }
        ("POST", ["app-manifests", code, "conversions"]) if redeem((code.to_string(), None)) => {
            Some(Reply::json(
                201,
                json!({
                    "id": APP_ID, "html_url": format!("http://{}/apps/standcall", request.header("host")?),
                    "pem": auth::private_key(), "webhook_secret": WEBHOOK_SECRET,
                    "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET,
                }),
            ))
        }
        ("GET", ["apps", "standcall", "installations", "new"]) => {
            Some(Reply::text(302, "").header("location", state.site.manifest["setup_url"].as_str()?))
        }
        ("GET", ["login", "oauth", "authorize"]) if request.query("client_id")? == CLIENT_ID => {
            state.site.codes.push((code.clone(), request.query("code_challenge")));
            back(&request.query("redirect_uri")?, &code)
        }
        ("POST", ["login", "oauth", "access_token"]) => {
            let body = request.json();
            let challenge =
                URL_SAFE_NO_PAD.encode(digest(&SHA256, body["code_verifier"].as_str()?.as_bytes()));
            let good = body["client_secret"] == CLIENT_SECRET
                && redeem((body["code"].as_str()?.into(), Some(challenge)));
            let grant = json!({ "access_token": format!("ghu_{}", state.site.visitor) });
            Some(Reply::json(200, if good { grant } else { json!({ "error": "bad_verification_code" }) }))
        }
        ("GET", ["user"]) => {
            let login = request.header("authorization")?.strip_prefix("Bearer ghu_")?;
            Some(Reply::json(200, rest::user(state.user(login))))
        }
        _ => None,
    }
}
