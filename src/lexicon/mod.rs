//! WordNet as read-only tables.
