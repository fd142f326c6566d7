//! The API's handlers. Each reads its parameters, and makes the library call that its command makes.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{Method, StatusCode, Uri};
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::engine::Engine;
use super::options;
use super::parameters::Parameters;
use super::reply::{Failure, Reply, json};
use crate::annotate::{self, Describer, Token};
use crate::query;
use crate::rank::{self, Searcher};
use crate::source::Document;

/// The one path of the API that needs no token, so that a supervisor can watch the server.
pub const HEALTH: &str = "/api/health";

const DEFAULT_COMPLETIONS: usize = 8;
const MAX_COMPLETIONS: usize = 50;
/// Also how much of a stored title or text is annotated. Tokens take some 30 times a text's size.
const MAX_BODY_BYTES: usize = 128 << 10;
const MAX_BODY_WAIT: Duration = Duration::from_secs(30);

type Shared = State<Arc<Engine>>;

pub fn routes(engine: Arc<Engine>) -> Router {
    Router::new()
        .route("/api/search", get(search))
        .route("/api/similar", get(similar))
        .route("/api/document", get(document))
        .route("/api/annotate", get(annotate_parameter).post(annotate_body))
        .route("/api/lookup", get(lookup))
        .route("/api/complete", get(complete))
        .route("/api/themes", get(themes))
        .route("/api/info", get(info))
        .route(HEALTH, get(health))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(engine)
}

async fn search(State(engine): Shared, mut parameters: Parameters) -> Reply {
    let query = parameters.single("q")?;
    let options = options::search(&mut parameters, &engine.defaults)?;
    parameters.finish()?;
    if query.is_none() && options.conditions.is_none() && options.about.is_empty() {
        return Err(Failure::invalid("give `q`, `where` or `about`"));
    }
    engine.run(move |searcher| json(searcher.search(&query.unwrap_or_default(), &options)?)).await
}

async fn similar(State(engine): Shared, mut parameters: Parameters) -> Reply {
    let id = parameters.required("id")?;
    let options = options::ranking(&mut parameters, &engine.defaults)?;
    parameters.finish()?;
    engine.run(move |searcher| json(searcher.similar(&id, &options)?)).await
}

async fn document(State(engine): Shared, mut parameters: Parameters) -> Reply {
    #[derive(Serialize)]
    struct WithTokens<'a> {
        #[serde(flatten)]
        document: &'a Document,
        tokens: Vec<Token<'a>>,
    }

    let (id, senses) = (parameters.required("id")?, parameters.flag("senses")?);
    parameters.finish()?;
    let work = move |searcher: &mut Searcher| {
        let doc = searcher.index().find(&id)?.ok_or(rank::Error::UnknownDocument(id))?;
        let document = &searcher.index().document(doc)?;
        if !senses {
            return json(document);
        }
        let mut describer = Describer::new(searcher.index().annotator());
        let tokens =
            describer.tokens(beginning(&document.title), beginning(&document.text), true).collect();
        json(WithTokens { document, tokens })
    };
    engine.run(work).await
}

/// As much of a text as is annotated, without cutting a word.
fn beginning(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(MAX_BODY_BYTES)];
    if start.len() == text.len() {
        text
    } else {
        start.trim_end_matches(|c: char| !c.is_whitespace())
    }
}

async fn annotate_parameter(State(engine): Shared, mut parameters: Parameters) -> Reply {
    let text = parameters.required("text")?;
    parameters.finish()?;
    tokens_of(engine, text).await
}

async fn annotate_body(State(engine): Shared, parameters: Parameters, request: Request) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        text: String,
    }

    parameters.finish()?;
    match tokio::time::timeout(MAX_BODY_WAIT, Json::from_request(request, &())).await {
        Ok(Ok(Json(Body { text }))) => tokens_of(engine, text).await,
        Ok(Err(rejection)) => {
            let cure = format!(
                r#"send {{"text": "..."}} as application/json, in at most {MAX_BODY_BYTES} bytes"#
            );
            Err(Failure::new(rejection.status(), format!("{}; {cure}", rejection.body_text())))
        }
        Err(_) => Err(Failure::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time")),
    }
}

async fn tokens_of(engine: Arc<Engine>, text: String) -> Reply {
    #[derive(Serialize)]
    struct Tokens<'a> {
        tokens: Vec<Token<'a>>,
    }

    let work = move |searcher: &mut Searcher| {
        let mut describer = Describer::new(searcher.index().annotator());
        let tokens = describer.tokens("", &text, true).collect();
        json(Tokens { tokens })
    };
    engine.run(work).await
}

async fn lookup(State(engine): Shared, mut parameters: Parameters) -> Reply {
    let word = parameters.required("word")?;
    parameters.finish()?;
    let work = move |searcher: &mut Searcher| {
        let index = searcher.index();
        json(annotate::lookup(&word, index.ontology(), index.translations()))
    };
    engine.run(work).await
}

async fn complete(State(engine): Shared, mut parameters: Parameters) -> Reply {
    let query = parameters.required("q")?;
    let limit = parameters.number("limit", 0..=MAX_COMPLETIONS)?.unwrap_or(DEFAULT_COMPLETIONS);
    parameters.finish()?;
    engine
        .run(move |searcher| {
            json(json!({"completions": query::complete(searcher.index(), &query, limit)?}))
        })
        .await
}

async fn themes(State(engine): Shared, parameters: Parameters) -> Reply {
    parameters.finish()?;
    engine.run(|searcher| json(json!({"themes": searcher.index().clouds().all()}))).await
}

async fn info(State(engine): Shared, parameters: Parameters) -> Reply {
    parameters.finish()?;
    engine.run(|searcher| json(searcher.index().info())).await
}

async fn health(State(engine): Shared) -> Reply {
    engine.check().await?;
    json(json!({"status": "ok"}))
}

pub async fn unknown_path(uri: Uri) -> Failure {
    Failure::new(
        StatusCode::NOT_FOUND,
        format!("there is nothing at {}; /openapi.json lists the paths", uri.path()),
    )
}

pub async fn unknown_method(method: Method) -> Failure {
    Failure::new(StatusCode::METHOD_NOT_ALLOWED, format!("this path does not take {method}"))
}
