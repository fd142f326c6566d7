//! The embeddings of recently used texts.

use foldhash::HashMap;

use crate::rank::Embedding;

/// A hash of the text. Unlike a document's number, it stays right when the index changes.
pub type Key = u128;

pub fn key(text: &str) -> Key {
    xxhash_rust::xxh3::xxh3_128(text.as_bytes())
}

/// Two generations: when the young one fills, what was not used in its lifetime is dropped.
pub struct Cache {
    young: HashMap<Key, Embedding>,
    old: HashMap<Key, Embedding>,
    capacity: usize,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), capacity }
    }

    pub fn get(&mut self, key: Key) -> Option<Embedding> {
        let Some(embedding) = self.old.remove(&key) else {
            return self.young.get(&key).cloned();
        };
        self.insert(key, embedding.clone());
        Some(embedding)
    }

    pub fn insert(&mut self, key: Key, embedding: Embedding) {
        if self.young.len() >= self.capacity / 2 {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, embedding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stays_bounded_and_keeps_what_is_used() {
        let mut cache = Cache::new(10);
        for key in 0..100 {
            cache.insert(key, [key as f32].into());
            assert_eq!(cache.get(0).as_deref(), Some(&[0.0][..]));
            assert!(cache.young.len() + cache.old.len() <= 10);
        }
        assert_eq!(cache.get(1), None);
        assert_eq!(cache.get(98).as_deref(), Some(&[98.0][..]));
    }
}
