//! `#[specialize]`: from guarded cases to the ladder "try each active case, else deoptimize and activate one".

use crate::items;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Attribute, Error, Expr, FnArg, Ident, ImplItem, ItemImpl, Meta, Pat, Path, Result, Signature, Type, parse_quote,
};

/// `Cases` has a bit for each rung of the ladder, and one for the fallback.
const MOST_RUNGS: usize = 31;

struct Case {
    name: Ident,
    operands: Vec<(Pat, Type)>,
    guard: Option<Expr>,
    given: Type,
}

/// With an `interface`, `dispatch` implements that trait.
pub fn expand(interface: Option<Path>, mut block: ItemImpl) -> Result<TokenStream> {
    let (mut cases, mut fallback) = (Vec::new(), None);
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if let Some(attribute) = take(&mut method.attrs, "case") {
            cases.push(Case {
                name: method.sig.ident.clone(),
                operands: typed(&method.sig),
                guard: guard(&attribute)?,
                given: crate::siblings::result(&method.sig),
            });
            method.attrs.push(parse_quote!(#[inline(always)]));
        } else if take(&mut method.attrs, "fallback").is_some() {
            fallback = Some(method.sig.clone());
        }
    }
    let refuse = |message: &str| Err(Error::new_spanned(&block.self_ty, message));
    let (Some(fallback), Some(first)) = (fallback, cases.first()) else {
        return refuse("expected at least one #[case] and a #[fallback]");
    };
    let arity = first.operands.len();
    if cases.len() * (arity + 1) > MOST_RUNGS {
        return refuse("too many cases for so many operands");
    }
    if cases.iter().any(|case| case.operands.len() != arity) || typed(&fallback).len() < arity {
        return refuse("every case takes the same operands, and they are the fallback's last parameters");
    }
    let generated = ladder(&cases, &fallback, arity);
    let mut generated: ItemImpl = parse_quote!(impl Generated { #generated });
    let mut errors = TokenStream::new();
    let implemented = interface.map(|interface| {
        let (ImplItem::Fn(mut dispatch), operation) = (generated.items.remove(0), &block.self_ty) else {
            unreachable!()
        };
        dispatch.vis = syn::Visibility::Inherited;
        items::implementation(parse_quote!(impl #interface for #operation { #dispatch }), &mut errors)
    });
    block.items.extend(generated.items);
    let expanded = items::implementation(block, &mut errors);
    Ok(quote!(#expanded #implemented #errors))
}

fn ladder(cases: &[Case], fallback: &Signature, arity: usize) -> TokenStream {
    let types: Vec<Type> = typed(fallback).into_iter().map(|(_, written)| written).collect();
    let names: Vec<Ident> = (0..types.len()).map(|index| format_ident!("argument{index}")).collect();
    let (operands, operand_types) = (&names[names.len() - arity..], &types[types.len() - arity..]);
    let (other, output) = (&fallback.ident, &fallback.output);
    let result = crate::siblings::result(fallback);
    let parameters = quote!(&self, cases: &::trufa_truffle::Cases, #(#names: #types),*);

    // Each case has a rung that takes the operands as they are, and one for each operand that converts it alone.
    let rungs =
        cases.iter().flat_map(|case| [None].into_iter().chain((0..arity).map(Some)).map(move |each| (case, each)));
    let (mut attempts, mut selections, mut labels) = (TokenStream::new(), TokenStream::new(), Vec::new());
    for (rung, (Case { name, operands: declared, guard, given }, converted)) in (0_u32..).zip(rungs) {
        labels.push(converted.map_or(name.to_string(), |index| format!("{name} with operand {} converted", index + 1)));
        let mut test = TokenStream::new();
        let mut exists = quote!(true);
        for (index, ((pattern, narrow), operand)) in declared.iter().zip(operands).enumerate() {
            let (wide, mut form) = (&operand_types[index], quote!(exact));
            if converted == Some(index) {
                (exists, form) = (quote!(<#narrow as ::trufa_truffle::Narrow<#wide>>::CONVERTS), quote!(converted));
            }
            test.extend(quote!(&& let Some(#pattern) = <#narrow as ::trufa_truffle::Narrow<#wide>>::#form(#operand)));
        }
        test.extend(guard.iter().map(|guard| quote!(&& (#guard))));
        let patterns = declared.iter().map(|(pattern, _)| pattern);
        attempts.extend(quote!(if #exists && active.has(#rung) #test {
            return <#result as ::trufa_truffle::Widen<#given>>::widen(Self::#name(#(#patterns),*));
        }));
        selections.extend(quote!(if #exists #test { return Some(#rung); }));
    }
    quote! {
        /// Runs the first case that accepts the operands.
        #[inline(always)]
        #[allow(unused_parens, clippy::nonminimal_bool)]
        pub fn dispatch(#parameters) #output {
            let active = cases.active();
            #attempts
            self.miss(cases, #(#names),*)
        }

        #[cold]
        #[inline(never)]
        fn miss(#parameters) #output {
            if cases.active().has_fallback() && Self::select(#(#operands),*).is_none() {
                return self.#other(#(#names),*);
            }
            ::trufa_truffle::deoptimize();
            Self::activate(cases, Self::select(#(#operands),*));
            self.dispatch(cases, #(#names),*)
        }

        #[boundary(writes(::trufa_truffle::Cases))]
        fn activate(cases: &::trufa_truffle::Cases, rung: Option<u32>) {
            cases.activate(rung, || &[#(#labels),*]);
        }

        #[allow(unused_variables, unused_parens, clippy::nonminimal_bool)]
        fn select(#(#operands: #operand_types),*) -> Option<u32> {
            #selections
            None
        }
    }
}

fn take(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).next()
}

fn guard(attribute: &Attribute) -> Result<Option<Expr>> {
    let mut guard = None;
    if let Meta::List(_) = attribute.meta {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("when") {
                return Err(meta.error("expected `when = condition`"));
            }
            guard = Some(meta.value()?.parse()?);
            Ok(())
        })?;
    }
    Ok(guard)
}

fn typed(signature: &Signature) -> Vec<(Pat, Type)> {
    let parameter = |input: &FnArg| match input {
        FnArg::Typed(typed) => Some(((*typed.pat).clone(), (*typed.ty).clone())),
        FnArg::Receiver(_) => None,
    };
    signature.inputs.iter().filter_map(parameter).collect()
}
