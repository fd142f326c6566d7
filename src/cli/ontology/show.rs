//! `porul ontology show`.

use std::io::{self, Write};

use porul::ontology::{Concept, Definition, Degrees, Description, Meaning, Neighbour};

use crate::cli::Outcome;
use crate::cli::flags::OntologyArgs;
use crate::cli::style::{self, FAINT, STRONG, plain};

/// Longer names push their own line out, and not every line.
const WIDEST: usize = 40;

/// Prints a term's labels and neighbours, and how far it matches each
#[derive(clap::Args)]
#[command(after_help = "\
N is how certainly a document with the neighbour matches a search for the term, and Π how possibly.

Examples:
  porul ontology show hotel
  porul ontology show PO:0009066 --ontology po.obo")]
pub struct Args {
    /// A label, an IRI or OBO identifier, or a WordNet word or sense such as bank#2
    #[arg(required = true)]
    term: Vec<String>,
    /// The most neighbours to show of each kind
    #[arg(long, short = 'n', value_name = "N", default_value_t = 25)]
    limit: usize,
    /// Print one JSON object, with every neighbour
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    vocabularies: OntologyArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (vocabulary, term) = (args.vocabularies.open()?, args.term.join(" "));
    let description = vocabulary.ontology.describe(&term)?;
    if args.json {
        style::print_json(&description)?;
    } else {
        write(&mut style::stdout(), &description, args.limit)?;
    }
    Ok(vocabulary.outcome)
}

fn write(out: &mut impl Write, shown: &Description, limit: usize) -> io::Result<()> {
    for Definition { name, field, meaning, .. } in &shown.definitions {
        let scope = field.as_ref().map_or_else(String::new, |field| format!("{}: ", plain(field)));
        let meaning = match meaning {
            Meaning::Range(range) => format!("range {range}"),
            Meaning::Alternatives(text) | Meaning::Conditions(text) => format!("means {text}"),
        };
        writeln!(out, "{scope}{STRONG}{}{STRONG:#}  {}", plain(name), plain(&meaning))?;
    }
    for (place, concept) in shown.concepts.iter().enumerate() {
        if place > 0 {
            writeln!(out)?;
        }
        write_concept(out, concept, limit)?;
    }
    out.flush()
}

fn write_concept(out: &mut impl Write, concept: &Concept, limit: usize) -> io::Result<()> {
    let about = concept
        .identifier
        .or(concept.gloss)
        .map_or_else(String::new, |about| format!("  {FAINT}{}{FAINT:#}", plain(about)));
    writeln!(out, "{STRONG}{}{STRONG:#}{about}", plain(&concept.name))?;
    writeln!(out, "  {FAINT}labels{FAINT:#}      {}", plain(&concept.labels.join(", ")))?;
    let widths = concept.neighbours.iter().map(|neighbour| neighbour.name.chars().count());
    let width = widths.max().unwrap_or(0).min(WIDEST);
    for kind in concept.neighbours.chunk_by(|a, b| a.relation == b.relation) {
        let relation = format!("{:?}", kind[0].relation).to_lowercase();
        for Neighbour { name, degree, degrees, .. } in kind.iter().take(limit) {
            let Degrees { necessity, possibility } = degrees;
            let grades = format!("degree {degree:<4}  N {necessity:<4}  Π {possibility}");
            writeln!(out, "  {FAINT}{relation:<10}{FAINT:#}  {:<width$}  {grades}", plain(name))?;
        }
        if kind.len() > limit {
            writeln!(out, "  {FAINT}{relation:<10}  and {} more{FAINT:#}", kind.len() - limit)?;
        }
    }
    if concept.covers > 0 {
        writeln!(out, "  {FAINT}covers{FAINT:#}      {}", style::count(concept.covers, "concept"))?;
    }
    Ok(())
}
