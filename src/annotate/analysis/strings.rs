//! Numbered strings, stored end to end.

use crate::cache::make_room;

#[derive(Clone, Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn push(&mut self, string: &str) -> u32 {
        self.text.push_str(string);
        make_room(&mut self.ends, 1);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub fn get(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[index as usize]]
    }
}
