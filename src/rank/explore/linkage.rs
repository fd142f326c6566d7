//! Agglomerative clustering.

/// Merges the two clusters with the best mean similarity until that falls below `least`.
/// Ties go to the earliest. Clusters and their members ascend.
pub fn average_linkage(mut means: Vec<Vec<f32>>, least: f32) -> Vec<Vec<usize>> {
    let mut clusters: Vec<Vec<usize>> = (0..means.len()).map(|place| vec![place]).collect();
    loop {
        let pairs = means.iter().enumerate().flat_map(|(a, row)| {
            row.iter().enumerate().skip(a + 1).map(move |(b, &mean)| (mean, a, b))
        });
        let best = pairs.filter(|pair| pair.0 >= least).min_by(|x, y| y.0.total_cmp(&x.0));
        let Some((_, a, b)) = best else {
            return clusters;
        };
        let share = clusters[b].len() as f32 / (clusters[a].len() + clusters[b].len()) as f32;
        for row in &mut means {
            row[a] += share * (row[b] - row[a]);
            row.remove(b);
        }
        means.remove(b);
        means[a] = means.iter().map(|row| row[a]).collect();
        let merged = clusters.remove(b);
        clusters[a].extend(merged);
        clusters[a].sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Averages every pair of members afresh at each step.
    fn slow_linkage(similarities: &[Vec<f32>], least: f32) -> Vec<Vec<usize>> {
        let mut clusters: Vec<Vec<usize>> =
            (0..similarities.len()).map(|place| vec![place]).collect();
        loop {
            let mean = |a: &[usize], b: &[usize]| {
                a.iter().flat_map(|&x| b.iter().map(move |&y| similarities[x][y])).sum::<f32>()
                    / (a.len() * b.len()) as f32
            };
            let pairs = (0..clusters.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let best = pairs
                .map(|(a, b)| (mean(&clusters[a], &clusters[b]), a, b))
                .max_by(|x, y| x.0.total_cmp(&y.0));
            let Some((_, a, b)) = best.filter(|best| best.0 >= least) else {
                return clusters;
            };
            let merged = clusters.remove(b);
            clusters[a].extend(merged);
            clusters[a].sort_unstable();
        }
    }

    #[test]
    fn running_means_equal_fresh_ones() {
        let mut random = fastrand::Rng::with_seed(3);
        for size in 0..25 {
            let lower: Vec<Vec<f32>> =
                (0..size).map(|_| (0..size).map(|_| random.f32()).collect()).collect();
            let similarities: Vec<Vec<f32>> =
                (0..size).map(|a| (0..size).map(|b| lower[a.max(b)][a.min(b)]).collect()).collect();
            assert_eq!(
                average_linkage(similarities.clone(), 0.55),
                slow_linkage(&similarities, 0.55)
            );
        }
    }
}
