//! One collection, from the roots to the free blocks.

use super::{
    Gc, Header, Heap, Kind, Large, Marker,
    blocks::Reset,
    increments::Marking,
    marker::{self, Mode},
};
use crate::{
    runtime::{At, Vm},
    values::Coroutine,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Of the objects that have not survived one yet.
    Minor,
    Full,
}

impl Heap {
    /// Collects, but runs no finalizer. Says whether a weak table has lost an entry.
    ///
    /// A full collection that is demanded leaves nothing to the next, since the program may count what is left.
    pub fn collect(&self, at: At, collection: Collection, is_demanded: bool) -> bool {
        let (marking, is_exact) = (self.increments.take(), is_demanded || self.is_due_for_review());
        let afresh = |reset| at.vm.runtime.reclaim(|| self.run(at, Some(reset), None, is_demanded));
        self.pacing.pausing(|| match marking {
            _ if collection == Collection::Minor => self.run(at, None, marking, false),
            // It walks only the stacks that have changed, so it cannot tell which code is still in use.
            Some(Marking { is_due: true, .. }) if !is_exact => self.run(at, Some(Reset::ToSeen), marking, false),
            Some(_) => afresh(Reset::ClearBoth),
            None => afresh(Reset::Clear),
        })
    }

    /// It is a full collection if there is a `reset`.
    fn run(&self, at: At, reset: Option<Reset>, mut marking: Option<Marking>, is_demanded: bool) -> bool {
        let collection = if reset.is_some() { Collection::Full } else { Collection::Minor };
        let unexamined = marking.as_ref().map_or(0, |marking| marking.promoted);
        self.is_collecting.set(true);
        self.classes.iter().for_each(|class| class.prepare(reset));
        let mut marker = Marker::new(at.vm, collection);
        marker.is_demanded = is_demanded;
        let (remembered, stored) = (self.remembered.take(), self.stored.take());
        if let Some(reset) = reset {
            self.first_block.block.reset_marks(reset);
            self.large
                .each_suspect(collection, |Large { object, .. }| reset.apply(object.mark_bit().0, object.seen_bit().0));
            if let Some(marking) = marking.take() {
                self.finish_marking(marking, remembered, &mut marker);
                stored.into_iter().for_each(|object| marker.object(object));
            }
        } else {
            if let Some(marking) = &mut marking {
                (marker.mode, marker.gray) = (Mode::Shading, std::mem::take(&mut marking.gray));
            }
            remembered.into_iter().for_each(|object| marker.scan(object));
            stored.into_iter().for_each(|object| marker.object(object));
        }
        // The increments start from all the roots, also those that a minor collection knows to be old.
        if marking.as_ref().is_some_and(|marking| !marking.has_roots) {
            marker.collection = Collection::Full;
        }
        at.mark_roots(&mut marker);
        marker.collection = collection;
        self.finalizers.mark_due(&mut marker);
        let scanned = marker.scanned;
        marker.drain();

        // An object that is to be finalized leaves weak values now, and weak keys only when it is really freed.
        let (_, lost_values) = marker.clear_weak_tables(false);
        self.finalizers.resurrect(&mut marker);
        marker.drain();
        let (has_weak_tables, lost_entries) = marker.clear_weak_tables(true);
        marker.mark_remaining_keys();
        if has_weak_tables {
            self.is_unobserved.invalidate();
        }

        let survivors = self.sweep(at.vm, collection);
        self.is_collecting.set(false);
        let growth = self.pacing.finish(collection, survivors, unexamined, scanned);
        if let Some(marking) = marking {
            self.increments.resume(Marking { promoted: marking.promoted + survivors, ..marking }, &mut marker);
            self.pacing.shrink_nursery(scanned);
        }
        if collection == Collection::Full {
            self.blocks.borrow_mut().trim(growth);
            self.share_out_room();
        }
        if self.pacing.is_stressed() {
            self.check(at.vm);
        }
        lost_values || lost_entries
    }

    /// Dead objects stay intact until all that may look at them has run. Gives the bytes that survive.
    fn sweep(&self, vm: &'static Vm, collection: Collection) -> usize {
        let mut survivors = 0;
        self.owners.each_suspect(collection, |(object, outside)| {
            survivors += if object.is_marked() { outside + marker::growth(*object) } else { 0 }
        });
        self.abandon(vm, collection, |coroutine| !coroutine.is_marked());
        self.remembered.borrow_mut().retain(|object| object.is_marked());

        self.fresh_variables.take().into_iter().for_each(|variable| marker::forget_dead(variable.erased()));
        if collection == Collection::Full {
            self.owners.each_suspect(collection, |(object, _)| marker::forget_dead(*object));
            vm.shapes.forget_lookups();
            self.caches.borrow_mut().retain(|(object, _)| object.is_marked());
            self.cache_bytes.set(self.caches.borrow().iter().map(|(_, bytes)| bytes).sum());
        }
        vm.strings.forget_dead(collection);
        vm.host.get().inspect(|host| host.forget_dead(collection));
        for (object, _) in self.owners.take_dead(collection, |(object, _)| object.is_marked()) {
            // SAFETY: it is dead, and no longer listed.
            unsafe { marker::destroy(object) };
        }
        self.large
            .each_suspect(collection, |large| survivors += if large.object.is_marked() { large.bytes } else { 0 });
        self.large.take_dead(collection, |large| large.object.is_marked());
        survivors + self.classes.iter().map(|class| class.settle(self)).sum::<usize>()
    }

    /// Unwinds every suspended coroutine, before the state is freed.
    pub fn abandon_coroutines(&self, vm: &'static Vm) {
        self.abandon(vm, Collection::Full, |_| true);
    }

    fn abandon(&self, vm: &'static Vm, collection: Collection, is_dead: impl Fn(Gc<Header>) -> bool) {
        let mut dead = Vec::new();
        self.owners.each_suspect(collection, |(object, _)| {
            dead.extend((object.kind() == Kind::Coroutine && is_dead(*object)).then_some(*object))
        });
        // SAFETY: the kind names the type.
        dead.into_iter().for_each(|object| unsafe { Gc::<Coroutine>::at(object.address()) }.abandon(vm));
    }

    /// No survivor may refer to a dead object, which is what a missing barrier leads to. The stacks of coroutines are
    /// left out, since walking one allocates.
    fn check(&self, vm: &'static Vm) {
        let mut marker = Marker::new(vm, Collection::Full);
        marker.is_checking = true;
        let survivors: Vec<Gc<Header>> = self.classes.iter().flat_map(|class| class.survivors()).collect();
        for object in survivors.into_iter().filter(|object| object.kind() != Kind::Coroutine) {
            let was_watched = object.is_watched();
            marker.scan(object);
            object.set_watched(was_watched);
            marker.drain();
        }
    }
}
