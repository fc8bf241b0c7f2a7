//! The colour and the marker of each series. No colour comes twice, and markers tell neighbours apart without it.
use std::f64::consts::TAU;

use plotters::prelude::{Color, HSLColor, RGBAColor, RGBColor};

/// Colours that readers with any colour vision can tell apart: Okabe and Ito's, and then some of Paul Tol's.
const COLOURS: [RGBColor; 12] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
    RGBColor(51, 34, 136),
    RGBColor(136, 136, 136),
    RGBColor(17, 119, 51),
];

/// A circle, a triangle, a square, a triangle on its tip, a diamond, a star and a cross. Each is a polygon with that
/// many corners and that angle of the first, in turns, and the distances from the middle of its even and odd corners.
const MARKERS: [(u32, f64, [f64; 2]); 7] = [
    (12, 0.0, [4.0, 4.0]),
    (3, 0.75, [5.5, 5.5]),
    (4, 0.125, [5.0, 5.0]),
    (3, 0.25, [5.5, 5.5]),
    (4, 0.0, [5.5, 5.5]),
    (10, 0.75, [6.5, 2.5]),
    (8, 0.125, [6.5, 2.0]),
];

pub(super) fn colour(series: usize) -> RGBAColor {
    // Steps of the golden angle never return to a hue.
    let further = || HSLColor((series as f64 * 0.381_966).fract(), 0.7, [0.35, 0.55][series % 2]).to_rgba();
    COLOURS.get(series).map_or_else(further, Color::to_rgba)
}

/// The corners of a series' marker, in pixels from its middle, and whether it is hollow.
pub(super) fn marker(series: usize) -> (Vec<(i32, i32)>, bool) {
    let (corners, first, distances) = MARKERS[series % MARKERS.len()];
    let corner = |number: u32| {
        let (sine, cosine) = (TAU * (first + f64::from(number) / f64::from(corners))).sin_cos();
        let distance = distances[number as usize % 2];
        ((distance * cosine).round() as i32, (distance * sine).round() as i32)
    };
    ((0..=corners).map(|number| corner(number % corners)).collect(), series / MARKERS.len() % 2 == 1)
}
