//! The graphs of the Teams rows.

use fastrand::Rng;

/// How many edges each node of a [`graph`] has.
pub const DEGREE: usize = 5;

/// An edge between two nodes, by their numbers.
#[derive(Clone, Copy)]
pub struct Link {
    /// The node that has the edge.
    pub source: usize,
    /// The node that it points at.
    pub target: usize,
    /// The data on it.
    pub weight: u32,
}

/// `edges` edges among `edges / DEGREE` nodes, each of which has [`DEGREE`] different random targets.
pub fn graph(edges: usize) -> Vec<Link> {
    let (nodes, mut rng, mut links) = (nodes(edges), Rng::with_seed(3), Vec::<Link>::new());
    for source in 0..nodes {
        while links.len() < (source + 1) * DEGREE {
            let target = rng.usize(..nodes);
            if links[source * DEGREE..].iter().all(|link| link.target != target) {
                links.push(Link { source, target, weight: rng.u32(1..100) });
            }
        }
    }
    links
}

/// How many nodes a [`graph`] of this many edges has.
pub fn nodes(edges: usize) -> usize {
    (edges / DEGREE).max(DEGREE)
}

/// A sum over a walk of a graph. It does not depend on the order.
#[derive(Clone, Copy, Default)]
pub struct Walk(pub u64);

impl Walk {
    /// Follows an edge from the node numbered `here` to its target.
    #[inline]
    pub fn forwards(&mut self, here: u32, weight: u32, target: u32) {
        self.0 = self.0.wrapping_add(u64::from(here ^ target) * u64::from(weight));
    }

    /// Follows an edge back from the node numbered `here` to its source.
    #[inline]
    pub fn backwards(&mut self, here: u32, source: u32) {
        self.0 = self.0.wrapping_add(u64::from(here.wrapping_sub(source)));
    }
}

/// A random target for each of `size` entities, by number.
pub fn targets(size: usize) -> impl Iterator<Item = usize> {
    let mut rng = Rng::with_seed(4);
    (0..size).map(move |_| rng.usize(..size))
}
