#[trufa_pe::boundary(cold)]
fn opaque() {}

fn main() {}
