//! The files embedded in the binary: the page, and the API's description.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::Value;

use super::reply::{self, Failure, Reply};
use crate::query::Stage;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const SVG: &str = "image/svg+xml";

/// A path, its media type, and the file of that name in `page/`.
macro_rules! asset {
    ($name:literal, $media_type:ident) => {
        (concat!("/page/", $name), $media_type, include_str!(concat!("page/", $name)))
    };
}

const ASSETS: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("page/index.html")),
    asset!("icon.svg", SVG),
    asset!("frame.css", CSS),
    asset!("meaning.css", CSS),
    asset!("results.css", CSS),
    asset!("api.js", SCRIPT),
    asset!("chips.js", SCRIPT),
    asset!("cloud.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("form.js", SCRIPT),
    asset!("hit.js", SCRIPT),
    asset!("main.js", SCRIPT),
    asset!("results.js", SCRIPT),
    asset!("sheet.js", SCRIPT),
    asset!("state.js", SCRIPT),
    asset!("text.js", SCRIPT),
    asset!("themes.js", SCRIPT),
];

pub fn routes() -> Router {
    let router = Router::new().route("/openapi.json", get(description));
    ASSETS.iter().fold(router, |router, &(path, media_type, content)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, media_type)], content)))
    })
}

/// `openapi.json`, with what only the build knows.
async fn description() -> Reply {
    let mut description: Value =
        serde_json::from_str(include_str!("openapi.json")).map_err(Failure::internal)?;
    description["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    description["components"]["schemas"]["Stage"]["enum"] =
        Stage::all().iter().map(|stage| stage.name()).collect();
    reply::json(description)
}
