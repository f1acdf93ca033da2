//! The attributes that a function inside `#[graph]` may carry.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Attribute, Error, Expr, Ident, LitStr, Meta, Result, Token, Type, parenthesized,
    parse::{Parse, ParseStream},
};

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
    pub packing: Option<Packing>,
}

/// `#[packed(Type, pack, unpack)]`, on a method of a `dyn` trait: its result crosses the native virtual call as that
/// type, which returns in registers. Graphs do not see this.
pub struct Packing {
    pub packed: Type,
    pub pack: Expr,
    pub unpack: Expr,
}

impl Parse for Packing {
    fn parse(input: ParseStream) -> Result<Self> {
        let (packed, _): (_, Token![,]) = (input.parse()?, input.parse()?);
        let (pack, _): (_, Token![,]) = (input.parse()?, input.parse()?);
        Ok(Packing { packed, pack, unpack: input.parse()? })
    }
}

impl Options {
    pub fn new(role: Role) -> Self {
        Options { role, refinements: TokenStream::new(), packing: None }
    }

    /// Removes our attributes, so that the item can be emitted again even if one is wrong.
    pub fn take(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let is_ours = |attribute: &mut Attribute| {
            ["boundary", "intrinsic", "explode", "claim", "packed"].iter().any(|name| attribute.path().is_ident(name))
        };
        let mut options = Options::new(Role::Graph);
        for attribute in attributes.extract_if(.., is_ours).collect::<Vec<_>>() {
            if attribute.path().is_ident("boundary") {
                options.role = Role::Boundary(effects(&attribute)?);
            } else if attribute.path().is_ident("intrinsic") {
                options.role = Role::Intrinsic(attribute.parse_args()?);
            } else if attribute.path().is_ident("packed") {
                options.packing = Some(attribute.parse_args()?);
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
