//! The parser's state, and the grammar's actions for functions, blocks and statements.

use std::{cell::RefCell, mem};

use super::{
    ast::{
        Attribute, Block, Expression, Function, FunctionId, Line, LocalId, Statement, StatementKind, Target, Text,
        Variable,
    },
    interner::Symbol,
    jumps::Jumps,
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
pub struct Builder<'lexer, 'source> {
    pub(super) scopes: Scopes,
    pub(super) operators: Operators,
    lexer: &'lexer RefCell<Lexer<'source>>,
    /// The finished statements of all open blocks, outermost first.
    statements: Vec<Statement>,
    /// The levels of nesting, apart from waiting operators.
    nesting: usize,
    body: OpenBody,
    enclosing_bodies: Vec<OpenBody>,
}

#[derive(Default)]
struct OpenBody {
    jumps: Jumps,
    /// The commas between the targets of the assignment being read. Each is a level of nesting in PUC Lua.
    target_separators: usize,
}

impl<'lexer, 'source> Builder<'lexer, 'source> {
    /// A builder at the start of the main chunk.
    pub fn new(lexer: &'lexer RefCell<Lexer<'source>>) -> Self {
        Self {
            scopes: Scopes::new(lexer.borrow().text(Symbol::ENVIRONMENT).clone()),
            operators: Operators::default(),
            lexer,
            statements: Vec::new(),
            nesting: 0,
            body: OpenBody::default(),
            enclosing_bodies: Vec::new(),
        }
    }

    /// The bytes of a name or a string.
    pub fn text(&self, symbol: Symbol) -> Text {
        self.lexer.borrow().text(symbol).clone()
    }

    /// A numeral.
    pub fn number(&self, position: u32) -> Expression {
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
    pub fn finish_chunk(&mut self, mut body: Block) -> Checked<Function> {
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
        function.parameters = (0..function.locals.len() as u32).map(LocalId).collect();
        function.is_vararg = is_vararg;
    }

    /// Ends a function, after its `end`.
    pub fn close_function(&mut self, body: Block) -> Checked<FunctionId> {
        self.scopes.function_mut().last_line = body.end_line;
        self.end_function(body)
    }

    fn end_function(&mut self, mut body: Block) -> Checked<FunctionId> {
        let OpenBody { jumps, .. } = mem::replace(&mut self.body, self.enclosing_bodies.pop().unwrap_or_default());
        let function = self.scopes.function_mut();
        function.labels = jumps.finish(&mut body)?;
        function.body = body;
        function.tokens = self.lexer.borrow().count - function.tokens;
        Ok(self.scopes.close_function())
    }

    /// Starts a scope.
    pub fn open_block(&mut self) {
        self.body.jumps.open_block(self.scopes.active(), false);
    }

    /// Starts a scope that `break` can leave.
    pub fn open_loop(&mut self) {
        self.body.jumps.open_block(self.scopes.active(), true);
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
    pub fn close_block(&mut self, block: Block) -> Block {
        self.scopes.deactivate(self.body.jumps.close_block());
        block
    }

    /// Starts a list of statements, and returns the mark for [`Self::end_statements`].
    pub fn begin_statements(&mut self) -> Checked<usize> {
        self.enter()?;
        Ok(self.statements.len())
    }

    /// The statements since `mark`.
    pub fn end_statements(&mut self, mark: usize) -> Block {
        self.leave();
        let statements = self.statements.drain(mark..).collect();
        Block { statements, last_line: self.last_line(), end_line: self.next_line() }
    }

    /// Adds a statement to the innermost block.
    pub fn push(&mut self, line: Line, kind: StatementKind) {
        self.statements.push(Statement { line, kind });
    }

    /// Adds a local that is not in scope until [`Self::activate`].
    pub fn declare(&mut self, name: Symbol) -> Checked<LocalId> {
        self.scopes.declare(name, self.text(name))
    }

    /// Brings the declared locals into scope.
    pub fn activate(&mut self) {
        self.scopes.activate();
    }

    /// Adds `local <attribute>` to the names of a `local` statement.
    pub fn add_local(
        &mut self,
        mut list: Vec<LocalId>,
        local: LocalId,
        attribute: Option<Symbol>,
    ) -> Checked<Vec<LocalId>> {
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
        list.push(local);
        Ok(list)
    }

    /// `local locals = values`. As in PUC Lua, only the last name can become a constant, and only with its own value.
    pub fn local(&mut self, line: Line, mut locals: Vec<LocalId>, mut values: Vec<Expression>) {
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
    pub fn name_target(&mut self, name: Symbol) -> Checked<Target> {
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
    pub fn assign(&mut self, line: Line, targets: Vec<Target>, values: Vec<Expression>) {
        self.nesting -= mem::take(&mut self.body.target_separators);
        self.push(line, StatementKind::Assign { targets, values, line: self.last_line() });
    }

    /// `function target() … end`, whose store is on its first line.
    pub fn assign_function(&mut self, line: Line, target: Target, function: FunctionId) {
        let values = vec![Expression::Function(function)];
        self.push(line, StatementKind::Assign { targets: vec![target], values, line });
    }

    /// `break`.
    pub fn break_loop(&mut self, line: Line) {
        self.body.jumps.break_loop(line);
        self.push(line, StatementKind::Break);
    }

    /// `goto name`.
    pub fn goto(&mut self, line: Line, name: Symbol) -> Checked {
        let label = self.body.jumps.goto(self.text(name), self.last_line(), self.scopes.active())?;
        self.push(line, StatementKind::Goto(label));
        Ok(())
    }

    /// `::name::`. PUC Lua nests each label of a run in the one before it.
    pub fn label(&mut self, line: Line, name: Symbol) -> Checked {
        self.check_nesting(self.body.jumps.undecided_labels())?;
        let label = self.body.jumps.label(self.text(name), line);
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
