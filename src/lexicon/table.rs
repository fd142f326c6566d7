//! The layout of every embedded table: a sequence of arrays that are read in place.
//!
//! Each array is a 64-byte header holding its length in bytes, then its items, padded to 64 bytes
//! so that every array starts on a cache line. Numbers are little-endian.

use bytemuck::Pod;

const ALIGNMENT: usize = 64;

const _: () = assert!(cfg!(target_endian = "little"), "the embedded tables are little-endian");

/// Gives embedded bytes the alignment that [`Reader`] needs.
#[repr(C, align(64))]
pub(crate) struct Aligned<T: ?Sized>(pub T);

/// The unpacked bytes of `lexicon/NAME.zst`, aligned to 64.
macro_rules! embedded {
    ($name:literal) => {{
        static TABLE: &$crate::lexicon::table::Aligned<[u8]> =
            &$crate::lexicon::table::Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name)));
        &TABLE.0
    }};
}
pub(crate) use embedded;

/// Takes a table's arrays in the order in which they were written.
///
/// Tables are part of the program, so a malformed one is a bug and panics.
pub(crate) struct Reader(pub &'static [u8]);

impl Reader {
    pub fn array<T: Pod>(&mut self) -> &'static [T] {
        let (header, body) = self.0.split_at(ALIGNMENT);
        let length = bytemuck::pod_read_unaligned::<u64>(&header[..8]) as usize;
        self.0 = &body[length.next_multiple_of(ALIGNMENT)..];
        bytemuck::cast_slice(&body[..length])
    }

    pub fn lists<T: Pod>(&mut self) -> Lists<T> {
        Lists { starts: self.array(), items: self.array() }
    }
}

/// Lists of varying length, stored end to end.
#[derive(Clone, Copy)]
pub(crate) struct Lists<T: 'static> {
    starts: &'static [u32],
    items: &'static [T],
}

impl<T> Lists<T> {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(&self, index: u32) -> &'static [T] {
        let index = index as usize;
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

impl Lists<u8> {
    pub fn text(&self, index: u32) -> &'static str {
        str::from_utf8(self.get(index)).expect("tables hold UTF-8")
    }
}

/// Builds a table.
#[cfg(feature = "compile")]
#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

#[cfg(feature = "compile")]
impl Writer {
    pub fn array<T: Pod>(&mut self, items: &[T]) {
        let bytes = bytemuck::cast_slice(items);
        for part in [&(bytes.len() as u64).to_le_bytes(), bytes] {
            self.0.extend_from_slice(part);
            self.0.resize(self.0.len().next_multiple_of(ALIGNMENT), 0);
        }
    }

    pub fn lists<T: Pod>(&mut self, lists: impl IntoIterator<Item = impl AsRef<[T]>>) {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend_from_slice(list.as_ref());
            starts.push(items.len() as u32);
        }
        self.array(&starts);
        self.array(&items);
    }
}

/// An aligned copy that lives as long as an embedded table, so that the same code reads both.
///
/// On the heap a table can have huge pages, which speed up random access by enough to repay the copy
/// over a long text.
pub(crate) fn leak(table: &[u8]) -> &'static [u8] {
    let buffer = vec![0; table.len() + ALIGNMENT].leak();
    let start = buffer.as_ptr().align_offset(ALIGNMENT);
    let copy = &mut buffer[start..start + table.len()];
    copy.copy_from_slice(table);
    copy
}
