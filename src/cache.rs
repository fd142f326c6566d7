//! Helps hot loops to wait less on memory and on mispredicted branches, and to be vectorised.

/// Starts to load an item into the cache. Where a table is far larger than that, waiting for one
/// look-up at a time would be most of the work.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    // SAFETY: a prefetch is only a hint, and cannot fault at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts to load the first few cache lines of some bytes. The processor then follows by itself.
#[inline(always)]
pub fn prefetch_start(bytes: &[u8]) {
    (0..bytes.len().min(512)).step_by(64).for_each(|at| prefetch(bytes, at));
}

/// Hides where numbers came from, so that a dot product is compiled by itself. Seeing more, the
/// compiler widens small integers before a loop, or sums several products a number at a time, and so
/// loses the vector instruction that multiplies and adds them in pairs.
#[inline(always)]
pub fn opaque<T>(numbers: &T) -> &T {
    std::hint::black_box(numbers)
}

/// Makes room for `more` items in a list that may grow very large. Doubling would copy, and so
/// touch, as much memory again, whereas what is only reserved is free.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    const MOST_SPARE_BYTES: usize = 128 << 20;
    if items.capacity() - items.len() < more {
        items.reserve(more + (15 * items.len()).min(MOST_SPARE_BYTES / size_of::<T>()));
    }
}

/// A list of indexes that is filled without a branch, for choices that cannot be predicted.
#[derive(Default)]
pub struct Picks {
    indexes: Vec<u32>,
    len: usize,
}

impl Picks {
    /// Empties the list, and makes room for this many calls of [`push_if`](Self::push_if).
    #[inline(always)]
    pub fn restart(&mut self, most: usize) {
        self.indexes.resize(self.indexes.len().max(most), 0);
        self.len = 0;
    }

    #[inline(always)]
    pub fn push_if(&mut self, is_picked: bool, index: usize) {
        self.indexes[self.len] = index as u32;
        self.len += usize::from(is_picked);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, nth: usize) -> usize {
        self.indexes[nth] as usize
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.indexes[..self.len].iter().map(|&index| index as usize)
    }
}
