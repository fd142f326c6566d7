//! Tokens to phrases, lemmas and weighted senses.
