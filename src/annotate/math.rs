//! Arithmetic that gives the same bits on every machine, so that indexes and tables are repeatable.
//! The standard `exp` and `ln` come from the platform, and are slower besides.

use std::f32::consts::{LN_2, LOG2_E};

/// eˣ, to about five digits.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves a number's nearest integer in the low bits of the sum.
    const ROUNDER: f32 = (3 << 22) as f32;
    let power = x.clamp(-80.0, 80.0) * LOG2_E;
    let whole = power + ROUNDER;
    let r = (power - (whole - ROUNDER)) * LN_2;
    let series =
        (1.0 + r) + r * r * (0.5 + r * (1.0 / 6.0) + r * r * (1.0 / 24.0 + r * (1.0 / 120.0)));
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

/// The natural logarithm of a positive number, to about five digits.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // Splits x into 2^exponent · m, with m between √½ and √2.
    let exponent = (x.to_bits() as i32 - 0x3f35_04f3) >> 23;
    let m = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
    let z = (m - 1.0) / (m + 1.0);
    exponent as f32 * LN_2 + z * (2.0 + z * z * (2.0 / 3.0 + z * z * 0.4))
}

/// Combines a power of two of numbers pairwise, in a fixed order that suits vector instructions.
#[inline(always)]
pub fn reduce<const N: usize>(values: &[f32; N], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let mut values = *values;
    for half in [32, 16, 8, 4, 2, 1] {
        for lane in 0..if half < N { half } else { 0 } {
            values[lane] = combine(values[lane], values[lane + half]);
        }
    }
    values[0]
}

#[inline(always)]
pub fn sum<const N: usize>(values: &[f32; N]) -> f32 {
    reduce(values, |a, b| a + b)
}

/// Unlike `f32::max`, one instruction, as it ignores NaN.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The index of the first of the largest.
#[inline(always)]
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}

/// Hashes two numbers together.
#[inline(always)]
pub const fn mix(a: u32, b: u32) -> u32 {
    let wide = ((a as u64) << 32 | b as u64) ^ 0x5851_f42d_4c95_7f2d;
    ((wide ^ wide >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// Hashes a word (FNV-1a, then mixed).
pub const fn hash(word: &[u8]) -> u32 {
    let (mut state, mut at) = (0x811c_9dc5_u32, 0);
    while at < word.len() {
        state = (state ^ word[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    mix(state, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_follow_the_standard_functions() {
        for step in -4000..4000 {
            let x = step as f32 / 100.0;
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-4, "exp {x}");
            assert!((ln(x.exp()) - x).abs() < 1e-4, "ln of exp {x}");
        }
    }
}
