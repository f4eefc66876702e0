//! Turns the benchmark's `--tsv` output, on standard input, into a Markdown table or an SVG chart.

use std::error::Error;
use std::fmt::{self, Write};
use std::io;
use std::process::ExitCode;

use harness::table::{self, Table};
use harness::{Figures, WORKLOADS};

const WIDTH: f64 = 860.0;
const ROW: f64 = 20.0;
const TOP: f64 = 88.0;
/// The ends of the axis, in pixels and as leads.
const LEFT: (f64, f64) = (190.0, 0.25);
const RIGHT: (f64, f64) = (690.0, 10_000.0);
const MET: &str = "#2a78b5";
const SHORT: &str = "#d9822b";

fn main() -> ExitCode {
    match report() {
        Ok(text) => {
            print!("{text}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn report() -> Result<String, Box<dyn Error>> {
    let figures = || -> Result<Figures, Box<dyn Error>> { Ok(io::read_to_string(io::stdin())?.parse()?) };
    match std::env::args().nth(1).as_deref() {
        Some("table") => Ok(Table::of_figures(&figures()?).to_string()),
        Some("chart") => Ok(chart(&figures()?)?),
        _ => Err("usage: report table|chart < FIGURES.tsv".into()),
    }
}

/// Where a lead lies on the logarithmic axis.
fn x(lead: f64) -> f64 {
    let share = (lead / LEFT.1).ln() / (RIGHT.1 / LEFT.1).ln();
    (LEFT.0 + share.clamp(0.0, 1.0) * (RIGHT.0 - LEFT.0)).round()
}

fn text(svg: &mut String, (x, y): (f64, f64), attributes: &str, words: &str) -> fmt::Result {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    writeln!(svg, r#"<text x="{x}" y="{y}" {attributes}>{words}</text>"#)
}

fn rect(svg: &mut String, (x, y): (f64, f64), (width, height): (f64, f64), fill: &str) -> fmt::Result {
    writeln!(svg, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>"#)
}

fn chart(figures: &Figures) -> Result<String, fmt::Error> {
    let (mut bars, mut y, mut group) = (String::new(), TOP, None);
    for workload in WORKLOADS {
        let Some(standing) = figures.standing(workload) else { continue };
        if group.replace(workload.group) != Some(workload.group) {
            text(&mut bars, (16.0, y + 18.0), r#"font-weight="bold""#, &format!("{:?}", workload.group))?;
            y += ROW + 4.0;
        }
        let (tie, lead) = (x(1.0), x(standing.lead));
        text(&mut bars, (28.0, y + 14.0), "", workload.name)?;
        let size = ((lead - tie).abs().max(1.0), ROW - 8.0);
        rect(&mut bars, (tie.min(lead), y + 4.0), size, if standing.met { MET } else { SHORT })?;
        rect(&mut bars, (x(workload.target) - 1.0, y + 1.0), (2.0, ROW - 2.0), "#222")?;
        text(&mut bars, (RIGHT.0 + 70.0, y + 14.0), r#"text-anchor="end""#, &table::ratio(standing.lead))?;
        text(&mut bars, (RIGHT.0 + 80.0, y + 14.0), r##"fill="#666""##, standing.peer)?;
        y += ROW;
    }

    let (mut svg, height) = (String::new(), y + 16.0);
    let style = r##"font-family="DejaVu Sans, Verdana, sans-serif" font-size="12" fill="#222""##;
    writeln!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" {style}>"#)?;
    rect(&mut svg, (0.0, 0.0), (WIDTH, height), "#fff")?;
    let title = "dacapo's lead: the fastest peer's time ÷ dacapo's, in a stock release build";
    text(&mut svg, (16.0, 26.0), r#"font-size="15" font-weight="bold""#, title)?;
    for (at, width, fill, words) in
        [(16.0, 14.0, MET, "reaches its target"), (170.0, 14.0, SHORT, "falls short"), (280.0, 2.0, "#222", "target")]
    {
        rect(&mut svg, (at, 40.0), (width, 12.0), fill)?;
        text(&mut svg, (at + width + 6.0, 50.0), "", words)?;
    }
    for lead in [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0] {
        rect(&mut svg, (x(lead), TOP), (1.0, y - TOP), if lead == 1.0 { "#888" } else { "#e4e4e4" })?;
        text(&mut svg, (x(lead), TOP - 8.0), r##"text-anchor="middle" fill="#666""##, &format!("{lead}×"))?;
    }
    Ok(svg + &bars + "</svg>\n")
}
