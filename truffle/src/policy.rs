//! Which function to compile in full when one gets hot.

/// Stack walking looks no further up than this.
const MOST_CALLERS: usize = 10;

/// One of the callers of a hot function.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    /// Compiling it would inline the function below it.
    pub would_inline: bool,
    /// It has no full code, and can get some.
    pub is_compilable: bool,
}

/// Chooses among a hot function and its callers.
pub trait CompilationPolicy: Send + Sync {
    /// How many frames to go up. The callers come innermost first.
    fn climb(&self, callers: &mut dyn Iterator<Item = Caller>) -> usize;
}

/// Compiles the function that got hot.
pub struct Simple;

impl CompilationPolicy for Simple {
    fn climb(&self, _callers: &mut dyn Iterator<Item = Caller>) -> usize {
        0
    }
}

/// Compiles the topmost caller that would inline all below it.
pub struct StackWalking;

impl CompilationPolicy for StackWalking {
    fn climb(&self, callers: &mut dyn Iterator<Item = Caller>) -> usize {
        callers.take(MOST_CALLERS).take_while(|caller| caller.would_inline && caller.is_compilable).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: Caller = Caller { would_inline: true, is_compilable: true };

    #[test]
    fn walking_stops_at_the_first_unfit_caller_or_after_ten() {
        let climb = |callers: &[Caller]| StackWalking.climb(&mut callers.iter().copied());
        assert_eq!(climb(&[GOOD, GOOD, Caller { would_inline: false, ..GOOD }, GOOD]), 2);
        assert_eq!(climb(&[GOOD, Caller { is_compilable: false, ..GOOD }, GOOD]), 1);
        assert_eq!(climb(&[GOOD; 30]), 10);
    }
}
