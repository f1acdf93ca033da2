//! Expressions, and the names by which error messages know their values.

use super::{Storage, Translator};
use crate::{
    nodes::{
        Expression, Operand, Order, Pair, Statement,
        calls::Varargs,
        tables::{FieldReader, Global},
        variables::{Sequence, SetLocal},
    },
    runtime::{Event, Name, NameKind},
    syntax::ast::{self, Atom, Line, Text},
    values::Value,
};

/// A longer chain is cut into pieces that pass their value on through a slot, so that no tree is deep.
const MOST_NESTED_LINKS: usize = 6;

/// A translated expression.
pub struct Term {
    pub operand: Operand,
    pub name: Option<Name>,
    /// It reads a captured local of this function, which the reference would leave in its register.
    pub is_own_cell: bool,
}

impl From<Operand> for Term {
    fn from(operand: Operand) -> Term {
        Term { operand, name: None, is_own_cell: false }
    }
}

impl Term {
    pub fn node(node: impl Expression + 'static, name: Option<Name>) -> Term {
        Term { operand: Operand::node(node), name, is_own_cell: false }
    }

    /// The name of one of its fields.
    pub fn field_name(&self, text: Text) -> Option<Name> {
        let is_environment = self
            .name
            .as_ref()
            .is_some_and(|name| &*name.text == b"_ENV" && matches!(name.kind, NameKind::Local | NameKind::Upvalue));
        Some(Name { kind: if is_environment { NameKind::Global } else { NameKind::Field }, text })
    }
}

/// Whether it is evaluated without calling anything, not even a hook.
pub fn is_quiet(expression: &ast::Expression) -> bool {
    use ast::Expression::*;
    match expression {
        Parenthesized(inner) => is_quiet(inner),
        Global(_) | Function(_) | Table(_) | Unary(_) | Binary(_) | Concat(_) | Suffixed(_) => false,
        _ => true,
    }
}

impl Translator<'_> {
    pub(super) fn operand(&mut self, expression: &ast::Expression) -> Operand {
        self.term(expression).operand
    }

    /// A halt cuts the work short, and the tree is then never run.
    pub(super) fn term(&mut self, expression: &ast::Expression) -> Term {
        self.nodes += 1;
        if self.vm.halt().is_some() || self.vm.check_limits().is_err() {
            Operand::constant(Value::NIL).into()
        } else if is_quiet(expression) {
            self.bare_term(expression)
        } else {
            self.nested_term(|this| this.bare_term(expression))
        }
    }

    fn bare_term(&mut self, expression: &ast::Expression) -> Term {
        use ast::Expression::*;
        match expression {
            Nil => Operand::constant(Value::NIL).into(),
            Boolean(truth) => Operand::constant((*truth).into()).into(),
            Integer(integer) => Operand::constant((*integer).into()).into(),
            Float(float) => Operand::constant((*float).into()).into(),
            String(text) => {
                let name = Some(Name { kind: NameKind::Constant, text: text.text() });
                Term { name, ..Operand::constant(self.string(text).into()).into() }
            }
            Vararg => Term::node(self.varargs(), None),
            Local(id) => self.variable(ast::Variable::Local(*id)),
            Upvalue(id) => self.variable(ast::Variable::Upvalue(*id)),
            Global(global) => self.variable_field(global.environment, &global.name, global.line),
            Function(id) => self
                .starting_on(self.source.functions[id.index()].last_line, |this| Term::node(this.closure(*id), None)),
            Table(table) => self.starting_on(table.line, |this| this.constructor(table).into()),
            Parenthesized(inner) => self.term(inner),
            Unary(unary) => self.unary(unary),
            Binary(binary) => {
                let first = self.term(&binary.first);
                self.chain(first, &binary.rest, Self::binary)
            }
            Concat(concat) => self.concat(concat),
            Suffixed(suffixed) => self.prefix(&suffixed.primary, &suffixed.suffixes),
        }
    }

    pub(super) fn varargs(&self) -> Varargs {
        Varargs { parameters: self.source.parameters.len(), count: Default::default() }
    }

    pub(super) fn variable(&self, variable: ast::Variable) -> Term {
        let (operand, is_own_cell) = match self.storage(variable) {
            Storage::Slot(slot) => (Operand::slot(slot), false),
            Storage::Cell(captured) => (Operand::node(captured.clone()), captured.home.is_local),
        };
        Term { operand, name: Some(self.variable_name(variable)), is_own_cell }
    }

    fn variable_field(&mut self, variable: ast::Variable, name: &Atom, line: Line) -> Term {
        let object = self.variable(variable);
        let Storage::Cell(environment) = self.storage(variable) else { return self.field(object, name, line) };
        let reader =
            FieldReader::new(self.string(name), self.operation_site(line, Event::Index, [object.name.clone()]));
        self.starting_on(line, |_| Term::node(Global { environment, reader }, object.field_name(name.text())))
    }

    /// An expression and the suffixes applied to it.
    pub(super) fn prefix(&mut self, primary: &ast::Expression, suffixes: &[ast::Suffix]) -> Term {
        let (first, rest) = match (primary, suffixes) {
            (ast::Expression::Upvalue(id), [ast::Suffix::Field { name, line }, rest @ ..]) => {
                (self.variable_field(ast::Variable::Upvalue(*id), name, *line), rest)
            }
            _ => (self.term(primary), suffixes),
        };
        self.chain(first, rest, |this, object, suffix| match suffix {
            ast::Suffix::Field { name, line } => this.field(object, name, *line),
            ast::Suffix::Index { key: ast::Expression::String(name), line } => this.field(object, name, *line),
            ast::Suffix::Index { key, line } => this.index(object, key, *line),
            call => this.call_term(object, call),
        })
    }

    /// Applies the links from left to right.
    fn chain<Link>(&mut self, first: Term, links: &[Link], apply: impl Fn(&mut Self, Term, &Link) -> Term) -> Term {
        self.nodes += links.len();
        if links.len() <= MOST_NESTED_LINKS {
            return links.iter().fold(first, |term, link| apply(self, term, link));
        }
        self.scoped(|this| {
            let (slot, mut term, mut steps) = (this.top(), first, Vec::<Box<dyn Statement>>::new());
            for piece in links.chunks(MOST_NESTED_LINKS) {
                let Term { operand, name, .. } = piece.iter().fold(term, |term, link| apply(this, term, link));
                steps.push(Box::new(SetLocal { slot, value: operand }));
                this.top = slot.0;
                term = Term { name, ..Operand::slot(this.push()).into() };
            }
            Term::node(Sequence { steps: steps.into(), first: slot }, term.name)
        })
    }

    /// Gives the two operands of an operation on this line, and their names.
    pub(super) fn pair(&mut self, left: Term, right: &ast::Expression, line: Line) -> (Pair, [Option<Name>; 2]) {
        self.scoped(|this| {
            let left = if is_quiet(right) { this.leading_to(line, left) } else { left };
            let order = match left.operand.as_constant().is_some() || is_quiet(right) {
                true => Order::Plain,
                false if left.is_own_cell || left.operand.is_stable() => Order::Reversed,
                false => Order::Parked(this.push()),
            };
            let right = this.term(right);
            let right = this.leading_to(line, right);
            (Pair { left: left.operand, right: right.operand, order }, [left.name, right.name])
        })
    }
}
