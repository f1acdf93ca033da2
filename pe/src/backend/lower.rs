//! Writes an SSA graph as Cranelift IR.

use super::{exits::Exits, module::Module, representation, roots::Roots, trampoline};
use crate::{
    Bailout,
    deopt::Tables,
    graph::Op,
    ssa::{Address, Area, Block, DominatorTree, Flow, Instruction, Ssa, Terminator, Value, Word},
    subset::native::{ARGUMENT_REGISTERS, RESULT_REGISTERS},
};
use cranelift_codegen::{
    ir::{
        self, BlockArg, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Type,
        types::{F64, I64},
    },
    isa::CallConv,
};
use cranelift_entity::{EntitySet, SecondaryMap, packed_option::PackedOption};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub struct Lowering<'a> {
    pub ssa: &'a Ssa,
    pub builder: FunctionBuilder<'a>,
    pub tables: &'a mut Tables,
    pub dominators: DominatorTree,
    pub convention: CallConv,
    pub trampoline: u64,
    pub exits: Exits,
    pub roots: Roots,
    /// The stack slots for the record, for what callees are lent, and for the words that registers do not hold.
    pub record: StackSlot,
    lent: StackSlot,
    pub buffer: StackSlot,
    /// The buffer that the caller gave.
    pub incoming: Option<ir::Value>,
    floats: EntitySet<Value>,
    blocks: SecondaryMap<Block, PackedOption<ir::Block>>,
    values: SecondaryMap<Value, PackedOption<ir::Value>>,
    /// These are written anew at each use: a comparison then fuses with its branch, and a constant takes no register.
    repeated: SecondaryMap<Value, Option<(Op, [Word; 2])>>,
}

pub fn lower(ssa: &Ssa, module: &Module, tables: &mut Tables) -> Result<ir::Function, Bailout> {
    let (parameters, results) = (ssa.root.parameters.words(), ssa.root.result.words());
    let needs_buffer = parameters > ARGUMENT_REGISTERS || results > RESULT_REGISTERS;
    let registers = if needs_buffer { ARGUMENT_REGISTERS + 1 } else { parameters };
    let signature = trampoline::words(module.convention(), registers, RESULT_REGISTERS);
    let mut function = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);

    let flow = Flow::of(ssa);
    let dominators = flow.dominators();
    let mut slot = |size| builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
    let (record, lent, buffer) = (slot(0), slot(ssa.lent), slot(0));
    let mut lowering = Lowering {
        exits: Exits::default(),
        roots: Roots::place(ssa, &flow, &dominators, tables),
        ssa,
        builder,
        tables,
        dominators,
        convention: module.convention(),
        trampoline: trampoline::address()?,
        record,
        lent,
        buffer,
        incoming: None,
        floats: representation::floats(ssa, &flow),
        blocks: SecondaryMap::new(),
        values: SecondaryMap::new(),
        repeated: SecondaryMap::new(),
    };
    lowering.declare_blocks(&flow, needs_buffer);
    flow.order.iter().for_each(|block| lowering.block(*block));
    lowering.finish_exits();
    lowering.builder.seal_all_blocks();
    lowering.builder.finalize(module.configuration());
    Ok(function)
}

impl Lowering<'_> {
    fn declare_blocks(&mut self, flow: &Flow, needs_buffer: bool) {
        let cold = self.ssa.cold_blocks(flow);
        for &block in &flow.order {
            let lowered = self.builder.create_block();
            self.blocks[block] = lowered.into();
            if cold.contains(block) {
                self.builder.set_cold_block(lowered);
            }
            for &value in self.ssa.blocks[block].parameters.iter().filter(|_| block != Ssa::ENTRY) {
                self.values[value] = self.builder.append_block_param(lowered, self.type_of(value)).into();
            }
        }
        let entry = self.lowered(Ssa::ENTRY);
        self.builder.append_block_params_for_function_params(entry);
        self.builder.switch_to_block(entry);
        let registers = self.builder.block_params(entry).to_vec();
        self.incoming = needs_buffer.then(|| registers[ARGUMENT_REGISTERS]);
        for (index, &value) in self.ssa.blocks[Ssa::ENTRY].parameters.iter().enumerate() {
            let word = match self.incoming.filter(|_| index >= ARGUMENT_REGISTERS) {
                Some(buffer) => self.builder.ins().load(I64, TRUSTED, buffer, 8 * index as i32),
                None => registers[index],
            };
            self.define(value, word);
        }
    }

    fn block(&mut self, block: Block) {
        if block != Ssa::ENTRY {
            self.builder.switch_to_block(self.lowered(block));
        }
        let data = &self.ssa.blocks[block];
        data.instructions.iter().find(|first| !first.results().is_empty()).inspect(|first| self.locate(first));
        data.instructions.iter().for_each(|instruction| self.instruction(instruction));
        let hoisted = std::mem::take(&mut self.roots.at_end[block]);
        self.store_roots(hoisted);
        match data.terminator {
            Terminator::Jump(to, ref words) => {
                let parameters = self.ssa.blocks[to].parameters.iter().zip(words);
                let arguments: Vec<BlockArg> =
                    parameters.map(|(to, word)| self.typed(*word, self.type_of(*to)).into()).collect();
                let to = self.lowered(to);
                self.builder.ins().jump(to, &arguments);
            }
            Terminator::Branch { condition, then, otherwise } => {
                let condition = match self.repeated[condition] {
                    Some((op, operands)) if op.is_comparison() => self.comparison(op, operands),
                    _ => self.integer(Word::Value(condition)),
                };
                let (then, otherwise) = (self.lowered(then), self.lowered(otherwise));
                self.builder.ins().brif(condition, then, &[], otherwise, &[]);
            }
            Terminator::Exit(state, reason) => self.exit(block, state, reason),
            Terminator::Return(ref words) => {
                for (index, word) in words.iter().enumerate().skip(RESULT_REGISTERS) {
                    let (word, buffer) = (self.any(*word), self.incoming.expect("a long result has a buffer"));
                    self.builder.ins().store(TRUSTED, word, buffer, 8 * index as i32);
                }
                let pair = [0, 1].map(|index| self.integer(words.get(index).copied().unwrap_or(Word::Constant(0))));
                self.builder.ins().return_(&pair);
            }
            Terminator::Open => unreachable!("the decoder finishes every block that the entry reaches"),
        }
    }

    /// What is emitted next comes from the place of this instruction's result. One without a result has none of its own.
    fn locate(&mut self, instruction: &Instruction) {
        if let Some(place @ 1..) = instruction.results().first().map(|value| self.ssa.values[*value]) {
            self.builder.set_srcloc(ir::SourceLoc::new(place));
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.locate(instruction);
        let result = match *instruction {
            Instruction::Operate { to, op, operands } if op.is_comparison() || op == Op::Opaque => {
                self.repeated[to] = Some((op, operands));
                return;
            }
            Instruction::Operate { op, operands, .. } => self.operation(op, operands),
            Instruction::Load { to, address, width } => {
                let (pointer, full) = (self.pointer(address), self.type_of(to));
                match width {
                    1 => self.builder.ins().uload8(I64, TRUSTED, pointer, address.offset),
                    2 => self.builder.ins().uload16(I64, TRUSTED, pointer, address.offset),
                    4 => self.builder.ins().uload32(TRUSTED, pointer, address.offset),
                    _ => self.builder.ins().load(full, TRUSTED, pointer, address.offset),
                }
            }
            Instruction::Store { address, width, value } => {
                let narrow = Type::int_with_byte_size(width.into()).expect("a width is a power of two");
                let value = match value {
                    _ if width == 8 => self.any(value),
                    Word::Constant(bits) => {
                        self.builder.ins().iconst(narrow, (bits & (u64::MAX >> (64 - 8 * width))) as i64)
                    }
                    _ => {
                        let wide = self.integer(value);
                        self.builder.ins().ireduce(narrow, wide)
                    }
                };
                let pointer = self.pointer(address);
                self.builder.ins().store(TRUSTED, value, pointer, address.offset);
                return;
            }
            Instruction::Allocate { allocator, size, .. } => self.allocate(allocator, size),
            Instruction::Locate { area: Area::StackPointer, .. } => self.builder.ins().get_stack_pointer(I64),
            Instruction::Locate { area: Area::Record, .. } => self.builder.ins().stack_addr(I64, self.record, 0),
            Instruction::Locate { area: Area::Lent(offset), .. } => {
                self.builder.ins().stack_addr(I64, self.lent, offset as i32)
            }
            Instruction::Call(ref call) => return self.call(call),
        };
        self.define(instruction.results()[0], result);
    }

    /// The address without its offset.
    fn pointer(&mut self, address: Address) -> ir::Value {
        let base = self.integer(address.base);
        let Some((index, scale)) = address.index else { return base };
        let distance = self.operation(Op::Mul, [Word::Value(index), Word::Constant(scale.into())]);
        self.builder.ins().iadd(base, distance)
    }

    fn lowered(&self, block: Block) -> ir::Block {
        self.blocks[block].expect("every block that the entry reaches is declared")
    }

    fn type_of(&self, value: Value) -> Type {
        if self.floats.contains(value) { F64 } else { I64 }
    }

    pub fn define(&mut self, value: Value, lowered: ir::Value) {
        self.values[value] = lowered.into();
    }

    pub fn integer(&mut self, word: Word) -> ir::Value {
        self.typed(word, I64)
    }

    /// The word in whichever class of register it is in.
    pub fn any(&mut self, word: Word) -> ir::Value {
        self.typed(word, word.value().map_or(I64, |value| self.type_of(value)))
    }

    pub fn typed(&mut self, word: Word, wanted: Type) -> ir::Value {
        let value = match word {
            Word::Constant(bits) if wanted == F64 => return self.builder.ins().f64const(f64::from_bits(bits)),
            Word::Constant(bits) => return self.builder.ins().iconst(I64, bits as i64),
            Word::Value(value) => value,
            Word::Virtual(..) => unreachable!("instructions take no virtual words"),
        };
        let lowered = match self.repeated[value] {
            Some((Op::Opaque, [inner, _])) => return self.typed(inner, wanted),
            Some((op, operands)) => self.operation(op, operands),
            None => self.values[value].expect("a value is defined before it is used"),
        };
        if self.type_of(value) == wanted {
            lowered
        } else {
            self.builder.ins().bitcast(wanted, MemFlagsData::new(), lowered)
        }
    }

    /// Makes a stack slot hold at least so many words.
    pub fn reserve(&mut self, slot: StackSlot, words: usize) {
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (*size).max(8 * words as u32);
    }

    pub fn store_word(&mut self, slot: StackSlot, index: usize, word: Word) {
        self.reserve(slot, index + 1);
        let (value, address) = (self.any(word), self.builder.ins().stack_addr(I64, slot, 8 * index as i32));
        self.builder.ins().store(TRUSTED, value, address, 0);
    }

    pub fn load_word(&mut self, slot: StackSlot, index: usize) -> ir::Value {
        self.reserve(slot, index + 1);
        let address = self.builder.ins().stack_addr(I64, slot, 8 * index as i32);
        self.builder.ins().load(I64, TRUSTED, address, 0)
    }
}
