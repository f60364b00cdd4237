//! What every page shares: the stylesheet, the security headers and rendering. None of it needs a
//! running service, so the set-up pages use it too.

use std::sync::LazyLock;

use actix_web::http::StatusCode;
use actix_web::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, ContentType, LOCATION, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use actix_web::web::{self, ServiceConfig};
use actix_web::{HttpResponse, HttpResponseBuilder};
use askama::Template;
use aws_lc_rs::digest::{SHA256, digest};
use url::Url;

const STYLESHEET: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/parts.css"),
    include_str!("../../assets/pages.css"),
);
const ICON: &str = include_str!("../../assets/icon.svg");

/// No script at all, and nothing from another origin. It ends where more form targets can follow.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; \
                      frame-ancestors 'none'; form-action 'self'";

/// Serves the files that `layout.html` names.
pub fn assets(cfg: &mut ServiceConfig) {
    cfg.route("/assets/standcall.css", web::get().to(async || asset("text/css; charset=utf-8", STYLESHEET)))
        .route("/assets/icon.svg", web::get().to(async || asset("image/svg+xml", ICON)));
}

fn asset(kind: &'static str, body: &'static str) -> HttpResponse {
    HttpResponse::Ok()
        .content_type(kind)
        .insert_header((CACHE_CONTROL, "public, max-age=31536000, immutable"))
        .insert_header((X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .body(body)
}

/// Part of each asset's address, so that a browser may keep it for good.
pub fn assets_version() -> &'static str {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| hex::encode(&digest(&SHA256, [STYLESHEET, ICON].concat().as_bytes()).as_ref()[..6]));
    &VERSION
}

/// A response that is never cached, framed or sniffed, and names its address to no other site.
pub fn guarded(status: StatusCode) -> HttpResponseBuilder {
    let mut response = HttpResponse::build(status);
    response
        .insert_header((CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((CACHE_CONTROL, "no-store"))
        .insert_header((X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // With `no-referrer`, browsers would also hide the `Origin` of our own forms.
        .insert_header((REFERRER_POLICY, "same-origin"));
    response
}

pub fn render(status: StatusCode, page: &impl Template) -> HttpResponse {
    fill(&mut guarded(status), page)
}

/// For a page with a form that posts to another site, or is redirected there.
pub fn render_posting_to(site: &Url, status: StatusCode, page: &impl Template) -> HttpResponse {
    let policy = format!("{POLICY} {}", site.origin().ascii_serialization());
    fill(guarded(status).insert_header((CONTENT_SECURITY_POLICY, policy)), page)
}

fn fill(response: &mut HttpResponseBuilder, page: &impl Template) -> HttpResponse {
    match page.render() {
        Ok(html) => response.content_type(ContentType::html()).body(html),
        Err(error) => {
            tracing::error!(%error, "a page could not be rendered");
            guarded(StatusCode::INTERNAL_SERVER_ERROR).finish()
        }
    }
}

/// Sends the browser on with a `GET`. Add any cookies, then `finish` it.
pub fn redirect(to: &str) -> HttpResponseBuilder {
    let mut response = guarded(StatusCode::SEE_OTHER);
    response.insert_header((LOCATION, to));
    response
}
