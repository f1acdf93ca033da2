#[trufa_pe::graph]
fn apply(number: i64) -> i64 {
    let _double = |other: i64| other * 2;
    number
}

fn main() {}
