//! Theme distance and the fuzzy rules that rate a hit (Mounira, Anis and Gargouri).

/// `ts`, from 0 to 1: how far apart the theme shares of a query and a document lie. A document that
/// touches no theme gets 0.5, which the rules leave alone.
pub fn distance(query: &[f32], document: &[f32]) -> f32 {
    if document.iter().all(|&share| share == 0.0) {
        return 0.5;
    }
    0.5 * query.iter().zip(document).map(|(q, d)| (q - d).abs()).sum::<f32>()
}

/// The rate for each pair of fuzzy sets: rows for the score, columns for the distance, each low,
/// medium and high.
const RULES: [[f32; 3]; 3] = [[0.25, 0.0, -0.25], [0.5, 0.0, -0.25], [0.5, 0.0, 0.0]];

/// `R`, from −0.25 to 0.5, for a hit's score relative to the best and its theme [`distance`].
pub fn rate(relative_score: f32, distance: f32) -> f32 {
    let fire = |rule: &[f32; 3]| {
        rule.iter().zip(memberships(distance)).map(|(rate, m)| rate * m).sum::<f32>()
    };
    RULES.iter().zip(memberships(relative_score)).map(|(rule, m)| m * fire(rule)).sum()
}

/// How far `x` is low, medium and high.
fn memberships(x: f32) -> [f32; 3] {
    [(1.0 - 2.0 * x).max(0.0), 1.0 - (2.0 * x - 1.0).abs(), (2.0 * x - 1.0).max(0.0)]
}
