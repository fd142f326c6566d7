//! `porul ontology similar`.

use std::io::Write;

use anyhow::bail;
use porul::ontology::facts::{Facts, SimilarIndividual, Weighting};
use porul::ontology::{Comparer, Ontology};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::Vocabularies;
use crate::cli::Outcome;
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
    vocabularies: Vocabularies,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let ontology = args.vocabularies.open()?;
    let files =
        if ontology.user_concepts().len() > 0 { args.vocabularies.files()? } else { Vec::new() };
    let facts = Facts::read(&ontology, &files)?;
    match &args.other {
        Some(other) => compare(&args, other, &ontology, &facts)?,
        None if facts.is_empty() => bail!(
            "there are no individuals; name an RDF file with --ontology, or give two words to compare"
        ),
        None => {
            let mut similar = facts.similar(&args.name, args.weighting)?;
            similar.truncate(args.limit);
            if args.json {
                style::print_json(
                    &json!({"name": args.name, "iri": facts.iri(&args.name)?, "similar": similar}),
                )?;
            } else {
                write_individuals(&mut style::stdout(), &similar)?;
            }
        }
    }
    Ok(Outcome::Done)
}

fn compare(args: &Args, other: &str, ontology: &Ontology, facts: &Facts) -> anyhow::Result<()> {
    let names = [args.name.as_str(), other];
    let Some(similarity) = Comparer::new(ontology).compare(names) else {
        let unknown = names[usize::from(!ontology.find(names[0]).is_empty())];
        let meant = ontology
            .nearest_label(unknown)
            .map_or_else(String::new, |meant| format!("; did you mean {meant:?}?"));
        bail!("neither WordNet nor the ontology has {unknown:?}{meant}");
    };
    let mut individuals = Vec::new();
    if names.iter().all(|name| facts.has_individual(name)) {
        let iri = facts.iri(other)?;
        individuals.extend(
            facts.similar(names[0], args.weighting)?.into_iter().find(|one| one.iri == iri),
        );
    }
    if args.json {
        return style::print_json(
            &json!({"wu_palmer": similarity.wu_palmer, "lin": similarity.lin, "individual": individuals.first()}),
        );
    }
    let mut out = style::stdout();
    for (measure, closest) in [("Wu-Palmer", &similarity.wu_palmer), ("Lin", &similarity.lin)] {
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
    if !individuals.is_empty() {
        writeln!(out)?;
        write_individuals(&mut out, &individuals)?;
    }
    Ok(out.flush()?)
}

fn write_individuals(out: &mut impl Write, similar: &[SimilarIndividual]) -> std::io::Result<()> {
    let Some(width) = similar.iter().map(|one| plain(&one.name).width()).max() else {
        eprintln!("No other individual has anything in common with it.");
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
