//! `porul ontology refine`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use porul::ontology::Ontology;
use porul::refine::{self, Branch, Context, Link, Refinement, Subtree};
use porul::source::NamedFile;
use serde_json::json;

use crate::cli::Outcome;
use crate::cli::flags::{OntologyArgs, Vocabulary};
use crate::cli::style::{self, FAINT, RELATED, STRONG, count, listed, plain, say};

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
    vocabularies: OntologyArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let outputs = [&args.output, &args.draw, &args.save_properties];
    if let Some(taken) = outputs.into_iter().flatten().find(|path| path.exists()) {
        bail!("{} exists, and is never overwritten; name a new file", taken.display());
    }
    let Vocabulary { mut ontology, mut files, outcome } = args.vocabularies.open()?;
    let properties = match &args.properties {
        Some(path) => Context::read(&NamedFile::read(path)?)?,
        None => mine(&args)?,
    };
    // Without a vocabulary, the table's own rows are the classes.
    let is_sense = ontology.numbered_sense(&args.class).is_some();
    if files.is_empty() && args.properties.is_some() && !is_sense {
        files.push(refine::hierarchy_of(&args.class, &properties));
        (ontology, _) = Ontology::read(&files)?;
    }
    let refinement = Subtree::under(&ontology, &args.class)?.refine(&properties)?;
    if !refinement.strangers.is_empty() {
        let (class, strangers) = (&args.class, listed(&refinement.strangers, NAMES_SHOWN));
        say(format_args!("note: left out, as they are not below {class:?}: {strangers}"));
    }

    save(&args, &refinement, &files, &properties)?;
    if args.json {
        print_json(&refinement)?;
    } else {
        write_preview(&mut style::stdout(), &refinement)?;
        if args.output.is_none() && !refinement.new_classes().is_empty() {
            say("This was a preview. Add --output FILE to write the refined ontology.");
        }
    }
    Ok(outcome)
}

fn save(
    args: &Args,
    refinement: &Refinement,
    files: &[NamedFile],
    properties: &Context,
) -> anyhow::Result<()> {
    if let Some(path) = &args.output {
        let rewritten = refinement.rewrite(files, &path.to_string_lossy())?;
        create(path, &rewritten.bytes)?;
        if !rewritten.still_needed.is_empty() {
            let names = listed(&rewritten.still_needed, NAMES_SHOWN);
            say(format_args!("note: name these with --ontology beside it: {names}"));
        }
    }
    if let Some(path) = &args.draw {
        create(path, refinement.to_svg().as_bytes())?;
    }
    if let Some(path) = &args.save_properties {
        create(path, properties.to_csv().as_bytes())?;
    }
    Ok(())
}

fn mine(args: &Args) -> anyhow::Result<Context> {
    let index = args.vocabularies.index.open();
    let index = index.context("without --properties, actions are mined from the index")?;
    let subtree = Subtree::under(index.ontology(), &args.class)
        .context("actions are mined with the ontology of the index")?;
    let mined = subtree.mine(&index, &args.actions)?;
    if mined.actions.is_empty() {
        bail!(
            "no two documents apply the same action to a class below {:?}; give a table with --properties",
            args.class
        );
    }
    let counted = mined.actions.iter().map(|(action, classes)| format!("{action} {classes}"));
    let counted = listed(&Vec::from_iter(counted), NAMES_SHOWN);
    say(format_args!("Actions found, with the number of classes that undergo each: {counted}"));
    if args.actions.is_empty() {
        let used = mined.properties.attributes.len();
        say(format_args!("The first {used} are used; choose others with --actions."));
    }
    Ok(mined.properties)
}

fn create(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = std::fs::File::create_new(path).and_then(|mut file| file.write_all(bytes));
    written.with_context(|| format!("{}: cannot be written", path.display()))?;
    say(format_args!("Wrote {}.", path.display()));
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
