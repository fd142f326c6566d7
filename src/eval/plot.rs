//! The geometry of the report's plots, in the units of their SVG view box.

/// The size of a plot, without its labels.
pub(super) const WIDTH: f64 = 440.0;
pub(super) const HEIGHT: f64 = 240.0;

/// A vertical axis that holds zero, with round ends.
pub(super) struct Axis {
    step: f64,
    /// In steps.
    lowest: i32,
    highest: i32,
}

/// A labelled grid line.
pub(super) struct Tick {
    pub y: f64,
    pub label: String,
}

/// A bar that starts on the zero line.
pub(super) struct Bar {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Axis {
    /// The tightest axis of about five steps that holds these values.
    pub fn holding(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values.fold((0.0, 0.0), |(low, high), v| (v.min(low), v.max(high)));
        let steps = [0.01, 0.02, 0.05, 0.1, 0.2];
        let step = steps.into_iter().find(|step| high - low <= step * 6.0);
        let step = step.unwrap_or(((high - low) / 2.5).ceil() / 2.0);
        let lowest = (low / step).floor() as i32;
        Self { step, lowest, highest: ((high / step).ceil() as i32).max(lowest + 1) }
    }

    pub fn y(&self, value: f64) -> f64 {
        let steps = f64::from(self.highest - self.lowest);
        HEIGHT * (f64::from(self.highest) - value / self.step) / steps
    }

    pub fn ticks(&self) -> impl Iterator<Item = Tick> {
        let values = (self.lowest..=self.highest).map(|n| f64::from(n) * self.step);
        let decimals = if self.step < 0.1 { 2 } else { 1 };
        values.map(move |value| Tick { y: self.y(value), label: format!("{value:.decimals$}") })
    }

    /// The `points` of a line through values that are evenly spread across the plot.
    pub fn line(&self, values: &[f64]) -> String {
        let spacing = WIDTH / (values.len() - 1) as f64;
        let point = |(i, &value)| format!("{:.1},{:.1} ", i as f64 * spacing, self.y(value));
        values.iter().enumerate().map(point).collect()
    }

    /// The bar at this position among `count`.
    pub fn bar(&self, position: usize, count: usize, value: f64) -> Bar {
        let slot = WIDTH / count as f64;
        // Gaps between thin bars would show as stripes.
        let width = if slot > 4.0 { slot * 0.8 } else { slot };
        let (y, bottom) = (self.y(value.max(0.0)), self.y(value.min(0.0)));
        Bar { x: position as f64 * slot + (slot - width) / 2.0, y, width, height: bottom - y }
    }
}
