//! The page, compiled in.

use super::Answer;

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style.css",
    "api.js",
    "changes.js",
    "dom.js",
    "edges.js",
    "entity.js",
    "events.js",
    "fields.js",
    "find.js",
    "main.js",
    "map.js",
    "panels.js",
    "plot.js",
    "state.js",
    "timeline.js",
    "tree.js"
];

pub(super) fn find(path: &str) -> Option<Answer> {
    let path = if path.is_empty() { "index.html" } else { path };
    let (name, text) = FILES.iter().find(|file| file.0 == path)?;
    let media = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Answer::new(media, *text))
}
