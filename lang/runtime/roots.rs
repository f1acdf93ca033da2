//! What is alive whatever else is: the state's own objects, and what the frames of each stack hold.

use super::{Activation, At, Role};
use crate::heap::{Collection, Marker};
use trufa_truffle::Slot;

/// What walking over a frame costs, in words scanned.
const WORDS_PER_FRAME: usize = 32;

impl At {
    pub fn mark_roots(self, marker: &mut Marker) {
        let (vm, anchors) = (self.vm, self.vm.anchors());
        let values = [
            anchors.globals.into(),
            anchors.registry.into(),
            anchors.nobody.into(),
            anchors.out_of_memory.into(),
            vm.pending.get().1,
            vm.inherited_hook.get().function,
        ];
        values.into_iter().for_each(|value| marker.value(value));
        vm.events.iter().chain(&vm.type_names).for_each(|name| marker.object(*name));
        vm.characters.iter().for_each(|character| marker.optional(character.get()));
        vm.metatables.iter().for_each(|metatable| marker.optional(metatable.get()));
        marker.optional(vm.next.get());
        marker.optional(vm.select.get());
        vm.shapes.trace(marker);
        vm.library.trace(marker);
        vm.host.get().inspect(|host| host.mark_roots(marker));
        marker.object(vm.main_thread);
        marker.object(vm.current_thread.get());
        if marker.collection == Collection::Full {
            crate::heap::Trace::trace(&*vm.builtins, marker);
            vm.results.shrink();
        }
        marker.stack(self.activation);
    }
}

impl Marker {
    /// A Lua function has copied its named parameters into slots, so only the other arguments are roots.
    pub fn stack(&mut self, top: Activation) {
        let mut walker = top.walk();
        while let Some(frame) = walker.advance() {
            let (site, arguments) = (frame.site(), frame.arguments().cells());
            let kept = match site.role {
                Role::Builtin | Role::Hidden => arguments,
                Role::Lua if site.definition.is_vararg => {
                    arguments.get(site.definition.parameters..).unwrap_or_default()
                }
                Role::Lua | Role::Replaced => &[],
            };
            self.scanned += WORDS_PER_FRAME + kept.len();
            self.object(frame.callee().function);
            kept.iter().for_each(|cell| self.value(cell.get()));
            (0..site.live.0).for_each(|slot| self.value(frame.get(Slot(slot))));
            self.copies(&mut walker);
        }
    }
}
