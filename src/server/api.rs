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
use super::parameters::Parameters;
use super::reply::{Failure, Reply, json};
use crate::annotate::{self, Describer, Token};
use crate::query;
use crate::rank::{self, Options, Relax, Searcher, Weights};
use crate::refine::Context;
use crate::source::Document;

/// The one path of the API that needs no token, so that a supervisor can watch the server.
pub const HEALTH: &str = "/api/health";

const MAX_LIMIT: usize = 1000;
const USUAL_GROUPED_HITS: usize = 40;
const MAX_OFFSET: usize = 10_000;
const MAX_ROUNDS: usize = 100;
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
    let options = search_options(&mut parameters, &engine.defaults)?;
    parameters.finish()?;
    if query.is_none() && options.conditions.is_none() && options.about.is_empty() {
        return Err(Failure::invalid("give `q`, `where` or `about`"));
    }
    engine.run(move |searcher| json(searcher.search(&query.unwrap_or_default(), &options)?)).await
}

async fn similar(State(engine): Shared, mut parameters: Parameters) -> Reply {
    let id = parameters.required("id")?;
    let options = ranking(&mut parameters, &engine.defaults)?;
    parameters.finish()?;
    engine.run(move |searcher| json(searcher.similar(&id, &options)?)).await
}

fn search_options(parameters: &mut Parameters, defaults: &Options) -> Result<Options, Failure> {
    let conditions = parameters.all("where");
    let conditions: Vec<_> =
        conditions.iter().map(|text| text.trim_end_matches([' ', ';'])).collect();
    let options = Options {
        conditions: (!conditions.is_empty()).then(|| conditions.join("; ")),
        relax: relaxation(parameters)?,
        explain: parameters.flag("explain")?,
        about: parameters.all("about"),
        aspects: parameters.all("aspect"),
        ..ranking(parameters, defaults)?
    };
    if options.about.is_empty() && !options.aspects.is_empty() {
        return Err(Failure::invalid("`aspect` needs `about`"));
    }
    if !options.about.is_empty() && options.relax.is_some() {
        return Err(Failure::invalid("a search with `about` cannot be relaxed"));
    }
    Ok(options)
}

/// The options that every list of hits has.
fn ranking(parameters: &mut Parameters, defaults: &Options) -> Result<Options, Failure> {
    let mut options = defaults.clone();
    options.group = parameters.flag("group")?;
    let usual = if options.group { USUAL_GROUPED_HITS } else { options.limit };
    options.limit = parameters.number("limit", 0..=MAX_LIMIT)?.unwrap_or(usual);
    options.offset = parameters.number("offset", 0..=MAX_OFFSET)?.unwrap_or(0);
    options.theme = parameters.optional("theme")?;
    options.mode = parameters.choice("mode")?.unwrap_or(options.mode);
    options.without.extend(parameters.choices::<query::Stage>("without")?);
    if let Some(weights) = parameters.optional("weights")? {
        options.weights = Weights::from_json(&weights)
            .map_err(|cause| Failure::invalid(format!("`weights`: {cause}")))?;
    }
    Ok(options)
}

/// As on the command line, any setting of the relaxation asks for it.
fn relaxation(parameters: &mut Parameters) -> Result<Option<Relax>, Failure> {
    let relax = parameters.flag("relax")?;
    let rounds = parameters.number("rounds", 1..=MAX_ROUNDS)?;
    let pinned = parameters.all("pin");
    let max_cost = parameters.parsed("max_cost", "a number from 0 up", |text| {
        text.parse().ok().filter(|cost| (0.0..=f64::MAX).contains(cost))
    })?;
    let actions = parameters
        .optional("actions")?
        .map(|table| Context::read("actions", table.as_bytes()))
        .transpose()
        .map_err(Failure::invalid)?;
    let is_wanted =
        relax || rounds.is_some() || !pinned.is_empty() || max_cost.is_some() || actions.is_some();
    Ok(is_wanted.then(|| Relax { rounds: rounds.unwrap_or(1), pinned, max_cost, actions }))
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
