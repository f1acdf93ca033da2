//! The macros behind `trufa_pe` and `trufa_truffle`, which re-export and document them.
//!
//! They know no types. They emit calls on typed handles, and rustc infers the types, resolves the methods and lays out
//! the fields.

mod body;
mod flat;
mod items;
mod options;
mod siblings;
mod specialize;
mod wrapping;

use proc_macro::TokenStream;
use syn::{DeriveInput, ExprPath, Item, ItemFn, ItemImpl, parse_macro_input, parse_quote};

/// Gives a function, the functions of an `impl`, or those of a trait, an encoded graph beside their native code.
#[proc_macro_attribute]
pub fn graph(arguments: TokenStream, item: TokenStream) -> TokenStream {
    items::expand(arguments.into(), parse_macro_input!(item as Item)).into()
}

/// Makes a function callable from graph code as opaque native code with the declared effects.
#[proc_macro_attribute]
pub fn boundary(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let arguments = proc_macro2::TokenStream::from(arguments);
    let mut function = parse_macro_input!(item as ItemFn);
    function.attrs.push(parse_quote!(#[boundary(#arguments)]));
    items::expand(proc_macro2::TokenStream::new(), Item::Fn(function)).into()
}

/// The descriptor of a `#[graph]` or `#[boundary]` function, given its path.
#[proc_macro]
pub fn function(path: TokenStream) -> TokenStream {
    let descriptor = siblings::path(&parse_macro_input!(path as ExprPath), "function");
    quote::quote!(#descriptor()).into()
}

/// Lets graphs hold a `Copy` struct or enum.
#[proc_macro_derive(Flat, attributes(flat))]
pub fn flat(item: TokenStream) -> TokenStream {
    flat::derive(&parse_macro_input!(item as DeriveInput)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Generates the ladder that tries an operation's active cases and activates new ones. It becomes the method
/// `dispatch`, of the trait that the attribute names if it names one.
#[proc_macro_attribute]
pub fn specialize(interface: TokenStream, item: TokenStream) -> TokenStream {
    let interface = if interface.is_empty() { None } else { Some(parse_macro_input!(interface as syn::Path)) };
    specialize::expand(interface, parse_macro_input!(item as ItemImpl))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Errors in generated code point at the user's line, while its names stay the macro's own.
fn located(span: proc_macro2::Span) -> proc_macro2::Span {
    proc_macro2::Span::call_site().located_at(span)
}
