//! Small dense vectors, and the two sparse-matrix products that factorisations are made of.
//!
//! Sums run over fixed lanes in a fixed order, so every processor gives the same bits.

use multiversion::multiversion;

use crate::cache::opaque;

const LANES: usize = 16;

#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const { assert!(N.is_multiple_of(LANES)) };
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum()
}

/// `sum += scale * vector`
#[inline(always)]
pub fn add_scaled<const N: usize, T: Copy + Into<f32>>(
    sum: &mut [f32; N],
    scale: f32,
    vector: &[T; N],
) {
    for (sum, &x) in sum.iter_mut().zip(vector) {
        *sum += scale * x.into();
    }
}

/// The vector at length 1; zero stays zero.
#[inline(always)]
pub fn unit<const N: usize>(vector: [f32; N]) -> [f32; N] {
    let scale = 1.0 / dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE.sqrt());
    vector.map(|x| x * scale)
}

/// The length at which directions are stored as bytes: few coordinates reach half of it.
pub const BYTE_LENGTH: f32 = 256.0;

/// A vector's direction in a byte for each coordinate.
pub fn quantise<const N: usize>(vector: [f32; N]) -> [i8; N] {
    unit(vector).map(|x| (x * BYTE_LENGTH).round() as i8)
}

/// The cosine of two quantised directions.
#[inline(always)]
pub fn byte_cosine<const N: usize>(a: &[i8; N], b: &[i8; N]) -> f32 {
    let sum: i32 = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
    sum as f32 / (BYTE_LENGTH * BYTE_LENGTH)
}

/// The rows, at most `limit`, whose cosine with `target` is above `least`, nearest first.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn nearest<const N: usize>(
    rows: &[[i8; N]],
    target: &[i8; N],
    least: f32,
    limit: usize,
) -> Vec<(u32, f32)> {
    let mut near = Vec::new();
    for (number, row) in (0..).zip(rows) {
        let cosine = byte_cosine(row, opaque(target));
        if cosine > least {
            near.push((number, cosine.min(1.0)));
        }
    }
    near.sort_by(|a: &(u32, f32), b| b.1.total_cmp(&a.1));
    near.truncate(limit);
    near
}

/// Rows of noise to start a factorisation from; the same every time.
pub fn random<const N: usize>(rows: usize) -> Vec<[f32; N]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..rows).map(|_| std::array::from_fn(|_| random.f32() - 0.5)).collect()
}

/// A sparse matrix, row by row.
#[derive(Default)]
pub struct Sparse {
    cells: Vec<(u32, f32)>,
    ends: Vec<usize>,
    pub columns: usize,
}

impl Sparse {
    pub fn new(columns: usize) -> Self {
        Self { columns, ..Self::default() }
    }

    pub fn push_row(&mut self, cells: impl IntoIterator<Item = (u32, f32)>) {
        self.cells.extend(cells);
        self.ends.push(self.cells.len());
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[(u32, f32)]> {
        (0..self.ends.len()).map(|row| self.row(row))
    }

    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.cells[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }
}

/// `matrix · dense`
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn product<const N: usize>(matrix: &Sparse, dense: &[[f32; N]]) -> Vec<[f32; N]> {
    let mut out = Vec::with_capacity(matrix.rows().len());
    for row in matrix.rows() {
        let mut sum = [0.0; N];
        for &(column, value) in row {
            add_scaled(&mut sum, value, &dense[column as usize]);
        }
        out.push(sum);
    }
    out
}

/// `matrixᵀ · dense`
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn transposed_product<const N: usize>(matrix: &Sparse, dense: &[[f32; N]]) -> Vec<[f32; N]> {
    let mut out = vec![[0.0; N]; matrix.columns];
    for (row, factor) in matrix.rows().zip(dense) {
        for &(column, value) in row {
            add_scaled(&mut out[column as usize], value, factor);
        }
    }
    out
}

/// `denseᵀ · dense`
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn gram<const N: usize>(dense: &[[f32; N]]) -> Vec<[f32; N]> {
    let mut out = vec![[0.0; N]; N];
    // A block stays in the cache while each row of the result is summed in registers.
    for block in dense.chunks(32) {
        for (column, total) in out.iter_mut().enumerate() {
            let mut sum = *total;
            for row in block {
                add_scaled(&mut sum, row[column], row);
            }
            *total = sum;
        }
    }
    out
}

/// `dense · square`
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn transform<const N: usize>(dense: &[[f32; N]], square: &[[f32; N]]) -> Vec<[f32; N]> {
    let mut out = Vec::with_capacity(dense.len());
    for row in dense {
        let mut sum = [0.0; N];
        for (&x, basis) in row.iter().zip(square) {
            add_scaled(&mut sum, x, basis);
        }
        out.push(sum);
    }
    out
}

/// Orthonormal columns that span the same space. A column that adds nothing new becomes zero.
pub fn orthonormalise<const N: usize>(dense: &[[f32; N]]) -> Vec<[f32; N]> {
    // Gram-Schmidt on the columns' coefficients, with their inner products taken from `gram`.
    let gram = gram(dense);
    let (mut basis, mut images) = (Vec::<[f32; N]>::new(), Vec::<[f32; N]>::new());
    for column in 0..N {
        let (mut coefficients, mut image) = ([0.0; N], gram[column]);
        coefficients[column] = 1.0;
        for (earlier, earlier_image) in basis.iter().zip(&images) {
            let overlap = dot(&coefficients, earlier_image);
            add_scaled(&mut coefficients, -overlap, earlier);
            add_scaled(&mut image, -overlap, earlier_image);
        }
        let square = dot(&coefficients, &image);
        let scale = if square > 1e-4 * gram[column][column] { square.sqrt().recip() } else { 0.0 };
        basis.push(coefficients.map(|x| x * scale));
        images.push(image.map(|x| x * scale));
    }
    let square: Vec<[f32; N]> =
        (0..N).map(|row| std::array::from_fn(|column| basis[column][row])).collect();
    transform(dense, &square)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orthonormalised_columns_are_orthonormal_or_zero() {
        for (rows, rank) in [(200, 16), (5, 5)] {
            let dense = orthonormalise(&random::<16>(rows));
            for (a, b) in (0..16).flat_map(|a| (0..16).map(move |b| (a, b))) {
                let product: f32 = dense.iter().map(|row| row[a] * row[b]).sum();
                assert!(
                    (product - f32::from(a == b && a < rank)).abs() < 1e-2,
                    "{a} {b} {product}"
                );
            }
        }
    }
}
