//! Sorting the plugins' systems, their observers, or the plugins themselves into one order.
//!
//! Stored replays depend on the result, so the rule never changes: of the items that wait for nothing, the one whose
//! plugin's name sorts first comes next.

use std::collections::{BTreeMap, BTreeSet};

use super::Contents;
use super::constraints::{List, Resolved, Span};
use crate::base::{Error, ErrorKind, Result};

struct Node<'a> {
    name: &'a str,
    contents: &'a Contents,
    /// Its place in the plugin's list. A plugin with nothing in the list has one node without a place, so that an
    /// order which passes through it still holds.
    place: Option<usize>,
    is_group: bool,
    /// The nodes that come before it, each with the request that says so, or `None` for written order.
    earlier: Vec<(usize, Option<&'a str>)>,
    later: Vec<usize>,
}

/// The list's items in order, each as its plugin and its place there. For [`List::Plugins`] every place is 0.
pub(super) fn sort<'a>(
    plugins: &'a BTreeMap<String, Contents>,
    constraints: &'a [Resolved],
    list: List,
) -> Result<Vec<(&'a Contents, usize)>> {
    let nodes = graph(plugins, constraints, list);
    let mut waiting: Vec<_> = nodes.iter().map(|node| node.earlier.len()).collect();
    // An empty plugin goes as soon as it can, so that its name has no say.
    let rank = |at: usize| (nodes[at].place.is_some(), at);
    let mut ready: BTreeSet<_> = (0..nodes.len()).filter(|&at| waiting[at] == 0).map(rank).collect();
    let mut sorted = Vec::new();
    while let Some((_, at)) = ready.pop_first() {
        sorted.extend(nodes[at].place.map(|place| (nodes[at].contents, place)));
        for &later in &nodes[at].later {
            waiting[later] -= 1;
            ready.extend((waiting[later] == 0).then(|| rank(later)));
        }
    }
    match waiting.iter().position(|&count| count > 0) {
        Some(stuck) => Err(cycle_error(&nodes, &waiting, stuck, list)),
        None => Ok(sorted),
    }
}

/// The nodes, by plugin name and then as written.
fn graph<'a>(plugins: &'a BTreeMap<String, Contents>, constraints: &'a [Resolved], list: List) -> Vec<Node<'a>> {
    let (mut nodes, mut ranges, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    for (plugin, contents) in plugins {
        let node = |name, place, is_group| Node { name, contents, place, is_group, earlier: vec![], later: vec![] };
        let start = nodes.len();
        let items = contents.names(list).into_iter().enumerate();
        nodes.extend(items.map(|(place, names)| node(names[0], Some(place), names.len() > 1)));
        if nodes.len() == start {
            nodes.push(node(plugin, (list == List::Plugins).then_some(0), false));
        }
        edges.extend((start + 1..nodes.len()).map(|at| (at - 1, at, None)));
        ranges.push((start, nodes.len() - 1));
    }
    let ends = |Span { plugin, items }| {
        let (start, last) = ranges[plugin];
        items.map_or(Some((start, last)), |(of, first, last)| (of == list).then_some((start + first, start + last)))
    };
    for Resolved { first, then, request } in constraints {
        edges.extend(ends(*first).zip(ends(*then)).map(|(first, then)| (first.1, then.0, Some(&**request))));
    }
    for (from, to, request) in edges {
        nodes[from].later.push(to);
        nodes[to].earlier.push((from, request));
    }
    nodes
}

/// Every node that is still waiting has an earlier one that is too, so walking back from `stuck` finds a cycle.
fn cycle_error(nodes: &[Node<'_>], waiting: &[usize], stuck: usize, list: List) -> Error {
    let back = |at: usize| *nodes[at].earlier.iter().find(|edge| waiting[edge.0] > 0).expect("it waits for one");
    let (mut seen, mut start) = (BTreeSet::new(), stuck);
    while seen.insert(start) {
        start = back(start).0;
    }
    // The edges, last first. A stretch of written order counts as one.
    let (mut edges, mut to) = (Vec::<(usize, usize, Option<&str>)>::new(), start);
    while edges.is_empty() || to != start {
        let (from, request) = back(to);
        match edges.last_mut() {
            Some((first, _, None)) if request.is_none() => *first = from,
            _ => edges.push((from, to, request)),
        }
        to = from;
    }
    let mut message = format!("the order of the {}s has a cycle:", list.noun());
    for &(from, to, request) in edges.iter().rev() {
        let why = request.unwrap_or("they were added in that order");
        message += &format!("\n  `{}` comes before `{}`: {why}", nodes[from].name, nodes[to].name);
    }
    let error = Error::new(ErrorKind::Cycle, message);
    match edges.iter().find(|edge| nodes[edge.0].is_group) {
        Some(edge) => {
            error.help(format_args!("nothing can go between the members of the group `{}`", nodes[edge.0].name))
        }
        None => error,
    }
}
