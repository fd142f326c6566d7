//! The compiled form of the user's vocabularies: flat tables that are read in place, so that
//! opening half a million concepts costs no more than opening ten.

use bytes::{Buf, Bytes};

use super::Error;

/// Names the layout below, and changes with it.
const MAGIC: &[u8; 8] = b"porulon1";

pub(super) struct Tables {
    /// For each user concept, its identifier and then its labels, one a line.
    pub names: Lists,
    /// For each concept, WordNet's too, the edges that the user's files give it.
    pub edges: Lists,
    /// From the stems of a label to its number in `spellings`.
    pub stems: fst::Map<Bytes>,
    /// For each run of stems, the labels that have it.
    pub spellings: Lists,
    /// From an IRI or OBO identifier to its concept.
    pub identifiers: fst::Map<Bytes>,
    /// The numeric labels and named combinations, as JSON.
    pub definitions: Bytes,
}

impl Tables {
    pub fn to_bytes(&self) -> Vec<u8> {
        let sections: [&[u8]; _] = [
            &self.names.ends,
            &self.names.items,
            &self.edges.ends,
            &self.edges.items,
            self.stems.as_fst().as_bytes(),
            &self.spellings.ends,
            &self.spellings.items,
            self.identifiers.as_fst().as_bytes(),
            &self.definitions,
        ];
        let mut bytes = MAGIC.to_vec();
        for section in sections {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend(section);
        }
        bytes
    }

    pub fn open(mut bytes: Bytes) -> Option<Self> {
        let rest = &mut bytes;
        rest.starts_with(MAGIC).then(|| rest.advance(MAGIC.len()))?;
        let lists = |rest: &mut Bytes| Some(Lists { ends: section(rest)?, items: section(rest)? });
        let map = |rest: &mut Bytes| fst::Map::new(section(rest)?).ok();
        Some(Self {
            names: lists(rest)?,
            edges: lists(rest)?,
            stems: map(rest)?,
            spellings: lists(rest)?,
            identifiers: map(rest)?,
            definitions: section(rest)?,
        })
    }
}

fn section(rest: &mut Bytes) -> Option<Bytes> {
    let length = usize::try_from(rest.try_get_u64_le().ok()?).ok()?;
    (length <= rest.len()).then(|| rest.split_to(length))
}

/// Numbered byte strings, stored end to end.
pub(super) struct Lists {
    ends: Bytes,
    items: Bytes,
}

impl Lists {
    /// Calls `write` to append each of `count` strings.
    pub fn build(count: usize, mut write: impl FnMut(usize, &mut Vec<u8>)) -> Result<Self, Error> {
        let (mut ends, mut items) = (Vec::with_capacity(count * 4), Vec::new());
        for index in 0..count {
            write(index, &mut items);
            ends.extend(u32::try_from(items.len()).map_err(|_| Error::TooLarge)?.to_le_bytes());
        }
        Ok(Self { ends: ends.into(), items: items.into() })
    }

    pub fn len(&self) -> usize {
        self.ends.len() / 4
    }

    /// The string of this number, which is empty if there is none.
    pub fn get(&self, index: usize) -> &[u8] {
        let ends = self.ends.as_chunks().0;
        let end = |index: usize| ends.get(index).map_or(0, |&end| u32::from_le_bytes(end) as usize);
        self.items.get(index.checked_sub(1).map_or(0, end)..end(index)).unwrap_or_default()
    }
}

/// A map from keys that are given in ascending order, each once.
pub(super) fn sorted_map<'a>(entries: impl Iterator<Item = (&'a str, u64)>) -> fst::Map<Bytes> {
    let map = fst::Map::from_iter(entries).expect("the keys ascend");
    map.map_data(Bytes::from).expect("the data is unchanged")
}
