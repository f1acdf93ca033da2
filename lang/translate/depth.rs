//! Where a deep tree checks the native stack.

use super::{Translator, expressions::Term};
use crate::{
    nodes::{Multiple, Statement, control::Deep},
    runtime::Site,
};

/// So many nested statements and expressions take a quarter of the stack's headroom at most, and few functions have
/// more.
const LEVELS_PER_CHECK: usize = 20;

impl Translator<'_> {
    /// An expression that has others inside it.
    pub(super) fn nested_term(&mut self, translate: impl FnOnce(&mut Self) -> Term) -> Term {
        match self.descend(translate) {
            (Some(site), term) => Term::node(Deep::new(term.operand, site, self.vm.runtime), term.name),
            (None, term) => term,
        }
    }

    pub(super) fn nested_multiple(
        &mut self,
        translate: impl FnOnce(&mut Self) -> Box<dyn Multiple>,
    ) -> Box<dyn Multiple> {
        match self.descend(translate) {
            (Some(site), values) => Box::new(Deep::new(values, site, self.vm.runtime)),
            (None, values) => values,
        }
    }

    pub(super) fn nested_statement(
        &mut self,
        translate: impl FnOnce(&mut Self) -> Box<dyn Statement>,
    ) -> Box<dyn Statement> {
        match self.descend(translate) {
            (Some(site), statement) => Box::new(Deep::new(statement, site, self.vm.runtime)),
            (None, statement) => statement,
        }
    }

    /// Gives a site too if a check is due at this depth.
    fn descend<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> (Option<Site>, T) {
        self.depth += 1;
        let site = self.depth.is_multiple_of(LEVELS_PER_CHECK).then(|| self.site(self.line));
        let translated = translate(self);
        self.depth -= 1;
        (site, translated)
    }
}
