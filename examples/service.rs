//! An HTTP service whose requests share one loaded model.
//!
//! ```sh
//! cargo run --release -p mrcsum-examples --example service -- 127.0.0.1:3000
//! curl 127.0.0.1:3000 --json '{"text": "Gulls sat. The ferry leaves at noon.", "question": "When does it leave?"}'
//! ```

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Json, Router, routing::post};
use mrcsum::{ErrorKind, Length, Model, Summary};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    text: String,
    /// Without one, the text is summarized.
    question: Option<String>,
    tokens: Option<usize>,
}

fn summarize(model: &Model, request: Request) -> mrcsum::Result<Summary> {
    let mut document = mrcsum::text::parse(&request.text);
    if let Some(question) = request.question {
        document = document.with_question(&question);
    }
    model.summarize(&document, request.tokens.map_or(Length::Auto, Length::Tokens))
}

async fn respond(
    State(model): State<Model>,
    Json(request): Json<Request>,
) -> Result<Json<Summary>, (StatusCode, String)> {
    // Summarizing keeps a thread busy, which would hold up other connections.
    let result = tokio::task::spawn_blocking(move || summarize(&model, request)).await;
    let result = result.map_err(|cause| (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))?;
    result.map(Json).map_err(|error| {
        use ErrorKind::{EmptyDocument, Input, NothingFits, Setting};
        let status = match error.kind() {
            EmptyDocument | Input | NothingFits | Setting => StatusCode::UNPROCESSABLE_ENTITY,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, error.to_string())
    })
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:3000".into());
    // A clone of a model is a handle to the same weights.
    let routes = Router::new().route("/", post(respond)).with_state(Model::load("auto")?);
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(axum::serve(listener, routes).await?)
}
