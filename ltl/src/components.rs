//! Strongly connected components of a numbered graph.

use petgraph::graph::{DiGraph, NodeIndex};

/// The components, each before those that can reach it.
pub(crate) struct Components {
    pub members: Vec<Vec<usize>>,
    /// The component of each node.
    pub of: Vec<usize>,
}

impl Components {
    pub fn new(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(nodes, nodes);
        for _ in 0..nodes {
            graph.add_node(());
        }
        graph.extend_with_edges(edges.map(|(a, b)| (NodeIndex::new(a), NodeIndex::new(b))));
        // Unlike petgraph's Tarjan, its Kosaraju does not recurse.
        let members: Vec<Vec<usize>> = petgraph::algo::kosaraju_scc(&graph)
            .into_iter()
            .map(|component| component.into_iter().map(NodeIndex::index).collect())
            .collect();
        let mut of = vec![0; nodes];
        for (component, nodes) in members.iter().enumerate() {
            nodes.iter().for_each(|&node| of[node] = component);
        }
        Self { members, of }
    }
}
