//! `porul ontology lattice`.

use std::io::Write;
use std::path::PathBuf;

use porul::refine::{self, Concept, Context, Lattice};
use porul::source::NamedFile;
use serde_json::json;

use crate::cli::Outcome;
use crate::cli::style::{self, FAINT, count, plain};

/// Counts or lists the formal concepts of a property table
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  porul ontology lattice cheeses.cxt --list")]
pub struct Args {
    /// A Burmeister .cxt file, a cross table, or rows such as `mozzarella, slice, grate`
    table: PathBuf,
    /// List each concept's attributes and objects, and count the cover edges
    #[arg(long)]
    list: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let context = Context::read(&NamedFile::read(&args.table)?)?;
    let lattice = args.list.then(|| Lattice::of(&context)).transpose()?;
    let total = lattice
        .as_ref()
        .map_or_else(|| refine::count_concepts(&context), |lattice| Ok(lattice.concepts.len()))?;
    let names = |places: &[usize], names: &[String]| {
        places.iter().map(|&place| names[place].clone()).collect::<Vec<_>>()
    };
    let named = |Concept { extent, intent }: &Concept| {
        (names(extent, &context.objects), names(intent, &context.attributes))
    };
    let concepts = lattice.iter().flat_map(|lattice| &lattice.concepts).map(named);
    let (objects, attributes) = (context.objects.len(), context.attributes.len());
    if args.json {
        let mut summary =
            json!({"objects": objects, "attributes": attributes, "concept_count": total});
        if let Some(lattice) = &lattice {
            summary["concepts"] = concepts
                .map(|(extent, intent)| json!({"extent": extent, "intent": intent}))
                .collect();
            summary["covers"] = json!(lattice.covers);
        }
        style::print_json(&summary)?;
        return Ok(Outcome::Done);
    }
    let mut out = style::stdout();
    for (extent, intent) in concepts {
        writeln!(
            out,
            "{{{}}}  {FAINT}{}{FAINT:#}",
            plain(&intent.join(", ")),
            plain(&extent.join(", "))
        )?;
    }
    let covers = lattice.as_ref().map_or_else(String::new, |lattice| {
        format!(", {}", count(lattice.covers.len(), "cover edge"))
    });
    writeln!(
        out,
        "{}, {}, {}{covers}",
        count(objects, "object"),
        count(attributes, "attribute"),
        count(total, "concept")
    )?;
    out.flush()?;
    Ok(Outcome::Done)
}
