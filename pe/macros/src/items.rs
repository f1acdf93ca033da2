//! `#[graph]` on a function, an `impl` or a trait: the item is emitted again, with its hidden siblings.

use crate::{
    options::{Options, Packing, Role},
    siblings::{Source, hidden},
    wrapping,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, Block, Error, FnArg, ImplItem, Item, ItemFn, ItemImpl, ItemTrait, Signature, TraitItem, parse_quote,
};

pub fn expand(arguments: TokenStream, item: Item) -> TokenStream {
    let mut errors = TokenStream::new();
    let expanded = match (item, arguments.to_string().as_str()) {
        (Item::Fn(function), "") => free_function(function, &mut errors),
        (Item::Impl(block), "") => implementation(block, &mut errors),
        (Item::Trait(definition), "") => interface(definition, false, &mut errors),
        (Item::Trait(definition), "dyn") => interface(definition, true, &mut errors),
        (other, _) => {
            let message = "expected `#[graph]` on a function, an `impl` or a trait, or `#[graph(dyn)]` on a trait";
            errors.extend(Error::new(proc_macro2::Span::call_site(), message).into_compile_error());
            other.into_token_stream()
        }
    };
    quote!(#expanded #errors)
}

/// Reads one function, and makes its native arithmetic mean what its graph's does.
fn source(
    owner: String,
    attributes: &mut Vec<Attribute>,
    signature: &Signature,
    block: Option<&mut Block>,
    errors: &mut TokenStream,
) -> Source {
    let options = Options::take(attributes).unwrap_or_else(|error| {
        errors.extend(error.into_compile_error());
        Options::new(Role::Boundary(quote!(::trufa_pe::Effects::NONE)))
    });
    let written = block.as_deref().cloned();
    if let (Role::Graph, Some(block)) = (&options.role, block) {
        wrapping::rewrite(block);
    }
    let name = if owner.is_empty() { signature.ident.to_string() } else { format!("{owner}::{}", signature.ident) };
    Source { name, signature: signature.clone(), block: written, options }
}

/// The siblings live in a type of the same name, so that one `use` imports both.
fn free_function(mut function: ItemFn, errors: &mut TokenStream) -> TokenStream {
    let source = source(String::new(), &mut function.attrs, &function.sig, Some(&mut function.block), errors);
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let descriptor = source.descriptor(&quote!(pub), &quote!(#name), false);
    let signature = source.typed_signature(&quote!(pub), false);
    quote! {
        #function
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}
        impl #name { #descriptor #signature }
    }
}

pub fn implementation(mut block: ItemImpl, errors: &mut TokenStream) -> TokenStream {
    let owner = block.self_ty.to_token_stream().to_string().replace(' ', "");
    let mut siblings = TokenStream::new();
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let source = source(owner.clone(), &mut method.attrs, &method.sig, Some(&mut method.block), errors);
        let (visibility, name) = (method.vis.to_token_stream(), &method.sig.ident);
        if let Some((interface, _)) = &block.trait_ {
            siblings.extend(source.descriptor(&visibility, &quote!(<Self as #interface>::#name), false));
        } else {
            siblings.extend(source.descriptor(&visibility, &quote!(Self::#name), false));
            siblings.extend(source.typed_signature(&visibility, false));
        }
    }
    block.items.push(ImplItem::Verbatim(siblings));
    block.into_token_stream()
}

fn interface(mut definition: ItemTrait, is_dynamic: bool, errors: &mut TokenStream) -> TokenStream {
    let (name, generics) = (definition.ident.clone(), definition.generics.clone());
    let (_, arguments, _) = generics.split_for_impl();
    let mut siblings = TokenStream::new();
    let mut sources = Vec::new();
    for item in &mut definition.items {
        let TraitItem::Fn(method) = item else { continue };
        let source = source(name.to_string(), &mut method.attrs, &method.sig, method.default.as_mut(), errors);
        if source.options.packing.is_some() {
            method.sig.generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
        }
        let method = &method.sig.ident;
        siblings.extend(source.descriptor(&quote!(), &quote!(<Self as #name #arguments>::#method), true));
        siblings.extend(source.typed_signature(&quote!(), true));
        sources.push(source);
    }
    definition.items.push(TraitItem::Verbatim(siblings));
    let dispatch = is_dynamic.then(|| dispatch(&mut definition, &sources));
    quote!(#definition #dispatch)
}

/// Puts each method's descriptor in the vtable, and implements the trait for its own `Box`. A constant box then names
/// the graph of what it holds.
fn dispatch(definition: &mut ItemTrait, methods: &[Source]) -> TokenStream {
    let (visibility, name, generics) = (&definition.vis, &definition.ident, &definition.generics);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let mut with_implementor = generics.clone();
    with_implementor.params.push(parse_quote!(Implementor: #name #arguments));
    let (blanket_parameters, ..) = with_implementor.split_for_impl();
    let table = format_ident!("{name}Graphs");

    let (mut slots, mut filled, mut forwarded) = (TokenStream::new(), TokenStream::new(), TokenStream::new());
    for method in methods {
        let ident = &method.signature.ident;
        let (slot, descriptor) = (hidden("dispatch", ident), hidden("function", ident));
        slots.extend(quote!(fn #slot(&self) -> &'static ::trufa_pe::Function;));
        filled.extend(quote!(fn #slot(&self) -> &'static ::trufa_pe::Function { Self::#descriptor() }));

        let signature = &method.signature;
        let values = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(&typed.pat),
            FnArg::Receiver(_) => None,
        });
        let values = quote!(#(#values),*);
        let mut call = quote!((**self).#ident(#values));
        if let Some(Packing { packed, pack, unpack }) = &method.options.packing {
            let (name, inputs) = (hidden("packed", ident), &signature.inputs);
            slots.extend(quote!(fn #name(#inputs) -> #packed;));
            filled.extend(quote!(fn #name(#inputs) -> #packed { #pack(self.#ident(#values)) }));
            call = quote!(#unpack((**self).#name(#values)));
        }
        let resolver = quote!(.dispatched(|receiver| {
            // SAFETY: the decoder passes the method's own constant receiver.
            let target: &dyn #name #arguments = unsafe { &**(receiver as *const Self) };
            (::std::ptr::from_ref(target).cast::<()>() as u64, target.#slot())
        }));
        let descriptor =
            method.descriptor_with(&quote!(), &quote!(<Self as #name #arguments>::#ident), false, resolver);
        forwarded.extend(quote!(#[inline(always)] #signature { #call } #descriptor));
    }
    let expanded = quote! {
        #[doc(hidden)]
        #visibility trait #table #generics #bounds { #slots }
        impl #blanket_parameters #table #arguments for Implementor #bounds { #filled }
        impl #parameters #name #arguments for Box<dyn #name #arguments> #bounds { #forwarded }
    };
    let supertrait = parse_quote!(#table #arguments);
    definition.supertraits.push(supertrait);
    expanded
}
