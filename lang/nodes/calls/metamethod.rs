//! A metamethod that is looked up through a cache, and called through one, so that it inlines like any function.

use super::CallSite;
use crate::nodes::{prelude::*, tables::KeyCache};

#[derive(Debug, Default)]
pub struct Metamethod {
    key: KeyCache,
    call_site: CallSite,
    has_metatable: ConditionProfile,
}

#[graph]
impl Metamethod {
    /// The value's handler for the event, or nil. One of these serves one event.
    #[inline(always)]
    pub fn find(&self, frame: Frame, site: &Site, event: Event, value: Value) -> Value {
        let vm = frame.context();
        let metatable = vm.metatable(value);
        self.has_metatable.profile(metatable.is_some());
        match metatable {
            Some(metatable) => self.key.get(vm, site, metatable, vm.event(event)),
            None => Value::NIL,
        }
    }

    /// Calls a handler with two arguments, and gives its first result.
    pub fn call(&self, frame: Frame, site: &Site, handler: Value, a: Value, b: Value) -> Outcome {
        frame.set(site.live, a);
        frame.set(site.live.plus(1), b);
        self.finish(frame, site, handler, 2)
    }

    /// Calls a `__newindex` handler.
    pub fn call_with_value(
        &self,
        frame: Frame,
        site: &Site,
        handler: Value,
        object: Value,
        key: Value,
        value: Value,
    ) -> Outcome {
        frame.set(site.live, object);
        frame.set(site.live.plus(1), key);
        frame.set(site.live.plus(2), value);
        self.finish(frame, site, handler, 3)
    }

    #[inline(always)]
    fn finish(&self, frame: Frame, site: &Site, handler: Value, count: usize) -> Outcome {
        let results = self.call_site.call(frame, site, handler, frame.outgoing(site.live, count))?;
        frame.release(site.live);
        Ok(results.first)
    }
}
