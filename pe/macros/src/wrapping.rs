//! Makes native arithmetic wrap and native shifts mask their count, as a graph's do, in debug and release builds.

use crate::located;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{BinOp, Block, Expr, Pat, Type, UnOp, spanned::Spanned, visit_mut::VisitMut};

pub fn rewrite(block: &mut Block) {
    Wrap.visit_block_mut(block);
}

struct Wrap;

impl VisitMut for Wrap {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        syn::visit_mut::visit_expr_mut(self, expression);
        if let Some(wrapped) = wrapped(expression) {
            *expression = Expr::Verbatim(wrapped);
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    fn visit_type_mut(&mut self, _: &mut Type) {}
}

fn wrapped(expression: &Expr) -> Option<TokenStream> {
    let bare = |operand: &Expr| match operand {
        Expr::Paren(inner) => (*inner.expr).clone(),
        other => other.clone(),
    };
    match expression {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) && !matches!(*unary.expr, Expr::Lit(_)) => {
            let operand = bare(&unary.expr);
            Some(quote_spanned!(located(unary.op.span()) => ::trufa_pe::build::wrapping::negate(#operand)))
        }
        Expr::Binary(binary) => {
            let (function, assigns) = match binary.op {
                BinOp::Add(_) => (quote!(add), false),
                BinOp::Sub(_) => (quote!(subtract), false),
                BinOp::Mul(_) => (quote!(multiply), false),
                BinOp::Shl(_) => (quote!(shift_left), false),
                BinOp::Shr(_) => (quote!(shift_right), false),
                BinOp::AddAssign(_) => (quote!(add), true),
                BinOp::SubAssign(_) => (quote!(subtract), true),
                BinOp::MulAssign(_) => (quote!(multiply), true),
                BinOp::ShlAssign(_) => (quote!(shift_left), true),
                BinOp::ShrAssign(_) => (quote!(shift_right), true),
                _ => return None,
            };
            let (left, right) = (bare(&binary.left), bare(&binary.right));
            let value =
                quote_spanned!(located(binary.op.span()) => ::trufa_pe::build::wrapping::#function(#left, #right));
            Some(if assigns { quote!(#left = #value) } else { value })
        }
        _ => None,
    }
}
