//! `porul annotate --keys`.

use std::io::Write;

use porul::annotate::Annotator;
use porul::annotate::all_words::{Corpus, Gold, Score};
use porul::lexicon::Pos;
use serde_json::json;

use super::Args;
use crate::cli::Usage;
use crate::cli::style::{self, STRONG, plain};

pub fn run(args: &Args, annotator: &mut Annotator) -> anyhow::Result<()> {
    let [path] = &args.inputs[..] else {
        return Err(Usage("--keys reads one XML file".into()).into());
    };
    let corpus = Corpus::read(path)?;
    let gold = args.gold.as_ref().map(|path| Gold::read(path, &corpus)).transpose()?;
    let answers = corpus.answer(annotator);
    let mut out = style::stdout();
    let Some(gold) = gold else {
        for answer in answers {
            let (id, key) = (answer.id, answer.sense.key());
            match args.json {
                true => writeln!(
                    out,
                    "{}",
                    json!({"id": id, "sense": key, "probability": answer.probability})
                )?,
                false => writeln!(out, "{} {key}", plain(&id))?,
            }
        }
        return Ok(out.flush()?);
    };
    let groups = Pos::ALL.map(Some).into_iter().chain([None]);
    let scores = groups.map(|pos| (pos.map_or("all", Pos::name), gold.score(&answers, pos)));
    let scores = scores.filter(|(_, score)| score.instances > 0);
    if args.json {
        return style::print_json(&serde_json::Map::from_iter(
            scores.map(|(name, score)| (name.into(), json!(score))),
        ));
    }
    writeln!(
        out,
        "{STRONG}           instances  answered  precision  recall     F1  calibration error{STRONG:#}"
    )?;
    for (name, Score { instances, answered, precision, recall, f1, calibration_error }) in scores {
        let [precision, recall, f1] = [precision, recall, f1].map(|share| 100.0 * share);
        writeln!(
            out,
            "{name:9} {instances:10} {answered:9} {precision:10.1} {recall:7.1} {f1:6.1} {calibration_error:18.3}"
        )?;
    }
    Ok(out.flush()?)
}
