//! Patterns: a chain of tests that jump away on a mismatch, and `let`s for the names they bind.

use super::{Translator, expression::last, unsupported};
use crate::{located, siblings::is_capitalized};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Expr, Ident, Member, Pat, PatIdent, PatOr, Path, RangeLimits, parse_quote, spanned::Spanned, visit::Visit,
    visit_mut::VisitMut,
};

impl Translator {
    /// Matches the value named `subject`. Without a `mismatch` label the pattern is known to match.
    pub(super) fn pattern(&mut self, pattern: &Pat, subject: &Ident, mismatch: Option<&Ident>) -> TokenStream {
        match pattern {
            Pat::Wild(_) => quote!(),
            Pat::Paren(inner) => self.pattern(&inner.pat, subject, mismatch),
            Pat::Guard(guarded) => {
                let bindings = self.pattern(&guarded.pat, subject, mismatch);
                let guard = mismatch.map(|mismatch| self.condition(&guarded.guard, mismatch));
                quote!(#bindings #guard)
            }
            Pat::Ident(named) if is_capitalized(&named.ident) => {
                path_test(&named.ident.clone().into(), subject, mismatch)
            }
            Pat::Ident(named) if named.by_ref.is_none() => {
                let name = &named.ident;
                let inner = named.subpat.as_ref().map(|(_, inner)| self.pattern(inner, subject, mismatch));
                let value = if named.mutability.is_some() { quote!(__b.variable(#subject)) } else { quote!(#subject) };
                quote!(#inner let #name = #value;)
            }
            Pat::Path(path) => path_test(&path.path, subject, mismatch),
            Pat::Lit(literal) => self.test(&parse_quote!(#subject == #literal), mismatch),
            Pat::Range(range) => {
                let low = range.start.as_ref().map(|low| self.test(&parse_quote!(#subject >= #low), mismatch));
                let high = range.end.as_ref().map(|high| match range.limits {
                    RangeLimits::Closed(_) => self.test(&parse_quote!(#subject <= #high), mismatch),
                    RangeLimits::HalfOpen(_) => self.test(&parse_quote!(#subject < #high), mismatch),
                });
                quote!(#low #high)
            }
            Pat::Reference(reference) => {
                let name = self.name("target");
                let bindings = self.pattern(&reference.pat, &name, mismatch);
                quote!(let #name = __b.read(__b.dereference(#subject)); #bindings)
            }
            Pat::Or(alternatives) => self.alternatives(alternatives, subject, mismatch),
            Pat::Tuple(tuple) => self.parts(None, positional(tuple.elems.iter()), subject, mismatch),
            Pat::TupleStruct(case) => self.parts(Some(&case.path), positional(case.elems.iter()), subject, mismatch),
            Pat::Struct(case) => {
                let fields = case.fields.iter().map(|field| (field.member.clone(), &*field.pat));
                self.parts(Some(&case.path), fields.collect(), subject, mismatch)
            }
            other => unsupported(other),
        }
    }

    /// Every alternative binds the same names, and copies them into variables that all share.
    fn alternatives(&mut self, alternatives: &PatOr, subject: &Ident, mismatch: Option<&Ident>) -> TokenStream {
        let names = bound_names(&alternatives.cases[0]);
        if names.is_empty() && mismatch.is_none() {
            return quote!();
        }
        let shared: Vec<Ident> = names.iter().map(|_| self.name("shared")).collect();
        let (matched, next) = (self.name("matched"), self.name("next"));
        let mut attempts = TokenStream::new();
        for (index, case) in alternatives.cases.iter().enumerate() {
            let may_fail = mismatch.is_some() || index + 1 < alternatives.cases.len();
            let test = self.pattern(case, subject, may_fail.then_some(&next));
            attempts.extend(quote!({
                let #next = __b.label();
                #test
                #(__b.assign(#shared, #names);)*
                __b.jump(#matched);
                __b.bind(#next);
            }));
        }
        let failure = mismatch.map(|mismatch| quote!(__b.jump(#mismatch);));
        quote! {
            #(let #shared = __b.fresh();)*
            let #matched = __b.label();
            #attempts
            #failure
            __b.bind(#matched);
            #(let #names = #shared;)*
        }
    }

    fn test(&mut self, condition: &Expr, mismatch: Option<&Ident>) -> TokenStream {
        mismatch.map(|mismatch| self.condition(condition, mismatch)).unwrap_or_default()
    }

    /// The fields of a tuple, or of the struct or variant at `path`. Each closure is there for its type alone.
    fn parts(
        &mut self,
        path: Option<&Path>,
        fields: Vec<(Member, &Pat)>,
        subject: &Ident,
        mismatch: Option<&Ident>,
    ) -> TokenStream {
        let case = path.map(|path| last(path).to_string()).unwrap_or_default();
        let mut code =
            mismatch.map(|mismatch| quote!(__b.expect_case(#subject, #case, #mismatch);)).unwrap_or_default();
        for (position, (member, pattern)) in fields.iter().enumerate() {
            match pattern {
                Pat::Wild(_) => continue,
                Pat::Rest(_) if position + 1 == fields.len() => continue,
                _ => {}
            }
            let shape = match path {
                Some(path) => quote!(#path { #member: __part, .. }),
                None => {
                    let skipped = (0..position).map(|_| quote!(_));
                    quote!((#(#skipped,)* __part, ..))
                }
            };
            let (name, label) = (self.name("part"), member.to_token_stream().to_string());
            let bindings = self.pattern(pattern, &name, mismatch);
            code.extend(quote_spanned! { located(pattern.span()) =>
                let #name = __b.part(#subject, #case, #label, |__whole| match __whole { #shape => __part, _ => loop {} });
                #bindings
            });
        }
        code
    }
}

/// When a guard fails, Rust tries it again with what the next alternative binds. So such a pattern is several arms.
pub(super) fn split_guarded(pattern: &Pat) -> Vec<Pat> {
    /// Replaces the first or-pattern that binds a name by one of its cases.
    struct Choose {
        index: usize,
        cases: Option<usize>,
    }
    impl VisitMut for Choose {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            match pattern {
                _ if self.cases.is_some() => {}
                Pat::Or(alternatives) if !bound_names(&alternatives.cases[0]).is_empty() => {
                    self.cases = Some(alternatives.cases.len());
                    *pattern = alternatives.cases[self.index].clone();
                }
                _ => syn::visit_mut::visit_pat_mut(self, pattern),
            }
        }

        fn visit_expr_mut(&mut self, _: &mut Expr) {}
    }
    let choose = |index| {
        let (mut chosen, mut choice) = (pattern.clone(), Choose { index, cases: None });
        choice.visit_pat_mut(&mut chosen);
        (chosen, choice.cases)
    };
    match (pattern, choose(0).1) {
        (Pat::Guard(_), Some(cases)) => (0..cases).flat_map(|index| split_guarded(&choose(index).0)).collect(),
        _ => vec![pattern.clone()],
    }
}

fn bound_names(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, named: &PatIdent) {
            if !is_capitalized(&named.ident) && !self.0.contains(&named.ident) {
                self.0.push(named.ident.clone());
            }
            syn::visit::visit_pat_ident(self, named);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// A name in capitals is a constant, and any other a variant without fields.
fn path_test(path: &Path, subject: &Ident, mismatch: Option<&Ident>) -> TokenStream {
    let Some(mismatch) = mismatch else { return quote!() };
    let name = last(path).to_string();
    if name.len() > 1 && !name.contains(char::is_lowercase) {
        quote!(__b.jump_if(__b.compare(::trufa_pe::build::Operator::Equal, #subject, __b.constant(#path)), false, #mismatch);)
    } else {
        quote!(__b.expect_case(#subject, #name, #mismatch);)
    }
}

fn positional<'a>(patterns: impl Iterator<Item = &'a Pat>) -> Vec<(Member, &'a Pat)> {
    patterns.enumerate().map(|(index, pattern)| (Member::from(index), pattern)).collect()
}
