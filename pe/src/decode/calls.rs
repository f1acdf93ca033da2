//! Invocations: devirtualized, replaced by a plugin, folded, inlined, or left as calls.

use super::{Decoder, Inline, Invocation, Path};
use crate::{
    Bailout, Function, Kind,
    graph::{Graph, Invoke, Position},
    ssa::{self, Address, Area, Home, Instruction, Reason, Word},
    subset::{function::Body, native::MOST_WORDS},
};

/// A call that has been emitted, or shared with an earlier one.
pub struct Called {
    pub results: Vec<Word>,
    /// The activation that it was given, if it is a safepoint.
    activation: Option<Word>,
}

impl Decoder<'_> {
    /// Gives the paths on which the invocation returns, with its results in their registers.
    pub(super) fn invoke(
        &mut self,
        graph: &'static Graph,
        position: Position,
        invoke: &Invoke,
        mut path: Path,
    ) -> Result<Vec<Path>, Bailout> {
        let mut arguments: Vec<Word> = invoke.arguments.iter().map(|operand| self.operand(&path, *operand)).collect();
        let (mut function, mut callee) = (invoke.function, invoke.graph());
        while let (Body::Dispatch(resolve), Some(&Word::Constant(receiver))) = (function.body, arguments.first()) {
            let (object, method) = resolve(receiver);
            (arguments[0], function, callee) = (Word::Constant(object), method, Graph::of(method));
        }

        let mut results = None;
        if function.claim.is_some() {
            let invocation =
                Invocation { function, arguments: &arguments, size: self.tally.size, annotation: path.annotation };
            results = self.plugins.invoke(&invocation);
            match if results.is_some() { Inline::Call } else { self.plugins.inline(&invocation) } {
                Inline::Decode => {}
                Inline::Call => callee = None,
                Inline::Substitute { function, frame } => {
                    let outcomes = self.substitute(graph, position, function, arguments, frame, path);
                    self.plugins.leave_substitute();
                    return outcomes;
                }
            }
        }
        if let Some(callee) = callee {
            return self.inline(graph, position, callee, arguments, path);
        }
        if let Some(results) = results.or_else(|| fold(function, &arguments)) {
            path.receive(&invoke.results, results.into_iter().map(Word::Constant));
            return Ok(vec![path]);
        }
        let called = self.call(&mut path, function, arguments, graph)?;
        path.receive(&invoke.results, called.results);
        self.after_call(&mut path, function, called.activation, graph, position + 1);
        Ok(vec![path])
    }

    fn substitute(
        &mut self,
        graph: &'static Graph,
        position: Position,
        function: &'static Function,
        mut arguments: Vec<Word>,
        frame: Option<u32>,
        mut path: Path,
    ) -> Result<Vec<Path>, Bailout> {
        let callee = Graph::of(function).ok_or_else(|| Bailout::Internal(format!("{} has no graph", function.name)))?;
        let frame = frame.map(|size| self.new_object(&mut path, Home::Stack, size, self.origin_of(position)));
        arguments.extend(frame);
        let annotation = path.annotation;
        let mut outcomes = self.inline(graph, position, callee, arguments, path)?;
        for outcome in &mut outcomes {
            outcome.annotation = annotation;
            if let Some(frame) = frame {
                outcome.objects.edit().retain(|(id, _)| Word::Virtual(*id, 0) != frame);
            }
        }
        Ok(outcomes)
    }

    fn inline(
        &mut self,
        graph: &'static Graph,
        position: Position,
        callee: &'static Graph,
        arguments: Vec<Word>,
        mut path: Path,
    ) -> Result<Vec<Path>, Bailout> {
        if self.tally.scopes == self.options.most_scopes {
            return Err(Bailout::TooDeep(callee.function.name));
        }
        let destinations = graph.code[position].results();
        path.receive(destinations, std::iter::repeat(Word::Constant(0)));
        let scope = self.scope(&path, graph, position + 1);
        path.receive(graph.live.before(position + 1), scope.words.iter().copied());
        let origin = self.origin_of((position, arguments.first().and_then(|receiver| receiver.constant())));
        let outer = (self.caller.replace(scope), std::mem::replace(&mut self.origin, origin));
        let mut registers = std::mem::replace(&mut path.registers, arguments);

        self.tally.scopes += 1;
        let mut outcomes = self.graph(callee, path)?;
        self.tally.scopes -= 1;

        (self.caller, self.origin) = outer;
        let last = outcomes.len().saturating_sub(1);
        for (index, outcome) in outcomes.iter_mut().enumerate() {
            let own = if index == last { std::mem::take(&mut registers) } else { registers.clone() };
            let results = std::mem::replace(&mut outcome.registers, own);
            outcome.receive(destinations, results);
        }
        Ok(outcomes)
    }

    pub(super) fn call(
        &mut self,
        path: &mut Path,
        function: &'static Function,
        given: Vec<Word>,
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

/// Calls a function now, if it allows that and every argument is known.
fn fold(function: &Function, arguments: &[Word]) -> Option<Vec<u64>> {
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
    Some(words[..function.result.words()].to_vec())
}
