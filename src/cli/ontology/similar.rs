//! `porul ontology similar`.

use std::io::Write;

use porul::ontology::facts::{Facts, SimilarIndividual, Weighting};
use porul::ontology::{Comparer, Similarity};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::cli::Outcome;
use crate::cli::flags::{OntologyArgs, Vocabulary};
use crate::cli::style::{self, FAINT, plain};

/// Ranks the individuals most like one of them, or compares two words or classes
#[derive(clap::Args)]
#[command(after_help = "\
Individuals, their classes and their facts come from your RDF files.

Examples:
  porul ontology similar Sweden --ontology countries.ttl
  porul ontology similar car bicycle")]
pub struct Args {
    /// An individual, by its name or IRI; with OTHER, any word, sense or class
    name: String,
    /// Compare the two by Wu-Palmer and Lin similarity
    other: Option<String>,
    /// The most individuals to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
    /// How to weigh the classes, properties and values of individuals
    #[arg(long, default_value = "balanced", ignore_case = true)]
    weighting: Weighting,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    vocabularies: OntologyArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let vocabulary = args.vocabularies.open()?;
    match &args.other {
        Some(other) => compare(&args, [&args.name, other], &vocabulary)?,
        None => rank(&args, &Facts::read(&vocabulary.ontology, &vocabulary.files)?)?,
    }
    Ok(vocabulary.outcome)
}

fn rank(args: &Args, facts: &Facts) -> anyhow::Result<()> {
    anyhow::ensure!(
        !facts.is_empty(),
        "there are no individuals; name an RDF file with --ontology, or give two words to compare"
    );
    let mut similar = facts.similar(&args.name, args.weighting)?;
    similar.truncate(args.limit);
    if args.json {
        let iri = facts.iri(&args.name)?;
        return style::print_json(&json!({"name": args.name, "iri": iri, "similar": similar}));
    }
    Ok(write_individuals(&mut style::stdout(), &similar)?)
}

fn compare(args: &Args, names: [&str; 2], vocabulary: &Vocabulary) -> anyhow::Result<()> {
    let Vocabulary { ontology, files, .. } = vocabulary;
    let Similarity { wu_palmer, lin } = Comparer::new(ontology).compare(names)?;
    // Reading the facts is slow, and WordNet's words have none.
    let individual = match names.iter().all(|name| ontology.defines(name)) {
        true => Facts::read(ontology, files)?.compare(names, args.weighting)?,
        false => None,
    };
    if args.json {
        let json = json!({"wu_palmer": wu_palmer, "lin": lin, "individual": individual});
        return style::print_json(&json);
    }
    let mut out = style::stdout();
    for (measure, closest) in [("Wu-Palmer", wu_palmer), ("Lin", lin)] {
        let [a, b] = closest.senses.each_ref().map(|sense| plain(sense));
        let common = closest
            .common
            .as_deref()
            .map_or("share no class".into(), |class| format!("meet at {}", plain(class)));
        writeln!(
            out,
            "{measure:<10} {:.3}  {FAINT}{a} and {b} {common}{FAINT:#}",
            closest.similarity
        )?;
    }
    if let Some(individual) = individual {
        writeln!(out)?;
        write_individuals(&mut out, &[individual])?;
    }
    Ok(out.flush()?)
}

fn write_individuals(out: &mut impl Write, similar: &[SimilarIndividual]) -> std::io::Result<()> {
    let Some(width) = similar.iter().map(|one| plain(&one.name).width()).max() else {
        style::say("No other individual has anything in common with it.");
        return Ok(());
    };
    writeln!(
        out,
        "{FAINT}{}  similarity  inheritance  properties  values{FAINT:#}",
        " ".repeat(width + 4)
    )?;
    for (rank, SimilarIndividual { name, similarity, parts, .. }) in (1..).zip(similar) {
        let name = plain(name);
        let padding = " ".repeat(width - name.width());
        writeln!(
            out,
            "{rank:>2}. {name}{padding}  {similarity:>10.3}  {:>11.3}  {:>10.3}  {:>6.3}",
            parts.inheritance, parts.properties, parts.values
        )?;
    }
    out.flush()
}
