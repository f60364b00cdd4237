//! matrix-sdk's errors as ours. A server's own wording is dropped, because it can quote a message.

use std::time::Duration;

use matrix_sdk::ruma::api::error::{ErrorKind, FromHttpResponseError, RetryAfter};
use matrix_sdk::{Error, HttpError};

use crate::chat::{ChatError, Effect, root_cause};

/// For a request that posts nothing.
pub fn reading(error: impl Into<Error>) -> ChatError {
    classify(&error.into(), Effect::Reads)
}

/// A rate limit that names no wait comes back as one of zero.
pub fn classify(error: &Error, effect: Effect) -> ChatError {
    match error {
        Error::Http(error) => http(error, effect),
        Error::WrongRoomState(_) => not_in_room(),
        Error::SerdeJson(_) => ChatError::Unavailable("the homeserver's reply was not understood".into()),
        // The rest come from the key store or from encrypting, before anything is posted.
        _ => ChatError::Unavailable(error.to_string()),
    }
}

pub fn not_in_room() -> ChatError {
    ChatError::forbidden("the bot is not in the room")
}

/// The server answered 2xx, with a body that makes no sense.
pub fn is_garbled_success(error: &Error) -> bool {
    matches!(error, Error::Http(http) if matches!(&**http, HttpError::Api(api)
        if matches!(**api, FromHttpResponseError::Deserialization(_))))
}

pub fn is_not_found(error: &HttpError) -> bool {
    error.client_api_error_kind() == Some(&ErrorKind::NotFound)
}

fn http(error: &HttpError, effect: Effect) -> ChatError {
    let refusal = match error {
        HttpError::Cached(error) => return http(error, Effect::Reads),
        HttpError::Reqwest(error) if error.is_connect() || error.is_builder() => {
            return ChatError::Unavailable(root_cause(error));
        }
        HttpError::Reqwest(error) => return effect.unanswered(root_cause(error)),
        _ => error.as_client_api_error(),
    };
    let Some(refusal) = refusal else {
        return effect.unanswered("the homeserver's reply was not understood");
    };
    let status = refusal.status_code.as_u16();
    let code =
        refusal.error_kind().map(|kind| format!(" {:.40}", kind.errcode().as_str())).unwrap_or_default();
    let answered = format!("the homeserver answered {status}{code}");
    match (status, refusal.error_kind()) {
        (_, Some(ErrorKind::LimitExceeded(limit))) => ChatError::RateLimited(match limit.retry_after {
            Some(RetryAfter::Delay(wait)) => wait,
            _ => Duration::ZERO,
        }),
        (429, _) => ChatError::RateLimited(Duration::ZERO),
        (401, _) => ChatError::Unauthorized,
        (403, _) => ChatError::forbidden(answered),
        (413, _) => ChatError::TooLong,
        (408 | 500.., _) => effect.unanswered(answered),
        // Not a homeserver's own refusal: a proxy in front of one that is down, or a wrong address.
        (_, None | Some(ErrorKind::Unrecognized)) => ChatError::Unavailable(answered),
        _ => ChatError::Rejected(answered),
    }
}
