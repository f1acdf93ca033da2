//! Text, paths and bytes. A number converts as its numeral does.

use super::mismatch;
use crate::{
    api::{
        prelude::*,
        string::{BorrowedBytes, BorrowedStr},
    },
    library::numeral,
    values::Str,
};
use bstr::{BStr, BString};
use std::{
    borrow::Cow,
    ffi::{CStr, CString, OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

macro_rules! bytes_of {
    ($($($type:ty),* => |$this:ident| $bytes:expr;)*) => {$($(
        into_lua! { [] $type => |$this, session| session.string($bytes); }
    )*)*};
}

bytes_of! {
    &str, String, &String, Box<str>, Cow<'_, str>, &OsStr, OsString, &BorrowedStr => |text| text.as_bytes();
    &CStr, CString, Cow<'_, CStr> => |text| text.to_bytes();
    &Path, PathBuf => |path| path.as_os_str().as_bytes();
    &BStr, BString, &BorrowedBytes => |bytes| bytes.as_ref();
    char => |character| character.encode_utf8(&mut [0; 4]).as_bytes();
}

/// Dropping one may close another state, and so run the host's code. The copy is in a handle by then.
macro_rules! borrowed {
    ($($type:ty),*) => {$(
        impl IntoLua for $type {
            fn into_lua(self, lua: &Lua) -> Result<Value> {
                lua.convert(&self)
            }
        }
    )*};
}

borrowed!(BorrowedStr, BorrowedBytes);

from_lua! {
    [] LuaString => |value, session| Ok(LuaString(session.hold(string(value, session, "string")?)));
    [] BorrowedBytes => |value, session| LuaString::from_raw(value, session)?.try_bytes();
    [] BorrowedStr => |value, session| LuaString::from_raw(value, session)?.to_str();
    [] String => |value, session| text(value, session, "String").map(String::from);
    [] Box<str> => |value, session| text(value, session, "Box<str>").map(Box::from);
    [] BString => |value, session| Ok(string(value, session, "BString")?.bytes().into());
    [] OsString => |value, session| Ok(OsStr::from_bytes(string(value, session, "OsString")?.bytes()).into());
    [] PathBuf => |value, session| Ok(OsStr::from_bytes(string(value, session, "PathBuf")?.bytes()).into());
    [] CString => |value, session| {
        CString::new(string(value, session, "CString")?.bytes()).map_err(|error| mismatch(value, "CString", &error.to_string()))
    };
    [] char => |value, session| {
        let character = match value.as_integer() {
            Some(code) => code.try_into().ok().and_then(char::from_u32),
            None => text(value, session, "char")?.parse().ok(),
        };
        character.ok_or_else(|| mismatch(value, "char", "expected one character or its code"))
    };
}

#[inline]
fn string(value: Raw, session: Session, name: &str) -> Result<Gc<Str>> {
    let string = value.as_string().or_else(|| Some(numeral(session.vm, value.as_number()?)));
    string.ok_or_else(|| mismatch(value, name, "expected a string or a number"))
}

#[inline]
fn text(value: Raw, session: Session, name: &str) -> Result<&'static str> {
    string(value, session, name)?.to_str().map_err(|error| mismatch(value, name, &error.to_string()))
}
