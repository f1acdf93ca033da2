//! Translates a function's body into the calls that build its graph.
//!
//! Each expression becomes Rust code that emits the expression's instructions and gives a `Var<T>` for its value.

mod control;
mod expression;
mod pattern;

use crate::located;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::HashSet;
use syn::{Block, Expr, Ident, Lifetime, Local, Pat, PatIdent, Stmt, Type, spanned::Spanned, visit::Visit};

/// The closure that builds the graph.
pub fn builder(parameters: &[(Pat, Type)], result: &Type, block: &Block) -> TokenStream {
    let mut variables = Variables::default();
    parameters.iter().for_each(|(pattern, _)| variables.visit_pat(pattern));
    variables.visit_block(block);
    let mut translator = Translator { variables: variables.0, loops: Vec::new(), names: 0 };

    let names: Vec<Ident> = parameters.iter().map(|_| translator.name("parameter")).collect();
    let types = parameters.iter().map(|(_, written)| written);
    let bindings: TokenStream =
        parameters.iter().zip(&names).map(|((pattern, _), name)| translator.pattern(pattern, name, None)).collect();
    let block = translator.block(block);
    quote!(|__b: &::trufa_pe::build::Builder| {
        use ::trufa_pe::build::prelude::*;
        #(let #names = __b.parameter::<#types>();)*
        let (__out, __end) = (__b.fresh::<#result>(), __b.label());
        #bindings
        __b.assign(__out, #block);
        __b.finish(__out, __end);
    })
}

/// What stands for `self`, which cannot be rebound.
pub fn receiver() -> Ident {
    Ident::new("__self", Span::call_site())
}

struct Translator {
    /// Names that are assigned somewhere. Reading one must copy it, and any other name can be used as it is.
    variables: HashSet<String>,
    loops: Vec<Loop>,
    names: usize,
}

struct Loop {
    label: Option<Lifetime>,
    next: Ident,
    exit: Ident,
    value: Ident,
}

impl Translator {
    fn name(&mut self, role: &str) -> Ident {
        self.names += 1;
        format_ident!("__{role}{}", self.names)
    }

    fn block(&mut self, block: &Block) -> TokenStream {
        let mut code = TokenStream::new();
        for (index, statement) in block.stmts.iter().enumerate() {
            let (expression, has_semicolon) = match statement {
                Stmt::Local(local) => {
                    code.extend(self.local(local));
                    continue;
                }
                Stmt::Item(item) => {
                    code.extend(quote!(#item));
                    continue;
                }
                Stmt::Expr(expression, semicolon) => (expression.clone(), semicolon.is_some()),
                Stmt::Macro(call) => (macro_expression(call), call.semi_token.is_some()),
            };
            let (value, diverges) = (self.value(&expression), control::diverges(&expression));
            if index + 1 == block.stmts.len() && (diverges || !has_semicolon) {
                return quote!({ #code #value });
            }
            code.extend(if diverges { quote!(let _: __Var<()> = #value;) } else { quote!(let _ = #value;) });
        }
        quote!({ #code __b.unit() })
    }

    fn local(&mut self, local: &Local) -> TokenStream {
        let (pattern, annotation) = match &local.pat {
            Pat::Type(typed) => {
                let written = &typed.ty;
                (&*typed.pat, quote!(: __Var<#written>))
            }
            pattern => (pattern, quote!()),
        };
        let Some(init) = &local.init else {
            return match pattern {
                Pat::Ident(PatIdent { ident, .. }) => quote!(let #ident #annotation = __b.fresh();),
                other => unsupported(other),
            };
        };
        let (name, value) = (self.name("value"), self.value(&init.expr));
        let Some((_, otherwise)) = &init.diverge else {
            let bindings = self.pattern(pattern, &name, None);
            return quote!(let #name #annotation = #value; #bindings);
        };
        // The `else` block must not see the new names, so a closure takes it in before they are bound.
        let (failed, otherwise) = (self.name("failed"), self.value(otherwise));
        let bindings = self.pattern(pattern, &name, Some(&failed));
        let (matched, finish) = (self.name("matched"), self.name("otherwise"));
        quote! {
            let #name #annotation = #value;
            let (#failed, #matched) = (__b.label(), __b.label());
            let #finish = || { let _: __Var<()> = #otherwise; };
            #bindings
            __b.jump(#matched);
            __b.bind(#failed);
            #finish();
            __b.bind(#matched);
        }
    }
}

fn macro_expression(call: &syn::StmtMacro) -> Expr {
    Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() })
}

fn unsupported(syntax: &impl Spanned) -> TokenStream {
    quote_spanned!(located(syntax.span()) => compile_error!("not allowed in #[graph] code: move it behind a #[boundary]"))
}

#[derive(Default)]
struct Variables(HashSet<String>);

impl Visit<'_> for Variables {
    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        if pattern.mutability.is_some() {
            self.0.insert(pattern.ident.to_string());
        }
        syn::visit::visit_pat_ident(self, pattern);
    }
}
