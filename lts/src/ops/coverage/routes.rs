//! Short paths, found in time proportional to their length.

use crate::Groups;
use crate::ops::graph::{Classes, Graph, NONE};

/// The most edges that one search for a shortest path looks at before the trees are used.
const NEARBY: usize = 2048;
/// The edges that all searches may look at, and how many more each one adds. Small models get
/// shortest paths throughout, and large ones take linear time.
const ALLOWANCE: (usize, usize) = (1 << 22, 32);

/// An edge, as its place among all the edges of a graph.
pub(super) type Edge = u32;

/// A breadth-first forest.
pub(super) struct Tree {
    /// The nodes that it reaches, nearest first.
    pub order: Vec<u32>,
    /// Each node's parent and the edge from it. A root is its own parent.
    parents: Vec<(u32, Edge)>,
}

impl Tree {
    pub fn new(
        graph: &Graph,
        roots: impl IntoIterator<Item = u32>,
        may_follow: impl Fn(u32, u32) -> bool,
    ) -> Self {
        let mut order: Vec<u32> = roots.into_iter().collect();
        let mut parents = vec![(NONE, NONE); graph.len()];
        order.iter().for_each(|&root| parents[root as usize].0 = root);
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for edge in graph.0.range(node as usize) {
                let target = graph.0.items()[edge].1;
                if parents[target as usize].0 == NONE && may_follow(node, target) {
                    parents[target as usize] = (node, edge as Edge);
                    order.push(target);
                }
            }
        }
        Self { order, parents }
    }

    pub fn contains(&self, node: u32) -> bool {
        self.parents[node as usize].0 != NONE
    }

    /// Appends the edges down from `ancestor` to `node`.
    pub fn descend(&self, ancestor: u32, mut node: u32, path: &mut Vec<Edge>) {
        let start = path.len();
        while node != ancestor {
            let (parent, edge) = self.parents[node as usize];
            path.push(edge);
            node = parent;
        }
        path[start..].reverse();
    }

    /// For each node, the numbers that it and its descendants get in preorder.
    fn spans(&self) -> Vec<(u32, u32)> {
        let children =
            self.order.iter().map(|&node| (node as usize, self.parents[node as usize].0 as usize));
        let mut sizes = vec![1; self.parents.len()];
        for (node, parent) in children.clone().rev().filter(|(node, parent)| node != parent) {
            sizes[parent] += sizes[node];
        }
        let (mut spans, mut total) = (vec![(0, 0); sizes.len()], 0);
        for (node, parent) in children {
            let end = if node == parent { &mut total } else { &mut spans[parent].1 };
            let start = *end;
            *end += sizes[node];
            spans[node] = (start, start + 1);
        }
        spans
    }
}

/// Paths within the strongly connected components of a graph.
pub(super) struct Routes<'a> {
    graph: &'a Graph,
    component: &'a [u32],
    from_root: Tree,
    spans: Vec<(u32, u32)>,
    /// The first edge of a shortest path to the component's root.
    to_root: Vec<Edge>,
    search: Tree,
    allowance: usize,
}

impl<'a> Routes<'a> {
    /// A component's root is its first node in `order`.
    pub fn new(graph: &'a Graph, components: &'a Classes, order: &[u32]) -> Self {
        let component = &components.of[..];
        let mut has_root = vec![false; components.count];
        let mut roots = order.to_vec();
        roots.retain(|&node| {
            !std::mem::replace(&mut has_root[component[node as usize] as usize], true)
        });
        let within = |a: u32, b: u32| component[a as usize] == component[b as usize];

        let entering =
            graph.edges().zip(0..).map(|((from, _, to), edge)| (to as usize, (edge, from)));
        let entering = Graph(Groups::by_key(graph.len(), entering));
        let backwards = Tree::new(&entering, roots.iter().copied(), within).parents;
        let edge_of =
            |&(_, edge): &(u32, Edge)| entering.0.items().get(edge as usize).map_or(NONE, |e| e.0);
        let from_root = Tree::new(graph, roots, within);
        Self {
            graph,
            component,
            spans: from_root.spans(),
            from_root,
            to_root: backwards.iter().map(edge_of).collect(),
            search: Tree::new(graph, [], within),
            allowance: ALLOWANCE.0,
        }
    }

    /// Appends a shortest path to a node that `is_wanted`, and gives that node, if one is near.
    pub fn seek(
        &mut self,
        from: u32,
        mut is_wanted: impl FnMut(u32) -> bool,
        path: &mut Vec<Edge>,
    ) -> Option<u32> {
        if is_wanted(from) {
            return Some(from);
        }
        let Tree { order, parents } = &mut self.search;
        order.drain(..).for_each(|node| parents[node as usize].0 = NONE);
        order.push(from);
        parents[from as usize].0 = from;
        self.allowance += ALLOWANCE.1;
        let (mut next, mut left) = (0, NEARBY.min(self.allowance));
        while let Some(&node) = order.get(next).filter(|_| left > 0) {
            next += 1;
            for edge in self.graph.0.range(node as usize).take(left) {
                left -= 1;
                self.allowance -= 1;
                let target = self.graph.0.items()[edge].1;
                if parents[target as usize].0 == NONE
                    && self.component[target as usize] == self.component[from as usize]
                {
                    parents[target as usize] = (node, edge as Edge);
                    order.push(target);
                    if is_wanted(target) {
                        self.search.descend(from, target, path);
                        return Some(target);
                    }
                }
            }
        }
        None
    }

    /// Appends a path that heads for the root until the tree leads down to `to`.
    pub fn by_trees(&self, mut from: u32, to: u32, path: &mut Vec<Edge>) {
        let place = self.spans[to as usize].0;
        while !(self.spans[from as usize].0..self.spans[from as usize].1).contains(&place) {
            let edge = self.to_root[from as usize];
            path.push(edge);
            from = self.graph.0.items()[edge as usize].1;
        }
        self.from_root.descend(from, to, path);
    }
}
