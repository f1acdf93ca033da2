//! The grammar's actions for expressions.

use super::{
    ast::{Arm, Block, Condition, Expression, Field, Global, Line, Suffix, Suffixed, Table, UnaryOperator, Variable},
    builder::Builder,
    interner::Symbol,
    operators::Infix,
    scopes::Resolution,
    violation::{Checked, Violation},
};

/// The arguments of a call, in any of their three spellings.
pub struct Arguments {
    /// The arguments.
    pub values: Vec<Expression>,
    /// The line of their first token, which is the line of the call.
    pub line: Line,
}

impl Builder<'_, '_> {
    /// A name that is read.
    pub fn name(&mut self, name: Symbol) -> Checked<Expression> {
        Ok(match self.scopes.resolve(name)? {
            Resolution::Variable(Variable::Local(local)) => Expression::Local(local),
            Resolution::Variable(Variable::Upvalue(upvalue)) => Expression::Upvalue(upvalue),
            Resolution::Constant(literal) => literal,
            Resolution::Global { environment } => {
                Expression::Global(Box::new(Global { environment, name: self.text(name), line: self.last_line() }))
            }
        })
    }

    /// Refuses the `...` that comes next, unless the function has it.
    pub fn check_vararg(&self) -> Checked {
        if self.scopes.function().is_vararg { Ok(()) } else { Err(Violation::VarargOutsideVarargFunction) }
    }

    /// `(inner)`.
    pub fn parenthesize(&self, mut inner: Expression) -> Expression {
        read_at(&mut inner, self.last_line());
        Expression::Parenthesized(Box::new(inner))
    }

    /// `table.name`.
    pub fn field(&mut self, table: Expression, name: Symbol) -> Expression {
        let text = self.text(name);
        self.scopes.note_field(name, &text);
        Expression::Suffixed(append(table, Suffix::Field { name: text, line: self.last_line() }))
    }

    /// `table[key]`.
    pub fn index(&self, table: Expression, key: Expression) -> Expression {
        Expression::Suffixed(append(table, Suffix::Index { key, line: self.last_line() }))
    }

    /// `(values)`, opened on `line`.
    pub fn parenthesized_arguments(&self, line: Line, mut values: Vec<Expression>) -> Arguments {
        if let Some(last) = values.last_mut() {
            read_at(last, self.last_line());
        }
        Arguments { values, line }
    }

    /// `callee(arguments)`.
    pub fn call(&self, callee: Expression, Arguments { values, line }: Arguments) -> Checked<Box<Suffixed>> {
        self.scopes.check_registers(1 + values.len())?;
        Ok(append(callee, Suffix::Call { arguments: values, line }))
    }

    /// `receiver:name(arguments)`.
    pub fn method(
        &self,
        mut receiver: Expression,
        name: Symbol,
        name_line: Line,
        Arguments { values, line }: Arguments,
    ) -> Checked<Box<Suffixed>> {
        self.scopes.check_registers(2 + values.len())?;
        read_at(&mut receiver, name_line);
        Ok(append(receiver, Suffix::Method { name: self.text(name), name_line, arguments: values, line }))
    }

    /// Starts a list of expressions or of fields, which is a level of nesting until it ends.
    pub fn begin_list<Item>(&mut self) -> Checked<Vec<Item>> {
        self.enter()?;
        Ok(Vec::new())
    }

    /// Adds a value that a comma follows.
    pub fn extend_list(&self, mut values: Vec<Expression>, mut value: Expression) -> Checked<Vec<Expression>> {
        read_at(&mut value, self.last_line());
        values.push(value);
        self.scopes.check_registers(values.len())?;
        Ok(values)
    }

    /// Adds the last value.
    pub fn end_list(&mut self, mut values: Vec<Expression>, value: Expression) -> Checked<Vec<Expression>> {
        self.leave();
        // Most lists have one value, and a plain `push` would allocate room for four.
        values.reserve_exact(1);
        values.push(value);
        self.scopes.check_registers(values.len())?;
        Ok(values)
    }

    /// Adds a field that a separator follows.
    pub fn extend_fields(&self, mut fields: Vec<Field>, mut field: Field) -> Vec<Field> {
        if let Field::Positional(value) = &mut field {
            read_at(value, self.last_line());
        }
        fields.push(field);
        fields
    }

    /// `{fields}`, opened on `line`.
    pub fn table(&mut self, line: Line, mut fields: Vec<Field>) -> Expression {
        self.leave();
        if let Some(Field::Positional(value)) = fields.last_mut() {
            read_at(value, self.last_line());
        }
        Expression::Table(Box::new(Table { fields, line }))
    }

    /// Takes a prefix operator. `base` is `None` for an expression's first operator, and is returned for the next.
    pub fn unary(&mut self, base: Option<usize>, operator: UnaryOperator) -> Checked<usize> {
        let base = base.unwrap_or(self.operators.depth());
        self.operators.push_unary(operator, self.last_line());
        self.check_nesting(0)?;
        Ok(base)
    }

    /// Takes an operand and the operator after it. `base` is as for [`Self::unary`].
    pub fn infix(&mut self, base: Option<usize>, left: Expression, left_line: Line, operator: Infix) -> Checked<usize> {
        let base = base.unwrap_or(self.operators.depth());
        self.operators.push_infix(base, left, left_line, operator, self.last_line());
        self.check_nesting(0)?;
        Ok(base)
    }

    /// Takes an expression's last operand.
    pub fn end_operations(&mut self, base: usize, last: Expression) -> Expression {
        self.operators.finish(base, last, self.last_line())
    }
}

/// `value then body`, with `then` on `line`.
pub fn arm(mut value: Expression, line: Line, body: Block) -> Arm {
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

fn append(prefix: Expression, suffix: Suffix) -> Box<Suffixed> {
    match prefix {
        Expression::Suffixed(mut suffixed) => {
            suffixed.suffixes.push(suffix);
            suffixed
        }
        primary => Box::new(Suffixed { primary, suffixes: smallvec::smallvec![suffix] }),
    }
}
