//! The resolved syntax tree.
//!
//! The tree is only as deep as the source is nested, which the parser limits, so a consumer may recurse on it. Whatever
//! can be long without being nested (operator runs, suffixes, `elseif` arms, statements, fields) is a [`List`].
//!
//! Unless it says otherwise, a `line` is the one that PUC Lua reports for an error or a line hook at that operation.
//! That is not always where the operation's text starts.

use std::rc::Rc;

pub use super::arena::{Arena, Atom, Boxed, List, Tree};

/// A source line, counted from 1.
pub type Line = u32;

/// The bytes of an [`Atom`], as nodes keep them. Equal texts in one chunk share their allocation.
pub type Text = Rc<[u8]>;

/// A function's body and everything it declares.
#[derive(Debug, Default)]
pub struct Function<'a> {
    /// The named parameters, `self` included. They are the first entries of `locals`.
    pub parameters: List<'a, LocalId>,
    /// Whether the parameter list ends in `...`.
    pub is_vararg: bool,
    /// `linedefined`, which is 0 for the main chunk.
    pub first_line: Line,
    /// `lastlinedefined`, which is 0 for the main chunk. The implicit `return` is on `body.end_line`.
    pub last_line: Line,
    /// Every local variable, in order of declaration. The hidden state of `for` loops is not listed.
    pub locals: List<'a, Local<'a>>,
    /// The variables of enclosing functions that this one or an inner one uses, in order of first use.
    pub upvalues: List<'a, Upvalue<'a>>,
    /// Every label, in source order.
    pub labels: List<'a, Label<'a>>,
    /// The functions written directly inside this one, in source order.
    pub functions: List<'a, Boxed<'a, Function<'a>>>,
    /// The statements.
    pub body: Block<'a>,
    /// For a function directly inside a chunk, the field names that it and its inner ones are the first to read.
    pub field_names: List<'a, Atom<'a>>,
    /// How many tokens it has, those of inner functions included.
    pub tokens: usize,
}

macro_rules! typed_index {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in the function's table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

typed_index! {
    /// An index into [`Function::locals`].
    LocalId
}
typed_index! {
    /// An index into [`Function::upvalues`].
    UpvalueId
}
typed_index! {
    /// An index into [`Function::labels`].
    LabelId
}
typed_index! {
    /// An index into [`Function::functions`].
    FunctionId
}

/// A local variable or a parameter.
#[derive(Debug)]
pub struct Local<'a> {
    /// The name as written.
    pub name: Atom<'a>,
    /// The attribute as written.
    pub attribute: Attribute,
    /// Whether an inner function uses it.
    pub captured: bool,
    /// Whether any assignment has it as a target, in inner functions too. Its declaration does not count.
    pub assigned: bool,
}

/// What follows a local's name in angle brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// No attribute.
    None,
    /// `<const>`. A constant that was replaced by its literal is no [`Local`] at all.
    Const,
    /// `<close>`.
    Close,
}

/// A variable of an enclosing function.
#[derive(Debug)]
pub struct Upvalue<'a> {
    /// The variable's name.
    pub name: Atom<'a>,
    /// Where the directly enclosing function finds it. The main chunk's `_ENV` says `Local(0)`, which means nothing.
    pub source: Variable,
    /// Whether any assignment anywhere in the chunk has the variable as a target.
    pub assigned: bool,
}

/// How a function reaches a lexically scoped variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    /// One of its own.
    Local(LocalId),
    /// One of an enclosing function.
    Upvalue(UpvalueId),
}

/// A `::label::`.
#[derive(Debug)]
pub struct Label<'a> {
    /// The name as written.
    pub name: Atom<'a>,
    /// Whether any `goto` jumps to it.
    pub targeted: bool,
    /// Whether a `goto` that comes after it jumps to it, which makes it the head of a loop.
    pub targeted_backward: bool,
}

/// A sequence of statements, and the scope of the locals they declare.
#[derive(Debug, Default)]
pub struct Block<'a> {
    /// The statements. Empty ones, and declarations of nothing but a replaced constant, are left out.
    pub statements: List<'a, Statement<'a>>,
    /// The line of the last token before the closing keyword: there the block's variables are closed and a `while`
    /// loop jumps back.
    pub last_line: Line,
    /// The line of the closing `end`, `else`, `elseif` or `until`. For the main chunk, that of its last token.
    pub end_line: Line,
}

/// A statement and where it starts.
#[derive(Debug)]
pub struct Statement<'a> {
    /// The line of its first token.
    pub line: Line,
    /// What it does.
    pub kind: StatementKind<'a>,
}

/// The forms of a statement.
#[derive(Debug)]
pub enum StatementKind<'a> {
    /// `local a, b = values`. `values` is empty when there is no `=`.
    Local { locals: List<'a, LocalId>, values: List<'a, Expression<'a>> },
    /// `local function f`. The local is in scope in the function, so it may be captured before it has its value.
    LocalFunction { local: LocalId, function: FunctionId },
    /// `targets = values`, or `function a.b:c()`. Every store happens on `line`.
    Assign { targets: List<'a, Target<'a>>, values: List<'a, Expression<'a>>, line: Line },
    /// A call whose results are dropped. The last suffix is a call or a method call.
    Call(Boxed<'a, Suffixed<'a>>),
    /// `do … end`.
    Do(Block<'a>),
    /// `while condition do body end`.
    While { condition: Condition<'a>, body: Block<'a> },
    /// `repeat body until condition`. The condition is in the scope of the body's locals.
    Repeat { body: Block<'a>, condition: Condition<'a> },
    /// `if`, its `elseif`s, and `else`.
    If { arms: List<'a, Arm<'a>>, otherwise: Option<Block<'a>> },
    /// `for variable = start, limit, step do`.
    NumericFor(Boxed<'a, NumericFor<'a>>),
    /// `for variables in values do`.
    GenericFor(Boxed<'a, GenericFor<'a>>),
    /// `return values`. A tail call happens on its call's line, any other return on `line`.
    Return { values: List<'a, Expression<'a>>, line: Line },
    /// `break`, always inside a loop of the same function.
    Break,
    /// `goto`. The label is in this block or an enclosing one. A forward jump skips declarations of that block only if
    /// nothing but labels follows the label.
    Goto(LabelId),
    /// `::label::`.
    Label(LabelId),
}

/// An expression that decides a branch.
#[derive(Debug)]
pub struct Condition<'a> {
    /// The value tested.
    pub value: Expression<'a>,
    /// The line of the test.
    pub line: Line,
}

/// `if condition then body`, or the same with `elseif`.
#[derive(Debug)]
pub struct Arm<'a> {
    /// What selects this arm.
    pub condition: Condition<'a>,
    /// What it runs.
    pub body: Block<'a>,
}

/// A counting loop. Each step happens on the statement's own line.
#[derive(Debug)]
pub struct NumericFor<'a> {
    /// The control variable, fresh in each iteration.
    pub variable: LocalId,
    /// The first value.
    pub start: Expression<'a>,
    /// The bound.
    pub limit: Expression<'a>,
    /// The increment, if written.
    pub step: Option<Expression<'a>>,
    /// The line of `do`, where the three values are checked.
    pub prepare_line: Line,
    /// What it repeats.
    pub body: Block<'a>,
}

/// A loop over an iterator.
#[derive(Debug)]
pub struct GenericFor<'a> {
    /// The loop variables, fresh in each iteration.
    pub variables: List<'a, LocalId>,
    /// What gives the iterator, its state, the first control value and the closing value.
    pub values: List<'a, Expression<'a>>,
    /// The line of `do`, where the closing value is checked.
    pub prepare_line: Line,
    /// The line of each call of the iterator.
    pub call_line: Line,
    /// What it repeats.
    pub body: Block<'a>,
}

/// The left side of an assignment.
#[derive(Debug)]
pub enum Target<'a> {
    /// A local that has no attribute.
    Local(LocalId),
    /// Such a local of an enclosing function.
    Upvalue(UpvalueId),
    /// `name`, a field of `_ENV`.
    Global { environment: Variable, name: Atom<'a> },
    /// `table.name`.
    Field { table: Expression<'a>, name: Atom<'a> },
    /// `table[key]`.
    Index { table: Expression<'a>, key: Expression<'a> },
}

/// An expression.
#[derive(Debug)]
pub enum Expression<'a> {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// An integer numeral, with any `-` before it folded in.
    Integer(i64),
    /// A float numeral, with any `-` before it folded in.
    Float(f64),
    /// A string literal, with its escapes decoded.
    String(Atom<'a>),
    /// `...`.
    Vararg,
    /// A variable of this function.
    Local(LocalId),
    /// A variable of an enclosing function.
    Upvalue(UpvalueId),
    /// A name that no declaration binds.
    Global(Boxed<'a, Global<'a>>),
    /// `function … end`.
    Function(FunctionId),
    /// `{ … }`.
    Table(Boxed<'a, Table<'a>>),
    /// `(inner)`, which has exactly one value.
    Parenthesized(Boxed<'a, Expression<'a>>),
    /// A prefix operator and its operand.
    Unary(Boxed<'a, Unary<'a>>),
    /// A run of infix operators other than `..`.
    Binary(Boxed<'a, Binary<'a>>),
    /// A run of `..`.
    Concat(Boxed<'a, Concat<'a>>),
    /// Field accesses, indexings and calls.
    Suffixed(Boxed<'a, Suffixed<'a>>),
}

impl Expression<'_> {
    /// Whether this is a call or `...`, which gives all its values when it comes last in a list.
    pub fn is_multiple(&self) -> bool {
        match self {
            Self::Vararg => true,
            Self::Suffixed(suffixed) => {
                matches!(suffixed.suffixes.last(), Some(Suffix::Call { .. } | Suffix::Method { .. }))
            }
            _ => false,
        }
    }
}

/// A read of `_ENV.name`.
#[derive(Debug)]
pub struct Global<'a> {
    /// The `_ENV` in scope. A variable of that name is never replaced by a literal.
    pub environment: Variable,
    /// The field.
    pub name: Atom<'a>,
    /// The line of the read.
    pub line: Line,
}

/// A table constructor.
#[derive(Debug)]
pub struct Table<'a> {
    /// The fields, in source order.
    pub fields: List<'a, Field<'a>>,
    /// The line of `{`.
    pub line: Line,
}

/// An entry of a table constructor.
#[derive(Debug)]
pub enum Field<'a> {
    /// `value`, stored at the next integer key.
    Positional(Expression<'a>),
    /// `[key] = value`, or `name = value` with the name as a string key.
    Keyed { key: Expression<'a>, value: Expression<'a>, line: Line },
}

/// `operator operand`.
#[derive(Debug)]
pub struct Unary<'a> {
    /// The operator.
    pub operator: UnaryOperator,
    /// The line of the operation.
    pub line: Line,
    /// The operand.
    pub operand: Expression<'a>,
}

/// The prefix operators: `-`, `not`, `#` and `~`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Length,
    BitNot,
}

/// Operations applied strictly left to right, whatever their precedence: `a * b + c < d and e` is one run, while in
/// `a + b * c` the product is a run of its own, as the operand of `+`.
#[derive(Debug)]
pub struct Binary<'a> {
    /// The leftmost operand, which is never a `Binary` itself.
    pub first: Expression<'a>,
    /// At least one operation.
    pub rest: List<'a, Operation<'a>>,
}

/// One step of a [`Binary`] run. Its left operand is the result so far.
#[derive(Debug)]
pub struct Operation<'a> {
    /// The operator.
    pub operator: BinaryOperator,
    /// The line of the operation.
    pub line: Line,
    /// The right operand.
    pub operand: Expression<'a>,
}

/// The infix operators, except `..`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
}

/// `a .. b .. c`: the operands are evaluated left to right, then joined right to left.
#[derive(Debug)]
pub struct Concat<'a> {
    /// At least two operands.
    pub operands: List<'a, Expression<'a>>,
    /// The line of the whole concatenation.
    pub line: Line,
}

/// A name or a parenthesized expression, and the suffixes applied to it left to right.
#[derive(Debug)]
pub struct Suffixed<'a> {
    /// Never a `Suffixed` itself. It is a literal where a constant was replaced.
    pub primary: Expression<'a>,
    /// At least one suffix.
    pub suffixes: List<'a, Suffix<'a>>,
}

/// One step of a [`Suffixed`] chain.
#[derive(Debug)]
pub enum Suffix<'a> {
    /// `.name`.
    Field { name: Atom<'a>, line: Line },
    /// `[key]`.
    Index { key: Expression<'a>, line: Line },
    /// `(arguments)`, `"string"` or `{table}`.
    Call { arguments: List<'a, Expression<'a>>, line: Line },
    /// `:name(arguments)`. The method is looked up on `name_line` and called on `line`.
    Method { name: Atom<'a>, name_line: Line, arguments: List<'a, Expression<'a>>, line: Line },
}
