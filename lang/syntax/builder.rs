//! The parser's state, and the grammar's actions for functions, blocks and statements.

use std::{cell::RefCell, mem};

use super::{
    ast::{
        Arena, Atom, Attribute, Block, Boxed, Expression, Field, Function, FunctionId, Line, List, LocalId, Statement,
        StatementKind, Target, Variable,
    },
    interner::Symbol,
    jumps::{Jumps, OpenBlock},
    lexer::Lexer,
    limits,
    operators::Operators,
    scopes::{Resolution, Scopes},
    token::Token,
    violation::{Checked, Violation, spell},
};

/// The hidden variables of a numeric `for`: its counter, limit and step.
const NUMERIC_FOR_STATE: usize = 3;

/// The hidden variables of a generic `for`: its iterator, state, control value and closing value.
const GENERIC_FOR_STATE: usize = 4;

/// Everything that the grammar's actions share.
pub struct Builder<'a, 'lexer, 'source> {
    pub(super) arena: &'a Arena,
    pub(super) scopes: Scopes<'a>,
    pub(super) operators: Operators<'a>,
    lexer: &'lexer RefCell<Lexer<'source>>,
    /// For each symbol, its atom if the tree has needed it.
    atoms: Vec<Option<Atom<'a>>>,
    /// The finished statements of all open blocks, outermost first. They move to the arena once their count is known.
    statements: Vec<Statement<'a>>,
    /// The same for lists of expressions.
    pub(super) values: Vec<Expression<'a>>,
    /// The same for table constructors.
    pub(super) fields: Vec<Field<'a>>,
    /// The blocks around the innermost one, across all open functions.
    enclosing_blocks: Vec<OpenBlock>,
    /// The levels of nesting, apart from waiting operators.
    nesting: usize,
    body: OpenBody<'a>,
    enclosing_bodies: Vec<OpenBody<'a>>,
}

#[derive(Default)]
struct OpenBody<'a> {
    jumps: Jumps<'a>,
    /// The commas between the targets of the assignment being read. Each is a level of nesting in PUC Lua.
    target_separators: usize,
}

impl<'a, 'lexer, 'source> Builder<'a, 'lexer, 'source> {
    /// A builder at the start of the main chunk.
    pub fn new(arena: &'a Arena, lexer: &'lexer RefCell<Lexer<'source>>) -> Self {
        let environment = arena.atom(lexer.borrow().text(Symbol::ENVIRONMENT));
        Self {
            arena,
            scopes: Scopes::new(arena, environment),
            operators: Operators::new(arena),
            lexer,
            atoms: vec![Some(environment)],
            statements: Vec::new(),
            values: Vec::new(),
            fields: Vec::new(),
            enclosing_blocks: Vec::new(),
            nesting: 0,
            body: OpenBody::default(),
            enclosing_bodies: Vec::new(),
        }
    }

    /// The bytes of a name or a string.
    #[inline]
    pub fn text(&mut self, symbol: Symbol) -> Atom<'a> {
        self.atoms.get(symbol.index()).copied().flatten().unwrap_or_else(|| self.new_atom(symbol))
    }

    #[inline(never)]
    fn new_atom(&mut self, symbol: Symbol) -> Atom<'a> {
        self.atoms.resize(self.atoms.len().max(symbol.index() + 1), None);
        *self.atoms[symbol.index()].insert(self.arena.atom(self.lexer.borrow().text(symbol)))
    }

    /// A numeral.
    pub fn number(&self, position: u32) -> Expression<'a> {
        match self.lexer.borrow().numbers[position as usize] {
            crate::text::numeral::Number::Integer(integer) => Expression::Integer(integer),
            crate::text::numeral::Number::Float(float) => Expression::Float(float),
        }
    }

    /// The line of the last token of the text being reduced.
    pub fn last_line(&self) -> Line {
        self.lexer.borrow().previous_line()
    }

    /// The line of the token after the text being reduced.
    pub fn next_line(&self) -> Line {
        self.lexer.borrow().line()
    }

    /// Counts a level of nesting.
    pub fn enter(&mut self) -> Checked {
        self.nesting += 1;
        self.check_nesting(0)
    }

    /// Ends a level of nesting.
    pub fn leave(&mut self) {
        self.nesting -= 1;
    }

    /// Refuses to go on if `extra` more levels would reach the limit.
    pub fn check_nesting(&self, extra: usize) -> Checked {
        let depth = self.nesting + self.operators.depth() + extra;
        if depth < limits::NESTING { Ok(()) } else { Err(Violation::NestedTooDeeply) }
    }

    /// Ends the main chunk.
    pub fn finish_chunk(&mut self, mut body: Block<'a>) -> Checked<Boxed<'a, Function<'a>>> {
        body.end_line = body.last_line;
        self.end_function(body)?;
        Ok(self.scopes.finish())
    }

    /// Starts a function, before its parameters.
    pub fn open_function(&mut self, first_line: Line) {
        self.scopes.open_function(first_line);
        self.scopes.function_mut().tokens = self.lexer.borrow().count;
        self.enclosing_bodies.push(mem::take(&mut self.body));
    }

    /// Makes the variables declared so far the function's parameters.
    pub fn end_parameters(&mut self, is_vararg: bool) {
        self.scopes.activate();
        let function = self.scopes.function_mut();
        function.parameters = self.arena.list((0..function.locals.len() as u32).map(LocalId));
        function.is_vararg = is_vararg;
    }

    /// Ends a function, after its `end`.
    pub fn close_function(&mut self, body: Block<'a>) -> Checked<FunctionId> {
        self.scopes.function_mut().last_line = body.end_line;
        self.end_function(body)
    }

    fn end_function(&mut self, mut body: Block<'a>) -> Checked<FunctionId> {
        let OpenBody { jumps, .. } = mem::replace(&mut self.body, self.enclosing_bodies.pop().unwrap_or_default());
        let function = self.scopes.function_mut();
        function.labels = jumps.finish(&mut body)?;
        function.body = body;
        function.tokens = self.lexer.borrow().count - function.tokens;
        Ok(self.scopes.close_function())
    }

    /// Starts a scope.
    pub fn open_block(&mut self) {
        self.enclosing_blocks.push(self.body.jumps.open_block(self.scopes.active(), false));
    }

    /// Starts a scope that `break` can leave.
    pub fn open_loop(&mut self) {
        self.enclosing_blocks.push(self.body.jumps.open_block(self.scopes.active(), true));
    }

    /// Starts a numeric `for` and declares its variable.
    pub fn open_numeric_for(&mut self, name: Symbol) -> Checked<LocalId> {
        self.open_for(NUMERIC_FOR_STATE, name)
    }

    /// Starts a generic `for` and declares its first variable.
    pub fn open_generic_for(&mut self, name: Symbol) -> Checked<LocalId> {
        self.open_for(GENERIC_FOR_STATE, name)
    }

    fn open_for(&mut self, hidden: usize, name: Symbol) -> Checked<LocalId> {
        self.open_loop();
        self.scopes.declare_loop_state(hidden)?;
        self.declare(name)
    }

    /// Ends the scope of `block`.
    pub fn close_block(&mut self, block: Block<'a>) -> Block<'a> {
        let enclosing = self.enclosing_blocks.pop().expect("a block is open");
        self.scopes.deactivate(self.body.jumps.close_block(enclosing));
        block
    }

    /// Starts a list of statements, and returns the mark for [`Self::end_statements`].
    pub fn begin_statements(&mut self) -> Checked<usize> {
        self.enter()?;
        Ok(self.statements.len())
    }

    /// The statements since `mark`.
    pub fn end_statements(&mut self, mark: usize) -> Block<'a> {
        self.leave();
        let statements = self.arena.list(self.statements.drain(mark..));
        Block { statements, last_line: self.last_line(), end_line: self.next_line() }
    }

    /// Adds a statement to the innermost block.
    pub fn push(&mut self, line: Line, kind: StatementKind<'a>) {
        self.statements.push(Statement { line, kind });
    }

    /// Adds a local that is not in scope until [`Self::activate`].
    pub fn declare(&mut self, name: Symbol) -> Checked<LocalId> {
        let text = self.text(name);
        self.scopes.declare(name, text)
    }

    /// Brings the declared locals into scope.
    pub fn activate(&mut self) {
        self.scopes.activate();
    }

    /// Adds `local <attribute>` to the names of a `local` statement.
    pub fn add_local(
        &mut self,
        mut list: List<'a, LocalId>,
        local: LocalId,
        attribute: Option<Symbol>,
    ) -> Checked<List<'a, LocalId>> {
        if let Some(attribute) = attribute {
            let attribute = self.text(attribute);
            let locals = &mut self.scopes.function_mut().locals;
            locals[local.index()].attribute = match &*attribute {
                b"const" => Attribute::Const,
                b"close" if list.iter().any(|other| locals[other.index()].attribute == Attribute::Close) => {
                    return Err(Violation::MultipleToBeClosed);
                }
                b"close" => Attribute::Close,
                unknown => return Err(Violation::UnknownAttribute(spell(unknown))),
            };
        }
        list.push(self.arena, local);
        Ok(list)
    }

    /// `local locals = values`. As in PUC Lua, only the last name can become a constant, and only with its own value.
    pub fn local(&mut self, line: Line, mut locals: List<'a, LocalId>, mut values: List<'a, Expression<'a>>) {
        if locals.len() == values.len() && values.last().is_some_and(|value| self.scopes.replace_by_constant(value)) {
            locals.pop();
            values.pop();
        }
        self.scopes.activate();
        if !locals.is_empty() {
            self.push(line, StatementKind::Local { locals, values });
        }
    }

    /// A name that is assigned to.
    pub fn name_target(&mut self, name: Symbol) -> Checked<Target<'a>> {
        self.scopes.mark_assigned(name)?;
        Ok(match self.scopes.resolve(name)? {
            Resolution::Variable(Variable::Local(local)) => Target::Local(local),
            Resolution::Variable(Variable::Upvalue(upvalue)) => Target::Upvalue(upvalue),
            Resolution::Global { environment } => Target::Global { environment, name: self.text(name) },
            Resolution::Constant(_) => unreachable!("a constant cannot be marked as assigned"),
        })
    }

    /// Takes the comma after a target.
    pub fn expect_another_target(&mut self) -> Checked {
        self.body.target_separators += 1;
        self.enter()
    }

    /// Whether the statement being read has shown itself to be an assignment by a comma.
    pub fn is_in_target_list(&self) -> bool {
        self.body.target_separators > 0
    }

    /// `targets = values`.
    pub fn assign(&mut self, line: Line, targets: List<'a, Target<'a>>, values: List<'a, Expression<'a>>) {
        self.nesting -= mem::take(&mut self.body.target_separators);
        self.push(line, StatementKind::Assign { targets, values, line: self.last_line() });
    }

    /// `function target() … end`, whose store is on its first line.
    pub fn assign_function(&mut self, line: Line, target: Target<'a>, function: FunctionId) {
        let values = self.arena.list([Expression::Function(function)]);
        self.push(line, StatementKind::Assign { targets: self.arena.list([target]), values, line });
    }

    /// `break`.
    pub fn break_loop(&mut self, line: Line) {
        self.body.jumps.break_loop(line);
        self.push(line, StatementKind::Break);
    }

    /// `goto name`.
    pub fn goto(&mut self, line: Line, name: Symbol) -> Checked {
        let name = self.text(name);
        let label = self.body.jumps.goto(name, self.last_line(), self.scopes.active())?;
        self.push(line, StatementKind::Goto(label));
        Ok(())
    }

    /// `::name::`. PUC Lua nests each label of a run in the one before it.
    pub fn label(&mut self, line: Line, name: Symbol) -> Checked {
        self.check_nesting(self.body.jumps.undecided_labels())?;
        let name = self.text(name);
        let label = self.body.jumps.label(self.arena, name, line);
        self.push(line, StatementKind::Label(label));
        self.end_void_statement()
    }

    /// After a label or a `;`, places the labels before it unless more of these follow.
    pub fn end_void_statement(&mut self) -> Checked {
        match self.lexer.borrow().token() {
            Token::Semicolon | Token::DoubleColon => Ok(()),
            // The condition after `until` can still see the block's variables.
            next => self.body.jumps.place_labels(next.ends_block() && next != Token::Until, &self.scopes),
        }
    }
}
