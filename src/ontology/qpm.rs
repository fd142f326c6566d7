//! The formulas of qualitative pattern matching (Loiseau, Prade and Boughanem).
//!
//! A match has two grades: its necessity N, how certainly it holds, and its possibility Π.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A grade from 0 to 1, held in thousandths: the rules compare `p` with `1 - n`, which floating
/// point gets wrong for 0.2 and 0.8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "f64")]
pub struct Degree(pub(super) u16);

impl Degree {
    /// Not at all.
    pub const ZERO: Self = Self(0);
    /// Fully.
    pub const ONE: Self = Self(1000);

    /// The nearest degree to `value`, which is clamped to the range from 0 to 1.
    pub fn new(value: f64) -> Self {
        Self((value.clamp(0.0, 1.0) * 1000.0).round() as u16)
    }

    /// Reads `0.6`, `0,6` or `60%`. A value outside the range from 0 to 1 is no degree.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |n| (n, 100.0));
        let value = number.trim().replace(',', ".").parse::<f64>().ok()? / scale;
        (0.0..=1.0).contains(&value).then(|| Self::new(value))
    }

    /// One minus this degree.
    pub(crate) fn complement(self) -> Self {
        Self(Self::ONE.0 - self.0)
    }

    /// Scales a group of weights so that the largest is 1, as the formulas require.
    pub(crate) fn normalize<'a>(weights: impl IntoIterator<Item = &'a mut Self>) {
        let weights: Vec<_> = weights.into_iter().collect();
        let largest = weights.iter().map(|weight| weight.0).max().unwrap_or(0).max(1);
        for weight in weights {
            *weight = Self::new(f64::from(weight.0) / f64::from(largest));
        }
    }
}

impl From<Degree> for f64 {
    fn from(degree: Degree) -> Self {
        Self::from(degree.0) / 1000.0
    }
}

impl From<Degree> for f32 {
    fn from(degree: Degree) -> Self {
        Self::from(degree.0) / 1000.0
    }
}

impl fmt::Display for Degree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

/// How certainly and how possibly something matches. Ordered as results are: by necessity first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Degrees {
    /// How certainly it matches.
    pub necessity: Degree,
    /// How possibly it matches.
    pub possibility: Degree,
}

impl Degrees {
    /// No match.
    pub const NONE: Self = Self::both(Degree::ZERO);
    /// A full match.
    pub const CERTAIN: Self = Self::both(Degree::ONE);

    const fn both(degree: Degree) -> Self {
        Self { necessity: degree, possibility: degree }
    }

    /// Conjunction: the lesser of each grade.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            necessity: self.necessity.min(other.necessity),
            possibility: self.possibility.min(other.possibility),
        }
    }

    /// Disjunction: the greater of each grade.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            necessity: self.necessity.max(other.necessity),
            possibility: self.possibility.max(other.possibility),
        }
    }

    /// Negation: a thing is certainly false as far as it is impossible.
    pub(crate) fn negated(self) -> Self {
        Self { necessity: self.possibility.complement(), possibility: self.necessity.complement() }
    }

    /// Whether it is certain to any degree, which puts a result in the first of the two tiers.
    pub fn is_certain(self) -> bool {
        self.necessity > Degree::ZERO
    }

    /// An alternative of preference λ satisfies its clause to at most λ.
    pub(crate) fn with_preference(self, preference: Degree) -> Self {
        self.and(Self::both(preference))
    }

    /// A clause of importance ω lowers a record to no less than 1 − ω.
    pub(crate) fn with_importance(self, importance: Degree) -> Self {
        self.or(Self::both(importance.complement()))
    }

    /// A term against an uncertain value, given each candidate's plausibility κ and its degrees.
    /// Exactly one candidate is true, so the term must cover them all to be certain.
    pub(crate) fn of_candidates(candidates: impl IntoIterator<Item = (Degree, Self)>) -> Self {
        let start = Self { necessity: Degree::ONE, possibility: Degree::ZERO };
        candidates.into_iter().fold(start, |all, (plausibility, one)| Self {
            necessity: all.necessity.min(plausibility.complement().max(one.necessity)),
            possibility: all.possibility.max(plausibility.min(one.possibility)),
        })
    }
}

/// A fuzzy set of numbers `(a, b, c, d)`: 1 from `b` to `c`, and 0 outside `a` to `d`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trapezoid([f64; 4]);

impl Trapezoid {
    /// Stands for an open end. Infinity would make the formulas subtract it from itself.
    pub(crate) const UNBOUNDED: f64 = 1e300;

    /// The trapezoid with these corners, if they ascend.
    pub(crate) fn new(corners: [f64; 4]) -> Option<Self> {
        corners.is_sorted().then_some(Self(corners))
    }

    /// The numbers from `low` to `high`, both included.
    pub(crate) fn interval(low: f64, high: f64) -> Self {
        Self([low, low, high, high])
    }

    /// `a`, `b`, `c` and `d`.
    pub fn corners(self) -> [f64; 4] {
        self.0
    }

    /// How far a value known to lie in `data` belongs to this set: Π = sup min(μ, δ) and
    /// N = inf max(μ, 1 − δ).
    pub(crate) fn grade(self, data: Self) -> Degrees {
        let ([a, b, c, d], [a2, b2, c2, d2]) = (self.0, data.0);
        if d2 < a || d < a2 {
            return Degrees::NONE;
        }
        let (rise, fall, rise2, fall2) = (b - a, d - c, b2 - a2, d2 - c2);
        Degrees {
            necessity: ratio(b2 - a, rise + rise2).min(ratio(d - c2, fall + fall2)),
            possibility: ratio(d - a2, fall + rise2).min(ratio(d2 - a, fall2 + rise)),
        }
    }
}

impl fmt::Display for Trapezoid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let corner = |x: f64| {
            if x.abs() < Self::UNBOUNDED { x.to_string() } else { "*".into() }
        };
        f.write_str(&self.0.map(corner).join(" "))
    }
}

fn ratio(numerator: f64, denominator: f64) -> Degree {
    if numerator >= denominator {
        Degree::ONE
    } else if numerator <= 0.0 {
        Degree::ZERO
    } else {
        Degree::new(numerator / denominator)
    }
}
