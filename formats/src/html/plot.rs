//! The plot's geometry: axes that fit the data, and labels that touch neither a marker nor each other.

use std::f64::consts::TAU;

use serde::Serialize;

const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 460.0;
/// The edges of the area inside the axes.
const LEFT: f64 = 58.0;
const RIGHT: f64 = WIDTH - 2.0;
const TOP: f64 = 2.0;
const BOTTOM: f64 = HEIGHT - 44.0;
/// Between the outermost ticks and the edges, as room for labels.
const INSET: f64 = 26.0;
const MARKER_RADIUS: f64 = 3.0;
/// A circle of this radius holds two letters.
const LABEL_RADIUS: f64 = 10.0;
const DIRECTIONS: u32 = 24;
const RINGS: u32 = 20;
const MOST_STEPS: f64 = 5.0;
const MOST_POWERS: f64 = 7.0;
const ROUNDING: f64 = 1e-6;

pub(super) struct Plot {
    pub(super) frame: Frame,
    pub(super) markers: Vec<Marker>,
}

#[derive(Serialize)]
pub(super) struct Frame {
    width: f64,
    height: f64,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    text: String,
}

#[derive(Serialize)]
pub(super) struct Marker {
    at: Point,
    /// `None` if the plot has no room left near the marker.
    label: Option<Point>,
}

#[derive(Clone, Copy, Serialize)]
struct Point {
    x: f64,
    y: f64,
}

struct Axis {
    /// The ends of the axis, in steps.
    first: i64,
    last: i64,
    step: f64,
    /// Where those ends are drawn.
    ends: (f64, f64),
    scale: Scale,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scale {
    Linear,
    /// The values are logarithms.
    Powers,
    /// The same, and the first tick stands for 0.
    PowersAndZero,
}

impl Plot {
    /// Each point is a System Authority and a Separation.
    pub(super) fn new(points: &[(f64, f64)]) -> Self {
        let x = Axis::new(points.iter().map(|point| point.0), 1.0, (LEFT + INSET, RIGHT - INSET));
        let y = Axis::new(points.iter().map(|point| point.1), f64::INFINITY, (BOTTOM - INSET, TOP + INSET));
        Self::on_axes(points, x, y)
    }

    /// Each point is the logarithms of two probabilities.
    pub(super) fn logarithmic(points: &[(f64, f64)]) -> Self {
        let x = Axis::of_powers(points.iter().map(|point| point.0), (LEFT + INSET, RIGHT - INSET));
        let y = Axis::of_powers(points.iter().map(|point| point.1), (BOTTOM - INSET, TOP + INSET));
        Self::on_axes(points, x, y)
    }

    fn on_axes(points: &[(f64, f64)], x: Axis, y: Axis) -> Self {
        let places: Vec<_> = points.iter().map(|point| Point::new(x.place(point.0), y.place(point.1))).collect();
        let mut markers = Vec::new();
        for &at in &places {
            markers.push(Marker { at, label: label_place(at, &places, &markers) });
        }
        let (x_ticks, y_ticks) = (x.ticks(), y.ticks());
        let frame = Frame {
            width: WIDTH,
            height: HEIGHT,
            left: LEFT,
            right: RIGHT,
            top: TOP,
            bottom: BOTTOM,
            x_ticks,
            y_ticks,
        };
        Self { frame, markers }
    }
}

/// The nearest free place. If it can, no leader line runs through a label.
fn label_place(marker: Point, places: &[Point], earlier: &[Marker]) -> Option<Point> {
    let labelled = || earlier.iter().filter_map(|each| Some((each.at, each.label?)));
    let candidates = (0..RINGS * DIRECTIONS).map(|number| {
        let distance = MARKER_RADIUS + LABEL_RADIUS + 3.0 + f64::from(number / DIRECTIONS) * LABEL_RADIUS;
        // Right, left, and then round the circle from both.
        let turn = f64::from(number % DIRECTIONS / 2) / f64::from(DIRECTIONS) + f64::from(number % 2) / 2.0;
        Point::new(marker.x + distance * (turn * TAU).cos(), marker.y - distance * (turn * TAU).sin())
    });
    let mut free = candidates.filter(|&label| {
        (LEFT + LABEL_RADIUS..=RIGHT - LABEL_RADIUS).contains(&label.x)
            && (TOP + LABEL_RADIUS..=BOTTOM - LABEL_RADIUS).contains(&label.y)
            && labelled().all(|(_, other)| label.distance(other) > 2.0 * LABEL_RADIUS + 2.0)
            && places.iter().all(|&other| label.distance(other) > LABEL_RADIUS + MARKER_RADIUS + 1.0)
    });
    let is_clear = |&label: &Point| {
        labelled().all(|(at, other)| {
            other.distance_to_line(marker, label).min(label.distance_to_line(at, other)) > LABEL_RADIUS
        })
    };
    free.clone().find(is_clear).or_else(|| free.next())
}

impl Point {
    /// Rounded, so that the page is the same with any platform's sine.
    fn new(x: f64, y: f64) -> Self {
        Self { x: tenths(x), y: tenths(y) }
    }

    fn distance(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    fn distance_to_line(self, from: Point, to: Point) -> f64 {
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let along = (((self.x - from.x) * dx + (self.y - from.y) * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        self.distance(Point { x: from.x + along * dx, y: from.y + along * dy })
    }
}

impl Axis {
    /// Covers the values in a few round steps, and stays within 0 and `most`.
    fn new(values: impl Iterator<Item = f64> + Clone, most: f64, ends: (f64, f64)) -> Self {
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let high = values.fold(low, f64::max);
        // Close values are spread out, but no further than the key's three decimals can follow.
        let least_span = if high - low < ROUNDING { 1.0 } else { 0.005 };
        let low = low.min(most - least_span);
        let high = high.max(low + least_span);
        Self::between(low, high, (high - low) / MOST_STEPS, ends)
    }

    /// Covers the logarithms of some probabilities in whole powers of ten.
    fn of_powers(values: impl Iterator<Item = f64> + Clone, ends: (f64, f64)) -> Self {
        let finite = values.clone().filter(|value| value.is_finite());
        let high = (finite.clone().reduce(f64::max).unwrap_or(0.0) - ROUNDING).ceil();
        let low = finite.fold(high - 1.0, f64::min);
        let axis = Self::between(low, high, ((high - low) / MOST_POWERS).max(1.0), ends);
        match values.into_iter().all(f64::is_finite) {
            true => Self { scale: Scale::Powers, ..axis },
            false => Self { scale: Scale::PowersAndZero, first: axis.first - 1, ..axis },
        }
    }

    /// In round steps of at least `rough`.
    fn between(low: f64, high: f64, rough: f64, ends: (f64, f64)) -> Self {
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|times| unit * times >= rough - ROUNDING).unwrap_or(10.0);
        let (first, last) = ((low / step + ROUNDING).floor() as i64, (high / step - ROUNDING).ceil() as i64);
        Self { first, last, step, ends, scale: Scale::Linear }
    }

    fn place(&self, value: f64) -> f64 {
        let steps = if value.is_finite() { value / self.step - self.first as f64 } else { 0.0 };
        let share = steps / (self.last - self.first) as f64;
        self.ends.0 + share * (self.ends.1 - self.ends.0)
    }

    fn ticks(&self) -> Vec<Tick> {
        let decimals = [1.0, 0.1, 0.01].iter().filter(|&&unit| self.step < unit * 0.9).count();
        let tick = |steps: i64| {
            let value = steps as f64 * self.step;
            let text = match self.scale {
                Scale::Linear => format!("{value:.decimals$}"),
                Scale::PowersAndZero if steps == self.first => "0".to_owned(),
                _ if value >= -3.0 => format!("{:.*}", -value as usize, 10f64.powf(value)),
                _ => format!("1e{value:.0}"),
            };
            Tick { at: tenths(self.place(value)), text }
        };
        (self.first..=self.last).map(tick).collect()
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_axes_cover_the_data_in_round_steps() {
        let texts = |ticks: &[Tick]| ticks.iter().map(|tick| tick.text.clone()).collect::<Vec<_>>().join(" ");
        let frame = Plot::new(&[(1.0, 1.0)]).frame;
        assert_eq!(texts(&frame.x_ticks), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(texts(&frame.y_ticks), "1.0 1.2 1.4 1.6 1.8 2.0");
        let frame = Plot::new(&[(1.0, 1.0), (0.9999, 1.035)]).frame;
        assert_eq!(texts(&frame.x_ticks), "0.995 0.996 0.997 0.998 0.999 1.000");
        assert_eq!(texts(&frame.y_ticks), "1.00 1.01 1.02 1.03 1.04");
        let frame = Plot::new(&[(0.05, 0.0), (0.75, 38.0)]).frame;
        assert_eq!(texts(&frame.x_ticks), "0.0 0.2 0.4 0.6 0.8");
        assert_eq!(texts(&frame.y_ticks), "0 10 20 30 40");
        let frame = Plot::logarithmic(&[(-0.5, f64::NEG_INFINITY), (-4.2, -30.0), (-1.0, -2.0)]).frame;
        assert_eq!(texts(&frame.x_ticks), "1e-5 1e-4 0.001 0.01 0.1 1");
        assert_eq!(texts(&frame.y_ticks), "0 1e-30 1e-25 1e-20 1e-15 1e-10 1e-5 1");
    }

    proptest! {
        #[test]
        fn labels_of_a_cluster_do_not_collide(
            offsets in prop::collection::vec((0.0..1.0, 0.0..1.0), 1..30),
            spread in prop::sample::select(vec![1e-6, 0.01, 0.1, 1.0]),
        ) {
            let points: Vec<_> = offsets.iter().map(|(x, y): &(f64, f64)| (1.0 - x * spread, 1.0 + y * spread)).collect();
            let markers = Plot::new(&points).markers;
            for (position, marker) in markers.iter().enumerate() {
                let label = marker.label.unwrap();
                prop_assert!((LEFT..RIGHT).contains(&marker.at.x) && (TOP..BOTTOM).contains(&marker.at.y));
                prop_assert!(markers.iter().all(|other| label.distance(other.at) > LABEL_RADIUS + MARKER_RADIUS));
                let mut earlier = markers[..position].iter().filter_map(|other| other.label);
                prop_assert!(earlier.all(|other| label.distance(other) > 2.0 * LABEL_RADIUS));
            }
        }
    }
}
