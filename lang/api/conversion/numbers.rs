//! Booleans and numbers. A numeral converts as its number does, and no conversion loses an integer's value.

use super::mismatch;
use crate::api::prelude::*;
use std::num::{NonZero, Saturating, Wrapping};

const NO_NUMBER: &str = "expected a number or a numeral";

/// Types whose common values convert without a state. The last expression deals with the others.
macro_rules! plain {
    ($($type:ty: |$this:ident| $raw:expr, |$value:ident| $plain:expr, $otherwise:expr;)*) => {$(
        impl IntoLua for $type {
            #[inline]
            fn into_lua(self, _: &Lua) -> Result<Value> {
                let $this = self;
                Ok(Value::plain($raw))
            }

            #[inline(always)]
            fn into_raw(self, _: Session) -> Result<Raw> {
                let $this = self;
                Ok($raw)
            }

            #[inline(always)]
            fn as_plain(&self) -> Option<Raw> {
                let $this = *self;
                Some($raw)
            }
        }

        impl FromLua for $type {
            fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
                lua.convert(value)
            }

            #[inline(always)]
            fn from_raw($value: Raw, _: Session) -> Result<Self> {
                Self::from_plain($value).map_or_else(|| $otherwise, Ok)
            }

            #[inline(always)]
            fn from_plain($value: Raw) -> Option<Self> {
                $plain
            }
        }
    )*};
}

plain! {
    bool: |truth| Raw::boolean(truth), |value| Some(value.is_truthy()), Ok(value.is_truthy());
    f64: |float| Raw::float(float), |value| Some(value.as_number()?.to_float()), float(value, "f64");
    f32: |float| Raw::float(float.into()), |value| Some(value.as_number()?.to_float() as f32), float(value, "f32").map(|it| it as f32);
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        plain! {
            $type: |this| widen(this, this as f64), |value| narrow(value.as_integer()?), integer(value, stringify!($type));
        }

        into_lua! {
            [] NonZero<$type> => |this, session| this.get().into_raw(session);
        }

        from_lua! {
            [] NonZero<$type> => |value, session| {
                NonZero::new(<$type>::from_raw(value, session)?).ok_or_else(|| mismatch(value, stringify!(NonZero<$type>), "it is zero"))
            };
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

into_lua! {
    [T: IntoLua] Wrapping<T> => |this, session| this.0.into_raw(session);
    [T: IntoLua] Saturating<T> => |this, session| this.0.into_raw(session);
}

from_lua! {
    [T: FromLua] Wrapping<T> => |value, session| T::from_raw(value, session).map(Wrapping);
    [T: FromLua] Saturating<T> => |value, session| T::from_raw(value, session).map(Saturating);
}

/// One that is too large for an integer becomes a float.
#[inline(always)]
fn widen(integer: impl TryInto<i64>, float: f64) -> Raw {
    integer.try_into().map_or(Raw::float(float), Raw::integer)
}

#[inline(always)]
fn narrow<T: TryFrom<i64>>(integer: i64) -> Option<T> {
    integer.try_into().ok()
}

#[inline(never)]
fn float(value: Raw, name: &str) -> Result<f64> {
    Ok(value.to_number().ok_or_else(|| mismatch(value, name, NO_NUMBER))?.to_float())
}

#[inline(never)]
fn integer<T: TryFrom<i128>>(value: Raw, name: &str) -> Result<T> {
    let number = value.to_number().ok_or_else(|| mismatch(value, name, NO_NUMBER))?;
    let float = number.to_float();
    if float.fract() != 0.0 {
        return Err(mismatch(value, name, "it has no integer representation"));
    }
    let whole = number.to_integer().map(i128::from).or((float.abs() < i128::MAX as f64).then_some(float as i128));
    whole.and_then(|whole| whole.try_into().ok()).ok_or_else(|| mismatch(value, name, "out of range"))
}
