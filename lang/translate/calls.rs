//! Calls, returns and lists of expressions.

use super::{Translator, expressions::Term, lines::NO_LINE};
use crate::{
    nodes::{
        Multiple, Statement,
        calls::{Callable, Departure, Invocation, List, Return, ReturnOne, Select, TailCall},
        tables::FieldReader,
    },
    runtime::{Event, Name, NameKind, Role, Site},
    syntax::ast::{self, Line, Suffix},
};
use trufa_truffle::Slot;

impl Translator<'_> {
    /// The values go to the slots from `top` on, which are free again afterwards. What uses them is on this line.
    pub(super) fn list<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e ast::Expression<'e>, IntoIter: ExactSizeIterator>,
        expands: bool,
        line: Line,
    ) -> List {
        let expressions = expressions.into_iter();
        let count = expressions.len();
        self.list_on_lines(
            expressions.zip((1..=count).map(|place| if place == count { line } else { NO_LINE })),
            expands,
        )
    }

    /// As `list`, with a line for what uses each value.
    pub(super) fn list_on_lines<'e>(
        &mut self,
        expressions: impl Iterator<Item = (&'e ast::Expression<'e>, Line)>,
        expands: bool,
    ) -> List {
        self.scoped(|this| {
            let (first, mut fixed, mut expressions) = (this.top(), Vec::new(), expressions.peekable());
            while let Some((expression, line)) = expressions.next() {
                if expands && expressions.peek().is_none() && expression.is_multiple() {
                    return List::new(first, fixed, Some(this.multiple_leading_to(line, expression)));
                }
                fixed.push(this.operand_leading_to(line, expression));
                this.push();
            }
            List::new(first, fixed, None)
        })
    }

    pub(super) fn multiple(&mut self, expression: &ast::Expression) -> Box<dyn Multiple> {
        match expression {
            ast::Expression::Suffixed(call) => self.nested_multiple(|this| match this.call(call) {
                invocation if is_select(&invocation, &call.suffixes[call.suffixes.len() - 1]) => {
                    Box::new(Select::new(invocation, this.source.parameters.len()))
                }
                invocation => Box::new(invocation),
            }),
            _ => Box::new(self.varargs()),
        }
    }

    /// The last suffix is a call.
    pub(super) fn call(&mut self, call: &ast::Suffixed) -> Invocation {
        let (last, others) = call.suffixes.split_last().expect("there is a suffix");
        let callee = self.prefix(&call.primary, others);
        self.invocation(callee, last)
    }

    /// A call of which one value is used.
    pub(super) fn call_term(&mut self, callee: Term, suffix: &Suffix) -> Term {
        match self.invocation(callee, suffix) {
            call if is_select(&call, suffix) => Term::node(Select::new(call, self.source.parameters.len()), None),
            call => Term::node(call, None),
        }
    }

    fn invocation(&mut self, callee: Term, suffix: &Suffix) -> Invocation {
        self.nodes += 2;
        let callee = match suffix {
            Suffix::Call { arguments, line } if arguments.is_empty() => self.leading_to(*line, callee),
            Suffix::Method { name_line, .. } => self.leading_to(*name_line, callee),
            _ => callee,
        };
        let (method, arguments, name, line) = self.scoped(|this| {
            this.push();
            match suffix {
                Suffix::Call { arguments, line } => (None, this.list(arguments, true, *line), callee.name, *line),
                Suffix::Method { name, name_line, arguments, line } => {
                    let reader = FieldReader::new(
                        this.string(name),
                        this.operation_site(*name_line, Event::Index, [callee.name]),
                    );
                    this.push();
                    (
                        Some(Box::new(reader)),
                        this.list(arguments, true, *line),
                        Some(Name { kind: NameKind::Method, text: name.text() }),
                        *line,
                    )
                }
                _ => unreachable!("the suffix is a call"),
            }
        });
        let (callable, site) =
            (Callable { value: callee.operand, method }, Site { names: [name].into(), ..self.site(line) });
        Invocation {
            callable,
            arguments,
            call_site: Default::default(),
            spilled: Default::default(),
            metamethod: Default::default(),
            site,
        }
    }

    pub(super) fn return_statement(&mut self, values: &[ast::Expression], line: Line) -> Box<dyn Statement> {
        match values {
            [value @ ast::Expression::Suffixed(call)] if value.is_multiple() && self.closing.is_empty() => {
                let invocation = self.call(call);
                let replaced = Site { role: Role::Replaced, live: Slot(0), ..self.site(invocation.site.line) };
                Box::new(TailCall { invocation, replaced, unwinds: Default::default() })
            }
            [value] if !value.is_multiple() => {
                Box::new(ReturnOne(self.operand(value), Departure(self.step_site(line))))
            }
            _ => Box::new(Return(self.list(values, true, NO_LINE), Departure(self.step_site(line)))),
        }
    }
}

/// Whether it reads `select(selector, ...)`. The node checks what the name stands for.
fn is_select(call: &Invocation, suffix: &Suffix) -> bool {
    matches!(suffix, Suffix::Call { arguments, .. } if matches!(arguments[..], [_, ast::Expression::Vararg]))
        && matches!(&*call.site.names, [Some(name)] if *name.text == *b"select")
}
