//! `porul annotate`.

mod keys;
mod table;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use porul::annotate::{Annotator, Describer, Token, Wsd};
use porul::source::{self, Document, Event, Format, Options};

use super::flags::{SourceArgs, VocabularyArgs};
use super::style::{self, say};
use super::{Outcome, Usage};

/// Shows the phrases of a text, the sense of each word, and what decided it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  porul annotate 'The bank raised its interest rates'
  porul annotate articles.jsonl --json
  porul annotate --keys ALL.data.xml --gold ALL.gold.key.txt")]
pub struct Args {
    /// Files, folders, or the text itself in quotes [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print one JSON object for each document
    #[arg(long)]
    json: bool,
    /// With --json, add each word's gloss and evidence
    #[arg(long)]
    explain: bool,
    /// How to choose senses
    #[arg(long, default_value = "learned", ignore_case = true)]
    wsd: Wsd,
    /// Read Senseval/SemEval all-words XML, and print each instance's id and sense key
    #[arg(long, requires = "inputs")]
    keys: bool,
    /// With --keys, print precision, recall and F1 against these right answers instead
    #[arg(long, value_name = "FILE", requires = "keys")]
    gold: Option<PathBuf>,
    #[command(flatten)]
    vocabulary: VocabularyArgs,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let (ontology, translations, mut outcome) = args.vocabulary.open()?;
    let mut annotator = Annotator::new(&ontology, &translations, args.wsd);
    if args.keys {
        keys::run(&args, &mut annotator)?;
        return Ok(outcome);
    }
    let mut describer = Describer::new(annotator);
    // JSON has no styles to strip.
    let mut out: BufWriter<Box<dyn Write>> = BufWriter::with_capacity(
        1 << 16,
        match args.json {
            true => Box::new(io::stdout().lock()),
            false => Box::new(style::stdout()),
        },
    );
    let mut show = |Document { id, title, text, .. }: &Document| {
        let tokens = describer.tokens(title, text, args.explain || !args.json);
        if args.json {
            write_json(&mut out, id, tokens)
        } else {
            table::write(&mut out, id, tokens)
        }
    };
    if let Some(text) = typed_text(&args.inputs) {
        show(&Document { text, ..Document::default() })?;
    } else {
        for event in read(&args)? {
            match event {
                Event::Record(record) => show(&record.document)?,
                Event::Failed(problem) => outcome = Outcome::leaving_out([problem]),
                Event::Note(note) => say(note),
                Event::Skipped(_) | Event::Empty(_) => {}
            }
        }
    }
    out.flush()?;
    Ok(outcome)
}

fn write_json<'a>(
    out: &mut impl Write,
    id: &str,
    tokens: impl Iterator<Item = Token<'a>>,
) -> io::Result<()> {
    write!(out, r#"{{"id":{},"tokens":["#, serde_json::to_string(id)?)?;
    for (nth, token) in tokens.enumerate() {
        out.write_all(if nth == 0 { b"" } else { b"," })?;
        serde_json::to_writer(&mut *out, &token)?;
    }
    writeln!(out, "]}}")
}

/// The arguments as a text, unless any is a file or is plainly meant to be one.
fn typed_text(inputs: &[PathBuf]) -> Option<String> {
    let is_path = |input: &Path| {
        let name = input.to_string_lossy();
        let is_extension = |end: &str| {
            (1..=6).contains(&end.len()) && end.chars().all(|c| c.is_ascii_alphabetic())
        };
        input.exists()
            || name == "-"
            || name.contains(std::path::is_separator) && !name.contains(' ')
            || name
                .rsplit_once('.')
                .is_some_and(|(_, end)| is_extension(end) && name.split(' ').count() < 4)
    };
    let words: Vec<_> = inputs.iter().map(|input| input.to_string_lossy()).collect();
    (!inputs.is_empty() && !inputs.iter().any(|input| is_path(input))).then(|| words.join(" "))
}

fn read(args: &Args) -> anyhow::Result<source::Reader> {
    let mut inputs = args.inputs.clone();
    if inputs.is_empty() {
        if io::stdin().is_terminal() {
            bail!(Usage("give a text or a file, as in: porul annotate 'a river bank'".into()));
        }
        inputs.push("-".into());
    }
    Ok(source::read(&inputs, &Options { fallback: Some(Format::Text), ..args.source.options() })?)
}
