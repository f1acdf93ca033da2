//! Locals that outlast their entry.
//!
//! Each entry is parsed as a function inside the scope of the earlier entries' locals, and captures those that it uses.
//! After each of its own top-level declarations it stores a closure that captures the new local. So a local is shared,
//! shadowed and compiled just as it would be in one long chunk.

use crate::{
    heap::Gc,
    runtime::Vm,
    syntax::{
        self,
        ast::{self, Arena, Attribute, Expression, LocalId, Statement, StatementKind, Target, UpvalueId},
        spans,
    },
    tables::Table,
    translate,
    values::{Function, Origin, Upvalue, Value, Variable},
};
use std::{cell::Cell, collections::BTreeSet};

#[derive(Clone, Copy)]
pub struct Locals {
    /// For each name, a closure whose only upvalue is the local.
    holders: Gc<Table>,
    /// For each name, whether it is read-only.
    constants: Gc<Table>,
}

impl Locals {
    pub fn new(vm: &Vm) -> Locals {
        Locals { holders: Table::new(vm), constants: Table::new(vm) }
    }

    /// They must be kept for as long as this is used.
    pub fn roots(self) -> [Cell<Value>; 2] {
        [self.holders, self.constants].map(|table| Cell::new(table.into()))
    }

    pub fn names(self) -> impl Iterator<Item = Value> {
        self.holders.get().entries().map(|(name, _)| name)
    }

    pub fn value(self, vm: &Vm, name: &[u8]) -> Option<Value> {
        self.find(vm, name).map(|(_, cell)| cell.value())
    }

    /// The entry's function, or a message.
    pub fn load(self, vm: &'static Vm, text: &[u8], name: &[u8]) -> Result<Value, Vec<u8>> {
        let mentioned: BTreeSet<&[u8]> =
            spans::tokens(text).map(|span| &text[span.range]).chain([&b"_ENV"[..]]).collect();
        let (outer, mut cells): (Vec<_>, Vec<_>) = mentioned
            .into_iter()
            .filter_map(|name| Some(((name, self.attribute(vm, name)), self.find(vm, name)?)))
            .unzip();
        cells.insert(0, new_variable(vm, b"_ENV", vm.globals()));

        let origin = Origin::new(name, text, false);
        vm.runtime.on_large_stack(|| {
            let mut captures = Vec::new();
            let main = syntax::parse_within(text, &outer, |arena, main| {
                let source = |upvalue: &ast::Upvalue| match upvalue.source {
                    ast::Variable::Local(outer) => cells[outer.index()],
                    ast::Variable::Upvalue(_) => unreachable!("nothing encloses the outer locals"),
                };
                captures.extend(main.upvalues.iter().map(source));
                let tables = [self.holders, self.constants].map(|table| {
                    let (name, source) = (arena.atom(b"(locals)"), ast::Variable::Local(LocalId(0)));
                    captures.push(new_variable(vm, &name, table));
                    main.upvalues.push(arena, ast::Upvalue { name, source, assigned: false });
                    UpvalueId(main.upvalues.len() as u32 - 1)
                });
                store_declarations(arena, main, tables);
            });
            let main = main.map_err(|error| vm.reject(&origin, error).0)?;

            let prototype = translate::enclosed(vm, &origin, &main, 0, captures.iter().map(|(variable, _)| *variable));
            let function = Function::new(vm.heap, prototype, captures.len());
            captures.iter().enumerate().for_each(|(index, (_, cell))| function.capture(index, *cell));
            vm.halt().map_or(Ok(function.into()), |halt| Err(halt.message().into()))
        })
    }

    fn find(self, vm: &Vm, name: &[u8]) -> Option<(Gc<Variable>, Gc<Upvalue>)> {
        let holder = self.holders.raw_get(vm, vm.string(name).into()).as_function()?;
        Some((holder.prototype().captures.first()?.variable, holder.cell(0)))
    }

    fn attribute(self, vm: &Vm, name: &[u8]) -> Attribute {
        if self.constants.raw_get(vm, vm.string(name).into()).is_truthy() { Attribute::Const } else { Attribute::None }
    }
}

fn new_variable(vm: &Vm, name: &[u8], table: Gc<Table>) -> (Gc<Variable>, Gc<Upvalue>) {
    let variable = Variable::new(vm.heap, name.into());
    (variable, variable.new_cell(vm.heap, table.into()))
}

/// After `local x`, adds `holders.x, constants.x = function() … x … end, false`.
fn store_declarations<'a>(arena: &'a Arena, main: &mut ast::Function<'a>, tables: [UpvalueId; 2]) {
    let mut written = std::mem::take(&mut main.body.statements);
    written.reverse();
    while let Some(statement) = written.pop() {
        let (line, declared) = match &statement.kind {
            StatementKind::Local { locals, .. } => (statement.line, locals.to_vec()),
            StatementKind::LocalFunction { local, .. } => (statement.line, vec![*local]),
            _ => (statement.line, Vec::new()),
        };
        main.body.statements.push(arena, statement);
        for id in declared {
            let local = &mut main.locals[id.index()];
            let (name, is_constant) = (local.name, local.attribute != Attribute::None);
            (local.captured, local.assigned) = (true, !is_constant);
            main.functions.push(
                arena,
                arena.boxed(ast::Function {
                    upvalues: arena.list([ast::Upvalue {
                        name,
                        source: ast::Variable::Local(id),
                        assigned: !is_constant,
                    }]),
                    body: ast::Block { statements: ast::List::default(), last_line: line, end_line: line },
                    first_line: line,
                    last_line: line,
                    ..ast::Function::default()
                }),
            );
            let holder = Expression::Function(ast::FunctionId(main.functions.len() as u32 - 1));
            let targets = tables.map(|table| Target::Field { table: Expression::Upvalue(table), name });
            let kind = StatementKind::Assign {
                targets: arena.list(targets),
                values: arena.list([holder, Expression::Boolean(is_constant)]),
                line,
            };
            main.body.statements.push(arena, Statement { line, kind });
        }
    }
}
