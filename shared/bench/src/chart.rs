//! Bar charts, as diagrams of the book. They have classes in place of colours, so any theme suits.

use indoc::formatdoc;

const LEFT: f64 = 150.0;
const LONGEST: f64 = 600.0;
const TOP: f64 = 46.0;
const ROW: f64 = 32.0;

/// A bar for each of `bars`, and a line across them for each of two `marks`.
pub fn bars(title: &str, bars: &[(&str, f64)], marks: [(&str, f64); 2]) -> String {
    let most = bars.iter().chain(&marks).map(|it| it.1).fold(0.0, f64::max);
    let (length, bottom) = (|value| value / most * LONGEST, TOP + ROW * bars.len() as f64);
    let mut shapes = String::new();
    for (row, &(name, value)) in bars.iter().enumerate() {
        let (y, width) = (TOP + ROW * row as f64, length(value).max(1.0));
        let digits = usize::from(value < 10.0);
        // A long bar holds its figure, which would otherwise run into the marks.
        let x = LEFT + 8.0 + if width > 40.0 { 0.0 } else { width };
        shapes += &formatdoc! {r#"
            <text x="10" y="{text}">{name}</text>
            <rect class="box cell accent" x="{LEFT}" y="{y}" width="{width:.0}" height="22"/>
            <text class="mono" x="{x:.0}" y="{text}">{value:.digits$}</text>
        "#, text = y + 16.0};
    }
    for (row, (name, value)) in marks.into_iter().enumerate() {
        let (x, y) = (LEFT + length(value), 16 + 18 * row);
        let (kind, colour) = [("rule dashed", "muted"), ("rule", "warm")][row];
        shapes += &formatdoc! {r#"
            <path class="{kind}" style="stroke: var(--{colour})" d="M{x:.0} {}V{bottom}"/>
            <text x="{:.0}" y="{y}" text-anchor="end" style="fill: var(--{colour})">{name}: {value:.0}</text>
        "#, y - 12, x - 6.0};
    }
    formatdoc! {r#"
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 770 {bottom}">
        <title>{title}</title>
        {shapes}</svg>
    "#}
}
