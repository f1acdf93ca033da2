//! The decoder follows paths that cannot be taken, and must not read through a number on one of them.
//!
//! Each function has a value that is never an object, and whose bits are also those of a number that it tests.
#![allow(unsafe_code)]

mod support;

use std::cell::Cell;
use support::compile;
use trufa_pe::{
    Allocator, Flat, Function,
    decode::{Constants, Options},
    function, graph, opaque, reinterpret,
};

const NIL: u64 = 0;
const NUMBER: u64 = 1;
const OBJECT: u64 = 2;

/// The tag is a plain integer, so that paths which differ in it merge at once.
#[derive(Clone, Copy, Default, Flat)]
#[repr(C)]
struct Value {
    tag: u64,
    #[flat(payload)]
    bits: u64,
}

#[derive(Default)]
struct Holder(Cell<Value>);

#[graph]
fn contents(value: Value) -> u64 {
    if value.tag != OBJECT {
        return value.tag;
    }
    // SAFETY: no value has this tag.
    *unsafe { reinterpret::<u64, &u64>(value.bits) }
}

#[graph]
fn number_unless_zero(number: u64) -> Value {
    if number == 0 { Value { tag: NIL, bits: 0 } } else { Value { tag: NUMBER, bits: number } }
}

/// Runs a function of a number for 0 and for 8.
fn results(function: &'static Function) -> [u64; 2] {
    let compiled = compile(function, &[]);
    [0_u64, 8].map(|number| compiled.run((number,)))
}

#[test]
fn a_payload_may_be_merged_into_a_number() {
    #[graph]
    fn subject(number: u64) -> u64 {
        let value = number_unless_zero(number);
        if number == 8 { contents(value) } else { 100 }
    }
    assert_eq!(results(function!(subject)), [100, NUMBER]);
}

#[test]
fn a_payload_may_change_as_a_number_does() {
    #[graph]
    fn subject(number: u64) -> u64 {
        let (count, value) =
            if number < 4 { (0, Value { tag: NIL, bits: 0 }) } else { (8, Value { tag: NUMBER, bits: 8 }) };
        if count == 8 { contents(value) } else { 100 }
    }
    assert_eq!(results(function!(subject)), [100, NUMBER]);
}

#[test]
fn two_payloads_may_change_alike() {
    #[graph]
    fn subject(number: u64) -> u64 {
        let (a, b) = if number < 4 {
            (Value { tag: NUMBER, bits: 0 }, Value { tag: NIL, bits: 0 })
        } else {
            (Value { tag: NIL, bits: 8 }, Value { tag: NUMBER, bits: 8 })
        };
        if a.tag == NIL && a.bits == 8 { contents(b) } else { 100 }
    }
    assert_eq!(results(function!(subject)), [100, NUMBER]);
}

#[test]
fn a_loop_may_change_only_the_discriminant() {
    #[graph]
    fn subject(number: u64) -> u64 {
        let mut value = Value { tag: NIL, bits: number };
        for round in 0..number {
            value = Value { tag: round & NUMBER, bits: value.bits };
        }
        if number == 8 { contents(value) } else { 100 }
    }
    let unpeeled = Options { largest_peeled: 0, ..Options::default() };
    let compiled = support::compile_with(function!(subject), &mut Constants(&[]), &unpeeled).unwrap();
    assert_eq!([0_u64, 8].map(|number| compiled.run::<_, u64>((number,))), [100, NUMBER]);
}

#[graph]
fn through(holder: &Holder, number: u64) -> u64 {
    holder.0.set(Value { tag: NUMBER, bits: number });
    if number == 0 {
        holder.0.set(Value { tag: NIL, bits: 0 });
    }
    let value = holder.0.get();
    if number == 8 { contents(value) } else { 100 }
}

#[test]
fn memory_may_be_known_to_hold_only_the_payload() {
    let holder = Holder::default();
    for constants in [&[][..], &[support::address(&holder)]] {
        let compiled = compile(function!(through), constants);
        assert_eq!([0_u64, 8].map(|number| compiled.run::<_, u64>((&holder, number))), [100, NUMBER]);
    }
}

#[test]
fn a_field_of_a_virtual_object_may_be_merged_into_a_number() {
    #[graph]
    fn subject(allocator: &Allocator, number: u64) -> u64 {
        // SAFETY: the allocator's cells are holders, and `through` writes this one first.
        through(unsafe { reinterpret(allocator.allocate()) }, number)
    }
    extern "C" fn refill(_: &Allocator) -> usize {
        unreachable!("the holder stays virtual")
    }
    let allocator = Allocator::new(size_of::<Holder>(), refill);
    let compiled = compile(function!(subject), &[support::address(&allocator)]);
    assert_eq!([0_u64, 8].map(|number| compiled.run::<_, u64>((&allocator, number))), [100, NUMBER]);
}

#[test]
fn a_store_may_change_only_a_discriminant_that_is_kept_apart() {
    struct Halves {
        tags: [Cell<u64>; 2],
        payloads: [Cell<u64>; 2],
    }
    #[graph]
    impl Halves {
        fn get(&self, index: usize) -> Value {
            Value { tag: self.tags[index].get(), bits: self.payloads[index].get() }
        }

        fn set(&self, index: usize, value: Value) {
            self.payloads[index].set(opaque(value.bits));
            self.tags[index].set(value.tag);
        }

        fn subject(&self, written: usize, read: usize, number: u64) -> u64 {
            self.set(written, Value { tag: NUMBER, bits: number });
            let before = self.get(read);
            self.set(written, Value { tag: NIL, bits: number });
            if before.tag == NUMBER && before.bits == 8 { contents(self.get(read)) } else { 100 }
        }
    }
    let halves = Halves { tags: [NUMBER; 2].map(Cell::new), payloads: [8; 2].map(Cell::new) };
    let compiled = compile(function!(Halves::subject), &[]);
    assert_eq!([0_usize, 1].map(|read| compiled.run::<_, u64>((&halves, 0_usize, read, 8_u64))), [NIL, NUMBER]);
}
