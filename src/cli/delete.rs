//! `porul delete`.

use std::path::{Path, PathBuf};

use porul::index::{Settings, Writer};
use porul::source;

use super::Outcome;
use super::flags::IndexArg;
use super::style::{count, say};

/// Deletes documents by id
///
/// Ids are compared exactly. A document that is a whole file may be named by any path to it. An id
/// that the index does not hold is named, and the exit status is then 3.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  porul delete Doc-1 reports/draft.pdf\n  porul delete --from withdrawn.txt"
)]
pub struct Args {
    /// The ids
    #[arg(value_name = "ID", required_unless_present = "from")]
    ids: Vec<String>,
    /// A file with one id a line, or - for standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    index: IndexArg,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let listed = args.from.map(source::read_text).transpose()?.unwrap_or_default();
    let listed = listed.lines().map(str::trim).filter(|id| !id.is_empty());
    // Opening a writer would create an index that is missing.
    let index = args.index.open()?;
    let resolve = |id: &str| match (index.find(id)?, file_id(id)) {
        (None, Some(file)) if index.find(&file)?.is_some() => anyhow::Ok(file),
        _ => Ok(id.to_owned()),
    };
    let ids = args
        .ids
        .iter()
        .map(String::as_str)
        .chain(listed)
        .map(resolve)
        .collect::<Result<Vec<_>, _>>()?;
    drop(index);

    let mut writer = Writer::open(&args.index.path, &Settings::default())?;
    let unknown = writer.delete(ids.iter().map(String::as_str))?;
    let summary = writer.commit()?;
    unknown.iter().for_each(|id| say(format_args!("no document has the id {id:?}")));
    say(format_args!("{} deleted", count(summary.removed as usize, "document")));
    Ok(if unknown.is_empty() { Outcome::Done } else { Outcome::Partial })
}

/// The id that a whole file at this path has, even if the file is gone.
fn file_id(path: &str) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let resolve = |above: &Path| {
        let mut real = above.canonicalize().ok()?;
        real.extend(path.strip_prefix(above).ok()?);
        real.into_os_string().into_string().ok()
    };
    path.ancestors().find_map(resolve)
}
