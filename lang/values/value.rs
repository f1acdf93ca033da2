//! A value is a tag and 64 bits. They are two words, so tags fold and numbers are never boxed.
#![allow(unsafe_code, reason = "the tag says what the bits point at")]

use super::{Coroutine, Function, Str, Upvalue, Userdata};
use crate::{
    heap::{Gc, Header},
    tables::Table,
};
use trufa_pe::{Flat, graph, opaque, reinterpret};
use trufa_truffle::{Narrow, Widen};

/// In the order that the tests for truth, numbers and objects rely on. Zeroed memory is nil.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Flat)]
#[repr(u64)]
pub enum Tag {
    #[default]
    Nil,
    False,
    True,
    Integer,
    Float,
    LightUserdata,
    /// Only in a frame: the position of a loop over `next`.
    Cursor,
    String,
    Table,
    Function,
    Userdata,
    Thread,
    /// Only in a frame: a captured local.
    Upvalue,
}

/// The bits of nil mean nothing, and those of a boolean are zero.
#[derive(Clone, Copy, Default, Flat)]
#[repr(C)]
pub struct Value {
    tag: Tag,
    #[flat(payload)]
    bits: u64,
}

impl Value {
    pub const NIL: Value = Value { tag: Tag::Nil, bits: 0 };
    pub const FALSE: Value = Value { tag: Tag::False, bits: 0 };
    pub const TRUE: Value = Value { tag: Tag::True, bits: 0 };

    pub fn light_userdata(address: usize) -> Value {
        Value { tag: Tag::LightUserdata, bits: address as u64 }
    }

    pub fn as_object(self) -> Option<Gc<Header>> {
        // SAFETY: each of these tags goes with an object.
        self.is_object().then(|| unsafe { Gc::at(self.bits as usize) })
    }

    /// What `%p` shows.
    pub fn address(self) -> Option<usize> {
        (self.is_object() || self.tag == Tag::LightUserdata).then_some(self.bits as usize)
    }

    pub fn type_name(self) -> &'static str {
        Value::TYPE_NAMES[self.type_index()]
    }

    pub const TYPE_NAMES: [&str; 8] = ["nil", "boolean", "number", "string", "table", "function", "userdata", "thread"];
}

#[graph]
impl Value {
    #[inline(always)]
    pub fn tag(self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// For storage that keeps the two apart. The bits are then never a constant, as nothing ties them to the tag.
    #[inline(always)]
    pub fn split(self) -> (u8, u64) {
        // SAFETY: every tag fits in a byte.
        (unsafe { reinterpret(self.tag) }, opaque(self.bits))
    }

    /// # Safety
    /// The two come from `split`, or the tag is zero.
    #[inline(always)]
    pub unsafe fn join(tag: u8, bits: u64) -> Value {
        // SAFETY: as the caller promises.
        Value { tag: unsafe { reinterpret(tag) }, bits }
    }

    #[inline(always)]
    pub fn boolean(truth: bool) -> Value {
        if truth { Value::TRUE } else { Value::FALSE }
    }

    #[inline(always)]
    pub fn integer(integer: i64) -> Value {
        Value { tag: Tag::Integer, bits: integer as u64 }
    }

    #[inline(always)]
    pub fn float(float: f64) -> Value {
        Value { tag: Tag::Float, bits: float.to_bits() }
    }

    #[inline(always)]
    pub fn cursor(position: u64) -> Value {
        Value { tag: Tag::Cursor, bits: position }
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.tag == Tag::Nil
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.tag as u64 > Tag::False as u64
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.tag as u64 - (Tag::Integer as u64) < 2
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.tag as u64 >= Tag::String as u64
    }

    #[inline(always)]
    pub fn as_integer(self) -> Option<i64> {
        if self.tag == Tag::Integer { Some(self.bits as i64) } else { None }
    }

    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        if self.tag == Tag::Float { Some(f64::from_bits(self.bits)) } else { None }
    }

    /// The same tag and the same bits. Unlike `==`, it tells 1 from 1.0, and one long string from its twin.
    #[inline(always)]
    pub fn is_identical(self, other: Value) -> bool {
        self.tag == other.tag && (self.tag as u64 <= Tag::True as u64 || self.bits == other.bits)
    }

    /// `rawequal`.
    pub fn raw_equals(self, other: Value) -> bool {
        if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            return a.equals(b);
        }
        if let (Some(a), Some(b)) = (self.as_string(), other.as_string()) {
            return a.equals(b);
        }
        self.is_identical(other)
    }

    /// The position of its type in `TYPE_NAMES`, from a hexadecimal digit for each tag.
    #[inline(always)]
    pub fn type_index(self) -> usize {
        (0x6_7654_3662_2110_u64 >> (4 * self.tag as u64) & 7) as usize
    }
}

macro_rules! objects {
    ($($type:ident: $tag:ident, $make:ident, $take:ident;)*) => {$(
        #[graph]
        impl Value {
            #[inline(always)]
            pub fn $make(object: Gc<$type>) -> Value {
                Value { tag: Tag::$tag, bits: object.address() as u64 }
            }

            #[inline(always)]
            pub fn $take(self) -> Option<Gc<$type>> {
                // SAFETY: only the constructor above gives a value this tag.
                if self.tag == Tag::$tag { Some(unsafe { Gc::<$type>::at(self.bits as usize) }) } else { None }
            }
        }

        impl From<Gc<$type>> for Value {
            fn from(object: Gc<$type>) -> Value {
                Value::$make(object)
            }
        }
    )*};
}

objects! {
    Str: String, string, as_string;
    Table: Table, table, as_table;
    Function: Function, function, as_function;
    Userdata: Userdata, userdata, as_userdata;
    Coroutine: Thread, thread, as_thread;
    Upvalue: Upvalue, upvalue, as_upvalue;
}

/// The results that the cases of an operator may have.
macro_rules! widen {
    ($($type:ty: $make:ident),*) => {$(
        #[graph]
        impl Widen<$type> for Value {
            #[inline(always)]
            fn widen(narrow: $type) -> Value {
                Value::$make(narrow)
            }
        }

        impl From<$type> for Value {
            fn from(value: $type) -> Value {
                Value::$make(value)
            }
        }
    )*};
}

widen!(bool: boolean, i64: integer, f64: float);

#[graph]
impl Narrow<Value> for Value {
    #[inline(always)]
    fn exact(value: Value) -> Option<Value> {
        Some(value)
    }
}

#[graph]
impl Narrow<Value> for Gc<Str> {
    #[inline(always)]
    fn exact(value: Value) -> Option<Gc<Str>> {
        value.as_string()
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.as_number(), self.as_string()) {
            (Some(number), _) => write!(out, "{number:?}"),
            (_, Some(string)) => string.fmt(out),
            _ => self.tag.fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_returns_in_two_registers() {
        assert_eq!(size_of::<crate::runtime::Outcome>(), 16);
    }

    #[test]
    fn each_tag_has_its_type_name() {
        use Tag::*;
        let names = [Nil, False, True, Integer, Float, LightUserdata, String, Table, Function, Userdata, Thread]
            .map(|tag| Value { tag, bits: 0 }.type_name());
        assert_eq!(names.join(" "), "nil boolean boolean number number userdata string table function userdata thread");
    }
}
