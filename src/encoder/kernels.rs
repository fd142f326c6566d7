//! The arithmetic of a transformer. Matrix products go to gemm, the kernels under candle; the rest is
//! written so that the compiler vectorises it. Both choose their instructions at run time.

use std::f32::consts::FRAC_1_SQRT_2;

use multiversion::multiversion;

use crate::annotate::math::exp;

pub const LANES: usize = 16;

/// A matrix within a slice.
#[derive(Clone, Copy)]
pub struct View<'a> {
    numbers: &'a [f32],
    /// Rows, then columns.
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    /// Rows that begin `stride` numbers apart.
    pub fn new(numbers: &'a [f32], [rows, columns]: [usize; 2], stride: usize) -> Self {
        Self {
            numbers: &numbers[..(rows - 1) * stride + columns],
            shape: [rows, columns],
            strides: [stride, 1],
        }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// `out += scale · left · right`, where the rows of `out` begin `stride` numbers apart.
pub fn add_product(out: &mut [f32], stride: usize, scale: f32, left: View, right: View) {
    let ([rows, depth], [right_depth, columns]) = (left.shape, right.shape);
    assert!(depth == right_depth && columns <= stride);
    assert!((rows - 1) * stride + columns <= out.len());
    // gemm is fastest when columns are contiguous, so it is asked for outᵀ += rightᵀ · leftᵀ.
    // SAFETY: `View::new` and the assertions keep every index in bounds, and `out` is exclusive.
    unsafe {
        gemm_f32::gemm::f32::get_gemm_fn()(
            columns,
            rows,
            depth,
            out.as_mut_ptr(),
            stride as isize,
            1,
            true,
            right.numbers.as_ptr(),
            right.strides[0] as isize,
            right.strides[1] as isize,
            left.numbers.as_ptr(),
            left.strides[0] as isize,
            left.strides[1] as isize,
            1.0,
            scale,
            false,
            false,
            false,
            gemm_common::Parallelism::None,
        );
    }
}

/// The transpose of a matrix whose rows have this width.
pub fn transpose(numbers: &[f32], width: usize) -> Vec<f32> {
    let height = numbers.len() / width;
    let mut out = vec![0.0; numbers.len()];
    // A band of rows at a time, so that each line of the result is written whole.
    for (band, rows) in numbers.chunks(LANES * width).enumerate() {
        for (column, out) in out.chunks_exact_mut(height).enumerate() {
            for (out, row) in out[band * LANES..].iter_mut().zip(rows.chunks_exact(width)) {
                *out = row[column];
            }
        }
    }
    out
}

/// Adds `addend` to each stretch of its length.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn add_to_rows(rows: &mut [f32], addend: &[f32]) {
    for row in rows.chunks_exact_mut(addend.len()) {
        for (x, addend) in row.iter_mut().zip(addend) {
            *x += addend;
        }
    }
}

/// x · Φ(x), with erfc by Abramowitz and Stegun's formula 7.1.26.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn gelu(numbers: &mut [f32]) {
    for x in numbers {
        let z = x.abs() * FRAC_1_SQRT_2;
        let t = 1.0 / (1.0 + 0.327_591_1 * z);
        let series = 1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4);
        let erfc = t * (0.254_829_6 + t * (-0.284_496_72 + t * series)) * exp(-z * z);
        *x = 0.5 * (*x + x.abs() * (1.0 - erfc));
    }
}

/// Brings each row to mean 0 and variance 1, then scales and shifts it.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn layer_norm(rows: &mut [f32], scales: &[f32], shifts: &[f32], epsilon: f32) {
    for row in rows.chunks_exact_mut(scales.len()) {
        let centre = mean(row, |x| x);
        let variance = mean(row, |x| (x - centre) * (x - centre));
        let factor = (variance + epsilon).sqrt().recip();
        for ((x, scale), shift) in row.iter_mut().zip(scales).zip(shifts) {
            *x = (*x - centre) * factor * scale + shift;
        }
    }
}

#[inline(always)]
fn mean(numbers: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (blocks, rest) = numbers.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for block in blocks {
        for lane in 0..LANES {
            sums[lane] += term(block[lane]);
        }
    }
    let rest = rest.iter().map(|&x| term(x));
    sums.into_iter().chain(rest).sum::<f32>() / numbers.len() as f32
}

/// Turns each column into probabilities. Columns, unlike rows, need no sums across a register.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn softmax_columns(numbers: &mut [f32], width: usize) {
    let mut peaks = numbers[..width].to_vec();
    for row in numbers.chunks_exact(width) {
        for (peak, &x) in peaks.iter_mut().zip(row) {
            *peak = if x > *peak { x } else { *peak };
        }
    }
    let mut totals = vec![0.0; width];
    for row in numbers.chunks_exact_mut(width) {
        for ((x, peak), total) in row.iter_mut().zip(&peaks).zip(&mut totals) {
            // The floor keeps later products clear of subnormal numbers, which are slow.
            *x = exp((*x - peak).max(-40.0));
            *total += *x;
        }
    }
    totals.iter_mut().for_each(|total| *total = total.recip());
    for row in numbers.chunks_exact_mut(width) {
        for (x, scale) in row.iter_mut().zip(&totals) {
            *x *= scale;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
        (0..count).map(|_| 8.0 * random.f32() - 4.0).collect()
    }

    fn assert_near(found: f32, expected: f32) {
        let tolerance = 2e-4 * expected.abs().max(1.0);
        assert!((found - expected).abs() < tolerance, "{found} {expected}");
    }

    #[test]
    fn products_agree_with_three_loops() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..30 {
            let [rows, depth, columns] = [20, 40, 80].map(|most| rng.usize(1..most));
            let (left, right) = (random(&mut rng, rows * 50), random(&mut rng, columns * depth));
            let turned = transpose(&right, depth);
            let as_stored = View::new(&right, [columns, depth], depth).transposed();
            for view in [as_stored, View::new(&turned, [depth, columns], columns)] {
                let mut out = vec![1.0; rows * 90];
                add_product(&mut out, 90, 0.5, View::new(&left, [rows, depth], 50), view);
                for (at, &found) in out.iter().enumerate() {
                    let (row, column) = (at / 90, at % 90);
                    let terms = (0..depth).filter(|_| column < columns);
                    let terms = terms.map(|k| left[row * 50 + k] * right[column * depth + k]);
                    assert_near(found, 1.0 + 0.5 * terms.sum::<f32>());
                }
            }
        }
    }

    #[test]
    fn gelu_agrees_with_the_error_function() {
        let inputs: Vec<f32> = (-400..400).map(|step| step as f32 / 20.0).collect();
        let mut outputs = inputs.clone();
        gelu(&mut outputs);
        for (x, found) in inputs.into_iter().zip(outputs) {
            let erf = statrs::function::erf::erf((x * FRAC_1_SQRT_2).into());
            assert_near(found, 0.5 * x * (1.0 + erf as f32));
        }
    }

    #[test]
    fn softmax_and_layer_norm_agree_with_their_definitions() {
        let mut rng = fastrand::Rng::with_seed(2);
        for width in [2, 16, 37] {
            let inputs = random(&mut rng, 5 * width);
            let (mut soft, mut normal) = (inputs.clone(), inputs.clone());
            softmax_columns(&mut soft, width);
            layer_norm(&mut normal, &vec![2.0; width], &vec![1.0; width], 0.1);
            for (at, x) in inputs.iter().enumerate() {
                let column = inputs[at % width..].iter().step_by(width);
                assert_near(soft[at], x.exp() / column.map(|x| x.exp()).sum::<f32>());
                let row = &inputs[at - at % width..][..width];
                let mean = row.iter().sum::<f32>() / width as f32;
                let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / width as f32;
                assert_near(normal[at], 2.0 * (x - mean) / (variance + 0.1).sqrt() + 1.0);
            }
        }
    }
}
