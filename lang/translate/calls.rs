//! Calls, returns and lists of expressions.

use super::{Translator, expressions::Term};
use crate::{
    nodes::{
        Multiple, Statement,
        calls::{Callable, Invocation, List, Return, ReturnOne, TailCall},
        tables::FieldReader,
    },
    runtime::{Event, Name, NameKind, Role, Site},
    syntax::ast::{self, Suffix},
};
use trufa_truffle::Slot;

impl Translator<'_> {
    /// The values go to the slots from `top` on, which are free again afterwards.
    pub(super) fn list<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e ast::Expression>,
        expands: bool,
    ) -> List {
        self.scoped(|this| {
            let (first, mut fixed, mut expressions) = (this.top(), Vec::new(), expressions.into_iter().peekable());
            while let Some(expression) = expressions.next() {
                if expands && expressions.peek().is_none() && expression.is_multiple() {
                    return List::new(first, fixed, Some(this.multiple(expression)));
                }
                fixed.push(this.operand(expression));
                this.push();
            }
            List::new(first, fixed, None)
        })
    }

    pub(super) fn multiple(&mut self, expression: &ast::Expression) -> Box<dyn Multiple> {
        match expression {
            ast::Expression::Suffixed(call) => Box::new(self.call(call)),
            _ => Box::new(self.varargs()),
        }
    }

    /// The last suffix is a call.
    pub(super) fn call(&mut self, call: &ast::Suffixed) -> Invocation {
        let (last, others) = call.suffixes.split_last().expect("there is a suffix");
        let callee = self.prefix(&call.primary, others);
        self.invocation(callee, last)
    }

    pub(super) fn invocation(&mut self, callee: Term, suffix: &Suffix) -> Invocation {
        self.nodes += 2;
        let (method, arguments, name, line) = self.scoped(|this| {
            this.push();
            match suffix {
                Suffix::Call { arguments, line } => (None, this.list(arguments, true), callee.name, *line),
                Suffix::Method { name, name_line, arguments, line } => {
                    let reader = FieldReader::new(
                        this.string(name),
                        this.operation_site(*name_line, Event::Index, [callee.name]),
                    );
                    this.push();
                    (
                        Some(Box::new(reader)),
                        this.list(arguments, true),
                        Some(Name { kind: NameKind::Method, text: name.clone() }),
                        *line,
                    )
                }
                _ => unreachable!("the suffix is a call"),
            }
        });
        let (callable, site) =
            (Callable { value: callee.operand, method }, Site { names: [name].into(), ..self.site(line) });
        Invocation { callable, arguments, call_site: Default::default(), spilled: Default::default(), site }
    }

    pub(super) fn return_statement(&mut self, values: &[ast::Expression]) -> Box<dyn Statement> {
        match values {
            [value @ ast::Expression::Suffixed(call)] if value.is_multiple() && self.closing == 0 => {
                let invocation = self.call(call);
                let replaced = Site { role: Role::Replaced, live: Slot(0), ..self.site(invocation.site.line) };
                Box::new(TailCall { invocation, replaced, unwinds: Default::default(), failed: Default::default() })
            }
            [value] if !value.is_multiple() => Box::new(ReturnOne(self.operand(value))),
            _ => Box::new(Return(self.list(values, true))),
        }
    }
}
