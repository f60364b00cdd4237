//! Carries what came of a form to the page that follows it.

use actix_web::cookie::Cookie;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::people::Accepted;
use crate::web::html;
use crate::web::query::Typed;

const OUTCOME: &str = "standcall_flash";
const KEPT: &str = "standcall_kept";
/// Browsers keep 4,096 bytes of a cookie. The forms' own limits stay under this.
const KEPT_BYTES: usize = 3800;

pub fn accept(request: &HttpRequest, accepted: Accepted) -> HttpResponse {
    let mut response = redirect(request, &accepted.next, format!("done:{}", accepted.words)).finish();
    response.extensions_mut().insert(accepted);
    response
}

/// `kept` is shown again in the form's fields.
pub fn refuse(request: &HttpRequest, next: &str, why: &str, kept: &Typed) -> HttpResponse {
    let mut response = redirect(request, next, format!("declined:{why}"));
    let kept = URL_SAFE_NO_PAD.encode(serde_json::to_vec(kept).unwrap_or_default());
    if kept.len() <= KEPT_BYTES {
        response.cookie(html::cookie(request, KEPT, kept));
    }
    response.finish()
}

fn redirect(request: &HttpRequest, next: &str, outcome: String) -> HttpResponseBuilder {
    let mut response = html::redirect(html::local(next));
    response.append_header(("set-cookie", html::cookie(request, OUTCOME, outcome).encoded().to_string()));
    response
}

/// A tone, and what to say.
pub fn outcome(request: &HttpRequest) -> Option<(&'static str, String)> {
    match request.cookie(OUTCOME)?.value().split_once(':')? {
        ("done", words) => Some(("good", words.to_owned())),
        (_, words) => Some(("bad", words.to_owned())),
    }
}

pub fn kept(request: &HttpRequest) -> Option<Typed> {
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(request.cookie(KEPT)?.value()).ok()?).ok()
}

/// For the page that has shown it.
pub fn clear(request: &HttpRequest, response: &mut HttpResponse) {
    for name in [OUTCOME, KEPT] {
        if request.cookie(name).is_some() {
            response.add_removal_cookie(&Cookie::build(name, "").path("/").finish()).ok();
        }
    }
}
