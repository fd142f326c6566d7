//! Judgments, runs, measures, significance and reports.
