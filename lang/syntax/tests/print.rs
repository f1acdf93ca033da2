//! A tree as one line of text that is close to Lua.
//!
//! Local 0 named `a` is `a0`, upvalue 0 is `^a0`, and a global has no number. A run of operators is in `‹ ›`. A line is
//! `@3`. Declarations show their flags: `*` for assigned and `^` for captured. A function lists its upvalues' sources.

use crate::syntax::ast::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Lines {
    Hidden,
    Shown,
}

pub fn chunk(function: &Function, lines: Lines) -> String {
    Printer { function, lines }.statements(&function.body)
}

#[derive(Clone, Copy)]
struct Printer<'tree> {
    function: &'tree Function<'tree>,
    lines: Lines,
}

fn join<Item>(items: &[Item], separator: &str, print: impl Fn(&Item) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn flag(is_set: bool, text: &str) -> &str {
    if is_set { text } else { "" }
}

impl Printer<'_> {
    fn at(self, line: Line) -> String {
        flag(self.lines == Lines::Shown, &format!("@{line}")).to_owned()
    }

    fn statements(self, block: &Block) -> String {
        join(&block.statements, "; ", |statement| self.statement(statement))
    }

    fn block(self, block: &Block) -> String {
        format!("{{{}}}{}{}", self.statements(block), self.at(block.last_line), self.at(block.end_line))
    }

    fn statement(self, statement: &Statement) -> String {
        let start = self.at(statement.line);
        match &statement.kind {
            StatementKind::Local { locals, values } => {
                format!("local {}{}{}", self.declare(locals), flag(!values.is_empty(), " = "), self.list(values))
            }
            StatementKind::LocalFunction { local, function } => {
                format!("local {} {}", self.declare(&[*local]), self.closure(*function))
            }
            StatementKind::Assign { targets, values, line } => {
                format!(
                    "{} ={} {}",
                    join(targets, ", ", |target| self.target(target)),
                    self.at(*line),
                    self.list(values)
                )
            }
            StatementKind::Call(call) => self.suffixed(call),
            StatementKind::Do(body) => format!("do {}", self.block(body)),
            StatementKind::While { condition, body } => format!("while {} {}", self.test(condition), self.block(body)),
            StatementKind::Repeat { body, condition } => {
                format!("repeat {} {}", self.block(body), self.test(condition))
            }
            StatementKind::If { arms, otherwise } => {
                let arms =
                    join(arms, " else", |arm| format!("if {} {}", self.test(&arm.condition), self.block(&arm.body)));
                arms + &otherwise.as_ref().map_or(String::new(), |body| format!(" else {}", self.block(body)))
            }
            StatementKind::NumericFor(numeric) => {
                let bounds: Vec<_> = [&numeric.start, &numeric.limit].into_iter().chain(&numeric.step).collect();
                let bounds = join(&bounds, ", ", |bound| self.expression(bound));
                let (variable, body) = (self.declare(&[numeric.variable]), self.block(&numeric.body));
                format!("for{start} {variable} = {bounds} do{} {body}", self.at(numeric.prepare_line))
            }
            StatementKind::GenericFor(generic) => {
                let (variables, values) = (self.declare(&generic.variables), self.list(&generic.values));
                let (call, prepare) = (self.at(generic.call_line), self.at(generic.prepare_line));
                format!("for{start} {variables} in{call} {values} do{prepare} {}", self.block(&generic.body))
            }
            StatementKind::Return { values, line } => {
                format!("return{}{}{}", self.at(*line), flag(!values.is_empty(), " "), self.list(values))
            }
            StatementKind::Break => "break".to_owned(),
            StatementKind::Goto(label) => format!("goto {}", label.0),
            StatementKind::Label(id) => {
                let label = &self.function.labels[id.index()];
                format!(
                    "label {}{}{}",
                    id.0,
                    flag(label.targeted, " targeted"),
                    flag(label.targeted_backward, " backward")
                )
            }
        }
    }

    fn test(self, condition: &Condition) -> String {
        format!("{}?{}", self.expression(&condition.value), self.at(condition.line))
    }

    fn declare(self, locals: &[LocalId]) -> String {
        join(locals, ", ", |&id| {
            let Local { attribute, captured, assigned, .. } = self.function.locals[id.index()];
            let attribute = flag(attribute != Attribute::None, &format!("<{attribute:?}>")).to_owned();
            format!("{}{attribute}{}{}", self.variable(Variable::Local(id)), flag(assigned, "*"), flag(captured, "^"))
        })
    }

    fn variable(self, variable: Variable) -> String {
        match variable {
            Variable::Local(id) => format!("{}{}", self.function.locals[id.index()].name.escape_ascii(), id.0),
            Variable::Upvalue(id) => format!("^{}{}", self.function.upvalues[id.index()].name.escape_ascii(), id.0),
        }
    }

    fn global(self, environment: Variable, name: &Atom) -> String {
        match environment {
            Variable::Upvalue(UpvalueId(0)) => name.escape_ascii().to_string(),
            _ => format!("{}/{}", self.variable(environment), name.escape_ascii()),
        }
    }

    fn closure(self, id: FunctionId) -> String {
        let function = &*self.function.functions[id.index()];
        let inner = Printer { function, ..self };
        let upvalues =
            join(&function.upvalues, ", ", |upvalue| self.variable(upvalue.source) + flag(upvalue.assigned, "*"));
        let parameters = inner.declare(&function.parameters) + flag(function.is_vararg, "...");
        let lines = self.at(function.first_line) + &self.at(function.last_line);
        format!("function{lines}[{upvalues}]({parameters}) {{{}}}", inner.statements(&function.body))
    }

    fn target(self, target: &Target) -> String {
        match target {
            Target::Local(id) => self.variable(Variable::Local(*id)),
            Target::Upvalue(id) => self.variable(Variable::Upvalue(*id)),
            Target::Global { environment, name } => self.global(*environment, name),
            Target::Field { table, name } => format!("{}.{}", self.expression(table), name.escape_ascii()),
            Target::Index { table, key } => format!("{}[{}]", self.expression(table), self.expression(key)),
        }
    }

    fn list(self, values: &[Expression]) -> String {
        join(values, ", ", |value| self.expression(value))
    }

    fn expression(self, expression: &Expression) -> String {
        match expression {
            Expression::Nil => "nil".to_owned(),
            Expression::Boolean(value) => value.to_string(),
            Expression::Integer(value) => value.to_string(),
            Expression::Float(value) => format!("{value:?}"),
            Expression::String(text) => format!("'{}'", text.escape_ascii()),
            Expression::Vararg => "...".to_owned(),
            Expression::Local(id) => self.variable(Variable::Local(*id)),
            Expression::Upvalue(id) => self.variable(Variable::Upvalue(*id)),
            Expression::Global(global) => self.global(global.environment, &global.name) + &self.at(global.line),
            Expression::Function(id) => self.closure(*id),
            Expression::Table(table) => format!("{{{}}}", join(&table.fields, ", ", |field| self.field(field))),
            Expression::Parenthesized(inner) => format!("({})", self.expression(inner)),
            Expression::Unary(unary) => {
                format!("‹{:?}{} {}›", unary.operator, self.at(unary.line), self.expression(&unary.operand))
            }
            Expression::Binary(run) => {
                let rest = join(&run.rest, " ", |Operation { operator, line, operand }| {
                    format!("{operator:?}{} {}", self.at(*line), self.expression(operand))
                });
                format!("‹{} {rest}›", self.expression(&run.first))
            }
            Expression::Concat(run) => format!("‹Concat{} {}›", self.at(run.line), self.list(&run.operands)),
            Expression::Suffixed(suffixed) => self.suffixed(suffixed),
        }
    }

    fn field(self, field: &Field) -> String {
        match field {
            Field::Positional(value) => self.expression(value),
            Field::Keyed { key, value, line } => {
                format!("[{}] ={} {}", self.expression(key), self.at(*line), self.expression(value))
            }
        }
    }

    fn suffixed(self, suffixed: &Suffixed) -> String {
        let suffixes = join(&suffixed.suffixes, "", |suffix| match suffix {
            Suffix::Field { name, line } => format!(".{}{}", name.escape_ascii(), self.at(*line)),
            Suffix::Index { key, line } => format!("[{}]{}", self.expression(key), self.at(*line)),
            Suffix::Call { arguments, line } => format!("({}){}", self.list(arguments), self.at(*line)),
            Suffix::Method { name, name_line, arguments, line } => {
                format!(":{}{}({}){}", name.escape_ascii(), self.at(*name_line), self.list(arguments), self.at(*line))
            }
        });
        self.expression(&suffixed.primary) + &suffixes
    }
}
