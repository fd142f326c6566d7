//! `porul lookup`.

use std::io::{self, Write};

use porul::annotate::{self, Meaning};

use super::Outcome;
use super::flags::VocabularyArgs;
use super::style::{self, FAINT, RELATED, STRONG, listed, plain, say};

/// How many concepts of one relation are shown without `--all`.
const SHOWN: usize = 6;

/// Shows a word's senses, with their glosses, relations and translations
#[derive(clap::Args)]
#[command(after_help = "Examples:
  porul lookup bank
  porul lookup birds of prey
  porul lookup 'bank#2' --all
  porul lookup ஆறு")]
pub struct Args {
    /// A word or phrase in any inflection, one sense such as bank#2, or a sense key
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// List every related concept, not just the first few
    #[arg(long)]
    all: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    vocabulary: VocabularyArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (ontology, translations, outcome) = args.vocabulary.open()?;
    let found = annotate::lookup(&args.words.join(" "), &ontology, &translations);
    if found.senses.is_empty() && found.word_list.is_empty() {
        let hint = found.suggestion.as_ref().map(|lemma| format!("; did you mean \"{lemma}\"?"));
        say(format_args!("\"{}\" is not in the lexicon{}", found.word, hint.unwrap_or_default()));
    }
    if args.json {
        style::print_json(&found)?;
        return Ok(outcome);
    }
    let mut out = style::stdout();
    for meaning in &found.senses {
        write_meaning(&mut out, meaning, if args.all { usize::MAX } else { SHOWN })?;
    }
    if !found.word_list.is_empty() {
        writeln!(
            out,
            "{FAINT}in your word lists:{FAINT:#} {}",
            plain(&found.word_list.join(", "))
        )?;
    }
    out.flush()?;
    Ok(outcome)
}

fn write_meaning(out: &mut impl Write, meaning: &Meaning, shown: usize) -> io::Result<()> {
    let (name, words) = (plain(&meaning.name), plain(&meaning.words.join(", ")));
    let share = meaning.prior.map(|prior| format!("{:.0}%", 100.0 * prior));
    let facts = [
        meaning.pos.or(Some("your vocabulary")),
        share.as_deref(),
        meaning.sense.as_deref(),
        meaning.pos.and(Some(&meaning.concept)),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
    writeln!(
        out,
        "{RELATED}{name}{RELATED:#}  {STRONG}{words}{STRONG:#}  {FAINT}({facts}){FAINT:#}"
    )?;
    if let Some(definition) = meaning.definition {
        writeln!(out, "    {definition}")?;
    }
    for example in meaning.examples.iter().take(shown.div_ceil(SHOWN)) {
        writeln!(out, "    \"{example}\"")?;
    }
    let lists = meaning.relations.iter().map(|related| (&*related.relation, &related.concepts));
    for (relation, concepts) in
        lists.chain([("translations", &meaning.translations)]).filter(|(_, list)| !list.is_empty())
    {
        writeln!(out, "    {FAINT}{relation}:{FAINT:#} {}", listed(concepts, shown))?;
    }
    writeln!(out)
}
