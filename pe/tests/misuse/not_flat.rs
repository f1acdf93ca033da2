#[derive(Clone, Copy)]
struct Plain(u64);

struct Node {
    plain: Plain,
}

#[trufa_pe::graph]
fn hold(node: &Node) {
    let _copy = node.plain;
}

fn main() {}
