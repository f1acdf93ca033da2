struct Slow;

impl Slow {
    fn work(&self) {}
}

#[trufa_pe::graph]
fn hot(slow: &Slow) {
    slow.work();
}

fn main() {}
