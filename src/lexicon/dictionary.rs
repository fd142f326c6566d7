//! Numbered strings in an embedded table, found by open addressing.
//!
//! Most words that are looked up are absent, and a hash table says so in one cache line.

use xxhash_rust::xxh3::xxh3_64;

use super::table::{Lists, Reader};
use crate::cache::prefetch;

/// A slot holds a string's number plus one in these bits, and part of its hash above. 0 is empty.
const NUMBER: u32 = (1 << 22) - 1;

#[derive(Clone, Copy)]
pub struct Dictionary {
    texts: Lists<u8>,
    /// A power of two of them.
    slots: &'static [u32],
}

impl Dictionary {
    pub fn open(table: &mut Reader) -> Self {
        Self { texts: table.lists(), slots: table.array() }
    }

    /// Writes distinct strings, numbered in this order.
    #[cfg(feature = "compile")]
    pub fn write(table: &mut super::table::Writer, texts: &[impl AsRef<[u8]>]) {
        let mut slots = vec![0; (texts.len() * 3 / 2).next_power_of_two()];
        for (number, text) in (1..).zip(texts) {
            let (tag, mut places) = probe(text.as_ref(), slots.len());
            let free = places.find(|&at| slots[at] == 0).expect("some slots are spare");
            slots[free] = tag | number;
        }
        table.lists::<u8>(texts);
        table.array(&slots);
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn text(&self, number: u32) -> &'static str {
        self.texts.text(number)
    }

    /// Starts to fetch what [`find`](Self::find) will need first.
    pub fn prefetch(&self, text: &[u8]) {
        prefetch(self.slots, xxh3_64(text) as usize & (self.slots.len() - 1));
    }

    pub fn find(&self, text: &[u8]) -> Option<u32> {
        let (tag, places) = probe(text, self.slots.len());
        let slots = places.map(|at| self.slots[at]).take_while(|&slot| slot != 0);
        let mut alike = slots.filter(|slot| slot & !NUMBER == tag).map(|slot| (slot & NUMBER) - 1);
        alike.find(|&number| self.texts.get(number) == text)
    }
}

/// The part of a string's hash that its slot holds, and the slots to try, in order.
fn probe(text: &[u8], slots: usize) -> (u32, impl Iterator<Item = usize> + use<>) {
    let hash = xxh3_64(text);
    let home = hash as usize & (slots - 1);
    ((hash >> 32) as u32 & !NUMBER, (home..home + slots).map(move |at| at & (slots - 1)))
}
