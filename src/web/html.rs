//! What every page shares: the stylesheet, the security headers and rendering. None of it needs a
//! running service, so the set-up pages use it too.

use std::sync::LazyLock;

use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::StatusCode;
use actix_web::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, ContentType, LOCATION, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use actix_web::web::{self, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder};
use askama::Template;
use aws_lc_rs::digest::{SHA256, digest};
use url::Url;

use crate::shared::Links;

const STYLESHEET: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/parts.css"),
    include_str!("../../assets/pages.css"),
);
const ZONE_SCRIPT: &str = include_str!("../../assets/zone.js");
const ICON: &str = include_str!("../../assets/icon.svg");

/// No script at all, and nothing from another origin. It ends where more form targets can follow.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; \
                      frame-ancestors 'none'; form-action 'self'";

/// Serves the files that `layout.html` names.
pub fn assets(cfg: &mut ServiceConfig) {
    cfg.route("/assets/standcall.css", web::get().to(async || asset("text/css; charset=utf-8", STYLESHEET)))
        .route(
            "/assets/zone.js",
            web::get().to(async || asset("text/javascript; charset=utf-8", ZONE_SCRIPT)),
        )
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
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        hex::encode(&digest(&SHA256, [STYLESHEET, ICON, ZONE_SCRIPT].concat().as_bytes()).as_ref()[..6])
    });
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

/// For the one page that asks the browser for its time zone.
pub fn render_with_script(status: StatusCode, page: &impl Template) -> HttpResponse {
    fill(
        guarded(status).insert_header((CONTENT_SECURITY_POLICY, format!("script-src 'self'; {POLICY}"))),
        page,
    )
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

/// An address on this site, or else its front page, so that no link can send a visitor elsewhere.
pub fn local(address: &str) -> &str {
    let plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if plain && address.starts_with('/') && !address.starts_with("//") { address } else { "/" }
}

/// Scripts cannot read it, other sites' forms do not send it, and once set over TLS it stays on TLS.
pub fn cookie(request: &HttpRequest, name: &'static str, value: String) -> Cookie<'static> {
    let here = request.connection_info();
    let links = request.app_data::<Links>();
    let secure = here.scheme() == "https" || links.is_some_and(|links| links.is_on_tls_at(here.host()));
    Cookie::build(name, value).path("/").http_only(true).same_site(SameSite::Lax).secure(secure).finish()
}

/// False if the browser says that another site made the request.
pub fn is_own_form(request: &HttpRequest) -> bool {
    request.headers().get("sec-fetch-site").is_none_or(|site| site == "same-origin" || site == "none")
}

pub mod filters {
    use std::fmt::Display;

    use askama::filters::Safe;

    /// Escapes text, and shows what is between backticks as something to type.
    #[askama::filter_fn]
    pub fn code(text: impl Display, _: &dyn askama::Values) -> askama::Result<Safe<String>> {
        let escaped = html_escape::encode_quoted_attribute(&text.to_string()).into_owned();
        let parts = escaped.split('`').zip([false, true].into_iter().cycle());
        Ok(Safe(
            parts
                .map(|(part, code)| if code { format!("<code>{part}</code>") } else { part.to_owned() })
                .collect(),
        ))
    }
}
