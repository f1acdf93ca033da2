//! Numbers a chunk's functions in the order in which they start. Dumps depend on it.

use crate::syntax::ast::Function;

/// The ordinals of the functions directly inside the one that has this ordinal.
pub fn of_inner(outer: &Function, ordinal: usize) -> impl Iterator<Item = usize> {
    outer.functions.iter().scan(ordinal + 1, |next, inner| Some(std::mem::replace(next, *next + count(inner))))
}

/// The function with this ordinal, where `outer` has zero.
pub fn find<'a>(outer: &'a Function<'a>, ordinal: usize) -> Option<&'a Function<'a>> {
    if ordinal == 0 {
        return Some(outer);
    }
    let (first, inner) = of_inner(outer, 0).zip(&outer.functions).take_while(|(first, _)| *first <= ordinal).last()?;
    find(inner, ordinal - first)
}

fn count(function: &Function) -> usize {
    1 + function.functions.iter().map(|inner| count(inner)).sum::<usize>()
}
