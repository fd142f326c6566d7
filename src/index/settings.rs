//! How documents are analysed, and how the user's files for that are kept in the index.

use std::fs;
use std::path::PathBuf;

use super::commit::{Compiled, Manifest, UserFile};
use super::folder::Folder;
use super::{Error, Result, Summary};
use crate::annotate::Wsd;
use crate::lexicon::Translations;
use crate::ontology::Ontology;
use crate::themes::Clouds;

/// How documents are analysed. What is left unset stays as the index has it.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Ontology files; they replace the index's.
    pub ontologies: Vec<PathBuf>,
    /// Lexicon files; they replace the index's.
    pub lexicons: Vec<PathBuf>,
    /// A table of theme clouds, used in place of learned ones.
    pub themes: Option<PathBuf>,
    /// How senses are chosen.
    pub wsd: Option<Wsd>,
    /// The number of threads; 0 for one a core, up to 12.
    pub threads: usize,
}

/// The kinds of the user's own files that an index keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum UserFiles {
    /// Those given with --ontology
    #[value(alias = "ontology")]
    Ontologies,
    /// Those given with --lexicon
    #[value(alias = "lexicon")]
    Lexicons,
    /// The one given with --themes
    Themes,
}

/// The names and contents of some of the user's files.
type Contents = Vec<(String, Vec<u8>)>;

impl Settings {
    /// Puts these settings into a manifest. Where they name no files, `stored` may: its files are
    /// compiled again.
    pub(super) fn apply(
        &self,
        manifest: &mut Manifest,
        stored: impl Fn(UserFiles) -> Vec<UserFile>,
        folder: &Folder,
        summary: &mut Summary,
    ) -> Result<()> {
        let contents = |paths: &[PathBuf], kind| -> Result<Contents> {
            let read_stored =
                |file: UserFile| Ok((file.name, folder.attachment(&file.attachment)?.to_vec()));
            let read = |path: &PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                Ok((name, fs::read(path).map_err(Error::at(path))?))
            };
            match paths {
                [] => stored(kind).into_iter().map(read_stored).collect(),
                _ => paths.iter().map(read).collect(),
            }
        };
        manifest.wsd = self.wsd.unwrap_or(manifest.wsd);
        if let files @ [_, ..] = &contents(&self.ontologies, UserFiles::Ontologies)?[..] {
            let (tables, report) = Ontology::compile(&borrowed(files))?;
            summary.bad_rows.extend(report.problems().map(ToString::to_string));
            manifest.ontology = Some(attach_compiled(folder, files, &tables)?);
        }
        if let files @ [_, ..] = &contents(&self.lexicons, UserFiles::Lexicons)?[..] {
            let (tables, report) = Translations::compile(&borrowed(files))?;
            summary.bad_rows.extend(report.bad_rows);
            summary.notes.extend(report.notes);
            manifest.translations = Some(attach_compiled(folder, files, &tables)?);
        }
        if let [file] = &contents(self.themes.as_slice(), UserFiles::Themes)?[..] {
            Clouds::read(&file.0, &file.1)?;
            manifest.themes = Some(attach(folder, file)?);
        }
        Ok(())
    }
}

impl Manifest {
    pub fn user_files(&self, kind: UserFiles) -> &[UserFile] {
        let compiled = match kind {
            UserFiles::Ontologies => &self.ontology,
            UserFiles::Lexicons => &self.translations,
            UserFiles::Themes => return self.themes.as_slice(),
        };
        compiled.as_ref().map_or(&[], |compiled| &compiled.files)
    }

    /// Whether documents get the same words and senses under both.
    pub fn analyses_like(&self, other: &Self) -> bool {
        let [this, other] = [self, other].map(|manifest| {
            let compiled = [&manifest.ontology, &manifest.translations];
            (
                manifest.wsd,
                compiled.map(|compiled| compiled.as_ref().map(|tables| &tables.attachment)),
            )
        });
        this == other
    }
}

fn borrowed(files: &[(String, Vec<u8>)]) -> Vec<(&str, &[u8])> {
    files.iter().map(|(name, bytes)| (&**name, &**bytes)).collect()
}

fn attach(folder: &Folder, (name, bytes): &(String, Vec<u8>)) -> Result<UserFile> {
    Ok(UserFile { name: name.clone(), attachment: folder.attach(bytes)? })
}

fn attach_compiled(
    folder: &Folder,
    files: &[(String, Vec<u8>)],
    tables: &[u8],
) -> Result<Compiled> {
    let files = files.iter().map(|file| attach(folder, file)).collect::<Result<_>>()?;
    Ok(Compiled { files, attachment: folder.attach(tables)? })
}
