//! Numbered lists of ascending numbers, stored end to end.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Groups<'a> {
    /// Where each list ends, as a `u32`.
    ends: &'a [u8],
    /// Each number's distance from the one before, as a postcard varint.
    gaps: &'a [u8],
}

impl<'a> Groups<'a> {
    pub fn len(self) -> usize {
        self.ends.len() / 4
    }

    /// The list of this number; cut short where the file is damaged.
    pub fn get(self, number: usize) -> impl Iterator<Item = u32> + 'a {
        let ends = self.ends.as_chunks().0;
        let end =
            |number: usize| ends.get(number).map_or(0, |&end| u32::from_le_bytes(end) as usize);
        let gaps = self.gaps.get(number.checked_sub(1).map_or(0, end)..end(number));
        let (mut gaps, mut item) = (gaps.unwrap_or_default(), 0u32);
        std::iter::from_fn(move || {
            let gap;
            (gap, gaps) = postcard::take_from_bytes(gaps).ok()?;
            item = item.checked_add(gap)?;
            Some(item)
        })
    }
}

#[derive(Default)]
pub struct GroupsBuilder {
    ends: Vec<u8>,
    gaps: Vec<u8>,
}

impl GroupsBuilder {
    pub fn push(&mut self, ascending: impl Iterator<Item = u32>) {
        let mut previous = 0;
        for item in ascending {
            let gap = item - std::mem::replace(&mut previous, item);
            postcard::to_extend(&gap, &mut self.gaps).expect("a number, written to memory");
        }
        self.ends.extend((self.gaps.len() as u32).to_le_bytes());
    }

    pub fn as_groups(&self) -> Groups<'_> {
        Groups { ends: &self.ends, gaps: &self.gaps }
    }
}
