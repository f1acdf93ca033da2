//! Indexing and constructors.

use super::{Translator, expressions::Term, lines::NO_LINE};
use crate::{
    nodes::{
        Operand, Statement,
        operand::Local,
        tables::{AppendItems, Constructor, Field, FieldReader, Index, RawStore},
        variables::{Sequence, SetLocal},
        with_operands,
    },
    runtime::Event,
    syntax::ast::{self, Atom, Line},
    tables::MOST_FIELDS,
};

/// The reference stores items in batches of this many, which shows when a keyed field has an item's key.
const ITEMS_PER_BATCH: usize = 50;

impl Translator<'_> {
    pub(super) fn field(&mut self, object: Term, name: &Atom, line: Line) -> Term {
        let (field_name, object) = (object.field_name(name.text()), self.leading_to(line, object));
        let reader = FieldReader::new(self.string(name), self.operation_site(line, Event::Index, [object.name]));
        match object.operand.as_slot() {
            Some(slot) => Term::node(Field { object: Local(slot), reader }, field_name),
            None => Term::node(Field { object: object.operand.into_node(), reader }, field_name),
        }
    }

    pub(super) fn index(&mut self, object: Term, key: &ast::Expression, line: Line) -> Term {
        let is_small_integer = matches!(key, ast::Expression::Integer(0..=255));
        let name = object.field_name(if is_small_integer { &b"integer index"[..] } else { b"?" }.into());
        let (operands, [object, _]) = self.pair(object, key, line);
        let (reader, site) = (Default::default(), self.operation_site(line, Event::Index, [object]));
        with_operands!(operands, |operands| Term::node(Index { operands, reader, site }, name))
    }

    pub(super) fn constructor(&mut self, table: &ast::Table) -> Operand {
        let fields = &table.fields;
        let names: Vec<&Atom> = fields.iter().take(MOST_FIELDS).filter_map(name_of).collect();
        let keyed = fields.iter().filter(|field| matches!(field, ast::Field::Keyed { .. })).count();
        let are_distinct = names.iter().enumerate().all(|(index, name)| !names[..index].contains(name));
        if fields.len() <= MOST_FIELDS && keyed == names.len() && are_distinct {
            return self.plain_constructor(fields);
        }
        self.scoped(|this| this.general_constructor(fields, keyed))
    }

    fn plain_constructor(&mut self, fields: &[ast::Field]) -> Operand {
        let keys: Vec<_> = fields.iter().filter_map(name_of).map(|name| self.string(name)).collect();
        let shape = self.definition.keep(self.vm.shapes.of_constructor(self.vm, &keys));
        let values = fields.iter().map(|field| match field {
            ast::Field::Positional(value) => (value, NO_LINE),
            ast::Field::Keyed { value, line, .. } => (value, *line),
        });
        let (fixed, rest) = split_rest(fields);
        let is_named = fixed.iter().map(|field| name_of(field).is_some()).collect();
        Operand::node(Constructor::new(self.list_on_lines(values, rest.is_some()), is_named, shape))
    }

    fn general_constructor(&mut self, fields: &[ast::Field], keyed: usize) -> Operand {
        let (empty, (fixed, rest)) = (self.plain_constructor(&[]), split_rest(fields));
        let (table, last) = (self.push(), fixed.len() - keyed);
        let mut steps: Vec<Box<dyn Statement>> = vec![Box::new(SetLocal { slot: table, value: empty })];
        let (mut first, mut count) = (1, 0);
        for field in fixed {
            if count == ITEMS_PER_BATCH {
                steps.push(Box::new(AppendItems { table, first, count, last, rest: None }));
                (first, count, self.top) = (first + count, 0, table.0 + 1);
            }
            steps.push(match field {
                ast::Field::Positional(value) => {
                    let value = self.operand(value);
                    count += 1;
                    Box::new(SetLocal { slot: self.push(), value })
                }
                ast::Field::Keyed { key, value, line } => {
                    let (name, key) =
                        (name_of(field).filter(|_| keyed <= MOST_FIELDS).map(|name| self.string(name)), self.term(key));
                    let (operands, writer, site) =
                        (self.pair(key, value, *line).0, Default::default(), self.site(*line));
                    with_operands!(operands, |operands| Box::new(RawStore { table, operands, name, writer, site }))
                }
            });
        }
        if count > 0 || rest.is_some() {
            steps.push(Box::new(AppendItems { table, first, count, last, rest: rest.map(|rest| self.multiple(rest)) }));
        }
        Operand::node(Sequence { steps: steps.into(), first: table })
    }
}

fn name_of<'a>(field: &'a ast::Field) -> Option<&'a Atom<'a>> {
    if let ast::Field::Keyed { key: ast::Expression::String(name), .. } = field { Some(name) } else { None }
}

/// Takes off a last item that has any number of values.
fn split_rest<'a>(fields: &'a [ast::Field]) -> (&'a [ast::Field<'a>], Option<&'a ast::Expression<'a>>) {
    match fields {
        [fixed @ .., ast::Field::Positional(rest)] if rest.is_multiple() => (fixed, Some(rest)),
        _ => (fields, None),
    }
}
