//! How documents are analysed, and how the user's files for that are kept in the index.

use std::path::PathBuf;

use crate::annotate::Wsd;
use crate::index::storage::commit::{Compiled, Manifest, UserFile};
use crate::index::storage::folder::Folder;
use crate::index::{Result, Summary};
use crate::lexicon::Translations;
use crate::ontology::Ontology;
use crate::source::NamedFile;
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

impl Settings {
    /// Puts these settings into a manifest. Where they name no files, `stored` may: its files are
    /// compiled again.
    pub(in crate::index) fn apply(
        &self,
        manifest: &mut Manifest,
        stored: impl Fn(UserFiles) -> Vec<UserFile>,
        folder: &Folder,
        summary: &mut Summary,
    ) -> Result<()> {
        let contents = |paths: &[PathBuf], kind| -> Result<Vec<NamedFile>> {
            let read = |path: &PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                Ok(NamedFile { name, ..NamedFile::read(path)? })
            };
            match paths {
                [] => stored(kind).iter().map(|file| file.read(folder)).collect(),
                _ => paths.iter().map(read).collect(),
            }
        };
        manifest.wsd = self.wsd.unwrap_or(manifest.wsd);
        if let files @ [_, ..] = &contents(&self.ontologies, UserFiles::Ontologies)?[..] {
            let (tables, report) = Ontology::compile(files)?;
            summary.bad_rows.extend(report.problems().map(ToString::to_string));
            manifest.ontology = Some(attach_compiled(folder, files, &tables)?);
        }
        if let files @ [_, ..] = &contents(&self.lexicons, UserFiles::Lexicons)?[..] {
            let (tables, report) = Translations::compile(files)?;
            summary.bad_rows.extend(report.bad_rows);
            summary.notes.extend(report.notes);
            manifest.translations = Some(attach_compiled(folder, files, &tables)?);
        }
        if let [file] = &contents(self.themes.as_slice(), UserFiles::Themes)?[..] {
            Clouds::read(file)?;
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

impl UserFile {
    pub fn read(&self, folder: &Folder) -> Result<NamedFile> {
        Ok(NamedFile { name: self.name.clone(), bytes: folder.attachment(&self.attachment)? })
    }
}

fn attach(folder: &Folder, file: &NamedFile) -> Result<UserFile> {
    Ok(UserFile { name: file.name.clone(), attachment: folder.attach(&file.bytes)? })
}

fn attach_compiled(folder: &Folder, files: &[NamedFile], tables: &[u8]) -> Result<Compiled> {
    let files = files.iter().map(|file| attach(folder, file)).collect::<Result<_>>()?;
    Ok(Compiled { files, attachment: folder.attach(tables)? })
}
