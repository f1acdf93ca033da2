//! For every operation and construct of the subset, native code, the evaluated graph and compiled code agree. So does
//! compiled code that is left at an arbitrary branch.
#![allow(unsafe_code)]

mod support;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};
use std::{cell::Cell, fmt::Debug};
use trufa_pe::{
    Final, Flat, Function, boundary,
    decode::{Constants, Options},
    function, graph,
};

/// Results are compared as text, under which every NaN is the same and the zeros differ.
fn agree<A: Flat + Debug, R: Flat + Debug>(
    function: &'static Function,
    native: impl Fn(A) -> R,
    inputs: impl Strategy<Value = A>,
) {
    let countdown = Cell::new(0);
    let stress = Options { stress_counter: Some(countdown.as_ptr()), ..Options::default() };
    let (plain, stressed) =
        (support::compile(function, &[]), support::compile_with(function, &mut Constants(&[]), &stress).unwrap());
    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&(inputs, 1..12_u64), |(input, branches)| {
        let expected = format!("{:?}", native(input));
        // SAFETY: `native` has the function's signature.
        let evaluated = unsafe { trufa_pe::evaluate::<A, R>(function, input) };
        prop_assert_eq!(&expected, &format!("{evaluated:?}"), "evaluated");
        prop_assert_eq!(&expected, &format!("{:?}", plain.run::<A, R>(input)), "compiled");
        countdown.set(branches);
        prop_assert_eq!(&expected, &format!("{:?}", stressed.run::<A, R>(input)), "deoptimized");
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}\n{}", plain.graph));
}

fn word() -> impl Strategy<Value = i64> {
    prop_oneof![
        any::<i64>(),
        -70..70_i64,
        prop::sample::select(&[i64::MIN, i64::MAX, -1, 0, 255, 1 << 31, 1 << 53][..])
    ]
}

fn float() -> impl Strategy<Value = f64> {
    prop_oneof![prop::num::f64::ANY, word().prop_map(|word| word as f64), (-40..40).prop_map(|n| f64::from(n) / 4.0)]
}

/// Defines a graph function, and a test of the same name over inputs from each parameter's strategy.
macro_rules! agreements {
    ($($(#[$attribute:meta])* fn $name:ident($($parameter:ident: $type:ty = $strategy:expr),*) -> $result:ty { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[graph]
            $(#[$attribute])*
            fn subject($($parameter: $type),*) -> $result { $($body)* }
            agree(function!(subject), |($($parameter,)*)| subject($($parameter),*), ($($strategy,)*));
        }
    )*};
}

macro_rules! integers {
    ($($type:ident)*) => {$(mod $type {
        use super::*;

        fn operand() -> impl Strategy<Value = $type> {
            word().prop_map(|word| word as $type)
        }

        agreements! {
            fn arithmetic_wraps(a: $type = operand(), b: $type = operand()) -> ($type, $type, $type, $type, $type, $type) {
                (a + b, a - b, a * b, a.wrapping_neg(), a.wrapping_add(b).wrapping_mul(3).wrapping_sub(a), a.min(b) ^ a.max(7))
            }

            fn division_truncates(a: $type = operand(), b: $type = operand()) -> Option<($type, $type)> {
                if b == 0 || (a == <$type>::MIN && b + 1 == 0) { None } else { Some((a / b, a % b)) }
            }

            fn division_by_constants_is_exact(a: $type = operand()) -> ($type, $type, $type, $type, $type, $type) {
                (a / 7, a % 7, a / 2, a % 16, a / 100, a / <$type>::MAX)
            }

            fn bits_and_shifts_mask_their_count(a: $type = operand(), b: $type = operand()) -> ($type, $type, $type, $type, $type, $type) {
                (a & b, a | b, a ^ b, !a, a << b, a >> b)
            }

            fn comparisons(a: $type = operand(), b: $type = operand()) -> (bool, bool, bool, bool, bool, bool) {
                (a == b, a != b, a < b, a <= b, a > b, a >= b)
            }

            #[allow(clippy::unnecessary_cast)]
            fn casts(a: $type = operand()) -> (u8, i8, u16, i32, u32, i64, u64, f64) {
                (a as u8, a as i8, a as u16, a as i32, a as u32, a as i64, a as u64, a as f64)
            }

            fn cells_keep_their_value(a: $type = operand()) -> $type {
                let cell = cell_of::<$type>();
                cell.0.set(a);
                disturb();
                cell.0.get()
            }
        }
    })*};
}

integers!(u8 i8 u16 i16 u32 i32 u64 i64 usize);

struct Holder<T>(Cell<T>);

#[boundary(allocates)]
fn cell_of<T: Flat + Default + 'static>() -> &'static Holder<T> {
    Box::leak(Box::new(Holder(Cell::default())))
}

#[boundary(runs_guest)]
fn disturb() {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Flat)]
enum Colour {
    #[default]
    Red = 3,
    Green = 9,
    Blue = 200,
}

#[derive(Clone, Copy, Debug, Default, Flat)]
struct Point {
    narrow: u8,
    x: f64,
    colour: Colour,
}

#[derive(Clone, Copy, Debug, Default, Flat)]
enum Shape {
    #[default]
    Empty,
    Dot(Point),
    Range {
        low: i64,
        high: i64,
    },
}

#[graph]
impl Shape {
    fn new(seed: i64) -> Shape {
        match seed & 7 {
            0 => Shape::Empty,
            1 | 2 => Shape::Dot(Point { narrow: seed as u8, x: seed as f64, colour: Colour::Green }),
            low @ 3..=5 if seed > 0 => Shape::Range { high: seed, low },
            _ => Shape::Dot(Point { colour: Colour::Blue, narrow: 1, x: 0.5 }),
        }
    }

    fn width(self) -> Result<i64, Colour> {
        match self {
            Shape::Empty => Err(Colour::Red),
            Shape::Dot(Point { colour: Colour::Blue, .. }) => Err(Colour::Blue),
            Shape::Dot(point) => Ok(point.narrow as i64),
            Shape::Range { low, high } => Ok(high - low),
        }
    }
}

#[graph]
fn size_of_flat<T: Flat>() -> i64 {
    const { size_of::<T>() as i64 }
}

#[graph]
trait Measure: Flat {
    fn measure(self) -> i64;

    fn bias() -> i64 {
        size_of_flat::<Self>()
    }

    fn twice(self) -> i64 {
        2 * self.measure()
    }
}

#[graph]
impl Measure for f64 {
    fn measure(self) -> i64 {
        self as i64
    }
}

#[graph]
impl Measure for bool {
    fn measure(self) -> i64 {
        self as i64
    }
}

#[graph]
fn total<A: Measure, B: Measure>((a, b): (A, B)) -> i64 {
    a.twice() + b.measure() + B::bias()
}

#[graph]
fn half(number: i64) -> Option<i64> {
    if number & 1 == 0 { Some(number >> 1) } else { None }
}

#[boundary(pure)]
fn long_signature(a: (i64, f64, u8, i64), b: (i64, i64, bool, f64)) -> (f64, i64, i64, bool, f64) {
    (b.3, a.0 ^ b.1, a.3 ^ b.0 ^ i64::from(a.2), !b.2, a.1)
}

#[boundary(reads, cold)]
fn cold_signature(a: (i64, f64, u8, i64), b: (i64, i64, bool, f64)) -> (f64, i64, i64, bool, f64) {
    long_signature(a, b)
}

struct Table {
    numbers: Box<[i64]>,
    pairs: Vec<(u8, f64)>,
    fixed: [Cell<u32>; 4],
    link: Option<Box<Table>>,
    shape: Final<Shape>,
}

#[boundary(allocates)]
fn table(seed: i64) -> &'static Table {
    let make = |link| Table {
        numbers: (0..seed & 7).map(|index| index ^ seed).collect(),
        pairs: vec![(1, 0.5), (seed as u8, -2.0)],
        fixed: Default::default(),
        link,
        shape: Final::new(Shape::new(seed)),
    };
    Box::leak(Box::new(make((seed < 0).then(|| Box::new(make(None))))))
}

const LIMIT: i64 = 5;

agreements! {
    fn float_arithmetic(a: f64 = float(), b: f64 = float()) -> (f64, f64, f64, f64, f64, f64, f64) {
        (a + b, a - b, a * b, a / b, a % b, -a, a / 8.0)
    }

    fn float_functions(a: f64 = float()) -> (f64, f64, f64, f64, f64, bool, i64, u64) {
        (a.abs(), a.sqrt(), a.floor(), a.ceil(), f64::from_bits(a.trunc().to_bits() ^ 1 << 63), a.is_nan(), a as i64, a as u64)
    }

    fn float_comparisons(a: f64 = float(), b: f64 = float()) -> (bool, bool, bool, bool, bool, bool) {
        (a == b, a != b, a < b, a <= b, a > b, a >= b)
    }

    fn negation_and_rotation(a: i64 = word(), b: u32 = any::<u32>()) -> (i64, u64) {
        (-a, (a as u64).rotate_left(b))
    }

    fn logic_short_circuits(a: i64 = word(), b: bool = any::<bool>(), c: bool = any::<bool>()) -> (bool, bool, bool, i64) {
        let safe = a > 0 && 100 / a > 3;
        (safe || !b, b & c | !c ^ b, !(b || c), if (b || c) && !(a < 0 && c) { 1 } else { 2 })
    }

    fn compound_assignment(a: i64 = word(), b: i64 = word()) -> (i64, Point) {
        let (mut sum, mut point) = (a, Point { narrow: 200, x: 1.0, colour: Colour::Red });
        let before = sum;
        sum += b;
        sum *= 3;
        sum ^= before;
        sum >>= 2;
        sum %= 1000;
        point.narrow += b as u8;
        point.x /= a as f64;
        (sum, point)
    }

    fn enums_and_structs(seed: i64 = word()) -> (Shape, Result<i64, Colour>, bool, u8) {
        let (shape, colour) = (Shape::new(seed), if seed > 3 { Colour::Green } else { Colour::Blue });
        (shape, shape.width(), matches!(shape, Shape::Empty | Shape::Range { low: 4, .. }) && colour != Colour::Blue, colour as u8)
    }

    fn alternatives_bind_their_own_names(seed: i64 = word(), other: i64 = word()) -> (i64, i64, i64) {
        let number = other;
        let guarded = match (Shape::new(seed), half(other)) {
            (Shape::Range { low: number, .. }, _) | (_, Some(number)) if number > 3 => number,
            _ => number,
        };
        let (Ok(number) | Err(number)) = if seed > 0 { Ok(seed) } else { Err(seed ^ 1) };
        let last = match (half(seed), half(other)) {
            (None, None) => 0,
            (Some(mut number), _) | (None, Some(mut number)) => {
                number += 1;
                number
            }
        };
        (guarded, number, last)
    }

    fn question_mark_on_results(a: i64 = word(), b: i64 = word()) -> Result<(i64, bool), Colour> {
        Ok((Shape::new(a).width()? + Shape::new(b).width()?, Shape::new(a + b).width().is_ok()))
    }

    fn options_and_bindings(a: i64 = word()) -> Option<i64> {
        let Some(first) = half(a) else { return Some(half(a + 1).unwrap_or(3)) };
        if let Some(second) = half(first) && second > LIMIT && half(second).is_none() {
            return half(second - 1);
        }
        let late;
        match half(first)? {
            LIMIT => late = 0,
            -3 => return None,
            other => {
                late = other;
                half(late)?;
            }
        }
        Some(late)
    }

    fn generics_and_traits(a: f64 = float(), b: bool = any::<bool>()) -> i64 {
        total((a, b)) + total::<bool, f64>((b, a))
    }

    fn loops_break_and_continue(limit: i64 = 0..12_i64, seed: i64 = word()) -> (i64, f64) {
        let (mut sum, mut scale) = (0, 1.0);
        'outer: for row in 0..limit {
            for column in (row..LIMIT).rev() {
                match (seed >> (row + column)) & 7 {
                    0 => continue 'outer,
                    1 => break,
                    2 if row > 3 => break 'outer,
                    3 => continue,
                    _ => sum += row * column,
                }
                scale *= 1.5;
            }
            sum ^= 1;
        }
        let mut rest = seed;
        while let Some(smaller) = half(rest) && rest != 0 {
            rest = smaller;
        }
        let found = loop {
            rest += 1;
            if rest % 5 == 0 {
                break rest;
            }
        };
        (sum + found, scale)
    }

    fn closed_ranges_reach_the_largest_integer(start: u8 = 240..=255_u8, end: u8 = 240..=255_u8) -> u32 {
        let mut sum = 0;
        for number in start..=end {
            sum += number as u32;
        }
        sum
    }

    #[explode]
    fn unrolled_loops(seed: i64 = word()) -> i64 {
        let mut sum = 0;
        for index in 0..LIMIT {
            if seed >> index & 3 == 0 {
                return sum;
            }
            sum = sum * 3 + seed;
        }
        -sum
    }

    #[explode(full)]
    fn fully_exploded_loops(seed: i64 = word()) -> i64 {
        let mut count = 0;
        for index in 0..3 {
            if seed >> index & 1 == 1 {
                count += index;
            }
        }
        count
    }

    #[explode(merge)]
    fn merged_loops_may_be_irreducible(seed: i64 = 0..40_i64) -> i64 {
        let (mut state, mut fuel, mut sum) = (seed & 1 == 0, seed, seed);
        state = !state;
        while fuel > 0 {
            fuel -= 1;
            if state {
                sum += fuel;
                state = false;
            } else {
                sum *= 3;
                state = true;
            }
        }
        sum
    }

    #[explode(merge)]
    fn a_write_in_an_inner_merged_loop_reaches_the_outer(seed: i64 = 0..40_i64) -> i64 {
        let cell = cell_of::<i64>();
        cell.0.set(seed);
        let (mut reads, mut fuel, mut sum) = (true, seed, seed);
        while fuel > 0 {
            fuel -= 1;
            if reads {
                sum += cell.0.get();
                reads = false;
            } else if fuel % 3 == 0 {
                cell.0.set(fuel);
            } else {
                reads = true;
            }
        }
        sum
    }

    fn slices_boxes_and_arrays(seed: i64 = word()) -> (i64, f64, u32, Result<i64, Colour>) {
        let table = table(seed);
        let (mut sum, mut weight) = (table.numbers.len() as i64, 0.0);
        for &number in &table.numbers {
            sum += number;
        }
        for (index, pair) in table.pairs.iter().enumerate() {
            weight += pair.1 * (index + pair.0 as usize) as f64;
        }
        if let Some(link) = table.link.as_ref() && !link.numbers.is_empty() {
            sum -= link.numbers[0];
        }
        table.fixed[1].set(7);
        table.fixed[seed as usize & 3].set(9);
        (sum, weight, table.fixed[1].get(), table.shape.get().width())
    }

    fn a_borrow_in_a_variable_can_be_replaced(seed: i64 = word()) -> u8 {
        let table = table(seed);
        let mut pair = &table.pairs[0];
        if seed > 0 {
            pair = &table.pairs[1];
        }
        pair.0
    }

    fn composite_cells(seed: i64 = word()) -> (Shape, Point, bool) {
        let (shape, point, link) = (cell_of::<Shape>(), cell_of::<Point>(), cell_of::<Option<&'static Table>>());
        shape.0.set(Shape::new(seed));
        point.0.set(Point { narrow: seed as u8, x: 2.5, colour: Colour::Blue });
        link.0.set(if seed > 0 { Some(table(seed)) } else { None });
        disturb();
        (shape.0.get(), point.0.get(), link.0.get().is_some())
    }

    fn words_beyond_the_registers(a: (i64, f64, u8, i64) = (word(), float(), any::<u8>(), word()), b: (i64, i64, bool, f64) = (word(), word(), any::<bool>(), float())) -> (f64, i64, i64, bool, f64) {
        if b.2 { long_signature(a, b) } else { cold_signature(a, b) }
    }
}
