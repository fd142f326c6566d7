//! What indexing tells the user: a bar, each problem as it is met, and the summary.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
use porul::index::{Collision, Summary, Writer};
use porul::source::{self, Event, Reader, Record, shown};
use serde_json::{Value, json};

use super::Outcome;
use super::style::{self, FAINT, STRONG, count, listed, plain, say, shortened};

/// How many records `--dry-run` shows, and how many characters of each value.
const SHOWN_RECORDS: u64 = 5;
const SHOWN_CHARS: usize = 200;
/// Notes and passed-over files beyond this many are only counted; `--json` lists the files.
const SHOWN_NOTES: usize = 10;

/// Tells the user what happens as it happens, and keeps count.
pub struct Progress {
    bar: ProgressBar,
    reading: source::Progress,
    show_records: bool,
    records: u64,
    failed: usize,
    notes: usize,
    failures: Vec<String>,
    skipped: Vec<String>,
}

impl Progress {
    pub fn new(reader: &Reader, show_records: bool) -> anyhow::Result<Self> {
        let reading = reader.progress();
        let template = match reading.total_bytes() {
            0 => "{spinner} {decimal_bytes} read",
            _ => "{wide_bar} {percent:>3}% of {decimal_total_bytes}, {eta} left",
        };
        let bar = ProgressBar::new(reading.total_bytes())
            .with_style(ProgressStyle::with_template(template)?);
        let (failures, skipped) = Default::default();
        Ok(Self { bar, reading, show_records, records: 0, failed: 0, notes: 0, failures, skipped })
    }

    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    /// Indexes all that the reader gives, and commits it unless [`conclude`](Self::conclude) fails.
    pub fn write(
        &mut self,
        reader: Reader,
        mut writer: Writer,
        strict: bool,
    ) -> anyhow::Result<Summary> {
        writer.read(reader, |event| self.event(event))?;
        self.conclude(writer.summary(), strict)?;
        let summary = writer.commit()?;
        self.bar.finish_and_clear();
        Ok(summary)
    }

    pub fn outcome(&self) -> Outcome {
        if self.failed == 0 { Outcome::Done } else { Outcome::Partial }
    }

    fn say(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| say(message));
    }

    pub fn event(&mut self, event: &Event) {
        self.bar.set_position(self.reading.bytes_read());
        match event {
            Event::Record(record) => {
                self.records += 1;
                if self.show_records && self.records <= SHOWN_RECORDS {
                    // The summary still matters if no one reads the sample.
                    self.bar.suspend(|| show(record)).ok();
                }
            }
            Event::Failed(problem) => {
                self.say(problem);
                self.failures.push(problem.to_string());
            }
            Event::Note(note) => {
                self.notes += 1;
                if self.notes <= SHOWN_NOTES {
                    self.say(format_args!("note: {note}"));
                }
            }
            Event::Skipped(path) => self.skipped.push(shown(&path.to_string_lossy(), None)),
            Event::Empty(_) => {}
        }
    }

    /// Says what is known only at the end of the input, and fails if nothing should be committed.
    pub fn conclude(&mut self, summary: &Summary, strict: bool) -> anyhow::Result<()> {
        summary.bad_rows.iter().chain(&summary.notes).for_each(|message| self.say(message));
        summary.collisions.iter().for_each(|collision| self.say(describe(collision)));
        if self.notes > SHOWN_NOTES {
            self.say(format_args!("note: and {}", count(self.notes - SHOWN_NOTES, "more note")));
        }
        if !self.skipped.is_empty() {
            let names = listed(&self.skipped, SHOWN_NOTES);
            self.say(format_args!("note: skipped, of unknown type: {names}"));
        }
        if summary.spared > 0 {
            let spared = count(summary.spared as usize, "older document");
            self.say(format_args!(
                "note: kept {spared} from input that is empty or was not read in full"
            ));
        }
        self.failed = self.failures.len() + summary.collisions.len() + summary.bad_rows.len();
        let is_fruitless = !self.failures.is_empty() && self.records + summary.removed == 0;
        anyhow::ensure!(!is_fruitless, "no document could be read; the index is unchanged");
        anyhow::ensure!(
            !strict || self.failed == 0,
            "{} failed; with --strict the index is unchanged",
            self.failed
        );
        Ok(())
    }

    pub fn counts(&self, summary: &Summary) -> String {
        let Summary { added, replaced, unchanged, empty, removed, .. } = summary;
        let mut counts = format!(
            "{added} added, {replaced} replaced, {unchanged} unchanged, {empty} empty, {} failed",
            self.failed
        );
        if *removed > 0 {
            counts += &format!(", {removed} removed");
        }
        if !self.skipped.is_empty() {
            counts += &format!(", {} of unknown type skipped", count(self.skipped.len(), "file"));
        }
        counts
    }

    pub fn json(&self, summary: &Summary) -> Value {
        let mut json = json!(summary);
        json["failed"] = self.failed.into();
        json["failures"] = json!(self.failures);
        json["skipped"] = json!(self.skipped);
        json
    }
}

fn describe(Collision { id, kept, left_out, same_source }: &Collision) -> String {
    let cure = match same_source {
        true => "--replace keeps the last, --id-field names another field",
        false => "--replace overwrites it, --id-prefix keeps both",
    };
    format!(
        "{left_out}: left out, because a different document from {kept} has the id {id:?}; {cure}"
    )
}

fn show(Record { document, source, line, has_own_id, .. }: &Record) -> io::Result<()> {
    let short = |text: &str| shortened(text, SHOWN_CHARS);
    let mut out = style::stdout();
    writeln!(out, "{STRONG}{}{STRONG:#}", shown(source, *line))?;
    let remark = match (has_own_id, line) {
        (false, Some(_)) => " (none found; --id-field names one)",
        _ => "",
    };
    writeln!(out, "  id     {}{FAINT}{remark}{FAINT:#}", plain(&document.id))?;
    writeln!(out, "  title  {}\n  text   {}", short(&document.title), short(&document.text))?;
    for (name, value) in &document.fields {
        writeln!(out, "  field  {} = {}", short(name), short(&value.to_string()))?;
    }
    writeln!(out)?;
    out.flush()
}
