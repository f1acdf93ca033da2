//! From the syntax tree to nodes.
//!
//! Slots are handed out like a stack. At any point of a function, exactly those below `top` have been written, which is
//! what a site records for the collector.

mod assignments;
mod blocks;
mod calls;
mod depth;
mod expressions;
mod lines;
mod loops;
mod operators;
mod ordinals;
mod statements;
mod tables;

pub use ordinals::find;

use crate::{
    heap::Gc,
    nodes::{
        calls::{FunctionRoot, LastReturn},
        variables::{Captured, Enclose, Home},
    },
    runtime::{Event, Guard, Name, NameKind, Role, Site, Vm},
    syntax::ast::{self, Line, LocalId, Text},
    values::{Definition, Local, Origin, Prototype, Str, Syntax, Variable},
};
use std::{collections::BTreeSet, rc::Rc};
use trufa_truffle::Slot;

/// The prototype of a function that no other encloses: a chunk's main function, or one that has been dumped.
pub fn detached(vm: &'static Vm, origin: &Rc<Origin>, tree: &ast::Tree, ordinal: usize) -> Gc<Prototype> {
    let variables = tree.function().upvalues.iter().map(|upvalue| Variable::new(vm.heap, upvalue.name.text()));
    enclosed(vm, origin, tree, ordinal, variables)
}

/// The same, with these variables as its upvalues.
pub fn enclosed(
    vm: &'static Vm,
    origin: &Rc<Origin>,
    tree: &ast::Tree,
    ordinal: usize,
    variables: impl Iterator<Item = Gc<Variable>>,
) -> Gc<Prototype> {
    let captures = variables.map(|variable| Captured { variable, home: Home { is_local: true, index: 0 } });
    let definition = Definition::new(origin, ordinal, tree.function(), false);
    Prototype::lua(vm, definition, Syntax::new(vm.heap, tree.clone()), captures.collect())
}

/// Another prototype for a function that makes no closure.
pub fn copy(vm: &'static Vm, original: &Prototype, syntax: Syntax) -> Gc<Prototype> {
    let Definition { origin, ordinal, .. } = original.definition();
    Prototype::lua(vm, Definition::new(origin, *ordinal, syntax.get(), true), syntax, original.captures.clone())
}

/// Gives a dormant function its tree, unless a halt cuts that short. The functions inside it stay dormant.
pub fn complete(vm: &'static Vm, prototype: &Prototype, syntax: &Syntax) {
    let (definition, captures) = (Rc::clone(&prototype.site.definition), &*prototype.captures);
    let (source, ordinal) = (syntax.get(), definition.ordinal);
    definition.locals.take();
    definition.lines.take();
    let locals = vec![None; source.locals.len()];
    let mut translator = Translator {
        vm,
        syntax,
        source,
        definition,
        captures,
        locals,
        ordinals: ordinals::of_inner(source, ordinal).collect(),
        top: 0,
        slots: 0,
        scope: None,
        nodes: 0,
        depth: 0,
        loops: Vec::new(),
        closing: Vec::new(),
        line: lines::NO_LINE,
    };

    let captured = source.parameters.iter().filter_map(|parameter| translator.declare(*parameter)).collect();
    let (site, exit) = (translator.site(source.first_line), translator.site(source.body.end_line));
    let (mut body, end) = (translator.function_body(&source.body), translator.step_site(source.body.end_line));
    let start = Site { line: translator.definition.lines.borrow()[0], ..site };
    let parameters = source.parameters.iter().map(|_| Default::default()).collect();
    let (is_vararg, too_few_arguments) = (source.is_vararg, Default::default());
    let result = body.take_last().map(|(site, statement)| LastReturn(site, statement));
    let root =
        Box::new(FunctionRoot { parameters, is_vararg, captured, too_few_arguments, body, result, start, end, exit });
    vm.heap.barrier(Gc::of(prototype).header());
    if vm.halt().is_none() {
        prototype.install(vm, root, translator.slots as usize + Site::SPARE_SLOTS, translator.nodes);
    }
}

/// The state of one function's translation.
struct Translator<'a> {
    vm: &'static Vm,
    syntax: &'a Syntax,
    source: &'a ast::Function<'a>,
    definition: Rc<Definition>,
    captures: &'a [Captured],
    /// The slot of each local that has been declared, and its variable if it is captured.
    locals: Vec<Option<(Slot, Option<Gc<Variable>>)>>,
    /// Those of the functions directly inside.
    ordinals: Vec<usize>,
    top: u32,
    /// The highest that `top` has been.
    slots: u32,
    scope: Option<u32>,
    nodes: usize,
    /// How many statements and expressions are around this point.
    depth: usize,
    /// The loops around this point, each with the slots that it has assigned so far.
    loops: Vec<BTreeSet<Slot>>,
    /// The to-be-closed variables in scope.
    closing: Vec<Slot>,
    /// The line that hooks have last seen when execution comes to this point.
    line: Line,
}

/// Where a variable is.
enum Storage {
    Slot(Slot),
    Cell(Captured),
}

impl Translator<'_> {
    fn top(&self) -> Slot {
        Slot(self.top)
    }

    /// Counts the next slot as written.
    fn push(&mut self) -> Slot {
        self.top += 1;
        self.slots = self.slots.max(self.top);
        Slot(self.top - 1)
    }

    /// Whatever `translate` pushes or declares ends with it.
    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.top, self.scope);
        let translated = translate(self);
        (self.top, self.scope) = outer;
        translated
    }

    /// Brings a local into scope, in the next slot. If it is captured, gives the node that makes its cell.
    fn declare(&mut self, id: LocalId) -> Option<Enclose> {
        let local = &self.source.locals[id.index()];
        let variable = local.captured.then(|| self.definition.keep(Variable::new(self.vm.heap, local.name.text())));
        let slot = self.name_slot(local.name.text(), variable);
        self.locals[id.index()] = Some((slot, variable));
        variable.map(|variable| Enclose { variable, slot })
    }

    /// Pushes a slot that the debug library lists.
    fn name_slot(&mut self, name: Text, variable: Option<Gc<Variable>>) -> Slot {
        let slot = self.push();
        let mut locals = self.definition.locals.borrow_mut();
        let previous = self.scope.replace(locals.len() as u32);
        locals.push(Local { is_loop_state: *name == *loops::HIDDEN.as_bytes(), name, slot, variable, previous });
        slot
    }

    fn storage(&self, variable: ast::Variable) -> Storage {
        match variable {
            ast::Variable::Local(id) => match self.locals[id.index()].expect("a local is declared before it is used") {
                (slot, None) => Storage::Slot(slot),
                (slot, Some(variable)) => {
                    Storage::Cell(Captured { variable, home: Home { is_local: true, index: slot.0 } })
                }
            },
            ast::Variable::Upvalue(id) => Storage::Cell(Captured {
                variable: self.captures[id.index()].variable,
                home: Home { is_local: false, index: id.0 },
            }),
        }
    }

    fn variable_name(&self, variable: ast::Variable) -> Name {
        match variable {
            ast::Variable::Local(id) => {
                Name { kind: NameKind::Local, text: self.source.locals[id.index()].name.text() }
            }
            ast::Variable::Upvalue(id) => {
                Name { kind: NameKind::Upvalue, text: self.source.upvalues[id.index()].name.text() }
            }
        }
    }

    fn closure(&mut self, id: ast::FunctionId) -> crate::nodes::variables::Closure {
        let source = &self.source.functions[id.index()];
        let capture = |upvalue: &ast::Upvalue| match self.storage(upvalue.source) {
            Storage::Cell(captured) => captured,
            Storage::Slot(_) => unreachable!("the parser marks what is captured"),
        };
        let definition = Definition::new(&self.definition.origin, self.ordinals[id.index()], source, false);
        // Records that are made before the function's first call get shapes for the fields that it will read.
        for name in source.field_names.iter().map(|name| self.vm.strings.key(self.vm.string(&name[..]))) {
            definition.keep(name).header().note_field_name();
        }
        let captures = source.upvalues.iter().map(capture).collect();
        let prototype = Prototype::lua(self.vm, definition, self.syntax.inner(id), captures);
        crate::nodes::variables::Closure { prototype: self.definition.keep(prototype) }
    }

    /// A string that is fit to be a key.
    fn string(&self, text: &[u8]) -> Gc<Str> {
        self.definition.keep(self.vm.strings.key(self.vm.string(text)))
    }

    fn site(&self, line: Line) -> Site {
        let (live, scope, definition) = (self.top(), self.scope, Rc::clone(&self.definition));
        Site {
            line,
            live,
            scope,
            closing: self.closing[..].into(),
            role: Role::Lua,
            guard: Guard::None,
            event: None,
            names: Box::default(),
            definition,
        }
    }

    /// The site of an operation that has a metamethod.
    fn operation_site(&self, line: Line, event: Event, names: impl Into<Box<[Option<Name>]>>) -> Site {
        Site { event: Some(event), names: names.into(), ..self.site(line) }
    }
}
