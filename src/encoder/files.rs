//! A model's files, whether in a folder or on the Hub.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::hub::{self, Repository};
use super::{Download, Error, Result};
use crate::source;

pub struct Files<'a> {
    /// What the user called the model.
    model: &'a str,
    place: Place<'a>,
}

enum Place<'a> {
    Folder(PathBuf),
    Hub(Repository<'a>),
}

impl<'a> Files<'a> {
    pub fn find(model: &'a str, progress: &'a dyn Fn(Download)) -> Result<Self> {
        // Shells leave a tilde alone after `--encoder=`.
        let folder = match (Path::new(model).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => model.into(),
        };
        let place = match model.split_once('/') {
            _ if folder.is_dir() => Place::Folder(folder),
            _ if folder.exists() => return Err(Error::NotAModel(model.into())),
            Some((owner, name)) if hub::is_name(owner) && hub::is_name(name) => {
                Place::Hub(Repository::open(owner, name, progress)?)
            }
            // As in sentence-transformers, that library's own models need no owner.
            None if hub::is_name(model) => {
                Place::Hub(Repository::open("sentence-transformers", model, progress)?)
            }
            _ => return Err(Error::NotAModel(model.into())),
        };
        Ok(Self { model, place })
    }

    fn optional(&self, file: &str) -> Result<Option<PathBuf>> {
        match &self.place {
            Place::Folder(folder) => Ok(Some(folder.join(file)).filter(|path| path.exists())),
            Place::Hub(repository) => repository.get(file),
        }
    }

    pub fn required(&self, file: &str) -> Result<PathBuf> {
        self.optional(file)?
            .ok_or_else(|| Error::Missing { model: self.model.into(), file: file.into() })
    }

    /// A JSON file that the model need not have.
    pub fn json_or_default<T: DeserializeOwned + Default>(&self, file: &str) -> Result<T> {
        let path = self.optional(file)?;
        path.map_or_else(|| Ok(T::default()), |path| read_json(&path))
    }

    pub fn unsupported(&self, what: String) -> Error {
        let model = self.model.into();
        Error::Unsupported { model, what }
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&source::read_text(path)?).map_err(|error| Error::invalid(path, error))
}
