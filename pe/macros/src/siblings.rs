//! The two hidden siblings of a function `f`.
//!
//! `__function_f` gives its descriptor. `__graph_f` is never called: a call site names it so that rustc resolves it as
//! it resolves `f`, and its return type carries the signature and the way to the descriptor.

use crate::{
    body,
    options::{Options, Role},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Block, ExprPath, FnArg, GenericParam, Ident, Lifetime, Pat, ReceiverKind, ReturnType, Signature, Type,
    TypeReference, parse_quote, visit_mut::VisitMut,
};

pub struct Source {
    pub name: String,
    pub signature: Signature,
    /// Absent for a trait's required method.
    pub block: Option<Block>,
    pub options: Options,
}

pub fn hidden(prefix: &str, name: &Ident) -> Ident {
    format_ident!("__{}_{}", prefix, name, span = name.span())
}

/// `Type::f` has its siblings beside it, and a free function `f` has them in the type `f`.
pub fn path(function: &ExprPath, prefix: &str) -> ExprPath {
    const PRIMITIVES: [&str; 10] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "f64"];
    let mut path = function.clone();
    let segments = &mut path.path.segments;
    let owner = segments.iter().rev().nth(1).map(|segment| &segment.ident);
    let is_associated = function.qself.is_some()
        || owner.is_some_and(|owner| is_capitalized(owner) || PRIMITIVES.iter().any(|primitive| owner == primitive));
    let own = segments.last_mut().expect("a path has a segment");
    let mut sibling = own.clone();
    sibling.ident = hidden(prefix, &own.ident);
    if is_associated {
        *own = sibling;
    } else {
        own.arguments = syn::PathArguments::None;
        segments.push(sibling);
    }
    path
}

pub fn is_capitalized(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

impl Source {
    pub fn descriptor(&self, visibility: &TokenStream, path: &TokenStream, in_trait: bool) -> TokenStream {
        let body = match (&self.options.role, &self.block) {
            (Role::Intrinsic(_), _) => return TokenStream::new(),
            (Role::Boundary(effects), _) => quote!(.with_effects(#effects)),
            (Role::Graph, Some(block)) => {
                let builder = body::builder(&self.parameters(), &result(&self.signature), block);
                quote!(.with_graph(#builder))
            }
            (Role::Graph, None) => {
                let head = self.descriptor_head(visibility, in_trait);
                return quote!(#head;);
            }
        };
        self.descriptor_with(visibility, path, in_trait, body)
    }

    pub fn descriptor_with(
        &self,
        visibility: &TokenStream,
        path: &TokenStream,
        in_trait: bool,
        body: TokenStream,
    ) -> TokenStream {
        let (head, name, refinements) =
            (self.descriptor_head(visibility, in_trait), &self.name, &self.options.refinements);
        let types: Vec<Type> = self.parameters().into_iter().map(|(_, written)| written).collect();
        let names: Vec<Ident> = (0..types.len()).map(|index| format_ident!("__{index}")).collect();
        let (result, generics) = (result(&self.signature), self.generic_arguments());
        quote!(#head {
            &const {
                ::trufa_pe::Function::new::<_, #result, _>(#name, |(#(#names,)*): (#(#types,)*)| {
                    // SAFETY: only a graph calls this, in place of a call that rustc has checked in the graph's source.
                    unsafe { #path #generics(#(#names),*) }
                })
                #body #refinements
            }
        })
    }

    fn descriptor_head(&self, visibility: &TokenStream, in_trait: bool) -> TokenStream {
        let (name, attributes) = (hidden("function", &self.signature.ident), attributes());
        let (generics, bounds) = (&self.signature.generics, self.bounds(in_trait));
        quote!(#attributes #visibility fn #name #generics() -> &'static ::trufa_pe::Function #bounds)
    }

    pub fn typed_signature(&self, visibility: &TokenStream, in_trait: bool) -> TokenStream {
        let (name, attributes) = (hidden("graph", &self.signature.ident), attributes());
        let mut types: Vec<Type> = self.parameters().into_iter().map(|(_, written)| written).collect();
        let mut result = result(&self.signature);
        types.iter_mut().chain([&mut result]).for_each(|written| NameLifetimes.visit_type_mut(written));
        let (receiver, receiver_type) = match self.signature.receiver().map(|receiver| &receiver.kind) {
            Some(ReceiverKind::Reference(..)) => (quote!(&'graph self), types.remove(0)),
            Some(_) => (quote!(self), types.remove(0)),
            None => (quote!(), parse_quote!(())),
        };
        let mut generics = self.signature.generics.clone();
        generics.params.insert(0, parse_quote!('graph));
        let bounds = self.bounds(in_trait);
        let callee = if let Role::Intrinsic(writer) = &self.options.role {
            quote!(Intrinsic(#writer))
        } else {
            let (descriptor, arguments) = (hidden("function", &self.signature.ident), self.generic_arguments());
            quote!(Function(Self::#descriptor #arguments()))
        };
        quote! {
            #attributes
            #visibility fn #name #generics(#receiver) -> ::trufa_pe::build::Signature<
                #receiver_type, (#(#types,)*), #result, impl ::trufa_pe::build::Describe
            > #bounds {
                ::trufa_pe::build::Signature::new(|| ::trufa_pe::build::Callee::#callee)
            }
        }
    }

    /// `Self: Sized` keeps a trait's siblings out of its vtable.
    fn bounds(&self, in_trait: bool) -> TokenStream {
        let written = self.signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let sized = in_trait.then(|| quote!(Self: Sized,));
        quote!(where #(#written,)* #sized)
    }

    fn generic_arguments(&self) -> TokenStream {
        let names = self.signature.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        });
        quote!(::<#(#names),*>)
    }

    fn parameters(&self) -> Vec<(Pat, Type)> {
        let parameter = |input: &FnArg| match input {
            FnArg::Typed(typed) => ((*typed.pat).clone(), (*typed.ty).clone()),
            FnArg::Receiver(receiver) => {
                let (mutability, name) = (receiver.mutability, body::receiver());
                let written = match &receiver.kind {
                    ReceiverKind::Reference(..) => parse_quote!(&Self),
                    _ => parse_quote!(Self),
                };
                (parse_quote!(#mutability #name), written)
            }
        };
        self.signature.inputs.iter().map(parameter).collect()
    }
}

pub fn result(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, written) => (**written).clone(),
    }
}

/// The function itself is linted. Its siblings would only repeat the findings.
fn attributes() -> TokenStream {
    quote!(#[doc(hidden)] #[allow(warnings, unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks)])
}

/// Elision does not apply to a sibling's return type, where all the parameters' types go.
struct NameLifetimes;

impl VisitMut for NameLifetimes {
    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        reference.lifetime.get_or_insert_with(|| parse_quote!('graph));
        syn::visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = parse_quote!('graph);
        }
    }
}
