//! The derive macros that `trufa` exports.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Field, Fields, Result, parse_macro_input, parse_quote, spanned::Spanned};

/// Traces every field that is not marked `#[trace(skip)]`.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    trace(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Converts from a userdata of this type, by cloning its value.
#[proc_macro_derive(FromLua)]
pub fn derive_from_lua(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let DeriveInput { ident, mut generics, .. } = parse_macro_input!(input);
    generics.make_where_clause().predicates.push(parse_quote!(Self: ::std::clone::Clone + 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        impl #parameters ::trufa::FromLua for #ident #arguments #bounds {
            fn from_lua(value: ::trufa::Value, lua: &::trufa::Lua) -> ::trufa::Result<Self> {
                lua.unpack::<::trufa::AnyUserData>(value)?.borrow_scoped(<Self as ::std::clone::Clone>::clone)
            }
        }
    }
    .into()
}

fn trace(DeriveInput { ident, mut generics, data, .. }: DeriveInput) -> Result<TokenStream> {
    let arms = match &data {
        Data::Struct(data) => vec![arm(quote!(Self), &data.fields)?],
        Data::Enum(data) => {
            let names = data.variants.iter().map(|variant| (&variant.ident, &variant.fields));
            names.map(|(name, fields)| arm(quote!(Self::#name), fields)).collect::<Result<_>>()?
        }
        Data::Union(data) => return Err(Error::new(data.union_token.span, "a union cannot be traced")),
    };
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::trufa::Trace)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        impl #parameters ::trufa::Trace for #ident #arguments #bounds {
            fn trace(&self, _tracer: &mut ::trufa::Tracer) {
                match *self { #(#arms)* }
            }
        }
    })
}

fn arm(path: TokenStream, fields: &Fields) -> Result<TokenStream> {
    let (mut bindings, mut calls) = (Vec::new(), Vec::new());
    for (index, (member, field)) in fields.members().zip(fields).enumerate() {
        if !is_skipped(field)? {
            let name = format_ident!("field_{index}");
            bindings.push(quote!(#member: ref #name,));
            let (kind, tracer) = (&field.ty, quote!(_tracer));
            calls.push(quote_spanned!(kind.span()=> <#kind as ::trufa::Trace>::trace(#name, #tracer);));
        }
    }
    Ok(quote!(#path { #(#bindings)* .. } => { #(#calls)* }))
}

fn is_skipped(field: &Field) -> Result<bool> {
    let Some(attribute) = field.attrs.iter().find(|attribute| attribute.path().is_ident("trace")) else {
        return Ok(false);
    };
    attribute.parse_nested_meta(|meta| {
        if meta.path.is_ident("skip") { Ok(()) } else { Err(meta.error("expected `skip`")) }
    })?;
    Ok(true)
}
