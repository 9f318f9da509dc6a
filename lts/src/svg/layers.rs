//! A layered layout from left to right (Sugiyama, Tagawa and Toda), with a fixed number of sweeps.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

const SWEEPS: usize = 6;
const GAP: f64 = 12.0;

/// A node, or a point at which an edge passes through a layer.
#[derive(Default)]
pub(super) struct Slot {
    pub layer: usize,
    /// Its centre; the topmost slot starts at 0.
    pub y: f64,
    height: f64,
    /// Its neighbours in the layer before, and in the layer after.
    neighbours: [Vec<usize>; 2],
}

pub(super) struct Layout {
    /// The nodes first, in the order given.
    pub slots: Vec<Slot>,
    /// The slots along each edge from left to right, whichever way it points.
    pub routes: Vec<Vec<usize>>,
}

/// Places nodes of these heights. No edge may be a loop.
pub(super) fn lay_out(heights: &[f64], edges: &[(usize, usize)]) -> Layout {
    let slot = |(layer, &height)| Slot { layer, height, ..Slot::default() };
    let mut slots: Vec<Slot> =
        rank(heights.len(), edges).into_iter().zip(heights).map(slot).collect();
    let mut routes = Vec::new();
    for &(a, b) in edges {
        let (left, right) = if slots[a].layer < slots[b].layer { (a, b) } else { (b, a) };
        let mut route = vec![left];
        for layer in slots[left].layer + 1..slots[right].layer {
            route.push(slots.len());
            slots.push(Slot { layer, ..Slot::default() });
        }
        route.push(right);
        for pair in route.windows(2) {
            slots[pair[0]].neighbours[1].push(pair[1]);
            slots[pair[1]].neighbours[0].push(pair[0]);
        }
        routes.push(route);
    }
    let mut layers = vec![Vec::new(); slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
    for (index, slot) in slots.iter().enumerate() {
        layers[slot.layer].push(index);
    }
    for _ in 0..SWEEPS {
        layers.iter_mut().for_each(|layer| settle(&mut slots, layer, 0));
        layers.iter_mut().rev().for_each(|layer| settle(&mut slots, layer, 1));
    }
    let top = slots.iter().map(|slot| slot.y - slot.height / 2.0).fold(f64::INFINITY, f64::min);
    slots.iter_mut().for_each(|slot| slot.y -= top);
    Layout { slots, routes }
}

/// Layers by longest path, once the edges that close a cycle are turned round.
fn rank(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(edges);
    let (mut search, mut order) = (DfsPostOrder::empty(&graph), Vec::new());
    for start in graph.externals(petgraph::Incoming).chain(nodes) {
        search.move_to(start);
        order.extend(std::iter::from_fn(|| search.next(&graph)));
    }
    let mut layers: Vec<Option<usize>> = vec![None; count];
    for &node in order.iter().rev() {
        let placed = graph.neighbors_undirected(node).filter_map(|other| layers[other.index()]);
        layers[node.index()] = Some(placed.max().map_or(0, |last| last + 1));
    }
    let mut layers: Vec<usize> = layers.into_iter().flatten().collect();
    // A node with nothing on its left moves up to its nearest neighbour, which shortens its edges.
    for node in 0..count {
        let others = graph.neighbors_undirected(NodeIndex::new(node));
        if let Some(nearest) = others.map(|other| layers[other.index()]).min() {
            layers[node] = layers[node].max(nearest.saturating_sub(1));
        }
    }
    layers
}

/// Sorts a layer by the mean of each slot's neighbours on one side, and puts the slots as near to
/// those means as their heights allow (least squares, by pooling adjacent violators).
fn settle(slots: &mut [Slot], layer: &mut [usize], side: usize) {
    let wish = |&index: &usize| {
        let Slot { neighbours, y, .. } = &slots[index];
        let sum: f64 = neighbours[side].iter().map(|&other| slots[other].y).sum();
        (if neighbours[side].is_empty() { *y } else { sum / neighbours[side].len() as f64 }, index)
    };
    let mut wishes: Vec<(f64, usize)> = layer.iter().map(wish).collect();
    wishes.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Each pool has the sum of the shifts that its slots wish for, and their number.
    let (mut pools, mut bottom) = (Vec::<(f64, usize)>::new(), 0.0);
    for (place, &(wish, index)) in layer.iter_mut().zip(&wishes) {
        *place = index;
        slots[index].y = bottom + slots[index].height / 2.0;
        bottom += slots[index].height + GAP;
        let mut pool = (wish - slots[index].y, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 as f64 > pool.0 / pool.1 as f64)
        {
            pool = (pool.0 + last.0, pool.1 + last.1);
        }
        pools.push(pool);
    }
    let shifts = pools.into_iter().flat_map(|(sum, n)| std::iter::repeat_n(sum / n as f64, n));
    layer.iter().zip(shifts).for_each(|(&index, shift)| slots[index].y += shift);
}
