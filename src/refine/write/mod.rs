//! Writes a refined ontology in the format that its class came in, so that nothing else is lost.

mod obo;
mod rdf;
mod table;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, Link, Refinement, Result};
use crate::ontology::{ConceptId, Format};
use crate::source::NamedFile;
use crate::source::rdf::RdfFormat;
pub use table::hierarchy_of;

/// A refined ontology.
pub struct Rewritten {
    /// The new file.
    pub bytes: Vec<u8>,
    /// The input files in other formats, which it does not take the place of.
    pub still_needed: Vec<String>,
}

/// The formats that one output can take the place of.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Rdf,
    Obo,
    /// Tables and synonym lists, which know concepts by their labels.
    Table,
}

struct Input<'a> {
    file: &'a NamedFile,
    text: String,
    format: Format,
}

impl<'a> Input<'a> {
    fn read(file: &'a NamedFile) -> Result<Self> {
        let text = file.text()?;
        Ok(Self { file, format: Format::of(&file.name, &text), text })
    }

    fn family(&self) -> Family {
        match self.format {
            Format::Rdf(_) => Family::Rdf,
            Format::Obo => Family::Obo,
            Format::Solr | Format::Table => Family::Table,
        }
    }
}

/// What refinement does to the links.
struct Changes {
    /// Each a child and its parent.
    removed: HashSet<(ConceptId, ConceptId)>,
    added: Vec<Link>,
}

impl Refinement<'_> {
    /// The refined ontology as a file called `output`. `files` are those that it was read from.
    pub fn rewrite(&self, files: &[NamedFile], output: &str) -> Result<Rewritten> {
        let inputs = files.iter().map(Input::read).collect::<Result<Vec<_>>>()?;
        let is_in_obo = |id| {
            inputs.iter().any(|input| input.family() == Family::Obo && input.text.contains(id))
        };
        let (family, usual) = match self.own_identifier(0) {
            None => (Family::Table, "csv"),
            Some(id) if is_in_obo(id) => (Family::Obo, "obo"),
            Some(_) => (Family::Rdf, "ttl"),
        };
        let (inputs, others): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|input| input.family() == family);
        let extension = output.rsplit('.').next().unwrap_or_default().to_lowercase();
        let bytes = match (family, &*extension) {
            (Family::Table, "csv") => table::write(self, &inputs)?.into_bytes(),
            (Family::Obo, "obo") => obo::write(self, &inputs).into_bytes(),
            (Family::Rdf, "ttl") => rdf::write(self, &inputs, RdfFormat::Turtle)?,
            (Family::Rdf, "nt") => rdf::write(self, &inputs, RdfFormat::NTriples)?,
            (Family::Rdf, "rdf" | "owl") => rdf::write(self, &inputs, RdfFormat::RdfXml)?,
            _ => {
                return Err(Error::Unfit(format!(
                    "the refined ontology keeps the format of the original; \
                     end the output's name with .{usual}"
                )));
            }
        };
        let still_needed = others.iter().map(|input| input.file.name.clone()).collect();
        Ok(Rewritten { bytes, still_needed })
    }

    fn changes(&self) -> Changes {
        let [before, after] = [self.before(), &self.after].map(HashSet::from_iter);
        let concepts = &self.subtree.concepts;
        let removed = before.difference(&after);
        Changes {
            removed: removed.map(|(child, parent)| (concepts[*child], concepts[*parent])).collect(),
            added: self.after.iter().filter(|link| !before.contains(link)).copied().collect(),
        }
    }

    /// `None` for a new class.
    fn concept(&self, place: usize) -> Option<ConceptId> {
        self.subtree.concepts.get(place).copied()
    }

    fn own_identifier(&self, place: usize) -> Option<&str> {
        self.subtree.ontology.identifier(self.concept(place)?)
    }

    /// A new identifier follows from the name, so that writing twice gives the same file.
    fn identifier(&self, place: usize, prefix: &str) -> String {
        let new = || format!("{prefix}{:016x}", xxh3_64(self.names[place].as_bytes()));
        self.own_identifier(place).map_or_else(new, String::from)
    }
}
