//! The model behind `--encoder`.

use std::sync::Arc;

use porul::rank::Embed;

/// Small, quick and the most widely used; for English.
pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Loads a model, with a bar for each file that must be downloaded first.
#[cfg(feature = "encoder")]
pub fn load(model: &str) -> anyhow::Result<Arc<dyn Embed>> {
    use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
    use porul::encoder::{Download, Encoder};

    let template = "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";
    let style = ProgressStyle::with_template(template)?;
    let bar = std::cell::OnceCell::new();
    let progress = |download: Download| {
        let bar = bar.get_or_init(|| {
            crate::cli::style::say(format!("Downloading {model}; later runs will use this copy."));
            let bar = ProgressBar::no_length().with_style(style.clone());
            bar.with_finish(ProgressFinish::AndClear)
        });
        bar.set_length(download.total.unwrap_or(download.received));
        bar.set_position(download.received);
        bar.set_message(download.file.to_owned());
    };
    Ok(Arc::new(Encoder::load(model, &progress)?))
}

#[cfg(not(feature = "encoder"))]
pub fn load(_: &str) -> anyhow::Result<Arc<dyn Embed>> {
    anyhow::bail!(
        "this porul was built without --encoder; build it again with `cargo install --path . --features encoder`"
    )
}
