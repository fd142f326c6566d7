//! `porul ontology refine`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use porul::ontology::Ontology;
use porul::refine::{self, Branch, Context, Link, Refinement, Subtree};
use serde_json::json;

use super::Vocabularies;
use crate::cli::Outcome;
use crate::cli::flags::read_context;
use crate::cli::style::{self, FAINT, RELATED, STRONG, count, plain};

const NAMES_SHOWN: usize = 20;
/// Deeper lines of an outline are not indented further.
const MOST_INDENTS: usize = 40;

/// Inserts classes that group those below CLASS by their properties, so that --relax widens less
#[derive(clap::Args)]
#[command(after_help = "\
Without --output it only shows the change. No file is ever overwritten.

Examples:
  porul ontology refine 'fresh cheese' --ontology food.csv --properties actions.csv
  porul ontology refine cheese --actions slice,grate,melt --output refined.csv --draw cheese.svg")]
pub struct Args {
    /// The class whose subtree is refined
    class: String,
    /// What each class is or can undergo: a Burmeister .cxt file, a cross table, or rows such as
    /// `mozzarella, slice, grate`
    #[arg(long, value_name = "FILE")]
    properties: Option<PathBuf>,
    /// Mine the indexed documents for these verbs instead [default: the commonest]
    #[arg(long, value_name = "VERBS", value_delimiter = ',', conflicts_with = "properties")]
    actions: Vec<String>,
    /// Write the refined ontology to this new file, for `porul index --ontology`
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the hierarchy before and after in this new SVG file
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    /// Write the properties to this new CSV file, to edit or for `porul search --actions`
    #[arg(long, value_name = "FILE")]
    save_properties: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    vocabularies: Vocabularies,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(taken) = [&args.output, &args.draw, &args.save_properties]
        .into_iter()
        .flatten()
        .find(|path| path.exists())
    {
        bail!("{} exists, and is never overwritten; name a new file", taken.display());
    }
    let mut ontology = args.vocabularies.open()?;
    let mut files =
        if ontology.user_concepts().len() > 0 { args.vocabularies.files()? } else { Vec::new() };
    let properties = match &args.properties {
        Some(path) => read_context(path)?,
        None => mine(&args)?,
    };
    // Without a vocabulary, the table's own rows are the classes.
    if files.is_empty()
        && args.properties.is_some()
        && ontology.numbered_sense(&args.class).is_none()
    {
        let (name, table) = ("hierarchy.csv", refine::hierarchy_of(&args.class, &properties));
        ontology = Ontology::open(Ontology::compile(&[(name, table.as_bytes())])?.0.into())?;
        files.push((name.into(), table.into()));
    }
    let refinement = Subtree::under(&ontology, &args.class)?.refine(&properties)?;
    if !refinement.strangers.is_empty() {
        eprintln!(
            "note: left out, as they are not below {:?}: {}",
            args.class,
            listed(refinement.strangers.iter().cloned())
        );
    }

    let rewritten = args
        .output
        .as_ref()
        .map(|path| refinement.rewrite(&files, &path.to_string_lossy()))
        .transpose()?;
    if let Some((path, rewritten)) = args.output.as_ref().zip(rewritten) {
        create(path, &rewritten.bytes)?;
        if !rewritten.still_needed.is_empty() {
            eprintln!(
                "note: name these with --ontology beside it: {}",
                listed(rewritten.still_needed.into_iter())
            );
        }
    }
    args.draw.iter().try_for_each(|path| create(path, refinement.to_svg().as_bytes()))?;
    args.save_properties
        .iter()
        .try_for_each(|path| create(path, properties.to_csv().as_bytes()))?;
    if args.json {
        print_json(&refinement)?;
    } else {
        write_preview(&mut style::stdout(), &refinement)?;
    }
    if args.output.is_none() && !args.json && !refinement.new_classes().is_empty() {
        eprintln!("This was a preview. Add --output FILE to write the refined ontology.");
    }
    Ok(Outcome::Done)
}

fn mine(args: &Args) -> anyhow::Result<Context> {
    let index = args
        .vocabularies
        .index
        .open()
        .context("without --properties, actions are mined from the index")?;
    let subtree = Subtree::under(index.ontology(), &args.class)
        .context("actions are mined with the ontology of the index")?;
    let mined = subtree.mine(&index, &args.actions)?;
    if mined.actions.is_empty() {
        bail!(
            "no two documents apply the same action to a class below {:?}; give a table with --properties",
            args.class
        );
    }
    eprintln!(
        "Actions found, with the number of classes that undergo each: {}",
        listed(mined.actions.iter().map(|(action, classes)| format!("{action} {classes}")))
    );
    if args.actions.is_empty() {
        eprintln!(
            "The first {} are used; choose others with --actions.",
            mined.properties.attributes.len()
        );
    }
    Ok(mined.properties)
}

fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = if names.len() > NAMES_SHOWN { ", ..." } else { "" };
    plain(&names.take(NAMES_SHOWN).collect::<Vec<_>>().join(", ")) + more
}

fn create(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = std::fs::File::create_new(path).and_then(|mut file| file.write_all(bytes));
    written.with_context(|| format!("{}: cannot be written", path.display()))?;
    eprintln!("Wrote {}.", path.display());
    Ok(())
}

fn print_json(refinement: &Refinement) -> anyhow::Result<()> {
    let named = |links: &[Link]| {
        links
            .iter()
            .map(|&(child, parent)| [child, parent].map(|place| &refinement.names[place]))
            .collect::<Vec<_>>()
    };
    style::print_json(&json!({
        "class": refinement.names[0],
        "concept_count": refinement.lattice.concepts.len(),
        "cover_edges": refinement.lattice.covers.len(),
        "new_classes": refinement.new_classes(),
        "before": named(refinement.before()),
        "after": named(&refinement.after),
    }))
}

fn write_preview(out: &mut impl Write, refinement: &Refinement) -> io::Result<()> {
    for (heading, links) in [("Before", refinement.before()), ("After", &refinement.after)] {
        writeln!(out, "{STRONG}{heading}{STRONG:#}")?;
        for Branch { class, depth, is_repeat } in refine::outline(&refinement.names, links) {
            let (indent, name) =
                ("  ".repeat(depth.min(MOST_INDENTS) + 1), plain(&refinement.names[class]));
            match (is_repeat, refinement.is_new(class)) {
                (true, _) => writeln!(out, "{indent}{name} {FAINT}(also above){FAINT:#}")?,
                (_, true) => writeln!(out, "{indent}{RELATED}{name}{RELATED:#} (new)")?,
                _ => writeln!(out, "{indent}{name}")?,
            }
        }
        writeln!(out)?;
    }
    let (lattice, new) = (&refinement.lattice, refinement.new_classes().len());
    let verdict = if new == 1 { "1 class is new".into() } else { format!("{new} classes are new") };
    writeln!(
        out,
        "The lattice has {} and {}; {verdict}.",
        count(lattice.concepts.len(), "concept"),
        count(lattice.covers.len(), "cover edge")
    )?;
    out.flush()
}
