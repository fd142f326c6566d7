//! The graded concept graph.
