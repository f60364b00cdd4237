//! The set-up page, which is all that is served while there is no configuration.
//!
//! Whoever opens the link that was printed becomes its only user.

mod act;
mod finish;
mod github;
mod show;

use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};

use actix_web::dev::{Payload, Server};
use actix_web::http::{Method, StatusCode};
use actix_web::web::{self, Data, FormConfig, Query};
use actix_web::{App, FromRequest, HttpRequest, HttpResponse, HttpServer, get};
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::html;
use super::pages::Stop;
use super::query::Typed;
use crate::ops::setup::{Setback, Setup, Step};
use crate::shared::{random_text, same_secret};

const COOKIE: &str = "standcall_setup";
const FORM_LIMIT: usize = 256 << 10;

struct SetupState {
    setup: Mutex<Setup>,
    code: String,
    claimed: AtomicBool,
    cookie: String,
    /// In every form, and in what GitHub sends back.
    token: String,
    /// What came of the last form, for the page that it leads to.
    outcome: Mutex<Option<Result<String, Setback>>>,
    /// The form that was last turned down, until another is sent. It may hold secrets, so it is never stored.
    attempt: Mutex<Option<(Step, Typed)>>,
    finished: Mutex<Option<finish::Finished>>,
    done: CancellationToken,
}

/// Returns the server, and the path of its one-time link. `done` is cancelled once the files are final.
pub fn serve(
    mut setup: Setup,
    listener: TcpListener,
    done: CancellationToken,
) -> std::io::Result<(Server, String)> {
    let (code, [cookie, token]) = (random_text(32), setup.keys().map_err(std::io::Error::other)?);
    let link = format!("/setup/open?code={code}");
    let state = Data::new(SetupState {
        setup: Mutex::new(setup),
        code,
        claimed: AtomicBool::new(false),
        cookie,
        token,
        outcome: Mutex::default(),
        attempt: Mutex::default(),
        finished: Mutex::default(),
        done,
    });
    let app = move || {
        App::new()
            .app_data(state.clone())
            .app_data(FormConfig::default().limit(FORM_LIMIT))
            .configure(html::assets)
            .route("/healthz", web::get().to(async || "ok\n"))
            .route("/", web::get().to(async || html::redirect("/setup").finish()))
            .service((open, show::current, finish::done, github::manifest, github::leave))
            .service((github::created, github::installed, act::submit))
            .default_service(web::to(async || {
                HttpResponse::ServiceUnavailable().body("Standcall is being set up.\n")
            }))
    };
    let server = HttpServer::new(app).workers(1).disable_signals().shutdown_timeout(1);
    Ok((server.listen(listener)?.run(), link))
}

#[derive(Deserialize)]
struct Link {
    code: String,
}

#[get("/setup/open")]
async fn open(
    state: Data<SetupState>,
    request: HttpRequest,
    link: Query<Link>,
) -> Result<HttpResponse, Stop> {
    let first = same_secret(&link.code, &state.code) && !state.claimed.swap(true, Ordering::SeqCst);
    if !first {
        Owner::of(&request)?;
    }
    Ok(html::redirect("/setup").cookie(html::cookie(&request, COOKIE, state.cookie.clone())).finish())
}

/// The browser that opened the link.
struct Owner {
    state: Data<SetupState>,
    request: HttpRequest,
}

impl Owner {
    fn of(request: &HttpRequest) -> Result<Self, Stop> {
        let state = request.app_data::<Data<SetupState>>().expect("the app has the state").clone();
        let is_theirs =
            request.cookie(COOKIE).is_some_and(|cookie| same_secret(cookie.value(), &state.cookie));
        if is_theirs && (request.method() == Method::GET || html::is_own_form(request)) {
            return Ok(Self { state, request: request.clone() });
        }
        let detail = "Open the link that `standcall serve` printed. It works once; a restart prints a new one and keeps your progress.";
        Err(Stop::new(StatusCode::FORBIDDEN, detail))
    }

    /// Every form is answered with a `GET`, so that neither reloading nor going back sends it again.
    async fn onward(&self, outcome: Option<Result<String, Setback>>) -> HttpResponse {
        *self.state.outcome.lock().await = outcome;
        *self.state.attempt.lock().await = None;
        html::redirect("/setup").finish()
    }

    /// Shows the form again, with all that was typed in it.
    async fn again(&self, step: Step, typed: Typed, outcome: Result<String, Setback>) -> HttpResponse {
        *self.state.outcome.lock().await = Some(outcome);
        *self.state.attempt.lock().await = Some((step, typed));
        html::redirect(&format!("/setup?step={step}")).finish()
    }

    fn check(&self, token: &str) -> Result<(), Stop> {
        let stale = || {
            Stop::new(
                StatusCode::FORBIDDEN,
                "That came from another site or another set-up, so nothing was done.",
            )
        };
        same_secret(token, &self.state.token).then_some(()).ok_or_else(stale)
    }
}

impl FromRequest for Owner {
    type Error = Stop;
    type Future = std::future::Ready<Result<Self, Stop>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        std::future::ready(Self::of(request))
    }
}
