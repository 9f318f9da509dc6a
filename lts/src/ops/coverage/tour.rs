//! Paths that cover the nodes or edges of a graph.
//!
//! An edge is *open* while taking it would cover something. A path heads for the nearest open edge
//! of its strongly connected component, leaves the component only when that has none, and ends when
//! it can reach none at all.

use super::check_stored;
use super::routes::{Edge, Routes, Tree};
use crate::ops::graph::Graph;
use crate::{Groups, Meter, Stop};

#[derive(Clone, Copy)]
pub(super) enum Goals {
    Nodes,
    /// The edges that leave this node and the later ones.
    EdgesFrom(usize),
}

/// The letters along each path.
pub(super) fn run(
    graph: &Graph,
    start: u32,
    goals: Goals,
    meter: &mut Meter,
) -> Result<Vec<Vec<u32>>, Stop> {
    let components = graph.components(|_| true);
    let shortest = Tree::new(graph, [start], |_, _| true);
    let mut open = Open::new(graph, start, goals);
    let component = |node: u32| components.of[node as usize] as usize;
    let edges = shortest
        .order
        .iter()
        .flat_map(|&node| graph.0.range(node as usize).map(move |edge| (node, edge as Edge)));
    let stays = |&(node, edge): &(u32, Edge)| component(node) == component(target(graph, edge));
    let (inner, exits) = (edges.clone().filter(stays), edges.clone().filter(|edge| !stays(edge)));
    let mut tour = Tour {
        graph,
        component: &components.of,
        routes: Routes::new(graph, &components, &shortest.order),
        of_node: Queues::new(graph.len(), inner.clone().map(|e| (e.0 as usize, e))),
        inner: Queues::new(components.count, inner.map(|e| (component(e.0), e))),
        open_exits: Queues::new(components.count, exits.clone().map(|e| (component(e.0), e))),
        live_exits: Queues::new(components.count, exits.map(|e| (component(e.0), e))),
    };

    let (mut paths, mut stored) = (Vec::new(), 0);
    for (source, edge) in edges {
        if !open.has(edge) {
            continue;
        }
        let (mut path, mut taken, mut at) = (Vec::new(), 0, source);
        shortest.descend(start, source, &mut path);
        loop {
            meter.tick((path.len() - taken) as u64)?;
            check_stored(stored + path.len(), meter)?;
            for &edge in &path[taken..] {
                open.close(edge);
                at = target(graph, edge);
            }
            taken = path.len();
            if !tour.extend(at, &open, &mut path) {
                break;
            }
        }
        stored += path.len();
        paths.push(path.into_iter().map(|edge| graph.0.items()[edge as usize].0).collect());
    }
    Ok(paths)
}

fn target(graph: &Graph, edge: Edge) -> u32 {
    graph.0.items()[edge as usize].1
}

struct Open<'a> {
    graph: &'a Graph,
    goals: Goals,
    is_open: Vec<bool>,
}

impl<'a> Open<'a> {
    fn new(graph: &'a Graph, start: u32, goals: Goals) -> Self {
        let is_open = match goals {
            Goals::Nodes => (0..graph.len() as u32).map(|node| node != start).collect(),
            Goals::EdgesFrom(first) => graph.edges().map(|edge| edge.0 as usize >= first).collect(),
        };
        Self { graph, goals, is_open }
    }

    fn goal(&self, edge: Edge) -> usize {
        match self.goals {
            Goals::Nodes => target(self.graph, edge) as usize,
            Goals::EdgesFrom(_) => edge as usize,
        }
    }

    fn has(&self, edge: Edge) -> bool {
        self.is_open[self.goal(edge)]
    }

    fn close(&mut self, edge: Edge) {
        let goal = self.goal(edge);
        self.is_open[goal] = false;
    }
}

/// Lists of edges with their sources, each used up from its front.
struct Queues {
    edges: Groups<(u32, Edge)>,
    used: Vec<u32>,
}

impl Queues {
    fn new(count: usize, edges: impl Iterator<Item = (usize, (u32, Edge))> + Clone) -> Self {
        Self { edges: Groups::by_key(count, edges), used: vec![0; count] }
    }

    fn front(&self, list: u32) -> Option<(u32, Edge)> {
        self.edges.get(list as usize).get(self.used[list as usize] as usize).copied()
    }

    fn pop(&mut self, list: u32) {
        self.used[list as usize] += 1;
    }

    fn first_open(&mut self, list: u32, open: &Open<'_>) -> Option<(u32, Edge)> {
        while !open.has(self.front(list)?.1) {
            self.pop(list);
        }
        self.front(list)
    }
}

struct Tour<'a> {
    graph: &'a Graph,
    component: &'a [u32],
    routes: Routes<'a>,
    /// The edges that stay in their component, by source and by component.
    of_node: Queues,
    inner: Queues,
    /// The edges that leave each component: those that may be open, and those that may lead to
    /// one that is.
    open_exits: Queues,
    live_exits: Queues,
}

impl Tour<'_> {
    /// Appends a path from `at` that comes nearer to an open edge, or takes one.
    fn extend(&mut self, at: u32, open: &Open<'_>, path: &mut Vec<Edge>) -> bool {
        let component = self.component[at as usize];
        if let Some((far, edge)) = self.inner.first_open(component, open) {
            let has_open = |node| self.of_node.first_open(node, open).is_some();
            let near = self.routes.seek(at, has_open, path);
            let near = near.and_then(|node| self.of_node.front(node));
            if near.is_none() {
                self.routes.by_trees(at, far, path);
            }
            path.push(near.map_or(edge, |(_, edge)| edge));
            return true;
        }
        let exits = self.exits_to_work(component, open);
        let mut at = at;
        for &(source, edge) in &exits {
            if self.routes.seek(at, |node| node == source, path).is_none() {
                self.routes.by_trees(at, source, path);
            }
            path.push(edge);
            at = target(self.graph, edge);
        }
        !exits.is_empty()
    }

    /// Exits that lead from `start` through an open one, or into a component with an open edge.
    fn exits_to_work(&mut self, start: u32, open: &Open<'_>) -> Vec<(u32, Edge)> {
        let mut exits = Vec::new();
        let mut component = start;
        while self.inner.first_open(component, open).is_none() {
            if let Some(exit) = self.open_exits.first_open(component, open) {
                exits.push(exit);
                break;
            } else if let Some(exit) = self.live_exits.front(component) {
                exits.push(exit);
                component = self.component[target(self.graph, exit.1) as usize];
            } else if let Some((source, _)) = exits.pop() {
                component = self.component[source as usize];
                self.live_exits.pop(component);
            } else {
                break;
            }
        }
        exits
    }
}
