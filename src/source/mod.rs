//! Files to documents, as a stream.
