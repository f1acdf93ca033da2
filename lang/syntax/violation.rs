//! Errors in text that the grammar accepts.

use super::{SyntaxError, ast::Line, lexer::Lexer, limits};

/// Why the parser was stopped, other than by a token it did not expect.
#[derive(Debug)]
pub enum Failure {
    Lexical(SyntaxError),
    Violation(Violation),
}

impl Failure {
    /// The error to report, given the lexer as it was when the parser stopped.
    pub fn locate(self, lexer: &Lexer) -> SyntaxError {
        match self {
            Self::Lexical(error) => error,
            Self::Violation(violation) if violation.quotes_token() => lexer.error_near_token(&violation.to_string()),
            Self::Violation(violation) => lexer.error(violation.to_string().into()),
        }
    }
}

impl<Location, Token> From<Violation> for lalrpop_util::ParseError<Location, Token, Failure> {
    fn from(violation: Violation) -> Self {
        Self::User { error: Failure::Violation(violation) }
    }
}

/// The result of an action that checks a rule or a limit.
pub type Checked<T = ()> = Result<T, Violation>;

/// A broken scoping rule or an exceeded limit.
#[derive(Debug, thiserror::Error)]
pub enum Violation {
    #[error("attempt to assign to const variable '{0}'")]
    AssignmentToConstant(String),
    #[error("unknown attribute '{0}'")]
    UnknownAttribute(String),
    #[error("multiple to-be-closed variables in local list")]
    MultipleToBeClosed,
    #[error("cannot use '...' outside a vararg function")]
    VarargOutsideVarargFunction,
    #[error("break outside loop at line {0}")]
    BreakOutsideLoop(Line),
    #[error("no visible label '{label}' for <goto> at line {line}")]
    NoVisibleLabel { label: String, line: Line },
    #[error("label '{label}' already defined on line {line}")]
    RepeatedLabel { label: String, line: Line },
    #[error("<goto {label}> at line {line} jumps into the scope of local '{local}'")]
    JumpIntoScope { label: String, line: Line, local: String },
    #[error("too many local variables (limit is {limit}) in {}", describe_function(*.0), limit = limits::LOCALS)]
    TooManyLocals(Line),
    #[error("too many upvalues (limit is {limit}) in {}", describe_function(*.0), limit = limits::UPVALUES)]
    TooManyUpvalues(Line),
    #[error("too many labels/gotos (limit is {limit})", limit = limits::JUMPS)]
    TooManyJumps,
    #[error("function or expression needs too many registers")]
    TooManyRegisters,
    #[error("C stack overflow")]
    NestedTooDeeply,
}

impl Violation {
    fn quotes_token(&self) -> bool {
        matches!(
            self,
            Self::VarargOutsideVarargFunction
                | Self::TooManyLocals(_)
                | Self::TooManyUpvalues(_)
                | Self::TooManyRegisters
        )
    }
}

/// A name, for a message. Names are ASCII, so nothing is lost.
pub fn spell(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

fn describe_function(first_line: Line) -> String {
    if first_line == 0 { "main function".to_owned() } else { format!("function at line {first_line}") }
}
