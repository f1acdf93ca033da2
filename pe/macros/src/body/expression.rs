//! Places, operators, constructors and calls.

use super::{Translator, receiver, unsupported};
use crate::located;
use crate::siblings::{self, hidden, is_capitalized};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    BinOp, Expr, ExprBinary, ExprCall, ExprMethodCall, ExprPath, ExprUnary, Ident, Member, Path, UnOp, parse_quote,
    spanned::Spanned,
};

impl Translator {
    pub(super) fn value(&mut self, expression: &Expr) -> TokenStream {
        let span = expression.span();
        match expression {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Group(inner) => self.value(&inner.expr),
            Expr::Lit(_) | Expr::Const(_) => constant(expression),
            Expr::Path(path) => match local(path) {
                Some(name) if self.variables.contains(&name.to_string()) => quote!(__b.read(#name)),
                Some(name) => quote!(#name),
                None => constant(expression),
            },
            Expr::Field(_) | Expr::Index(_) | Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. }) => {
                let place = self.place(expression);
                quote_spanned!(located(span) => __b.read(#place))
            }
            Expr::Reference(reference) if reference.mutability.is_none() => match &*reference.expr {
                Expr::Path(path) if local(path).is_none() => constant(expression),
                inner => {
                    let place = self.place(inner);
                    quote_spanned!(located(span) => __b.borrow(#place))
                }
            },
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assignment) => {
                let (value, place) = (self.value(&assignment.right), self.place(&assignment.left));
                quote_spanned!(located(span) => { let __assigned = #value; __b.assign(#place, __assigned) })
            }
            Expr::Cast(cast) => {
                let (operand, target) = (self.value(&cast.expr), &cast.ty);
                quote_spanned!(located(span) => __b.cast::<_, #target>(#operand))
            }
            Expr::Tuple(tuple) => self.construct(None, numbered(tuple.elems.iter())),
            Expr::Struct(literal) if literal.rest.is_none() => {
                let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.construct(Some(&literal.path), fields.collect())
            }
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            other => self.control(other),
        }
    }

    /// A handle on where the value is, which may be memory that holds a type graphs cannot copy.
    pub(super) fn place(&mut self, expression: &Expr) -> TokenStream {
        let span = expression.span();
        match expression {
            Expr::Paren(inner) => self.place(&inner.expr),
            Expr::Path(path) if let Some(name) = local(path) => quote!(#name),
            Expr::Field(field) => {
                let (base, member) = (self.opened(&field.base), &field.member);
                let name = member.to_token_stream().to_string();
                quote!(__b.field(#base, #name, |__owner| unsafe { &raw const (*__owner).#member }))
            }
            Expr::Index(indexing) => {
                let (base, index) = (self.opened(&indexing.expr), self.value(&indexing.index));
                quote_spanned!(located(span) => __b.element(#base, #index))
            }
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                let pointer = self.place(expr);
                quote_spanned!(located(span) => __b.dereference(#pointer))
            }
            other => self.value(other),
        }
    }

    /// The place after automatic dereferencing, two pointers deep.
    pub(super) fn opened(&mut self, expression: &Expr) -> TokenStream {
        let place = self.place(expression);
        quote!((#place).__open(__b).__open(__b))
    }

    fn unary(&mut self, unary: &ExprUnary) -> TokenStream {
        if let Expr::Lit(_) = *unary.expr {
            return constant(unary);
        }
        let operand = self.value(&unary.expr);
        match unary.op {
            UnOp::Neg(_) => quote_spanned!(located(unary.span()) => __b.negate(#operand)),
            UnOp::Not(_) => quote_spanned!(located(unary.span()) => __b.not(#operand)),
            _ => unsupported(unary),
        }
    }

    fn binary(&mut self, binary: &ExprBinary) -> TokenStream {
        let ExprBinary { left, op, right, .. } = binary;
        let (method, operator) = match op {
            BinOp::And(_) => return self.value(&parse_quote!(if (#left) { #right } else { false })),
            BinOp::Or(_) => return self.value(&parse_quote!(if (#left) { true } else { #right })),
            BinOp::Add(_) | BinOp::AddAssign(_) => (quote!(arithmetic), quote!(Add)),
            BinOp::Sub(_) | BinOp::SubAssign(_) => (quote!(arithmetic), quote!(Subtract)),
            BinOp::Mul(_) | BinOp::MulAssign(_) => (quote!(arithmetic), quote!(Multiply)),
            BinOp::Div(_) | BinOp::DivAssign(_) => (quote!(arithmetic), quote!(Divide)),
            BinOp::Rem(_) | BinOp::RemAssign(_) => (quote!(arithmetic), quote!(Remainder)),
            BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => (quote!(arithmetic), quote!(And)),
            BinOp::BitOr(_) | BinOp::BitOrAssign(_) => (quote!(arithmetic), quote!(Or)),
            BinOp::BitXor(_) | BinOp::BitXorAssign(_) => (quote!(arithmetic), quote!(Xor)),
            BinOp::Shl(_) | BinOp::ShlAssign(_) => (quote!(shift), quote!(ShiftLeft)),
            BinOp::Shr(_) | BinOp::ShrAssign(_) => (quote!(shift), quote!(ShiftRight)),
            BinOp::Eq(_) => (quote!(compare), quote!(Equal)),
            BinOp::Ne(_) => (quote!(compare), quote!(NotEqual)),
            BinOp::Lt(_) => (quote!(compare), quote!(Less)),
            BinOp::Le(_) => (quote!(compare), quote!(LessOrEqual)),
            BinOp::Gt(_) => (quote!(compare), quote!(Greater)),
            BinOp::Ge(_) => (quote!(compare), quote!(GreaterOrEqual)),
            _ => return unsupported(op),
        };
        let (a, b) = (self.value(left), self.value(right));
        let value = quote_spanned!(located(op.span()) => __b.#method(::trufa_pe::build::Operator::#operator, #a, #b));
        let assigns = method.to_string() != "compare" && op.to_token_stream().to_string().ends_with('=');
        if assigns {
            let place = self.place(left);
            quote!(__b.assign(#place, #value))
        } else {
            value
        }
    }

    /// A tuple, or the struct or variant at `path`. The closure is there for its type alone.
    fn construct(&mut self, path: Option<&Path>, fields: Vec<(Member, &Expr)>) -> TokenStream {
        let names: Vec<Ident> = fields.iter().map(|_| self.name("field")).collect();
        let values: Vec<TokenStream> = fields.iter().map(|(_, value)| self.value(value)).collect();
        let members: Vec<&Member> = fields.iter().map(|(member, _)| member).collect();
        let labels = members.iter().map(|member| member.to_token_stream().to_string());
        let (case, witness) = match path {
            Some(path) => (last(path).to_string(), quote!(#path { #(#members: #names.witness()),* })),
            None => (String::new(), quote!((#(#names.witness(),)*))),
        };
        quote!({
            #(let #names = #values;)*
            __b.construct(#case, &[#((#labels, #names.handle())),*], || #witness)
        })
    }

    fn call(&mut self, call: &ExprCall) -> TokenStream {
        let Expr::Path(function) = &*call.func else { return unsupported(&call.func) };
        if is_capitalized(last(&function.path)) {
            return self.construct(Some(&function.path), numbered(call.args.iter()));
        }
        let sibling = siblings::path(function, "graph");
        let arguments: Vec<TokenStream> = call.args.iter().map(|argument| self.value(argument)).collect();
        quote_spanned!(located(call.span()) => __b.function(|| #sibling()).invoke((#(#arguments,)*)))
    }

    fn method_call(&mut self, call: &ExprMethodCall) -> TokenStream {
        let (name, place) = (self.name("receiver"), self.place(&call.receiver));
        let (sibling, generics) = (hidden("graph", &call.method), &call.turbofish);
        let arguments: Vec<TokenStream> = call.args.iter().map(|argument| self.value(argument)).collect();
        quote_spanned!(located(call.method.span()) => {
            let #name = #place;
            __b.method(#name, || #name.borrowed().#sibling #generics()).invoke((#(#arguments,)*))
        })
    }
}

fn constant(expression: &impl ToTokens) -> TokenStream {
    quote_spanned!(located(expression.span()) => __b.constant(#expression))
}

fn numbered<'a>(values: impl Iterator<Item = &'a Expr>) -> Vec<(Member, &'a Expr)> {
    values.enumerate().map(|(index, value)| (Member::from(index), value)).collect()
}

fn local(path: &ExprPath) -> Option<Ident> {
    let name = path.path.get_ident().filter(|name| path.qself.is_none() && !is_capitalized(name))?;
    Some(if name == "self" { receiver() } else { name.clone() })
}

pub(super) fn last(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}
