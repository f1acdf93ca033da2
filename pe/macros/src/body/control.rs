//! Branches, loops and early exits. All of them become jumps.

use super::{Loop, Translator, expression::last, macro_expression, pattern::split_guarded, unsupported};
use crate::located;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{
    BinOp, Block, Expr, ExprBinary, ExprForLoop, ExprIf, ExprMatch, ExprRange, ExprUnary, Ident, Label, Lifetime,
    Macro, Pat, RangeLimits, Stmt, Token, UnOp, parse::ParseStream, parse_quote, spanned::Spanned,
};

impl Translator {
    pub(super) fn control(&mut self, expression: &Expr) -> TokenStream {
        match expression {
            Expr::Block(inner) if inner.label.is_none() => self.block(&inner.block),
            Expr::Unsafe(inner) => self.block(&inner.block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::Loop(endless) => self.repeat(&endless.label, None, &endless.body),
            Expr::While(guarded) => self.repeat(&guarded.label, Some(&guarded.cond), &guarded.body),
            Expr::ForLoop(iteration) => self.iterate(iteration),
            Expr::Break(exit) => {
                let result = self.value_or_unit(exit.expr.as_deref());
                let Some(Loop { exit, value, .. }) = self.enclosing(&exit.label) else { return unsupported(exit) };
                quote!({ __b.assign(#value, #result); __b.leave(#exit) })
            }
            Expr::Continue(again) => match self.enclosing(&again.label) {
                Some(Loop { next, .. }) => quote!(__b.leave(#next)),
                None => unsupported(again),
            },
            Expr::Return(exit) => {
                let result = self.value_or_unit(exit.expr.as_deref());
                quote!({ __b.assign(__out, #result); __b.leave(__end) })
            }
            Expr::Try(attempt) => {
                let attempted = self.value(&attempt.expr);
                quote_spanned!(located(attempt.question_token.span()) => __b.attempt(#attempted, __out, __end))
            }
            Expr::Macro(call) => self.known_macro(&call.mac).unwrap_or_else(|| unsupported(call)),
            other => unsupported(other),
        }
    }

    fn value_or_unit(&mut self, expression: Option<&Expr>) -> TokenStream {
        expression.map_or_else(|| quote!(__b.unit()), |expression| self.value(expression))
    }

    fn enclosing(&self, label: &Option<Lifetime>) -> Option<&Loop> {
        self.loops.iter().rev().find(|candidate| label.is_none() || candidate.label == *label)
    }

    /// Statements that go on if the condition holds and jump otherwise. `&&` and `||` become jumps, not merged
    /// booleans, so what the left side proves is still known on the right.
    pub(super) fn condition(&mut self, condition: &Expr, otherwise: &Ident) -> TokenStream {
        match condition {
            Expr::Paren(inner) => self.condition(&inner.expr, otherwise),
            Expr::Binary(ExprBinary { left, op: BinOp::And(_), right, .. }) => {
                let (left, right) = (self.condition(left, otherwise), self.condition(right, otherwise));
                quote!(#left #right)
            }
            Expr::Binary(ExprBinary { left, op: BinOp::Or(_), right, .. }) => {
                let (second, holds) = (self.name("second"), self.name("holds"));
                let (left, right) = (self.condition(left, &second), self.condition(right, otherwise));
                quote! {
                    let (#second, #holds) = (__b.label(), __b.label());
                    #left
                    __b.jump(#holds);
                    __b.bind(#second);
                    #right
                    __b.bind(#holds);
                }
            }
            Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) if !matches!(**expr, Expr::Paren(_)) => {
                let test = self.value(expr);
                quote!(__b.jump_if(#test, true, #otherwise);)
            }
            Expr::Let(binding) => {
                let (name, value) = (self.name("scrutinee"), self.value(&binding.expr));
                let bindings = self.pattern(&binding.pat, &name, Some(otherwise));
                quote!(let #name = #value; #bindings)
            }
            other => {
                let test = self.value(other);
                quote!(__b.jump_if(#test, false, #otherwise);)
            }
        }
    }

    fn branch(&mut self, branch: &ExprIf) -> TokenStream {
        let (otherwise, join, value) = (self.name("otherwise"), self.name("join"), self.name("value"));
        let (condition, then) = (self.condition(&branch.cond, &otherwise), self.block(&branch.then_branch));
        let alternative = self.value_or_unit(branch.else_branch.as_ref().map(|(_, alternative)| &**alternative));
        quote!({
            let (#otherwise, #join, #value) = (__b.label(), __b.label(), __b.fresh());
            { #condition __b.assign(#value, #then); }
            __b.jump(#join);
            __b.bind(#otherwise);
            __b.assign(#value, #alternative);
            __b.bind(#join);
            #value
        })
    }

    fn choice(&mut self, choice: &ExprMatch) -> TokenStream {
        let (name, join, value) = (self.name("scrutinee"), self.name("join"), self.name("value"));
        let scrutinee = self.value(&choice.expr);
        let mut arms = TokenStream::new();
        let cases: Vec<(Pat, &Expr)> = choice
            .arms
            .iter()
            .flat_map(|arm| split_guarded(&arm.pat).into_iter().map(|pattern| (pattern, &*arm.body)))
            .collect();
        for (index, (pattern, body)) in cases.iter().enumerate() {
            // rustc has checked that the arms are exhaustive, so the last needs no test.
            let next = self.name("next");
            let test = self.pattern(pattern, &name, (index + 1 < cases.len()).then_some(&next));
            let body = self.value(body);
            arms.extend(quote!({
                let #next = __b.label();
                #test
                __b.assign(#value, #body);
                __b.jump(#join);
                __b.bind(#next);
            }));
        }
        quote!({
            let (#name, #join, #value) = (#scrutinee, __b.label(), __b.fresh());
            #arms
            __b.bind(#join);
            #value
        })
    }

    /// A loop whose iterations start with the statements of `prologue`, which is given the exit label.
    fn looping(
        &mut self,
        label: &Option<Label>,
        prologue: impl FnOnce(&mut Self, &Ident) -> TokenStream,
        body: &Block,
    ) -> TokenStream {
        let (next, exit, value) = (self.name("next"), self.name("exit"), self.name("value"));
        let label = label.as_ref().map(|label| label.name.clone());
        self.loops.push(Loop { label, next: next.clone(), exit: exit.clone(), value: value.clone() });
        let (prologue, body) = (prologue(self, &exit), self.block(body));
        self.loops.pop();
        quote!({
            let (#exit, #value) = (__b.label(), __b.fresh());
            let #next = __b.begin_loop();
            { #prologue let _: __Var<()> = #body; }
            __b.end_loop(#next, #exit);
            #value
        })
    }

    fn repeat(&mut self, label: &Option<Label>, condition: Option<&Expr>, body: &Block) -> TokenStream {
        let Some(condition) = condition else { return self.looping(label, |_, _| quote!(), body) };
        let looping = self.looping(label, |this, exit| this.condition(condition, exit), body);
        quote!({ let __unit: __Var<()> = #looping; __unit })
    }

    /// `for` over `a..b`, `a..=b`, `(a..b).rev()`, a slice, or `slice.iter().enumerate()`.
    fn iterate(&mut self, iteration: &ExprForLoop) -> TokenStream {
        let (cursor, item) = (self.name("cursor"), self.name("item"));
        let (source, reversed) = strip(&iteration.expr, "rev");
        let (source, enumerated) = strip(source, "enumerate");
        let (start, element) = if let Expr::Range(ExprRange { start: Some(start), limits, end: Some(end), .. }) = source
        {
            let (start, end) = (self.value(start), self.value(end));
            let is_closed = matches!(limits, RangeLimits::Closed(_));
            if enumerated || (is_closed && reversed) {
                return unsupported(&iteration.expr);
            }
            (quote!(let #cursor = __b.range(#start, #end, #is_closed);), quote!())
        } else {
            let slice = match strip(source, "iter").0 {
                Expr::Reference(reference) => self.opened(&reference.expr),
                other => self.opened(other),
            };
            let name = self.name("slice");
            let element = quote!(__b.borrow(__b.element_unchecked(#name, #item)));
            let element = if enumerated { quote!(__b.pair(#item, #element)) } else { element };
            (quote!(let #name = #slice; let #cursor = __b.indices(#name);), quote!(let #item = #element;))
        };
        let prologue = |this: &mut Self, exit: &Ident| {
            let bindings = this.pattern(&iteration.pat, &item, None);
            quote!(let #item = __b.advance(#cursor, #reversed, #exit); #element #bindings)
        };
        let looping = self.looping(&iteration.label, prologue, &iteration.body);
        quote!({ #start let __unit: __Var<()> = #looping; __unit })
    }

    fn known_macro(&mut self, call: &Macro) -> Option<TokenStream> {
        let message = format!("{}!({})", last(&call.path), call.tokens);
        match last(&call.path).to_string().as_str() {
            "unreachable" | "panic" => Some(quote!(__b.trap(#message))),
            "debug_assert" | "debug_assert_eq" => Some(quote!(__b.unit())),
            "matches" => {
                let (scrutinee, pattern) = call.parse_body_with(matches_arguments).ok()?;
                Some(self.value(&parse_quote!(match (#scrutinee) { #pattern => true, _ => false })))
            }
            _ => None,
        }
    }
}

fn matches_arguments(input: ParseStream) -> syn::Result<(Expr, TokenStream)> {
    let (scrutinee, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let (pattern, guard): (Pat, TokenStream) = (Pat::parse_multi(input)?, input.parse()?);
    Ok((scrutinee, quote!(#pattern #guard)))
}

/// The receiver, if the expression is a call of this adapter.
fn strip<'a>(expression: &'a Expr, adapter: &str) -> (&'a Expr, bool) {
    match expression {
        Expr::Paren(inner) => strip(&inner.expr, adapter),
        Expr::MethodCall(call) if call.method == adapter => (strip(&call.receiver, "").0, true),
        other => (other, false),
    }
}

/// Whether control never comes out of the expression, which leaves its type to be chosen by whoever holds it.
pub(super) fn diverges(expression: &Expr) -> bool {
    let block_diverges = |block: &Block| match block.stmts.last() {
        Some(Stmt::Expr(expression, _)) => diverges(expression),
        Some(Stmt::Macro(call)) => diverges(&macro_expression(call)),
        _ => false,
    };
    match expression {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Macro(call) => ["unreachable", "panic"].iter().any(|name| last(&call.mac.path) == name),
        Expr::Block(inner) => block_diverges(&inner.block),
        Expr::Match(choice) => choice.arms.iter().all(|arm| diverges(&arm.body)),
        Expr::If(ExprIf { then_branch, else_branch: Some((_, alternative)), .. }) => {
            block_diverges(then_branch) && diverges(alternative)
        }
        _ => false,
    }
}
