//! One step of `table.sort`: choosing a pivot for a range, and moving the elements to its two sides.
//!
//! Each call site of `sort` has a step of its own, which is a function under a hidden frame. It gets hot like any other,
//! and is compiled with the site's comparator inlined.

use crate::{
    library::prelude::*,
    nodes::calls::CallSite,
    runtime::{At, Exit, Frame, Lua, Role, Site},
    values::{Function, Prototype},
};
use trufa_pe::Flat;
use trufa_truffle::{BranchProfile, ConditionProfile, Root, Slot};

/// Guest code may take an element out of the list while it is being compared or moved, so slots hold these three.
const LEFT: Slot = Slot(0);
const RIGHT: Slot = Slot(1);
const PIVOT: Slot = Slot(2);
const HELD: Slot = Slot(3);
/// About the size of the same step in Lua.
const NODES: usize = 100;

/// Its arguments are the list, the comparator or nil, and the first, a middle and the last index of the range. It gives
/// the pivot's index, nil if the range is sorted, or false if the order is inconsistent.
#[derive(Debug)]
pub struct Partition {
    has_comparator: ConditionProfile,
    call_site: CallSite,
    general: BranchProfile,
    site: Site,
}

impl Partition {
    /// It is kept by the function that owns the site.
    pub fn function(vm: &'static Vm, owner: &Site) -> Gc<Function> {
        let site = Site { live: HELD, role: Role::Hidden, ..Site::builtin(&owner.definition) };
        let (has_comparator, call_site, general) = Default::default();
        let root = Box::new(Partition { has_comparator, call_site, general, site: site.clone() });
        let prototype = Prototype::hidden(vm, site, root, HELD.0 as usize + Site::SPARE_SLOTS, NODES);
        let function = Function::with_values(vm.heap, prototype, &[]);
        vm.heap.promote(function.header());
        owner.definition.keep(function)
    }
}

#[graph]
impl Root<Lua> for Partition {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Exit {
        frame.set(LEFT, Value::NIL);
        frame.set(RIGHT, Value::NIL);
        frame.set(PIVOT, Value::NIL);
        let Some(arguments) = frame.arguments().first(5) else { unreachable!("only `sort` calls it") };
        let (Some(list), Some(comparator)) = (arguments.get(0), arguments.get(1)) else { unreachable!() };
        let step = Step { node: self, frame, list, comparator };
        match step.run(step.index(2), step.index(3), step.index(4)) {
            Ok(outcome) => Exit::Return(Results::one(outcome)),
            Err(Unwind) => Exit::Error,
        }
    }
}

#[derive(Clone, Copy, Flat)]
struct Step<'node> {
    node: &'node Partition,
    frame: Frame,
    list: Value,
    comparator: Value,
}

#[graph]
impl Step<'_> {
    #[inline(always)]
    fn index(self, argument: usize) -> i64 {
        self.frame.arguments().get(argument).unwrap_or(Value::NIL).bits() as i64
    }

    #[inline(always)]
    fn run(self, low: i64, middle: i64, high: i64) -> Outcome {
        self.order(low, high, false)?;
        if high - low > 1 && !self.order(middle, low, true)? {
            self.order(middle, high, false)?;
        }
        if high - low > 2 { self.partition(low, middle, high) } else { Ok(Value::NIL) }
    }

    /// Exchanges two elements if the second is less than the first, or for `is_reversed` the first than the second.
    #[inline(always)]
    fn order(self, first: i64, second: i64, is_reversed: bool) -> Outcome<bool> {
        let (a, b) = (self.hold(LEFT, first)?, self.hold(RIGHT, second)?);
        if !(if is_reversed { self.is_less(a, b)? } else { self.is_less(b, a)? }) {
            return Ok(false);
        }
        self.set(first, b)?;
        self.set(second, a)?;
        Ok(true)
    }

    /// Gives the place where the element at `middle` ends up. Under a consistent order, the ends stop both scans.
    #[inline(always)]
    fn partition(self, low: i64, middle: i64, high: i64) -> Outcome {
        let (frame, pivot, parked) = (self.frame, self.hold(PIVOT, middle)?, high - 1);
        self.set(middle, self.hold(LEFT, parked)?)?;
        self.set(parked, pivot)?;
        let (mut left, mut right) = (low, parked);
        loop {
            loop {
                self.node.site.poll(frame)?;
                left += 1;
                if !self.is_less(self.hold(LEFT, left)?, pivot)? {
                    break;
                }
                if left == parked {
                    return Ok(Value::FALSE);
                }
            }
            loop {
                self.node.site.poll(frame)?;
                right -= 1;
                if !self.is_less(pivot, self.hold(RIGHT, right)?)? {
                    break;
                }
                if right < left {
                    return Ok(Value::FALSE);
                }
            }
            if right < left {
                self.set(parked, frame.get(LEFT))?;
                self.set(left, pivot)?;
                return Ok(Value::integer(left));
            }
            self.set(left, frame.get(RIGHT))?;
            self.set(right, frame.get(LEFT))?;
        }
    }

    /// The table and the element, if that is in its array part and is not nil, so that no metamethod applies.
    #[inline(always)]
    fn holder(self, index: i64) -> Option<(Gc<Table>, Value)> {
        let table = self.list.as_table()?;
        let value = table.element(index)?;
        if value.is_nil() { None } else { Some((table, value)) }
    }

    #[inline(always)]
    fn hold(self, slot: Slot, index: i64) -> Outcome {
        let value = match self.holder(index) {
            Some((_, value)) => value,
            None => self.generally().index(self.list, Value::integer(index), false)?,
        };
        self.frame.set(slot, value);
        Ok(value)
    }

    #[inline(always)]
    fn set(self, index: i64, value: Value) -> Outcome<()> {
        let Some((table, _)) = self.holder(index) else {
            return self.generally().set_index(self.list, Value::integer(index), value);
        };
        table.set_element(self.frame.context(), index, value);
        Ok(())
    }

    #[inline(always)]
    fn generally(self) -> At {
        self.node.general.enter();
        self.node.site.at(self.frame)
    }

    #[inline(always)]
    fn is_less(self, a: Value, b: Value) -> Outcome<bool> {
        let (frame, site) = (self.frame, &self.node.site);
        if !self.node.has_comparator.profile(!self.comparator.is_nil()) {
            return is_less(site.at(frame), a, b);
        }
        frame.set(HELD, a);
        frame.set(HELD.plus(1), b);
        let results = self.node.call_site.call(frame, site, self.comparator, frame.outgoing(HELD, 2))?;
        frame.release(HELD);
        Ok(results.first.is_truthy())
    }
}

#[boundary(runs_guest)]
fn is_less(at: At, a: Value, b: Value) -> Outcome<bool> {
    at.is_less(a, b)
}
