//! `porul ontology show`.

use std::io::{self, Write};

use anyhow::bail;
use porul::lexicon::Lexicon;
use porul::ontology::{ConceptId, Definition, Degree, Degrees, Meaning, Ontology, Relation};
use serde::Serialize;

use super::Vocabularies;
use crate::cli::Outcome;
use crate::cli::style::{self, FAINT, STRONG, plain};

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
    vocabularies: Vocabularies,
}

#[derive(Serialize)]
struct Shown<'a> {
    term: &'a str,
    concepts: Vec<Concept<'a>>,
    definitions: Vec<Definition>,
}

#[derive(Serialize)]
struct Concept<'a> {
    name: String,
    identifier: Option<&'a str>,
    gloss: Option<&'a str>,
    labels: Vec<&'a str>,
    /// How many other concepts are kinds of it, however far down.
    covers: usize,
    neighbours: Vec<Neighbour>,
}

#[derive(Serialize)]
struct Neighbour {
    relation: Relation,
    name: String,
    /// The edge's own.
    degree: Degree,
    #[serde(flatten)]
    degrees: Degrees,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (ontology, term) = (args.vocabularies.open()?, args.term.join(" "));
    let mut definitions = ontology.definitions();
    definitions.retain(|definition| definition.is_of(&term));
    let mut concepts = ontology.find(&term);
    concepts.retain(|concept| definitions.is_empty() || concept.synset().is_none());
    if concepts.is_empty() && definitions.is_empty() {
        let cure = ontology
            .nearest_label(&term)
            .map_or_else(String::new, |meant| format!("; did you mean {meant:?}?"));
        bail!("{term:?} is not in the ontology or in WordNet{cure}");
    }
    let shown = Shown {
        term: &term,
        concepts: concepts.iter().map(|&concept| describe(&ontology, concept)).collect(),
        definitions,
    };
    if args.json {
        style::print_json(&shown)?;
    } else {
        write(&mut style::stdout(), &shown, args.limit)?;
    }
    Ok(Outcome::Done)
}

fn describe(ontology: &Ontology, concept: ConceptId) -> Concept<'_> {
    let name = |concept| {
        let label = ontology.label(concept);
        ontology.sense_name(label, concept).unwrap_or_else(|| label.into())
    };
    let row = ontology.row(concept);
    let neighbour = |edge: porul::ontology::Edge| Neighbour {
        relation: edge.relation,
        name: name(edge.target),
        degree: edge.degree,
        degrees: row.get(edge.target),
    };
    let mut neighbours: Vec<_> = ontology.edges(concept).map(neighbour).collect();
    neighbours
        .sort_by(|a, b| (a.relation, b.degree, &a.name).cmp(&(b.relation, a.degree, &b.name)));
    Concept {
        name: name(concept),
        identifier: ontology.identifier(concept),
        gloss: concept.synset().map(|synset| Lexicon::embedded().synset(synset).definition()),
        labels: ontology.labels(concept).collect(),
        covers: row.iter().filter(|(_, degrees)| degrees.is_certain()).count() - 1,
        neighbours,
    }
}

fn write(out: &mut impl Write, shown: &Shown, limit: usize) -> io::Result<()> {
    for Definition { name, field, meaning, .. } in &shown.definitions {
        let scope = field.as_ref().map_or_else(String::new, |field| format!("{}: ", plain(field)));
        match meaning {
            Meaning::Range(range) => {
                writeln!(out, "{scope}{STRONG}{}{STRONG:#}  range {range}", plain(name))?
            }
            Meaning::Alternatives(text) | Meaning::Conditions(text) => {
                writeln!(out, "{scope}{STRONG}{}{STRONG:#}  means {}", plain(name), plain(text))?
            }
        }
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
    let width = concept
        .neighbours
        .iter()
        .map(|neighbour| neighbour.name.chars().count())
        .max()
        .unwrap_or(0)
        .min(40);
    for kind in concept.neighbours.chunk_by(|a, b| a.relation == b.relation) {
        let relation = format!("{:?}", kind[0].relation).to_lowercase();
        for Neighbour { name, degree, degrees: Degrees { necessity, possibility }, .. } in
            kind.iter().take(limit)
        {
            writeln!(
                out,
                "  {FAINT}{relation:<10}{FAINT:#}  {:<width$}  degree {degree:<4}  N {necessity:<4}  Π {possibility}",
                plain(name)
            )?;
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
