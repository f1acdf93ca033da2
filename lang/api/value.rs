//! Any Lua value.

use super::{prelude::*, raising};
use crate::values::Tag;
use std::{
    cell::RefCell,
    ffi::c_void,
    fmt::{self, Debug, Formatter},
};

/// Lua's integers.
pub type Integer = i64;
/// Lua's floats.
pub type Number = f64;

/// Deeper tables are shown by their address.
const DEEPEST_SHOWN: usize = 32;

/// An address that Lua can hold and compare, and no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightUserData(pub *mut c_void);

// SAFETY: nothing here reads through the pointer.
#[allow(unsafe_code, reason = "a pointer is neither by itself")]
unsafe impl Send for LightUserData {}
// SAFETY: as above.
#[allow(unsafe_code, reason = "a pointer is neither by itself")]
unsafe impl Sync for LightUserData {}

/// Any Lua value. One that is an object is a handle, which keeps it alive. `{:#?}` shows what is in a table.
#[derive(Clone, Default)]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// An address.
    LightUserData(LightUserData),
    /// An integer.
    Integer(Integer),
    /// A float.
    Number(Number),
    /// A string.
    String(LuaString),
    /// A table.
    Table(Table),
    /// A function.
    Function(Function),
    /// A coroutine.
    Thread(Thread),
    /// A userdata.
    UserData(AnyUserData),
    /// An error that a Rust function has returned.
    Error(Box<Error>),
    /// There are no other values. It is for programs that match on `mlua`'s variants.
    Other(std::convert::Infallible),
}

macro_rules! variants {
    ($($variant:ident $what:literal: $is:ident, $as:ident -> $type:ty = |$value:ident| $result:expr;)*) => {$(
        #[doc = concat!("Whether it is ", $what, ".")]
        pub fn $is(&self) -> bool {
            matches!(self, Value::$variant(_))
        }

        #[doc = concat!("Its content, if it is ", $what, ".")]
        pub fn $as(&self) -> Option<$type> {
            if let Value::$variant($value) = self { Some($result) } else { None }
        }
    )*};
}

macro_rules! integers {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("An integer that fits in `", stringify!($type), "`.")]
        pub fn $name(&self) -> Option<$type> {
            <$type>::try_from(self.as_integer()?).ok()
        }
    )*};
}

impl Value {
    /// The null address, which stands for "nothing" where nil cannot, as in a sequence.
    pub const NULL: Value = Value::LightUserData(LightUserData(std::ptr::null_mut()));

    variants! {
        Boolean "a boolean": is_boolean, as_boolean -> bool = |value| *value;
        LightUserData "an address": is_light_userdata, as_light_userdata -> LightUserData = |value| *value;
        Integer "an integer": is_integer, as_integer -> Integer = |value| *value;
        Number "a float": is_number, as_number -> Number = |value| *value;
        String "a string": is_string, as_string -> &LuaString = |value| value;
        Table "a table": is_table, as_table -> &Table = |value| value;
        Function "a function": is_function, as_function -> &Function = |value| value;
        Thread "a coroutine": is_thread, as_thread -> &Thread = |value| value;
        UserData "a userdata": is_userdata, as_userdata -> &AnyUserData = |value| value;
        Error "an error of Rust's": is_error, as_error -> &Error = |value| value;
    }

    integers!(as_i32: i32, as_u32: u32, as_u64: u64, as_isize: isize, as_usize: usize);

    /// As [`Value::as_integer`].
    pub fn as_i64(&self) -> Option<i64> {
        self.as_integer()
    }

    /// As [`Value::as_number`].
    pub fn as_f64(&self) -> Option<f64> {
        self.as_number()
    }

    /// A float, rounded to `f32`.
    pub fn as_f32(&self) -> Option<f32> {
        self.as_number().map(|number| number as f32)
    }

    /// Whether it is nil.
    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil)
    }

    /// Whether it is [`Value::NULL`].
    pub fn is_null(&self) -> bool {
        self.as_light_userdata().is_some_and(|address| address.0.is_null())
    }

    /// What `type` gives, except that it tells `integer`, `lightuserdata` and `error` apart.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Nil => "nil",
            Value::Boolean(_) => "boolean",
            Value::LightUserData(_) => "lightuserdata",
            Value::Integer(_) => "integer",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Table(_) => "table",
            Value::Function(_) => "function",
            Value::Thread(_) => "thread",
            Value::UserData(_) => "userdata",
            Value::Error(_) => "error",
            Value::Other(never) => match *never {},
        }
    }

    /// Lua's `==`, which may call `__eq`.
    pub fn equals(&self, other: &Value) -> Result<bool> {
        let ((Value::Table(Table(a)), Value::Table(Table(b)))
        | (Value::UserData(AnyUserData(a)), Value::UserData(AnyUserData(b)))) = (self, other)
        else {
            return Ok(self == other);
        };
        a.lua.with(|session| {
            let (a, b) = (a.raw(session)?, b.raw(session)?);
            session.run(|at| at.are_equal(a, b))
        })
    }

    /// The address of an object, which tells it from others. Other values give null.
    pub fn to_pointer(&self) -> *const c_void {
        let light = self.as_light_userdata().map_or(std::ptr::null(), |address| address.0.cast_const());
        self.handle().map_or(light, Handle::address)
    }

    /// Lua's `tostring`, which may call `__tostring`.
    pub fn to_string(&self) -> Result<String> {
        let mut text = Vec::new();
        match (self, self.handle()) {
            (_, Some(handle)) => {
                return handle.lua.with(|session| {
                    let value = handle.raw(session)?;
                    String::from_raw(session.run(|at| at.to_string(value))?.into(), session)
                });
            }
            (Value::Error(error), _) => return Ok(error.to_string()),
            (Value::Number(number), _) => crate::values::Number::Float(*number).write(&mut text),
            (value, _) => return Ok(format!("{value:#?}")),
        }
        String::from_utf8(text).map_err(Error::external)
    }

    #[inline]
    pub(super) fn handle(&self) -> Option<&Handle> {
        match self {
            Value::String(LuaString(handle))
            | Value::Table(Table(handle))
            | Value::Function(Function(handle))
            | Value::Thread(Thread(handle))
            | Value::UserData(AnyUserData(handle)) => Some(handle),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn raw(&self, session: Session) -> Result<Raw> {
        Ok(match self {
            Value::Boolean(truth) => Raw::boolean(*truth),
            Value::LightUserData(address) => Raw::light_userdata(address.0 as usize),
            Value::Integer(integer) => Raw::integer(*integer),
            Value::Number(float) => Raw::float(*float),
            Value::Error(error) => session.carry(Error::clone(error)),
            _ => self.handle().map_or(Ok(Raw::NIL), |handle| handle.raw(session))?,
        })
    }

    #[inline(always)]
    pub(super) fn of(value: Raw, session: Session) -> Value {
        match value.tag() {
            Tag::String => Value::String(LuaString(session.hold(value))),
            Tag::Table => Value::Table(Table(session.hold(value))),
            Tag::Function => Value::Function(Function(session.hold(value))),
            Tag::Thread => Value::Thread(Thread(session.hold(value))),
            Tag::Userdata => match raising::carried_by(value) {
                Some(error) => Value::Error(Box::new(error)),
                None => Value::UserData(AnyUserData(session.hold(value))),
            },
            _ => Value::plain(value),
        }
    }

    /// For one that is no object.
    #[inline(always)]
    pub(super) fn plain(value: Raw) -> Value {
        match value.tag() {
            Tag::False | Tag::True => Value::Boolean(value.is_truthy()),
            Tag::Integer => Value::Integer(value.bits() as i64),
            Tag::Float => Value::Number(f64::from_bits(value.bits())),
            Tag::LightUserdata => Value::LightUserData(LightUserData(value.bits() as *mut _)),
            _ => Value::Nil,
        }
    }

    /// An order for keys: by type, and then numbers and strings by their content.
    pub(super) fn key_order(&self, other: &Value) -> std::cmp::Ordering {
        match (self, other) {
            (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
            (Value::Number(a), Value::Number(b)) => a.total_cmp(b),
            (Value::String(a), Value::String(b)) => a.cmp(b),
            _ => self.type_name().cmp(other.type_name()),
        }
    }
}

/// Lua's `rawequal`.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Nil, Value::Nil) => true,
            (Value::Boolean(a), Value::Boolean(b)) => a == b,
            (Value::LightUserData(a), Value::LightUserData(b)) => a == b,
            (Value::Integer(a), Value::Integer(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Integer(a), Value::Number(b)) | (Value::Number(b), Value::Integer(a)) => {
                Raw::integer(*a).raw_equals(Raw::float(*b))
            }
            (Value::String(a), Value::String(b)) => a == b,
            _ => self.handle().is_some_and(|handle| Some(handle) == other.handle()),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            _ if out.alternate() => Shown(self, 0, &RefCell::default()).fmt(out),
            Value::Nil => out.write_str("Nil"),
            Value::Boolean(truth) => write!(out, "Boolean({truth})"),
            Value::Integer(integer) => write!(out, "Integer({integer})"),
            Value::Number(float) => write!(out, "Number({float})"),
            Value::String(string) => write!(out, "String({string:?})"),
            Value::Error(error) => write!(out, "Error({error:?})"),
            Value::LightUserData(address) => address.fmt(out),
            Value::Table(table) => table.fmt(out),
            Value::Function(function) => function.fmt(out),
            Value::Thread(thread) => thread.fmt(out),
            Value::UserData(userdata) => userdata.fmt(out),
            Value::Other(never) => match *never {},
        }
    }
}

/// A value as Lua source would have it, at this depth, with the tables that have been shown already.
struct Shown<'a>(&'a Value, usize, &'a RefCell<hashbrown::HashSet<*const c_void>>);

impl Debug for Shown<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let &Shown(value, depth, seen) = self;
        match value {
            Value::Nil => out.write_str("nil"),
            Value::Boolean(truth) => truth.fmt(out),
            Value::Integer(integer) => integer.fmt(out),
            Value::Number(float) => float.fmt(out),
            Value::String(string) => string.fmt(out),
            Value::Error(error) => write!(out, "error: {error}"),
            Value::Table(table) if depth < DEEPEST_SHOWN && seen.borrow_mut().insert(table.to_pointer()) => {
                let mut pairs: Vec<(Value, Value)> = table.pairs().map_while(Result::ok).collect();
                pairs.sort_by(|a, b| a.0.key_order(&b.0));
                out.write_str("{")?;
                for (key, value) in &pairs {
                    write!(out, "\n{:1$}", "", 2 * depth + 2)?;
                    match key.as_string().map(LuaString::to_string_lossy).filter(|name| is_name(name)) {
                        Some(name) => out.write_str(&name)?,
                        None => write!(out, "[{:?}]", Shown(key, depth + 1, seen))?,
                    }
                    write!(out, " = {:?},", Shown(value, depth + 1, seen))?;
                }
                if pairs.is_empty() { out.write_str("}") } else { write!(out, "\n{:1$}}}", "", 2 * depth) }
            }
            _ if value.is_null() => out.write_str("null"),
            _ => write!(out, "{}: {:p}", value.type_name(), value.to_pointer()),
        }
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
