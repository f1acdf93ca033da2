//! Strings.

use super::prelude::*;
use std::{
    cmp::Ordering,
    fmt::{self, Debug, Display, Formatter},
    ops::Deref,
};

/// A handle on a string, which is any bytes. It compares and hashes by those.
#[derive(Clone)]
pub struct LuaString(pub(super) Handle);

/// The bytes of a string. It keeps the state open.
pub struct BorrowedBytes {
    bytes: &'static [u8],
    _keeper: Option<(LuaString, Lua)>,
}

/// The text of a string. It keeps the state open.
pub struct BorrowedStr {
    text: &'static str,
    _bytes: BorrowedBytes,
}

impl LuaString {
    /// Its bytes, or none once the state has gone.
    #[inline]
    pub fn as_bytes(&self) -> BorrowedBytes {
        self.try_bytes().unwrap_or(BorrowedBytes { bytes: &[], _keeper: None })
    }

    /// Its text, if it is UTF-8.
    #[inline]
    pub fn to_str(&self) -> Result<BorrowedStr> {
        let bytes = self.try_bytes()?;
        let text =
            str::from_utf8(bytes.bytes).map_err(|error| Error::conversion("string", "&str", error.to_string()))?;
        Ok(BorrowedStr { text, _bytes: bytes })
    }

    /// Its text, with U+FFFD for what is not UTF-8.
    pub fn to_string_lossy(&self) -> String {
        String::from_utf8_lossy(&self.as_bytes()).into()
    }

    /// As [`LuaString::to_string_lossy`], for formatting.
    pub fn display(&self) -> impl Display + '_ {
        self.to_string_lossy()
    }

    /// Its address.
    pub fn to_pointer(&self) -> *const std::ffi::c_void {
        self.0.address()
    }

    /// Bytes that become a string when they are given to a state.
    pub fn wrap(bytes: impl AsRef<[u8]>) -> impl IntoLua {
        super::conversion::Deferred(move |lua: &Lua| lua.create_string(bytes).map(Value::String))
    }

    /// The keeper has a slot of its own, which no userdata traces.
    #[inline]
    pub(super) fn try_bytes(&self) -> Result<BorrowedBytes> {
        let guard = self.0.lua.open()?;
        let bytes = self.0.raw(guard.session)?.as_string().map(Gc::bytes).unwrap_or_default();
        Ok(BorrowedBytes { bytes, _keeper: Some((self.clone(), self.0.lua.clone())) })
    }
}

/// What compares, hashes and borrows as its content does.
macro_rules! content {
    ($($type:ty: $content:ty = |$this:ident| $get:expr;)*) => {$(
        impl Deref for $type {
            type Target = $content;

            #[inline]
            fn deref(&self) -> &$content {
                let $this = self;
                $get
            }
        }

        impl AsRef<$content> for $type {
            fn as_ref(&self) -> &$content {
                self
            }
        }

        impl std::borrow::Borrow<$content> for $type {
            fn borrow(&self) -> &$content {
                self
            }
        }

        impl<T: AsRef<$content> + ?Sized> PartialEq<T> for $type {
            fn eq(&self, other: &T) -> bool {
                **self == *other.as_ref()
            }
        }

        impl Eq for $type {}

        impl Debug for $type {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                Debug::fmt(&**self, out)
            }
        }
    )*};
}

content! {
    BorrowedBytes: [u8] = |this| this.bytes;
    BorrowedStr: str = |this| this.text;
}

impl Display for BorrowedStr {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.pad(self)
    }
}

impl Debug for LuaString {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Debug::fmt(bstr::BStr::new(&*self.as_bytes()), out)
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for LuaString {
    fn eq(&self, other: &T) -> bool {
        self.as_bytes() == other
    }
}

impl PartialEq for LuaString {
    fn eq(&self, other: &LuaString) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for LuaString {}

impl Ord for LuaString {
    fn cmp(&self, other: &LuaString) -> Ordering {
        (*self.as_bytes()).cmp(&other.as_bytes())
    }
}

impl PartialOrd for LuaString {
    fn partial_cmp(&self, other: &LuaString) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::hash::Hash for LuaString {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (*self.as_bytes()).hash(state);
    }
}
