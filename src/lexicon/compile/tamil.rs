//! The Tamil tables of the Extended Open Multilingual Wordnet, kept apart as their licences differ.

use super::{Error, Workspace, read};
use crate::lexicon::translations::Builder;

/// Countries, languages and calendar words from Unicode's CLDR.
pub fn cldr(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    compile(workspace, "cldr/wn-cldr-tam.tab")
}

/// Everyday words from Wiktionary.
pub fn wiktionary(workspace: &Workspace) -> Result<Vec<u8>, Error> {
    compile(workspace, "wikt/wn-wikt-tam.tab")
}

fn compile(workspace: &Workspace, file: &str) -> Result<Vec<u8>, Error> {
    let path = workspace.corpora.join("extended_omw").join(file);
    let text = read(&path)?;
    // Without its full stop an abbreviation is another word: ஆக. is August, and ஆக is "to become".
    let rows: Vec<&str> = text.lines().filter(|row| !row.ends_with('.')).collect();
    let mut builder = Builder::new(workspace.lexicon()?);
    let added = builder.read(file, &rows.join("\n"));
    added.map_err(|error| Error::malformed(&path, &error.to_string()))?;
    Ok(builder.finish().0)
}
