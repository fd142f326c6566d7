//! Strings to tokens, normal forms and stems.
