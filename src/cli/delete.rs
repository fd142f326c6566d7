//! `porul delete`.

use std::path::PathBuf;

use porul::index::{self, Index, Settings, Writer};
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
    let given = args.ids.iter().map(String::as_str).chain(listed);
    // This also fails if there is no index, where a writer would create one.
    let ids = resolve(&args.index.open()?, given)?;

    let mut writer = Writer::open(&args.index.path, &Settings::default())?;
    let unknown = writer.delete(ids.iter().map(String::as_str))?;
    let summary = writer.commit()?;
    let outcome =
        Outcome::leaving_out(unknown.iter().map(|id| format!("no document has the id {id:?}")));
    say(format_args!("{} deleted", count(summary.removed as usize, "document")));
    Ok(outcome)
}

/// Each name as it is, unless it is only the path of a file that the index holds.
fn resolve<'a>(index: &Index, names: impl Iterator<Item = &'a str>) -> index::Result<Vec<String>> {
    let resolve = |name: &str| {
        if index.find(name)?.is_none()
            && let Some(id) = source::file_id(name)
            && index.find(&id)?.is_some()
        {
            return Ok(id);
        }
        Ok(name.to_owned())
    };
    names.map(resolve).collect()
}
