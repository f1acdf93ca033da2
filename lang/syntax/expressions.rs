//! The grammar's actions for expressions.

use super::{
    ast::{
        Arm, Block, Boxed, Condition, Expression, Field, Global, Line, List, Suffix, Suffixed, Table, UnaryOperator,
        Variable,
    },
    builder::Builder,
    interner::Symbol,
    operators::Infix,
    scopes::Resolution,
    violation::{Checked, Violation},
};

/// The arguments of a call, in any of their three spellings.
pub struct Arguments<'a> {
    /// The arguments.
    pub values: List<'a, Expression<'a>>,
    /// The line of their first token, which is the line of the call.
    pub line: Line,
}

impl<'a> Builder<'a, '_, '_> {
    /// A name that is read.
    pub fn name(&mut self, name: Symbol) -> Checked<Expression<'a>> {
        Ok(match self.scopes.resolve(name)? {
            Resolution::Variable(Variable::Local(local)) => Expression::Local(local),
            Resolution::Variable(Variable::Upvalue(upvalue)) => Expression::Upvalue(upvalue),
            Resolution::Constant(literal) => literal,
            Resolution::Global { environment } => Expression::Global(self.arena.boxed(Global {
                environment,
                name: self.text(name),
                line: self.last_line(),
            })),
        })
    }

    /// Refuses the `...` that comes next, unless the function has it.
    pub fn check_vararg(&self) -> Checked {
        if self.scopes.function().is_vararg { Ok(()) } else { Err(Violation::VarargOutsideVarargFunction) }
    }

    /// `(inner)`.
    pub fn parenthesize(&self, mut inner: Expression<'a>) -> Expression<'a> {
        read_at(&mut inner, self.last_line());
        Expression::Parenthesized(self.arena.boxed(inner))
    }

    /// `table.name`.
    pub fn field(&mut self, table: Expression<'a>, name: Symbol) -> Expression<'a> {
        let text = self.text(name);
        self.scopes.note_field(name, text);
        Expression::Suffixed(self.append(table, Suffix::Field { name: text, line: self.last_line() }))
    }

    /// `table[key]`.
    pub fn index(&self, table: Expression<'a>, key: Expression<'a>) -> Expression<'a> {
        Expression::Suffixed(self.append(table, Suffix::Index { key, line: self.last_line() }))
    }

    /// `(values)`, opened on `line`.
    pub fn parenthesized_arguments(&self, line: Line, mut values: List<'a, Expression<'a>>) -> Arguments<'a> {
        if let Some(last) = values.last_mut() {
            read_at(last, self.last_line());
        }
        Arguments { values, line }
    }

    /// `callee(arguments)`.
    pub fn call(
        &self,
        callee: Expression<'a>,
        Arguments { values, line }: Arguments<'a>,
    ) -> Checked<Boxed<'a, Suffixed<'a>>> {
        self.scopes.check_registers(1 + values.len())?;
        Ok(self.append(callee, Suffix::Call { arguments: values, line }))
    }

    /// `receiver:name(arguments)`.
    pub fn method(
        &mut self,
        mut receiver: Expression<'a>,
        name: Symbol,
        name_line: Line,
        Arguments { values, line }: Arguments<'a>,
    ) -> Checked<Boxed<'a, Suffixed<'a>>> {
        self.scopes.check_registers(2 + values.len())?;
        read_at(&mut receiver, name_line);
        let name = self.text(name);
        Ok(self.append(receiver, Suffix::Method { name, name_line, arguments: values, line }))
    }

    /// Starts a list of expressions, which is a level of nesting until it ends. Returns the mark of its start.
    pub fn begin_list(&mut self) -> Checked<usize> {
        self.enter()?;
        Ok(self.values.len())
    }

    /// Adds a value that a comma follows.
    pub fn extend_list(&mut self, mark: usize, mut value: Expression<'a>) -> Checked<usize> {
        read_at(&mut value, self.last_line());
        self.values.push(value);
        self.scopes.check_registers(self.values.len() - mark)?;
        Ok(mark)
    }

    /// Adds the last value.
    pub fn end_list(&mut self, mark: usize, value: Expression<'a>) -> Checked<List<'a, Expression<'a>>> {
        self.leave();
        self.scopes.check_registers(self.values.len() - mark + 1)?;
        if self.values.len() == mark {
            return Ok(self.arena.list([value]));
        }
        self.values.push(value);
        Ok(self.arena.list(self.values.drain(mark..)))
    }

    /// As [`Self::begin_list`], for the fields of a table.
    pub fn begin_fields(&mut self) -> Checked<usize> {
        self.enter()?;
        Ok(self.fields.len())
    }

    /// Adds `value` as a field, once the separator or the brace after it has been read.
    pub fn positional_field(&mut self, mut value: Expression<'a>) {
        read_at(&mut value, self.last_line());
        self.fields.push(Field::Positional(value));
    }

    /// Adds `[key] = value`, which ends on `line`.
    pub fn keyed_field(&mut self, key: Expression<'a>, value: Expression<'a>, line: Line) {
        self.fields.push(Field::Keyed { key, value, line });
    }

    /// The fields since `mark` as a table, opened on `line`.
    pub fn table(&mut self, line: Line, mark: usize) -> Expression<'a> {
        self.leave();
        let mut fields = self.arena.list(self.fields.drain(mark..));
        if let Some(Field::Positional(value)) = fields.last_mut() {
            read_at(value, self.last_line());
        }
        Expression::Table(self.arena.boxed(Table { fields, line }))
    }

    /// Takes a prefix operator. `base` is `None` for an expression's first operator, and is returned for the next.
    pub fn unary(&mut self, base: Option<usize>, operator: UnaryOperator) -> Checked<usize> {
        let base = base.unwrap_or(self.operators.depth());
        self.operators.push_unary(operator, self.last_line());
        self.check_nesting(0)?;
        Ok(base)
    }

    /// Takes an operand and the operator after it. `base` is as for [`Self::unary`].
    pub fn infix(
        &mut self,
        base: Option<usize>,
        left: Expression<'a>,
        left_line: Line,
        operator: Infix,
    ) -> Checked<usize> {
        let base = base.unwrap_or(self.operators.depth());
        self.operators.push_infix(base, left, left_line, operator, self.last_line());
        self.check_nesting(0)?;
        Ok(base)
    }

    /// Takes an expression's last operand.
    pub fn end_operations(&mut self, base: usize, last: Expression<'a>) -> Expression<'a> {
        self.operators.finish(base, last, self.last_line())
    }

    fn append(&self, prefix: Expression<'a>, suffix: Suffix<'a>) -> Boxed<'a, Suffixed<'a>> {
        match prefix {
            Expression::Suffixed(mut suffixed) => {
                suffixed.suffixes.push(self.arena, suffix);
                suffixed
            }
            primary => self.arena.boxed(Suffixed { primary, suffixes: self.arena.list([suffix]) }),
        }
    }
}

/// `value then body`, with `then` on `line`.
pub fn arm<'a>(mut value: Expression<'a>, line: Line, body: Block<'a>) -> Arm<'a> {
    read_at(&mut value, line);
    Arm { condition: Condition { value, line }, body }
}

/// Moves the table read that `expression` ends with, if any, to `line`.
///
/// PUC Lua emits such a read only when it knows how the value is used, and gives it the line of the token consumed
/// last by then: the operator, comma or bracket after it. Errors and line hooks show that line.
pub fn read_at(expression: &mut Expression, line: Line) {
    match expression {
        Expression::Global(global) => global.line = line,
        Expression::Suffixed(suffixed) => {
            if let Some(Suffix::Field { line: read, .. } | Suffix::Index { line: read, .. }) =
                suffixed.suffixes.last_mut()
            {
                *read = line;
            }
        }
        _ => {}
    }
}
