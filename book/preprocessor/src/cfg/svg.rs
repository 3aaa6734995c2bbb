//! A control-flow graph as SVG. `theme/drawings.css` gives it its colours and fonts.

use super::graph::{Block, Edge, Graph};
use super::layout::{Layout, PORT_GAP, Point, Rect};
use crate::code::Language;
use crate::html;

/// Longer lines are wrapped.
const COLUMNS: usize = 56;
/// The width of a character of the style sheet's 12px monospace font, in tenths of a pixel.
const CHARACTER: i32 = 73;
const LINE: i32 = 17;
const PADDING: i32 = 10;
const MARGIN: i32 = 20;
const CORNER: i32 = 7;

/// Draws `graph`, with at most `ops` ops in each block.
pub fn draw(graph: &Graph, language: Language, ops: usize) -> String {
    let cards: Vec<_> = graph.blocks.iter().map(|block| Card::new(block, ops)).collect();
    let sizes: Vec<_> = (cards.iter().enumerate())
        .map(|(index, card)| card.size(graph.successors(index).count()))
        .collect();
    let layout = Layout::new(graph, &sizes);

    let blocks = cards.iter().zip(&layout.blocks).map(|(card, rect)| card.draw(rect, language));
    let edges = graph.edges.iter().zip(&layout.edges).map(|(edge, points)| arrow(edge, points));
    format!(
        r#"<svg viewBox="{}" role="group" aria-label="Control-flow graph">{}</svg>"#,
        view_box(&layout),
        blocks.chain(edges).collect::<String>()
    )
}

/// The text of a block: its label, over its ops.
struct Card {
    head: Vec<String>,
    body: Vec<String>,
}

impl Card {
    fn new(block: &Block, limit: usize) -> Self {
        let lines =
            |ops: &[Vec<String>]| ops.iter().flatten().flat_map(|line| wrap(line)).collect();
        let hidden = block.ops.len().saturating_sub(limit);
        let body = match hidden {
            0 | 1 => lines(&block.ops),
            _ => {
                let (first, rest) = block.ops.split_at(limit / 2);
                let gap = vec![format!("// {hidden} more ops")];
                [lines(first), gap, lines(&rest[hidden..])].concat()
            }
        };
        Self { head: wrap(&block.label), body }
    }

    fn size(&self, branches: usize) -> Point {
        let lines = self.head.iter().chain(&self.body);
        let columns = lines.map(|line| line.chars().count()).max().unwrap_or(0) as i32;
        let width = (columns * CHARACTER / 10 + 2 * PADDING).max((branches as i32 + 1) * PORT_GAP);
        // An even width keeps the centres of a column of blocks on one line.
        (width + width % 2, height(&self.head) + height(&self.body))
    }

    fn draw(&self, rect: &Rect, language: Language) -> String {
        let Rect { x, y, width, height: total } = *rect;
        let rule = height(&self.head);
        format!(
            r#"<g class="block" transform="translate({x} {y})"><rect class="box" width="{width}" height="{total}"/><path class="rule" d="M0 {rule}h{width}"/><g class="head">{}</g>{}</g>"#,
            text(&self.head, 0, language),
            text(&self.body, rule, language),
        )
    }
}

fn height(lines: &[String]) -> i32 {
    lines.len() as i32 * LINE + PADDING
}

fn text(lines: &[String], top: i32, language: Language) -> String {
    let baselines = (1..).map(|number| top + number * LINE);
    let line = |(html, y): (String, i32)| {
        let html = html.replace("<span", "<tspan").replace("</span", "</tspan");
        format!(r#"<text class="mono" x="{PADDING}" y="{y}">{html}</text>"#)
    };
    language.highlight(&lines.join("\n")).into_iter().zip(baselines).map(line).collect()
}

/// Breaks a long line at spaces, and indents what follows the first break.
fn wrap(line: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut current = String::new();
    for word in line.split_inclusive(' ') {
        if current.len() + word.trim_end().len() > COLUMNS && !current.trim().is_empty() {
            lines.push(current.trim_end().to_owned());
            current = "    ".to_owned();
        }
        current += word;
    }
    lines.push(current);
    lines
}

/// An edge with rounded corners, and its condition. One that closes a loop has the accent colour.
fn arrow(edge: &Edge, points: &[Point]) -> String {
    let ((x, y), end) = (points[0], points[points.len() - 1]);
    let mut path = format!("M{x} {y}");
    for corner in points.windows(3) {
        let (before, after) = (towards(corner[1], corner[0]), towards(corner[1], corner[2]));
        let (x, y) = corner[1];
        path += &format!("L{} {}Q{x} {y} {} {}", before.0, before.1, after.0, after.1);
    }
    let class = if end.1 < y { "arrow accent" } else { "arrow" };
    let mut svg = format!(r#"<path class="{class}" d="{path}L{} {}"/>"#, end.0, end.1);
    if !edge.condition.is_empty() {
        let (x, y, condition) = (x + 5, y + 13, html::escape(&edge.condition));
        svg += &format!(r#"<text class="condition" x="{x}" y="{y}">{condition}</text>"#);
    }
    svg
}

/// The point where the rounding of `corner` meets the line to `other`.
fn towards(corner: Point, other: Point) -> Point {
    let step = |from: i32, to: i32| from + ((to - from) / 2).clamp(-CORNER, CORNER);
    (step(corner.0, other.0), step(corner.1, other.1))
}

fn view_box(layout: &Layout) -> String {
    let corners = layout.blocks.iter().flat_map(|b| [(b.x, b.y), (b.right(), b.bottom())]);
    let (xs, ys): (Vec<_>, Vec<_>) = corners.chain(layout.edges.concat()).unzip();
    let [(x, width), (y, height)] = [xs, ys].map(|values| {
        let (low, high) = (values.iter().min().unwrap_or(&0), values.iter().max().unwrap_or(&0));
        (low - MARGIN, high - low + 2 * MARGIN)
    });
    format!("{x} {y} {width} {height}")
}
