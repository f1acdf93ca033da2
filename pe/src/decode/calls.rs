//! Invocations: devirtualized, replaced by a plugin, folded, inlined, or left as calls.

use super::{Decoder, Inline, Invocation, Path, Paths, early_exits::Partial};
use crate::{
    Bailout, Function, Kind,
    graph::{Graph, Invoke, Position},
    ssa::{self, Address, Area, Home, Instruction, Reason, Scope, Word},
    subset::{function::Body, native::MOST_WORDS},
};
use std::sync::Arc;

/// A call that has been emitted, or shared with an earlier one.
pub struct Called {
    pub results: Vec<Word>,
    /// The activation that it was given, if it is a safepoint.
    activation: Option<Word>,
}

/// A graph that is to be inlined.
pub enum Callee {
    Own(&'static Graph),
    /// A plugin's, with the size of its frame if it has one.
    Substitute(&'static Graph, Option<u32>),
    Partial(Partial),
    /// The path ends here.
    Nothing,
}

/// A scope that waits for an inlined graph.
pub struct Caller {
    graph: &'static Graph,
    /// Just after the invocation.
    position: Position,
    /// Those that are live are resolved.
    registers: Vec<Word>,
    /// The same for frame states, made when the first needs it.
    scope: Option<Arc<Scope>>,
}

impl Caller {
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.graph.live.before(self.position).iter().map(|register| self.registers[*register as usize])
    }
}

impl Decoder<'_> {
    /// Puts the invocation's results in the path's registers, unless it gives a graph to inline and its arguments.
    pub(super) fn invoke(
        &mut self,
        graph: &'static Graph,
        position: Position,
        invoke: &Invoke,
        path: &mut Path,
    ) -> Result<Option<(Callee, Vec<Word>)>, Bailout> {
        let mut arguments = self.spare_registers.pop().unwrap_or_default();
        arguments.clear();
        invoke.arguments.iter().for_each(|operand| arguments.push(self.operand(path, *operand)));
        let (mut function, mut callee) = (invoke.function, invoke.graph());
        while let (Body::Dispatch(resolve), Some(&Word::Constant(receiver))) = (function.body, arguments.first()) {
            let (object, method) = resolve(receiver);
            let graph = *self.methods.entry(std::ptr::from_ref(method)).or_insert_with(|| Graph::of(method));
            (arguments[0], function, callee) = (Word::Constant(object), method, graph);
        }

        let mut results = None;
        let (size, annotation, frequency) = (self.tally.size, path.annotation, self.ssa.blocks[path.block].frequency);
        let invocation = Invocation { function, arguments: &arguments, size, annotation, place: path.place, frequency };
        if function.claim.is_some() {
            results = self.plugins.invoke(&invocation).map(|result| {
                let mut words = [0; MOST_WORDS];
                words[..result.len()].copy_from_slice(&result);
                words
            });
            match if results.is_some() { Inline::Call } else { self.plugins.inline(&invocation) } {
                Inline::Decode => {}
                Inline::Call => callee = None,
                Inline::Substitute { function, frame } => {
                    return Ok(Some((Callee::Substitute(graph_of(function)?, frame), arguments)));
                }
                Inline::EarlyExit { function: substitute, frame } => {
                    let partial = Partial { own: graph_of(function)?, substitute: graph_of(substitute)?, frame };
                    return Ok(Some((Callee::Partial(partial), arguments)));
                }
            }
        }
        if let Some(callee) = callee {
            return Ok(Some((Callee::Own(callee), arguments)));
        }
        if let Some(results) = results.or_else(|| fold(function, &arguments)) {
            path.receive(&invoke.results, results.iter().copied().map(Word::Constant));
        } else {
            if function.effects.writes_anything {
                if !function.effects.is_cold && self.stops_probe(path) {
                    return Ok(Some((Callee::Nothing, arguments)));
                }
                self.tally.obstacle = self.tally.obstacle.max(invocation.frequency());
            }
            self.plugins.note_call(&invocation);
            let called = self.call(path, function, &arguments, graph)?;
            path.receive(&invoke.results, called.results);
            self.after_call(path, function, called.activation, graph, position + 1);
        }
        self.spare_registers.push(arguments);
        Ok(None)
    }

    /// Gives the paths on which the callee returns, with its results in their registers.
    pub(super) fn inline(
        &mut self,
        graph: &'static Graph,
        position: Position,
        callee: Callee,
        arguments: Vec<Word>,
        path: Path,
    ) -> Result<Paths, Bailout> {
        match callee {
            Callee::Own(callee) => self.enter(graph, position, callee, arguments, path),
            Callee::Substitute(callee, frame) => {
                let outcomes = self.substitute(graph, position, callee, frame, arguments, path)?;
                self.plugins.leave_substitute(&self.ssa, self.tally.size);
                Ok(outcomes)
            }
            Callee::Partial(callee) => self.inline_early_exit(graph, position, callee, arguments, path),
            Callee::Nothing => Ok(Paths::new()),
        }
    }

    /// Gives the callee a frame of this size, if any, for as long as it runs.
    pub(super) fn substitute(
        &mut self,
        graph: &'static Graph,
        position: Position,
        callee: &'static Graph,
        size: Option<u32>,
        mut arguments: Vec<Word>,
        mut path: Path,
    ) -> Result<Paths, Bailout> {
        let frame = size.map(|size| self.new_object(&mut path, Home::Stack, size, self.origin_of(position as u64)));
        arguments.extend(frame);
        let position_of_call = (path.annotation, path.place);
        let mut outcomes = self.enter(graph, position, callee, arguments, path)?;
        for outcome in &mut outcomes {
            (outcome.annotation, outcome.place) = position_of_call;
            if let Some(frame) = frame {
                outcome.objects.edit().retain(|(id, _)| Word::Virtual(*id, 0) != frame);
            }
        }
        Ok(outcomes)
    }

    fn enter(
        &mut self,
        graph: &'static Graph,
        position: Position,
        callee: &'static Graph,
        arguments: Vec<Word>,
        mut path: Path,
    ) -> Result<Paths, Bailout> {
        if self.callers.len() == self.options.most_scopes {
            return Err(Bailout::TooDeep(callee.function.name));
        }
        let destinations = graph.code[position].results();
        path.receive(destinations, std::iter::repeat(Word::Constant(0)));
        for &register in graph.live.before(position + 1) {
            path.registers[register as usize] = self.resolve(&path, path.registers[register as usize]);
        }
        let receiver = arguments.first().and_then(|receiver| receiver.constant()).unwrap_or_default();
        let origin = self.origin_of(receiver.rotate_left(16) ^ position as u64);
        let outer_origin = std::mem::replace(&mut self.origin, origin);
        let registers = std::mem::replace(&mut path.registers, arguments);
        self.callers.push(Caller { graph, position: position + 1, registers, scope: None });

        let mut outcomes = self.graph(callee, path)?;

        let mut registers = self.callers.pop().expect("it was pushed above").registers;
        self.origin = outer_origin;
        let last = outcomes.len().saturating_sub(1);
        for (index, outcome) in outcomes.iter_mut().enumerate() {
            let own = if index == last { std::mem::take(&mut registers) } else { self.copy_of(&registers) };
            let results = std::mem::replace(&mut outcome.registers, own);
            outcome.receive(destinations, results.iter().copied());
            self.spare_registers.push(results);
        }
        Ok(outcomes)
    }

    /// The scopes around the current one, for a frame state.
    pub(super) fn outer_scopes(&mut self) -> Option<Arc<Scope>> {
        let made = self.callers.iter().rposition(|caller| caller.scope.is_some());
        let mut outer = made.and_then(|index| self.callers[index].scope.clone());
        for caller in &mut self.callers[made.map_or(0, |index| index + 1)..] {
            let scope = Scope {
                graph: caller.graph,
                position: caller.position,
                words: caller.words().collect(),
                caller: outer,
            };
            outer = Some(Arc::clone(caller.scope.insert(Arc::new(scope))));
        }
        outer
    }

    pub(super) fn call(
        &mut self,
        path: &mut Path,
        function: &'static Function,
        given: &[Word],
        graph: &Graph,
    ) -> Result<Called, Bailout> {
        let mut kinds = Vec::new();
        function.parameters.kinds(&mut kinds);
        let activation = given.iter().zip(&kinds).find(|(_, kind)| **kind == Kind::Activation).map(|(word, _)| *word);
        let (mut arguments, mut lent) = (Vec::new(), 0);
        for (word, kind) in given.iter().copied().zip(kinds) {
            let is_frame = |id| path.objects.record(id).is_some_and(|record| record.home == Home::Stack);
            arguments.push(match word {
                _ if kind == Kind::Activation => {
                    self.define(path.block, |to| Instruction::Locate { to, area: Area::Record })
                }
                Word::Virtual(id, start @ 1..) if is_frame(id) => {
                    let copy = self.lend(path, id, start, &mut lent, graph)?;
                    if function.effects.is_indirect && activation == Some(Word::Virtual(id, 0)) {
                        path.forget_from(word);
                    }
                    copy
                }
                _ => self.escape(path, word, graph)?,
            });
        }

        let key = (function.effects.is_pure && lent == 0).then(|| (function.native.address(), arguments.clone()));
        if let Some((from, results)) = key.as_ref().and_then(|key| self.knowledge.calls.get(key))
            && self.dominators.dominates(*from, path.block)
        {
            return Ok(Called { results: results.clone(), activation: None });
        }
        let target =
            if function.effects.is_indirect { arguments.remove(0) } else { Word::Constant(function.native.address()) };
        if let Some(word) = self.options.last_call.filter(|_| path.place != 0) {
            // It is not tallied, so that sampling changes no decision.
            let (address, value) =
                (Address::at(Word::Constant(word.as_ptr() as u64), 0), Word::Constant(path.place.into()));
            self.ssa.blocks[path.block].instructions.push(Instruction::Store { address, width: 4, value });
        }
        let values: Vec<_> = (0..function.result.words()).map(|_| self.value()).collect();
        let results: Vec<Word> = values.iter().copied().map(Word::Value).collect();
        self.emit(
            path.block,
            Instruction::Call(Box::new(ssa::Call { function, target, arguments, results: values, state: None })),
        );
        self.knowledge.calls.extend(key.map(|key| (key, (path.block, results.clone()))));
        path.memory.disturb(&function.effects);
        Ok(Called { results, activation })
    }

    /// Gives a safepoint its frame state, and leaves if the call has invalidated the code.
    fn after_call(
        &mut self,
        path: &mut Path,
        function: &Function,
        activation: Option<Word>,
        graph: &'static Graph,
        position: Position,
    ) {
        let flag = self.options.invalidated.filter(|_| function.effects.may_invalidate);
        if activation.is_none() && flag.is_none() {
            return;
        }
        let call = self.ssa.blocks[path.block].instructions.len() - 1;
        let state = self.state(path, graph, position, activation.unwrap_or(Word::Constant(0)));
        if let Instruction::Call(call) = &mut self.ssa.blocks[path.block].instructions[call] {
            call.state = activation.map(|_| state);
        }
        // What the state has had to compute belongs before the call that records it.
        self.ssa.blocks[path.block].instructions[call..].rotate_left(1);
        if let Some(flag) = flag {
            let address = Address::at(Word::Constant(flag as u64), 0);
            let is_invalid = self.define(path.block, |to| Instruction::Load { to, address, width: 1 });
            self.exit_if(path, is_invalid, state, Reason::Invalidated);
        }
    }
}

impl Path {
    fn receive(&mut self, registers: &[u32], words: impl IntoIterator<Item = Word>) {
        registers.iter().zip(words).for_each(|(register, word)| self.registers[*register as usize] = word);
    }
}

pub fn graph_of(function: &'static Function) -> Result<&'static Graph, Bailout> {
    Graph::of(function).ok_or_else(|| Bailout::Internal(format!("{} has no graph", function.name)))
}

/// Calls a function now, if it allows that and every argument is known.
fn fold(function: &Function, arguments: &[Word]) -> Option<[u64; MOST_WORDS]> {
    if !function.effects.folds {
        return None;
    }
    let mut words = [0; MOST_WORDS];
    for (word, argument) in words.iter_mut().zip(arguments) {
        *word = argument.constant()?;
    }
    // SAFETY: these are the arguments that the graph's source passes.
    #[allow(unsafe_code)]
    unsafe {
        function.native.call_words(&mut words);
    }
    Some(words)
}
