//! The loss over the steps, as a picture.

const LEFT: f64 = 60.0;
const TOP: f64 = 16.0;
const WIDTH: f64 = 660.0;
const HEIGHT: f64 = 220.0;
/// A loss that is less is drawn as this. The scale is logarithmic, and has no 0.
const LEAST: f64 = 1e-6;

/// An SVG, with a point for each round of so many steps.
pub fn losses(losses: &[f64], round: usize) -> String {
    let powers = Vec::from_iter(losses.iter().map(|loss| loss.max(LEAST).log10()));
    let low = powers.iter().copied().fold(f64::MAX, f64::min).floor();
    let high = powers.iter().copied().fold(low + 1.0, f64::max).ceil();
    let x = |rounds: usize| LEFT + WIDTH * rounds as f64 / losses.len() as f64;
    let y = |power: f64| TOP + HEIGHT * (high - power) / (high - low);

    let mut shapes = Vec::new();
    for power in low as i32..=high as i32 {
        let (y, loss) = (y(power.into()), 10_f64.powi(power) as f32);
        shapes.push(format!(r##"<path d="M{LEFT} {y:.0}h{WIDTH}" stroke="#888" opacity="0.4"/>"##));
        shapes.push(format!(
            r#"<text x="{}" y="{:.0}" text-anchor="end">{loss}</text>"#,
            LEFT - 8.0,
            y + 4.0
        ));
    }
    for rounds in (0..=losses.len()).step_by(losses.len().div_ceil(6)) {
        let (x, y, step) = (x(rounds), TOP + HEIGHT + 20.0, rounds * round);
        shapes.push(format!(r#"<text x="{x:.0}" y="{y}" text-anchor="middle">{step}</text>"#));
    }
    let points = powers
        .iter()
        .enumerate()
        .map(|(index, &power)| format!("{:.1} {:.1}", x(index + 1), y(power)));
    let points = Vec::from_iter(points);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 770 290" font-family="sans-serif" font-size="13" fill="#888">
<title>The loss falls as the training goes on</title>
{}
<path d="M{}h0" fill="none" stroke="#d9730d" stroke-width="2.5" stroke-linecap="round" stroke-linejoin="round"/>
<text x="390" y="282" text-anchor="middle">the mean loss of each {round} steps, by step</text>
</svg>
"##,
        shapes.join("\n"),
        points.join("L"),
    )
}
