//! Dominance, for a graph that is still growing and for a finished one.

use super::{Block, Ssa};
use cranelift_entity::{EntitySet, SecondaryMap};

/// A tree that grows at its leaves and answers in logarithmic time, through skew-binary jump pointers.
#[derive(Default)]
pub struct DominatorTree {
    nodes: SecondaryMap<Block, Node>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    jump: Block,
    depth: u32,
}

impl Default for Node {
    fn default() -> Node {
        Node { parent: Ssa::ENTRY, jump: Ssa::ENTRY, depth: 0 }
    }
}

impl DominatorTree {
    pub fn attach(&mut self, block: Block, parent: Block) {
        let above = self.nodes[parent];
        let (first, second) = (self.nodes[above.jump], self.nodes[self.nodes[above.jump].jump]);
        let jump = if above.depth - first.depth == first.depth - second.depth { first.jump } else { parent };
        self.nodes[block] = Node { parent, jump, depth: above.depth + 1 };
    }

    /// The block and its dominators, up to the entry.
    pub fn chain(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |block| (*block != Ssa::ENTRY).then(|| self.nodes[*block].parent))
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.ancestor(below, self.nodes[above].depth) == above
    }

    pub fn common(&self, a: Block, b: Block) -> Block {
        let depth = self.nodes[a].depth.min(self.nodes[b].depth);
        let (mut a, mut b) = (self.ancestor(a, depth), self.ancestor(b, depth));
        while a != b {
            let (left, right) = (self.nodes[a], self.nodes[b]);
            (a, b) = if left.jump == right.jump { (left.parent, right.parent) } else { (left.jump, right.jump) };
        }
        a
    }

    fn ancestor(&self, mut block: Block, depth: u32) -> Block {
        while self.nodes[block].depth > depth {
            let node = self.nodes[block];
            block = if self.nodes[node.jump].depth >= depth { node.jump } else { node.parent };
        }
        block
    }
}

/// The control flow of a finished graph.
pub struct Flow {
    /// The blocks that the entry reaches, in reverse postorder.
    pub order: Vec<Block>,
    pub predecessors: SecondaryMap<Block, Vec<Block>>,
}

impl Flow {
    pub fn of(ssa: &Ssa) -> Flow {
        let mut flow = Flow { order: Vec::new(), predecessors: SecondaryMap::new() };
        let mut visited = EntitySet::new();
        let mut stack = vec![(Ssa::ENTRY, ssa.blocks[Ssa::ENTRY].terminator.successors())];
        while let Some((block, successors)) = stack.last_mut() {
            let Some(next) = successors.pop() else {
                flow.order.push(*block);
                stack.pop();
                continue;
            };
            flow.predecessors[next].push(*block);
            if visited.insert(next) {
                stack.push((next, ssa.blocks[next].terminator.successors()));
            }
        }
        flow.order.reverse();
        flow
    }

    /// Iterates to a fixed point, since a loop made of `goto`s may have several entries.
    pub fn dominators(&self) -> DominatorTree {
        let mut rank: SecondaryMap<Block, usize> = SecondaryMap::new();
        self.order.iter().enumerate().for_each(|(index, block)| rank[*block] = index);
        let mut parents: Vec<Option<usize>> = vec![None; self.order.len()];
        parents[0] = Some(0);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, block) in self.order.iter().enumerate().skip(1) {
                let seen =
                    self.predecessors[*block].iter().map(|from| rank[*from]).filter(|from| parents[*from].is_some());
                let parent = seen.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if a > b { &mut a } else { &mut b };
                        *later = parents[*later].expect("only blocks with a parent are climbed");
                    }
                    a
                });
                changed |= std::mem::replace(&mut parents[index], parent) != parent;
            }
        }
        let mut tree = DominatorTree::default();
        for (block, parent) in self.order.iter().zip(parents).skip(1) {
            tree.attach(*block, self.order[parent.expect("the entry reaches it")]);
        }
        tree
    }
}
