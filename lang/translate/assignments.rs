//! Declarations and assignments.

use super::{
    Storage, Translator,
    expressions::{Term, is_quiet},
    lines::NO_LINE,
};
use crate::{
    nodes::{
        Operand, Order, Pair, Statement,
        tables::{FieldWriter, SetField, SetIndex, SetIndexToStable},
        variables::{Sequence, SetCaptured, SetLocal, SetLocals},
        with_operands,
    },
    runtime::{Event, Name},
    syntax::ast::{self, Atom, Line, LocalId, Target},
    values::{LONGEST_SHORT, Value},
};

type Steps = Vec<Box<dyn Statement>>;

/// A target, with indexing by a literal string seen as a field.
enum Place<'a> {
    Variable(ast::Variable),
    Field(Term, &'a Atom<'a>),
    Index(Term, &'a ast::Expression<'a>),
}

impl Translator<'_> {
    /// Evaluates the values into so many slots from `top` on, which the caller then pushes, and uses on this line.
    pub(super) fn adjusted(&mut self, values: &[ast::Expression], count: usize, line: Line) -> Box<dyn Statement> {
        match values {
            [value] if count == 1 => {
                Box::new(SetLocal { slot: self.top(), value: self.operand_leading_to(line, value) })
            }
            _ => Box::new(SetLocals { values: self.list(values, true, line), count }),
        }
    }

    pub(super) fn declaration(&mut self, locals: &[LocalId], values: &[ast::Expression]) -> Box<dyn Statement> {
        let mut steps = vec![self.adjusted(values, locals.len(), NO_LINE)];
        steps.extend(locals.iter().filter_map(|local| Some(Box::new(self.declare(*local)?) as _)));
        self.sequence(steps)
    }

    pub(super) fn local_function(&mut self, local: LocalId, function: ast::FunctionId) -> Box<dyn Statement> {
        let mut steps = Steps::new();
        if let Some(enclose) = self.declare(local) {
            steps.extend([
                Box::new(SetLocal { slot: enclose.slot, value: Operand::constant(Value::NIL) }) as _,
                Box::new(enclose) as _,
            ]);
        }
        let closure = Operand::node(self.closure(function));
        steps.push(self.set_variable(ast::Variable::Local(local), closure));
        self.sequence(steps)
    }

    /// The slots from `top` on are dead afterwards.
    pub(super) fn sequence(&self, mut steps: Steps) -> Box<dyn Statement> {
        if steps.len() == 1 { steps.remove(0) } else { Box::new(Sequence { steps: steps.into(), first: self.top() }) }
    }

    pub(super) fn assignment(
        &mut self,
        targets: &[Target],
        values: &[ast::Expression],
        line: Line,
    ) -> Box<dyn Statement> {
        if let ([target], [value]) = (targets, values) {
            return self.single_assignment(target, value, line);
        }
        let steps = self.scoped(|this| this.multiple_assignment(targets, values, line));
        self.sequence(steps)
    }

    fn place<'t>(&mut self, target: &'t Target) -> Place<'t> {
        match target {
            Target::Local(id) => Place::Variable(ast::Variable::Local(*id)),
            Target::Upvalue(id) => Place::Variable(ast::Variable::Upvalue(*id)),
            Target::Global { environment, name } => Place::Field(self.variable(*environment), name),
            Target::Field { table, name } | Target::Index { table, key: ast::Expression::String(name) } => {
                Place::Field(self.term(table), name)
            }
            Target::Index { table, key } => Place::Index(self.term(table), key),
        }
    }

    fn single_assignment(&mut self, target: &Target, value: &ast::Expression, line: Line) -> Box<dyn Statement> {
        match self.place(target) {
            Place::Variable(variable) => {
                // The reference has an operator write its result straight to a local.
                let is_direct = matches!(target, Target::Local(_))
                    && matches!(value, ast::Expression::Unary(_) | ast::Expression::Binary(_));
                let value = self.operand_leading_to(if is_direct { NO_LINE } else { line }, value);
                self.set_variable(variable, value)
            }
            Place::Field(object, name) => {
                let is_late = indexed(target).is_some_and(|variable| is_read_late(variable, name));
                let (operands, [object, _]) =
                    self.pair(Term { is_own_cell: object.is_own_cell || is_late, ..object }, value, line);
                let defines = matches!(value, ast::Expression::Function(_))
                    && self.source.first_line == 0
                    && self.loops.is_empty();
                self.set_field(operands, object, name, defines, line)
            }
            Place::Index(object, key) if self.is_stable(value) => {
                let ((operands, [object, _]), value) = (self.pair(object, key, line), self.operand(value));
                let (writer, site) = (Default::default(), self.operation_site(line, Event::NewIndex, [object]));
                with_operands!(operands, |operands| Box::new(SetIndexToStable { operands, value, writer, site }))
            }
            Place::Index(object, key) => {
                let site = self.operation_site(line, Event::NewIndex, [object.name.clone()]);
                self.scoped(|this| {
                    let mut parked = Vec::new();
                    let object = this.park_if(!is_quiet(key) || !is_quiet(value), object, &mut parked);
                    let (is_quiet_key, key) = (is_quiet(key), this.term(key));
                    let key = this.park_if(!is_quiet_key || !is_quiet(value), key, &mut parked);
                    Box::new(SetIndex {
                        object,
                        key,
                        value: this.operand_leading_to(line, value),
                        parked: parked.into(),
                        writer: Default::default(),
                        site,
                    })
                })
            }
        }
    }

    /// Whether it will be a constant or a slot.
    fn is_stable(&self, value: &ast::Expression) -> bool {
        use ast::Expression::*;
        match value {
            Local(id) => !self.source.locals[id.index()].captured,
            _ => matches!(value, Nil | Boolean(_) | Integer(_) | Float(_) | String(_)),
        }
    }

    /// `SetIndex` evaluates its object and its key last, which is right for what is stable or read late.
    fn park_if(&mut self, is_at_risk: bool, term: Term, parked: &mut Vec<Operand>) -> Operand {
        let is_variable = term.name.as_ref().is_some_and(|name| name.kind == crate::runtime::NameKind::Upvalue);
        if term.operand.is_stable() || term.is_own_cell || (is_variable && !is_at_risk) {
            return term.operand;
        }
        parked.push(term.operand);
        Operand::slot(self.push())
    }

    /// Everything is read into temporaries, and then the targets are stored from right to left. As in the reference, a
    /// variable that a target indexes with is read only then, unless it has been stored to before.
    fn multiple_assignment(&mut self, targets: &[Target], values: &[ast::Expression], line: Line) -> Steps {
        let mut steps = Steps::new();
        let mut hold = |this: &mut Self, operand: Operand, is_late: bool| {
            if is_late || operand.as_constant().is_some() {
                return operand;
            }
            steps.push(Box::new(SetLocal { slot: this.top(), value: operand }));
            Operand::slot(this.push())
        };
        let mut places = Vec::new();
        for (position, target) in targets.iter().enumerate() {
            let is_late = |variable: Option<ast::Variable>| {
                variable.is_some_and(|variable| !targets[position..].iter().any(|later| assigns(later, variable)))
            };
            places.push(match self.place(target) {
                Place::Field(object, name) => (
                    Place::Field(
                        Term {
                            operand: hold(
                                self,
                                object.operand,
                                is_late(indexed(target).filter(|it| is_read_late(*it, name))),
                            ),
                            ..object
                        },
                        name,
                    ),
                    None,
                ),
                Place::Index(object, key) => {
                    let is_local = |variable: &ast::Variable| matches!(variable, ast::Variable::Local(_));
                    let operand = hold(self, object.operand, is_late(indexed(target).filter(is_local)));
                    let (object, held) = (Term { operand, ..object }, self.operand(key));
                    (Place::Index(object, key), Some(hold(self, held, is_late(variable(key).filter(is_local)))))
                }
                variable => (variable, None),
            });
        }
        steps.push(self.adjusted(values, targets.len(), line));
        let slots: Vec<_> = targets.iter().map(|_| Operand::slot(self.push())).collect();
        for ((place, key), value) in places.into_iter().zip(slots).rev() {
            steps.push(match (place, key) {
                (Place::Variable(variable), _) => self.set_variable(variable, value),
                (Place::Field(object, name), _) => self.set_field(
                    Pair { left: object.operand, right: value, order: Order::Plain },
                    object.name,
                    name,
                    false,
                    line,
                ),
                (Place::Index(object, _), key) => {
                    let (key, site) =
                        (key.expect("the key was held"), self.operation_site(line, Event::NewIndex, [object.name]));
                    Box::new(SetIndex {
                        object: object.operand,
                        key,
                        value,
                        parked: Box::default(),
                        writer: Default::default(),
                        site,
                    })
                }
            });
        }
        steps
    }

    fn set_variable(&mut self, variable: ast::Variable, value: Operand) -> Box<dyn Statement> {
        match self.storage(variable) {
            Storage::Slot(slot) => {
                self.loops.iter_mut().for_each(|assigned| _ = assigned.insert(slot));
                Box::new(SetLocal { slot, value })
            }
            Storage::Cell(target) => Box::new(SetCaptured { target, value }),
        }
    }

    fn set_field(
        &self,
        operands: Pair,
        object: Option<Name>,
        name: &Atom,
        defines: bool,
        line: Line,
    ) -> Box<dyn Statement> {
        let site = self.operation_site(line, Event::NewIndex, [object]);
        let writer = FieldWriter::new(self.string(name), defines, site);
        with_operands!(operands, |operands| Box::new(SetField { operands, writer }))
    }
}

fn variable(expression: &ast::Expression) -> Option<ast::Variable> {
    match expression {
        ast::Expression::Local(id) => Some(ast::Variable::Local(*id)),
        ast::Expression::Upvalue(id) => Some(ast::Variable::Upvalue(*id)),
        _ => None,
    }
}

/// The reference loads an upvalue before the value is evaluated, unless the key is a short string.
fn is_read_late(table: ast::Variable, key: &[u8]) -> bool {
    matches!(table, ast::Variable::Local(_)) || key.len() <= LONGEST_SHORT
}

/// The variable that holds the table, if one does.
fn indexed(target: &Target) -> Option<ast::Variable> {
    match target {
        Target::Global { environment, .. } => Some(*environment),
        Target::Field { table, .. } | Target::Index { table, .. } => variable(table),
        Target::Local(_) | Target::Upvalue(_) => None,
    }
}

fn assigns(target: &Target, variable: ast::Variable) -> bool {
    match target {
        Target::Local(id) => variable == ast::Variable::Local(*id),
        Target::Upvalue(id) => variable == ast::Variable::Upvalue(*id),
        _ => false,
    }
}
