//! The one calling convention that native functions and compiled code share.
//!
//! The first six words of the arguments and the first two of the result travel in registers. The others travel in a
//! buffer, each at its own index. A caller leaves out the registers and the buffer that the callee has no use for.

use super::flat::Flat;
use std::{mem::MaybeUninit, ptr::NonNull};

pub(crate) const ARGUMENT_REGISTERS: usize = 6;
pub(crate) const RESULT_REGISTERS: usize = 2;
/// The most words in the arguments, or in the result, of a function. It sizes buffers on the stack.
pub(crate) const MOST_WORDS: usize = 32;

type Register = MaybeUninit<u64>;
type Buffer = MaybeUninit<*mut u64>;
type Signature = unsafe extern "C" fn(Register, Register, Register, Register, Register, Register, Buffer) -> Pair;
type Unbuffered = unsafe extern "C" fn(Register, Register, Register, Register, Register, Register) -> Pair;

/// The result registers.
#[repr(C)]
pub(crate) struct Pair(pub u64, pub u64);

/// The address of code with this convention.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Native(Signature);

impl Native {
    /// Adapts a closure that captures nothing.
    pub(crate) const fn of<A: Flat, R: Flat, F: Fn(A) -> R + Copy>(_: F) -> Native {
        assert!(size_of::<F>() == 0, "the closure must capture nothing");
        assert!(A::WORDS <= MOST_WORDS && R::WORDS <= MOST_WORDS, "too many words in a graph function's signature");
        Native(adapter::<A, R, F>)
    }

    /// # Safety
    /// The address is that of code with this convention.
    pub(crate) unsafe fn at(address: *const u8) -> Native {
        // SAFETY: as the caller promises.
        Native(unsafe { std::mem::transmute::<*const u8, Signature>(address) })
    }

    pub(crate) fn address(self) -> u64 {
        self.0 as usize as u64
    }

    /// Replaces the arguments in `words` by the result.
    ///
    /// # Safety
    /// The words are valid arguments of the function.
    pub(crate) unsafe fn call_words(self, words: &mut [u64; MOST_WORDS]) {
        let [a, b, c, d, e, f] = std::array::from_fn(|index| Register::new(words[index]));
        // SAFETY: as the caller promises.
        Pair(words[0], words[1]) = unsafe { self.0(a, b, c, d, e, f, Buffer::new(words.as_mut_ptr())) };
    }
}

// SAFETY: a function pointer is one word that is never null.
unsafe impl Flat for Native {
    const LAYOUT: &'static crate::Layout = NonNull::<u8>::LAYOUT;

    unsafe fn put(self, to: *mut u64) {
        // SAFETY: the caller gives room for one word.
        unsafe { to.write(self.address()) }
    }

    unsafe fn take(from: *const u64) -> Self {
        // SAFETY: the caller gives a word that `put` wrote.
        unsafe { Native::at(from.read() as *const u8) }
    }
}

/// Calls code with this convention. A function that only does this, with the address as its first parameter, may be
/// declared an `indirect` boundary, and compiled code then calls the address itself.
///
/// # Safety
/// The code takes these arguments and gives an `R`.
#[inline(always)]
pub unsafe fn call<A: Flat, R: Flat>(code: Native, arguments: A) -> R {
    let mut words = [Register::uninit(); MOST_WORDS];
    let buffer = words.as_mut_ptr().cast::<u64>();
    // SAFETY: the buffer is as large as any signature, and the caller vouches for the types. The C conventions let a
    // caller leave out the last argument if the callee never uses it, and the buffer is used only by a long signature.
    unsafe {
        arguments.put(buffer);
        let [a, b, c, d, e, f] = buffer.cast::<[Register; ARGUMENT_REGISTERS]>().read();
        let pair = if A::WORDS <= ARGUMENT_REGISTERS && R::WORDS <= RESULT_REGISTERS {
            std::mem::transmute::<Signature, Unbuffered>(code.0)(a, b, c, d, e, f)
        } else {
            code.0(a, b, c, d, e, f, Buffer::new(buffer))
        };
        buffer.cast::<Pair>().write(pair);
        R::take(buffer)
    }
}

unsafe extern "C" fn adapter<A: Flat, R: Flat, F: Fn(A) -> R + Copy>(
    a: Register,
    b: Register,
    c: Register,
    d: Register,
    e: Register,
    f: Register,
    buffer: Buffer,
) -> Pair {
    let mut local = [Register::uninit(); MOST_WORDS];
    let words = local.as_mut_ptr().cast::<u64>();
    // SAFETY: `F` has no size, so any value of it is the closure. The caller passes the words of an `A`, and a buffer
    // whenever the registers do not hold them all.
    unsafe {
        words.cast::<[Register; ARGUMENT_REGISTERS]>().write([a, b, c, d, e, f]);
        if A::WORDS > ARGUMENT_REGISTERS {
            let rest = buffer.assume_init().add(ARGUMENT_REGISTERS);
            words.add(ARGUMENT_REGISTERS).copy_from_nonoverlapping(rest, A::WORDS - ARGUMENT_REGISTERS);
        }
        let result = std::mem::zeroed::<F>()(A::take(words));
        words.cast::<Pair>().write(Pair(0, 0));
        result.put(words);
        if R::WORDS > RESULT_REGISTERS {
            let rest = buffer.assume_init().add(RESULT_REGISTERS);
            rest.copy_from_nonoverlapping(words.add(RESULT_REGISTERS), R::WORDS - RESULT_REGISTERS);
        }
        words.cast::<Pair>().read()
    }
}
