//! The attributes that a function inside `#[graph]` may carry.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Expr, Ident, LitStr, Meta, Result, Token, Type, parenthesized, parse::Parse};

/// What graph code gets when it calls the function.
pub enum Role {
    /// The function's own graph.
    Graph,
    /// A call of native code, with an expression for its `Effects`.
    Boundary(TokenStream),
    /// Instructions that this expression writes into the caller's graph.
    Intrinsic(Box<Expr>),
}

pub struct Options {
    pub role: Role,
    /// Builder calls that refine the `Function` descriptor.
    pub refinements: TokenStream,
}

impl Options {
    /// Removes our attributes, so that the item can be emitted again even if one is wrong.
    pub fn take(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let is_ours = |attribute: &mut Attribute| {
            ["boundary", "intrinsic", "explode", "claim"].iter().any(|name| attribute.path().is_ident(name))
        };
        let mut options = Options { role: Role::Graph, refinements: TokenStream::new() };
        for attribute in attributes.extract_if(.., is_ours).collect::<Vec<_>>() {
            if attribute.path().is_ident("boundary") {
                options.role = Role::Boundary(effects(&attribute)?);
            } else if attribute.path().is_ident("intrinsic") {
                options.role = Role::Intrinsic(attribute.parse_args()?);
            } else if attribute.path().is_ident("claim") {
                let name: LitStr = attribute.parse_args()?;
                options.refinements.extend(quote!(.claimed(#name)));
            } else {
                let kind = explosion(&attribute)?;
                options.refinements.extend(quote!(.exploded(::trufa_pe::Explosion::#kind)));
            }
        }
        Ok(options)
    }
}

fn explosion(attribute: &Attribute) -> Result<TokenStream> {
    if let Meta::Path(_) = attribute.meta {
        return Ok(quote!(FullUnroll));
    }
    match attribute.parse_args::<Ident>()? {
        kind if kind == "merge" => Ok(quote!(MergeExplode)),
        kind if kind == "full" => Ok(quote!(FullExplode)),
        other => Err(Error::new(other.span(), "expected `merge` or `full`")),
    }
}

fn effects(attribute: &Attribute) -> Result<TokenStream> {
    const EFFECTS: [&str; 6] = ["pure", "stable", "reads", "allocates", "invalidates", "runs_guest"];
    const MODIFIERS: [&str; 2] = ["cold", "indirect"];
    const HELP: &str = "a boundary declares its effects: pure, stable, reads, allocates, writes(Type, …), invalidates \
                        or runs_guest";

    let (mut effects, mut declared) = (quote!(::trufa_pe::Effects::NONE), false);
    if let Meta::List(_) = attribute.meta {
        attribute.parse_nested_meta(|meta| {
            let name = meta.path.require_ident()?;
            if name == "writes" {
                let list;
                parenthesized!(list in meta.input);
                let types = list.parse_terminated(Type::parse, Token![,])?.into_iter();
                effects.extend(quote!(.writes(&[#(::trufa_pe::Owner::of::<#types>),*])));
            } else if EFFECTS.iter().chain(&MODIFIERS).any(|known| name == known) {
                effects.extend(quote!(.#name()));
            } else {
                return Err(meta.error(HELP));
            }
            declared |= !MODIFIERS.iter().any(|modifier| name == modifier);
            Ok(())
        })?;
    }
    if declared { Ok(effects) } else { Err(Error::new_spanned(attribute, HELP)) }
}
