//! The pages. They are rendered here, and use no script.

mod audit;
mod board;
mod chart;
mod flash;
mod insights;
mod link;
mod map;
mod once;
mod people;
mod preferences;
mod pull;
mod queue;
mod requests;
mod settings;
mod sign_in;
mod status;
mod teams;
mod viewer;
mod words;

use actix_web::http::StatusCode;
use actix_web::web::{self, FormConfig, ServiceConfig};
use actix_web::{HttpResponse, ResponseError};
use askama::Template;

pub use self::once::once;
pub use self::sign_in::session_cookie;
use super::html::{self, filters};
use super::problem::Problem;
use crate::shared::Error;

type Page = Result<HttpResponse, Stop>;

pub fn routes(config: &mut ServiceConfig) {
    config
        .app_data(
            FormConfig::default()
                .error_handler(|why, _| Stop::from(Problem::unreadable(StatusCode::BAD_REQUEST, why)).into()),
        )
        .configure(html::assets)
        .service((
            sign_in::form,
            sign_in::with_token,
            sign_in::show_link,
            sign_in::follow_link,
            sign_in::to_github,
            sign_in::callback,
            sign_in::sign_out,
        ))
        .service((
            board::show,
            board::mine,
            pull::show,
            pull::unpark,
            audit::show,
            audit::download,
            insights::show,
            status::show,
            status::switch,
        ))
        .service((requests::list, requests::show, requests::amend))
        .service((queue::show, queue::notice, queue::respond, queue::away, preferences::save))
        .service((map::show, map::review, map::correct, link::show, link::new_code))
        .service((people::list, people::edit, people::save, teams::list, teams::add))
        .configure(settings::routes)
        // A tab that is left over from the set-up.
        .route("/setup{rest:.*}", web::to(async || html::redirect("/").finish()))
        .default_service(web::to(async || {
            Page::Err(Stop::new(StatusCode::NOT_FOUND, "There is no such page."))
        }));
}

/// A fault in what was typed is for the page to show, beside its form.
fn or_typo<T>(found: Result<T, Problem>) -> Result<Result<T, String>, Stop> {
    match found {
        Err(problem) if !problem.status_code().is_client_error() => Err(problem.into()),
        found => Ok(found.map_err(|problem| problem.detail)),
    }
}

/// Why a page is not shown.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// With the address to come back to.
    #[error("not signed in")]
    SignIn(String),
    #[error("{1}")]
    Error(StatusCode, String),
}

impl Stop {
    pub fn new(status: StatusCode, detail: &str) -> Self {
        Self::Error(status, detail.to_owned())
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Error(problem.status_code(), problem.detail)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Problem::from(error).into()
    }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    title: &'a str,
    detail: &'a str,
}

impl ResponseError for Stop {
    fn error_response(&self) -> HttpResponse {
        match self {
            Self::SignIn(next) => {
                html::redirect(&words::address("/sign-in", [("next", next.as_str())])).finish()
            }
            Self::Error(status, detail) => html::render(
                *status,
                &ErrorPage { title: status.canonical_reason().unwrap_or_default(), detail },
            ),
        }
    }
}
