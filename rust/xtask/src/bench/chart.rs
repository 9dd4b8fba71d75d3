//! Draws the table's ratios as bars on a logarithmic scale.

use std::fmt::Write;

use super::row::rounded;
use super::table::Line;

const ROW: f64 = 17.0;
const TOP: f64 = 44.0;
/// Where a ratio of 1 lies, and the width of a factor of ten.
const EVEN: f64 = 500.0;
const DECADE: f64 = 95.0;

fn x_of(ratio: f64) -> f64 {
    (EVEN + DECADE * ratio.log10()).round()
}

pub fn svg(lines: &[Line]) -> String {
    let lines = lines.iter().filter(|line| line.ratio().is_finite());
    let bars: Vec<(&Line, f64)> = lines.filter_map(|line| Some((line, line.target()?))).collect();
    let bottom = TOP + ROW * bars.len() as f64;
    let mut body = String::new();
    let mut draw = |element: String| writeln!(body, "{element}").expect("a string grows");
    for ratio in [1.0, 10.0, 100.0, 1000.0] {
        let x = x_of(ratio);
        draw(format!(r##"<path d="M{x} {TOP}V{bottom}" stroke="#ccc"/>"##));
        draw(format!(r#"<text x="{x}" y="38" text-anchor="middle">{ratio}x</text>"#));
    }
    for (index, (line, target)) in bars.into_iter().enumerate() {
        let (y, end, mark) = (TOP + ROW * (index as f64 + 0.5), x_of(line.ratio()), x_of(target));
        let colour = if line.is_missed() { "#d9822b" } else { "#478cbf" };
        let name = line.row.name.replace('`', "");
        let (figure, after) = (rounded(line.ratio()), end.max(mark).max(EVEN) + 6.0);
        draw(format!(r#"<text x="450" y="{y}" dy="4" text-anchor="end">{name}</text>"#));
        draw(format!(r#"<path d="M{EVEN} {y}H{end}" stroke="{colour}" stroke-width="11"/>"#));
        draw(format!(r##"<path d="M{mark} {y}m0-7v14" stroke="#222"/>"##));
        draw(format!(r#"<text x="{after}" y="{y}" dy="4">{figure}</text>"#));
    }
    let height = bottom + 10.0;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="880" height="{height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="880" height="{height}" fill="#fff"/>
<text x="440" y="18" text-anchor="middle">Their median over ours. A tick marks the target, and orange a miss.</text>
{body}</svg>
"##
    )
}
