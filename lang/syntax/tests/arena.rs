//! What a tree takes, and how long its parts live.

use super::{check, parse, print};
use crate::syntax::ast::{Arena, List};
use std::rc::Rc;

#[test]
fn a_short_chunk_takes_one_small_block() {
    assert_eq!(parse(b"x = 1").unwrap().bytes(), 512);
}

#[test]
fn a_long_constructor_leaves_little_unused() {
    let (items, field) = (100_000, size_of::<crate::syntax::ast::Field>());
    let tree = parse(format!("return {{ {} }}", "1, ".repeat(items)).as_bytes()).unwrap();
    assert!((items * field..items * field * 4 / 3).contains(&tree.bytes()), "{}", tree.bytes());
}

#[test]
fn an_inner_function_outlives_its_chunk() {
    let main = parse(b"return function(a) return a.b end").unwrap();
    let inner = main.select(|main| Some(&main.functions[0])).unwrap();
    drop(main);
    assert_eq!(print::chunk(inner.function(), print::Lines::Hidden), "return a0.b");
}

#[test]
fn an_atom_has_one_text_which_outlives_the_arena() {
    for length in [0, 1, 1024, 1025] {
        let (arena, bytes) = (Arena::default(), vec![b'x'; length]);
        let atom = arena.atom(&bytes);
        let text = atom.text();
        assert!(*atom == *bytes && Rc::ptr_eq(&text, &atom.text()));
        drop(arena);
        assert_eq!((&*text, Rc::strong_count(&text)), (&*bytes, 1));
    }
}

#[test]
fn lists_that_grow_in_turn_keep_their_items() {
    let arena = Arena::default();
    let (mut bytes, mut words) = (List::default(), arena.list([0u64; 0]));
    for number in 0..10_000 {
        bytes.push(&arena, number as u8);
        words.push(&arena, number);
    }
    assert!(bytes.iter().copied().eq((0..10_000).map(|number| number as u8)));
    assert!(std::iter::from_fn(|| words.pop()).eq((0..10_000).rev()));
}

#[test]
fn texts_that_share_their_ends_stay_apart() {
    check(&[
        (
            "local a, aa, aaa, aaaa, aaaaa return aaaa, a, aaa",
            "local a0, aa1, aaa2, aaaa3, aaaaa4; return aaaa3, a0, aaa2",
        ),
        ("local abcdefgh_stuvwxyz return abcdefgh0stuvwxyz", "local abcdefgh_stuvwxyz0; return abcdefgh0stuvwxyz"),
        ("return 'a\\\\', '\\110', [[\r\ra]], [=[\nb]=]", r"return 'a\\', 'n', '\na', 'b'"),
    ]);
}
