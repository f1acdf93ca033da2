//! Fills the activation's record at safepoints and exits.
//!
//! What [`Roots`](super::roots::Roots) has not stored already, an exit stores itself, oldest value first.
//! Neighbours then have long prefixes in common, and each prefix is written once.

use super::lower::Lowering;
use crate::{
    deopt::{Encoder, Site, resume},
    ssa::{Block, Reason, State, Value, Word},
};
use cranelift_codegen::ir::{self, InstBuilder, types::I64};

#[derive(Default)]
pub struct Exits {
    /// Exits that have named their site and still have these values to store.
    unfinished: Vec<(Vec<Value>, ir::Block)>,
    encoder: Encoder,
}

impl Lowering<'_> {
    fn name_site(&mut self, state: State, reason: Reason, own: Vec<Value>) {
        let state = self.exits.encoder.state(&mut self.tables.states, &self.ssa.states[state]);
        let site = Box::new(Site { tables: &raw const *self.tables, state, reason, own: own.into() });
        let address = &raw const **self.tables.sites.push_mut(site) as u64;
        self.store_word(self.record, 0, Word::Constant(address | 1));
    }

    pub fn store_roots(&mut self, values: Vec<Value>) {
        for value in values {
            self.store_word(self.record, self.tables.slots[value] as usize, Word::Value(value));
        }
    }

    pub fn record_safepoint(&mut self, state: State) {
        let values = std::mem::take(&mut self.roots.at_call[state]);
        self.store_roots(values);
        self.name_site(state, Reason::Invalidated, Vec::new());
    }

    pub fn exit(&mut self, block: Block, state: State, reason: Reason) {
        let is_stored = |value: &Value| self.roots.is_stored(*value, block, &self.dominators);
        let values: Vec<Value> =
            self.ssa.states[state].values().iter().copied().filter(|value| !is_stored(value)).collect();
        self.name_site(state, reason, values.clone());
        let rest = self.cold_block();
        self.builder.ins().jump(rest, &[]);
        self.exits.unfinished.push((values, rest));
    }

    pub fn finish_exits(&mut self) {
        let mut exits = std::mem::take(&mut self.exits.unfinished);
        if exits.is_empty() {
            return;
        }
        exits.sort_by(|a, b| a.0.cmp(&b.0));
        let leave = self.cold_block();
        self.share_prefixes(&exits, 0, leave);

        self.builder.switch_to_block(leave);
        let record = self.builder.ins().stack_addr(I64, self.record, 0);
        let resume = self.integer(Word::Constant(resume as *const () as u64));
        let results = self.call_in_registers(resume, &[record, self.incoming.unwrap_or(record)]);
        self.builder.ins().return_(&results);
    }

    /// The exits are sorted, and agree on their first `done` values, which `next` stores.
    fn share_prefixes(&mut self, exits: &[(Vec<Value>, ir::Block)], done: usize, next: ir::Block) {
        for group in exits.chunk_by(|a, b| a.0.get(done).is_some() && a.0.get(done) == b.0.get(done)) {
            let (first, last) = (&group[0].0, &group[group.len() - 1].0);
            let common = first.iter().zip(last).take_while(|(a, b)| a == b).count();
            let block = if let [(_, own)] = group { *own } else { self.cold_block() };
            self.builder.switch_to_block(block);
            for (index, value) in first.iter().enumerate().take(common).skip(done) {
                self.store_word(self.record, self.tables.first_exit_slot + index, Word::Value(*value));
            }
            self.builder.ins().jump(next, &[]);
            if group.len() > 1 {
                self.share_prefixes(group, common, block);
            }
        }
    }

    fn cold_block(&mut self) -> ir::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }
}
