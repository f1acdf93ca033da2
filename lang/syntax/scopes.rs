//! Which declaration each name refers to.
//!
//! Variables are on one stack, across all open functions. A variable is *declared* when its name is read and *active*
//! once it is in scope, which is how `local x = x` sees the outer `x`. In each function the active ones come first.
//!
//! The outermost function is not in the source. It only declares `_ENV`, so that the main chunk captures that as any
//! function captures any variable.

use super::{
    ast::{
        Arena, Atom, Attribute, Boxed, Expression, Function, FunctionId, Line, List, Local, LocalId, Upvalue,
        UpvalueId, Variable,
    },
    interner::Symbol,
    limits,
    violation::{Checked, Violation, spell},
};

/// The variables of all open functions.
pub struct Scopes<'a> {
    arena: &'a Arena,
    functions: Vec<OpenFunction<'a>>,
    bindings: Vec<Binding<'a>>,
    /// For each symbol, the index of the active binding that it names.
    innermost: Vec<Option<usize>>,
    keeps_constants: bool,
    /// For each symbol, whether it is among the `field_names` of a function.
    is_field: Vec<bool>,
}

/// What a name stands for where it is used.
pub enum Resolution<'a> {
    Variable(Variable),
    Constant(Expression<'a>),
    Global { environment: Variable },
}

#[derive(Default)]
struct OpenFunction<'a> {
    function: Function<'a>,
    first_binding: usize,
    active: usize,
    /// The binding behind each of `function.upvalues`.
    captures: List<'a, usize>,
}

struct Binding<'a> {
    /// `None` for the hidden state of a loop.
    name: Option<(Symbol, Atom<'a>)>,
    /// The index of the declaring function.
    level: usize,
    meaning: Meaning<'a>,
    shadowed: Option<usize>,
}

enum Meaning<'a> {
    Local(LocalId),
    Constant(Expression<'a>),
    LoopState,
}

impl<'a> Scopes<'a> {
    /// The scopes at the start of the main chunk. `environment` is the text of `_ENV`.
    pub fn new(arena: &'a Arena, environment: Atom<'a>) -> Self {
        let (bindings, innermost, keeps_constants, is_field) = Default::default();
        let mut scopes =
            Self { arena, functions: vec![OpenFunction::default()], bindings, innermost, keeps_constants, is_field };
        scopes.declare(Symbol::ENVIRONMENT, environment).expect("one local is within the limit");
        scopes.activate();
        scopes.open_function(0);
        scopes.function_mut().is_vararg = true;
        scopes.resolve(Symbol::ENVIRONMENT).expect("one upvalue is within the limit");
        scopes
    }

    /// A field of this name is read.
    pub fn note_field(&mut self, name: Symbol, text: Atom<'a>) {
        let [_, _main, outermost, ..] = &mut self.functions[..] else { return };
        self.is_field.resize(self.is_field.len().max(name.index() + 1), false);
        if !std::mem::replace(&mut self.is_field[name.index()], true) {
            outermost.function.field_names.push(self.arena, text);
        }
    }

    /// Declares locals beside `_ENV`, before any of the main chunk is read. No constant is replaced after that.
    pub fn surround(&mut self, locals: impl Iterator<Item = (Symbol, Atom<'a>, Attribute)>) -> Checked {
        let main = self.functions.pop().expect("the main chunk is open");
        for (symbol, name, attribute) in locals {
            let local = self.declare(symbol, name)?;
            self.function_mut().locals[local.index()].attribute = attribute;
        }
        self.activate();
        self.functions.push(OpenFunction { first_binding: self.bindings.len(), ..main });
        self.keeps_constants = true;
        Ok(())
    }

    /// The main chunk, once it has been closed.
    pub fn finish(&mut self) -> Boxed<'a, Function<'a>> {
        let outermost = self.function_mut();
        share_assignments(outermost);
        outermost.functions.pop().expect("the main chunk is closed")
    }

    /// The innermost open function.
    pub fn function(&self) -> &Function<'a> {
        &self.current().function
    }

    /// The innermost open function.
    pub fn function_mut(&mut self) -> &mut Function<'a> {
        &mut self.current_mut().function
    }

    /// Starts a function inside the current one.
    pub fn open_function(&mut self, first_line: Line) {
        let function = Function { first_line, ..Function::default() };
        self.functions.push(OpenFunction { function, first_binding: self.bindings.len(), ..OpenFunction::default() });
    }

    /// Ends the current function and files it under the enclosing one.
    pub fn close_function(&mut self) -> FunctionId {
        self.deactivate(0);
        let (arena, closed) = (self.arena, self.functions.pop().expect("a function is open").function);
        let siblings = &mut self.function_mut().functions;
        siblings.push(arena, arena.boxed(closed));
        FunctionId(siblings.len() as u32 - 1)
    }

    /// How many of the current function's variables are in scope.
    pub fn active(&self) -> usize {
        self.current().active
    }

    /// The name of the current function's variable at `position` among those in scope.
    pub fn active_name(&self, position: usize) -> &[u8] {
        self.bindings[self.current().first_binding + position].name.as_ref().map_or(b"(for state)", |(_, text)| text)
    }

    /// Refuses `values` temporaries if they and the variables in scope are too many.
    pub fn check_registers(&self, values: usize) -> Checked {
        let OpenFunction { first_binding, active, .. } = *self.current();
        let constants = || {
            let bindings = &self.bindings[first_binding..][..active];
            bindings.iter().filter(|binding| matches!(binding.meaning, Meaning::Constant(_))).count()
        };
        if active + values > limits::REGISTERS && active + values - constants() > limits::REGISTERS {
            return Err(Violation::TooManyRegisters);
        }
        Ok(())
    }

    /// Adds a local that is not in scope yet.
    pub fn declare(&mut self, symbol: Symbol, name: Atom<'a>) -> Checked<LocalId> {
        let local = LocalId(self.function().locals.len() as u32);
        self.bind(Some((symbol, name)), Meaning::Local(local))?;
        let (arena, declaration) =
            (self.arena, Local { name, attribute: Attribute::None, captured: false, assigned: false });
        self.function_mut().locals.push(arena, declaration);
        Ok(local)
    }

    /// Adds nameless variables, which only count toward the limits.
    pub fn declare_loop_state(&mut self, count: usize) -> Checked {
        (0..count).try_for_each(|_| self.bind(None, Meaning::LoopState))
    }

    /// Turns the local declared last into a constant, if it is `<const>` and `value` is a literal.
    ///
    /// `_ENV` stays a variable, so that a global always has one to be read from.
    pub fn replace_by_constant(&mut self, value: &Expression<'a>) -> bool {
        let is_const = self.function().locals.last().is_some_and(|local| local.attribute == Attribute::Const);
        let Some(binding) = self.bindings.last_mut() else { return false };
        if !is_const || self.keeps_constants || matches!(binding.name, Some((Symbol::ENVIRONMENT, _))) {
            return false;
        }
        let Some(literal) = copy_literal(value) else { return false };
        binding.meaning = Meaning::Constant(literal);
        self.function_mut().locals.pop();
        true
    }

    /// Brings every declared variable of the current function into scope.
    pub fn activate(&mut self) {
        let OpenFunction { first_binding, active, .. } = *self.current();
        for (index, binding) in self.bindings.iter_mut().enumerate().skip(first_binding + active) {
            let Some((symbol, _)) = binding.name else { continue };
            if self.innermost.len() <= symbol.index() {
                self.innermost.resize(symbol.index() + 1, None);
            }
            binding.shadowed = self.innermost[symbol.index()].replace(index);
        }
        self.current_mut().active = self.bindings.len() - first_binding;
    }

    /// Ends the scope of all but the first `kept` variables of the current function.
    pub fn deactivate(&mut self, kept: usize) {
        let first_dropped = self.current().first_binding + kept;
        for binding in self.bindings.drain(first_dropped..).rev() {
            if let Some((symbol, _)) = binding.name {
                self.innermost[symbol.index()] = binding.shadowed;
            }
        }
        self.current_mut().active = kept;
    }

    /// Looks a name up, and makes it an upvalue of the functions between its declaration and here.
    pub fn resolve(&mut self, symbol: Symbol) -> Checked<Resolution<'a>> {
        let Some(index) = self.find(symbol) else {
            let Resolution::Variable(environment) = self.resolve(Symbol::ENVIRONMENT)? else {
                unreachable!("`_ENV` is always in scope, and never a constant")
            };
            return Ok(Resolution::Global { environment });
        };
        Ok(match &self.bindings[index].meaning {
            &Meaning::Local(local) => Resolution::Variable(self.reach(index, local)?),
            Meaning::Constant(value) => Resolution::Constant(copy_literal(value).expect("a constant is a literal")),
            Meaning::LoopState => unreachable!("loop state has no name"),
        })
    }

    /// Records an assignment to a name, unless it is read-only.
    pub fn mark_assigned(&mut self, symbol: Symbol) -> Checked {
        let Some(index) = self.find(symbol) else { return Ok(()) };
        let binding = &self.bindings[index];
        if let Meaning::Local(local) = binding.meaning
            && let local = &mut self.functions[binding.level].function.locals[local.index()]
            && local.attribute == Attribute::None
        {
            local.assigned = true;
            return Ok(());
        }
        let (_, name) = binding.name.as_ref().expect("it was found by its name");
        Err(Violation::AssignmentToConstant(spell(name)))
    }

    fn find(&self, symbol: Symbol) -> Option<usize> {
        *self.innermost.get(symbol.index())?
    }

    fn reach(&mut self, binding: usize, local: LocalId) -> Checked<Variable> {
        let mut variable = Variable::Local(local);
        let [owner, inner @ ..] = &mut self.functions[self.bindings[binding].level..] else {
            unreachable!("a variable in scope belongs to an open function")
        };
        let declaration = &mut owner.function.locals[local.index()];
        for OpenFunction { function, captures, .. } in inner {
            let position = captures.iter().position(|&captured| captured == binding).unwrap_or(captures.len());
            if position == limits::UPVALUES {
                return Err(Violation::TooManyUpvalues(function.first_line));
            }
            if position == captures.len() {
                declaration.captured = true;
                captures.push(self.arena, binding);
                function
                    .upvalues
                    .push(self.arena, Upvalue { name: declaration.name, source: variable, assigned: false });
            }
            variable = Variable::Upvalue(UpvalueId(position as u32));
        }
        Ok(variable)
    }

    fn bind(&mut self, name: Option<(Symbol, Atom<'a>)>, meaning: Meaning<'a>) -> Checked {
        if self.bindings.len() - self.current().first_binding == limits::LOCALS {
            return Err(Violation::TooManyLocals(self.function().first_line));
        }
        self.bindings.push(Binding { name, level: self.functions.len() - 1, meaning, shadowed: None });
        Ok(())
    }

    fn current(&self) -> &OpenFunction<'a> {
        self.functions.last().expect("the outermost function is never closed")
    }

    fn current_mut(&mut self) -> &mut OpenFunction<'a> {
        self.functions.last_mut().expect("the outermost function is never closed")
    }
}

fn copy_literal<'a>(value: &Expression<'a>) -> Option<Expression<'a>> {
    Some(match *value {
        Expression::Nil => Expression::Nil,
        Expression::Boolean(value) => Expression::Boolean(value),
        Expression::Integer(value) => Expression::Integer(value),
        Expression::Float(value) => Expression::Float(value),
        Expression::String(text) => Expression::String(text),
        Expression::Parenthesized(ref inner) => return copy_literal(inner),
        _ => return None,
    })
}

/// Copies `assigned` from locals to the upvalues that capture them. It has to wait for the end of the chunk, because
/// an assignment may come after the function that captures.
fn share_assignments(function: &mut Function) {
    for inner in function.functions.iter_mut() {
        for upvalue in inner.upvalues.iter_mut() {
            upvalue.assigned = match upvalue.source {
                Variable::Local(local) => function.locals[local.index()].assigned,
                Variable::Upvalue(outer) => function.upvalues[outer.index()].assigned,
            };
        }
        share_assignments(inner);
    }
}
