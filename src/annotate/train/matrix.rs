//! Sparse matrices and dense vectors, as far as training needs them.

use crate::annotate::math;

/// A sparse matrix, by rows.
pub struct Matrix {
    starts: Vec<usize>,
    cells: Vec<(u32, f32)>,
}

/// A row, a column and a value.
pub type Cell = (u32, u32, f32);

impl Matrix {
    /// Adds up the cells that share a place, to at most `limit`.
    pub fn new(rows: usize, mut cells: Vec<Cell>, limit: f32) -> Self {
        cells.sort_by_key(|&(row, column, _)| (row, column));
        let mut matrix = Self { starts: vec![0; rows + 1], cells: Vec::new() };
        for same in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let total: f32 = same.iter().map(|cell| cell.2).sum();
            matrix.cells.push((same[0].1, total.min(limit)));
            matrix.starts[same[0].0 as usize + 1] += 1;
        }
        for row in 0..rows {
            matrix.starts[row + 1] += matrix.starts[row];
        }
        matrix
    }

    /// An undirected graph without loops.
    pub fn graph(nodes: usize, edges: impl IntoIterator<Item = Cell>, limit: f32) -> Self {
        let edges = edges.into_iter().filter(|(a, b, _)| a != b);
        Self::new(
            nodes,
            edges.flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)]).collect(),
            limit,
        )
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[(u32, f32)] {
        &self.cells[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    pub fn row_sum(&self, row: u32) -> f32 {
        self.row(row).iter().map(|cell| cell.1).sum()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.rows() as u32)
            .flat_map(|row| self.row(row).iter().map(move |&(column, value)| (row, column, value)))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::new(self.rows(), self.cells().chain(other.cells()).collect(), f32::MAX)
    }
}

#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    math::sum(&std::array::from_fn::<_, N, _>(|d| a[d] * b[d]))
}

/// Adds `scale` times `other`.
#[inline(always)]
pub fn add<const N: usize>(vector: &mut [f32; N], scale: f32, other: &[f32; N]) {
    for (value, other) in vector.iter_mut().zip(other) {
        *value += scale * other;
    }
}

pub fn normalize<const N: usize>(vector: &mut [f32; N]) {
    let length = dot(vector, vector).sqrt() + 1e-9;
    vector.iter_mut().for_each(|value| *value /= length);
}
