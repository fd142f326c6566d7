//! JSON replies, and the status of each kind of failure.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::query::ConditionError;
use crate::{index, rank};

pub type Reply = Result<Response, Failure>;

pub fn json(value: impl Serialize) -> Reply {
    Ok(Json(value).into_response())
}

/// A request that is not served. Its body is `{"error": message}`.
#[derive(Serialize)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, error: message.to_string() }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn overloaded() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "the server is busy; try again in a moment")
    }

    /// Only the operator can cure these, so they are logged too.
    pub fn internal(cause: impl Display) -> Self {
        eprintln!("error: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }
}

impl From<index::Error> for Failure {
    fn from(error: index::Error) -> Self {
        Self::internal(error)
    }
}

impl From<rank::Error> for Failure {
    fn from(error: rank::Error) -> Self {
        match error {
            rank::Error::Index(cause) | rank::Error::Conditions(ConditionError::Index(cause)) => {
                cause.into()
            }
            rank::Error::Encoder(_) => Self::internal(error),
            rank::Error::UnknownDocument(_) => Self::new(StatusCode::NOT_FOUND, error),
            _ => Self::invalid(error),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        let advice = advice.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
        (self.status, advice, Json(self)).into_response()
    }
}
