//! What all closures of one function share: its call target, and what the debug library knows of it.
#![allow(unsafe_code, reason = "takes on the contract of `CallTarget::new`")]

use super::{Userdata, Variable};
use crate::{
    heap::{Gc, Header, Heap, Marker, Trace},
    nodes::{TypeProfile, variables::Captured},
    runtime::{Dormant, Lua, Role, Site, Vm},
    syntax::ast::{self, Line, Text},
};
use hashbrown::HashSet;
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::{Rc, Weak},
};
use trufa_truffle::{Assumption, CallTarget, Root, Slot};

/// What a token of source comes to weigh on average in nodes.
pub const NODE_BYTES_PER_TOKEN: usize = 96;

#[repr(C)]
pub struct Prototype {
    header: Header,
    pub is_builtin: bool,
    /// Its root is a stand-in, until [`Function::wake`](super::Function::wake).
    pub is_dormant: Cell<bool>,
    pub target: CallTarget<Lua>,
    pub recipe: RefCell<Option<Recipe>>,
    /// Its upvalues, as the enclosing function reaches them. A built-in function has none here.
    pub captures: Box<[Captured]>,
    /// The function's first line. It is boxed because the target points at it.
    pub site: Box<Site>,
    /// Those that fail when it dies.
    watchers: RefCell<Vec<Weak<Assumption>>>,
}

/// Makes a function's tree: for its first call, or anew so that a call site can have profiles of its own.
#[derive(Clone)]
pub enum Recipe {
    /// It is given the definition that owns the site.
    Builtin(fn(&Rc<Definition>) -> Box<dyn Root<Lua>>),
    /// After the first call, it is kept only for a small function that makes no closure.
    Lua(Syntax),
}

/// A function's syntax tree, which keeps that of its whole chunk.
#[derive(Clone)]
pub struct Syntax {
    tree: ast::Tree,
    /// It weighs as much as the arena. A prototype keeps it only while it has the tree. A function that shares the
    /// arena with no other has none, which spares a short chunk an object: its prototype bears the weight.
    ballast: Option<Gc<Userdata>>,
}

impl Syntax {
    /// For a function that no other encloses.
    pub fn new(heap: &Heap, tree: ast::Tree) -> Syntax {
        let is_shared = !tree.function().functions.is_empty();
        let ballast = is_shared.then(|| Userdata::new(heap, (), None, tree.bytes()));
        Syntax { tree, ballast: ballast.inspect(|ballast| heap.promote(ballast.header())) }
    }

    pub fn get(&self) -> &ast::Function<'_> {
        self.tree.function()
    }

    /// That of a function directly inside this one.
    pub fn inner(&self, id: ast::FunctionId) -> Syntax {
        let tree = self.tree.select(|outer| outer.functions.get(id.index()).map(|inner| &**inner));
        Syntax { tree: tree.expect("the parser has numbered it"), ballast: self.ballast }
    }
}

/// Where a chunk came from.
#[derive(Default)]
pub struct Origin {
    /// The chunk's name as `load` was given it.
    pub name: Box<[u8]>,
    /// As messages show it.
    pub short_name: String,
    pub text: Box<[u8]>,
    /// It comes from a stripped dump, so its lines and the names of its variables are not shown.
    pub is_stripped: bool,
    pub ballast: OnceCell<Gc<Userdata>>,
}

/// A function as the source defines it. Its sites share this.
#[derive(Default)]
pub struct Definition {
    pub origin: Rc<Origin>,
    /// Its place among the chunk's functions, in the order in which they start.
    pub ordinal: usize,
    pub first_line: Line,
    pub last_line: Line,
    pub parameters: usize,
    pub is_vararg: bool,
    /// Every declaration. A site names the innermost one in scope, and each names the one before it.
    pub locals: RefCell<Vec<Local>>,
    /// The lines that have code, in no order and with repetitions.
    pub lines: RefCell<Vec<Line>>,
    /// The tree is one call site's copy.
    pub is_copy: bool,
    /// One of the tree's caches has met a second receiver.
    pub is_polymorphic: Cell<bool>,
    /// The type of its first result, which callers that do not inline it speculate on.
    pub result_type: TypeProfile,
    /// The objects that the tree refers to.
    kept: RefCell<HashSet<Gc<Header>>>,
}

#[derive(Clone)]
pub struct Local {
    pub name: Text,
    pub slot: Slot,
    /// If it is captured, the slot holds a cell.
    pub variable: Option<Gc<Variable>>,
    /// A loop relies on what the slot holds.
    pub is_loop_state: bool,
    pub previous: Option<u32>,
}

impl Origin {
    /// The text counts twice, since the nodes have copies of its names and literals.
    pub fn bytes(name: &[u8], text: &[u8]) -> usize {
        name.len() + 2 * text.len()
    }

    /// An object that weighs as much as this, so that the heap counts it. Each of the chunk's definitions keeps it.
    pub fn ballast(&self, heap: &Heap) -> Gc<Userdata> {
        let ballast =
            *self.ballast.get_or_init(|| Userdata::new(heap, (), None, Origin::bytes(&self.name, &self.text)));
        heap.promote(ballast.header());
        ballast
    }
}

impl Definition {
    pub fn new(origin: &Rc<Origin>, ordinal: usize, source: &ast::Function, is_copy: bool) -> Definition {
        let ast::Function { first_line, last_line, is_vararg, .. } = *source;
        let (origin, parameters) = (Rc::clone(origin), source.parameters.len());
        Definition { origin, ordinal, first_line, last_line, parameters, is_vararg, is_copy, ..Definition::default() }
    }

    /// A cache of the tree is getting a row. What built-in functions share is never split.
    pub fn note_receiver(&self, is_another: bool) {
        self.is_polymorphic.update(|was| was || (is_another && self.last_line > 0));
    }

    /// Keeps an object for as long as the tree. Other than in translation, only one that was born old may be added.
    pub fn keep<T>(&self, object: Gc<T>) -> Gc<T> {
        self.kept.borrow_mut().insert(object.erased());
        object
    }
}

impl Prototype {
    /// A dormant Lua function. Its parameters are the first locals, and in scope at its site.
    pub fn lua(vm: &'static Vm, definition: Definition, syntax: Syntax, captures: Box<[Captured]>) -> Gc<Prototype> {
        definition.keep(definition.origin.ballast(vm.heap));
        let source = syntax.get();
        let own_tokens = source.tokens - source.functions.iter().map(|inner| inner.tokens).sum::<usize>();
        let tree_bytes = if syntax.ballast.is_some() || definition.is_copy { 0 } else { syntax.tree.bytes() };
        let bytes = tree_bytes + own_tokens * NODE_BYTES_PER_TOKEN;
        let (count, keep) = (definition.parameters as u32, if definition.is_copy { Heap::cache } else { Heap::tenure });
        let (line, scope) = (source.first_line, count.checked_sub(1));
        let site =
            Box::new(Site { line, live: Slot(count), scope, role: Role::Lua, ..Site::builtin(&Rc::new(definition)) });
        let (target, recipe) = (target(vm, Box::new(Dormant), 0, None, &site).awaiting_tree(), Recipe::Lua(syntax));
        let ((header, watchers), is_dormant, recipe) =
            (Default::default(), Cell::new(true), RefCell::new(Some(recipe)));
        keep(
            vm.heap,
            Prototype { header, is_builtin: false, is_dormant, target, recipe, captures, site, watchers },
            bytes,
        )
    }

    /// The translator numbers the slots as it builds the tree, and `slots` is the most that it has handed out.
    pub fn install(&self, vm: &Vm, root: Box<impl Root<Lua> + 'static>, slots: usize, nodes: usize) {
        assert!(self.is_dormant.replace(false), "a function is translated once");
        // SAFETY: as in `target`.
        unsafe { self.target.replace_root(root, slots, nodes) };
        // A main function is never polymorphic, and so never split.
        let may_split =
            |source: &ast::Function| source.last_line > 0 && source.functions.is_empty() && vm.runtime.may_split(nodes);
        self.recipe
            .borrow_mut()
            .take_if(|recipe| self.definition().is_copy || !matches!(recipe, Recipe::Lua(it) if may_split(it.get())));
    }

    /// A part of a library function that is compiled as a Lua function is.
    pub fn hidden(vm: &'static Vm, site: Site, root: Box<dyn Root<Lua>>, slots: usize, nodes: usize) -> Gc<Prototype> {
        let (site, (header, is_dormant, recipe, captures, watchers)) = (Box::new(site), Default::default());
        let target = target(vm, root, slots, Some(nodes), &site);
        vm.heap.cache(Prototype { header, is_builtin: false, is_dormant, target, recipe, captures, site, watchers }, 0)
    }

    /// A built-in function. One with a recipe is graph code, which inlines.
    pub fn builtin(vm: &'static Vm, root: Box<dyn Root<Lua>>, recipe: Option<Recipe>) -> Gc<Prototype> {
        let site = Box::new(Site::builtin(&vm.builtins));
        let target = target(vm, root, Site::SPARE_SLOTS, recipe.as_ref().map(|_| 0), &site).only_inlined();
        let (header, is_dormant, captures, watchers) = Default::default();
        vm.heap.cache(
            Prototype {
                header,
                is_builtin: true,
                is_dormant,
                target,
                recipe: RefCell::new(recipe),
                captures,
                site,
                watchers,
            },
            0,
        )
    }

    /// For a cache in `holder`, which keeps it if both are of one chunk. Otherwise it gets an assumption that fails when
    /// this dies, since a chunk that has called an earlier one must not keep all those before.
    pub fn cache_in(&self, holder: &Definition) -> Option<Rc<Assumption>> {
        if self.is_builtin || Rc::ptr_eq(&self.definition().origin, &holder.origin) {
            holder.keep(Gc::of(self));
            return None;
        }
        Some(Rc::default()).inspect(|is_alive| self.watch(is_alive))
    }

    /// Makes the assumption hold until this dies.
    pub fn watch(&self, is_alive: &Rc<Assumption>) {
        is_alive.renew();
        self.watchers.borrow_mut().push(Rc::downgrade(is_alive));
    }

    /// A copy for one call site in `owner`, which keeps it. Its frames still name the original's closures.
    pub fn split(&self, vm: &'static Vm, owner: &Rc<Definition>) -> Option<Gc<Prototype>> {
        Some(owner.keep(match self.recipe.borrow().as_ref()? {
            Recipe::Builtin(root) => Prototype::builtin(vm, root(owner), Some(Recipe::Builtin(*root))),
            Recipe::Lua(syntax) => {
                let copy = crate::translate::copy(vm, self, syntax.clone());
                copy.wake(vm);
                Some(copy).filter(|copy| !copy.is_dormant.get())?
            }
        }))
    }

    /// Its chunk's name, that name as messages show it, and its kind.
    pub fn provenance(&self) -> (&[u8], &str, &'static str) {
        let Definition { origin, first_line, .. } = self.definition();
        match first_line {
            _ if self.is_builtin => (b"=[C]", "[C]", "C"),
            0 => (&origin.name, &origin.short_name, "main"),
            _ => (&origin.name, &origin.short_name, "Lua"),
        }
    }

    pub fn definition(&self) -> &Definition {
        &self.site.definition
    }
}

fn target(
    vm: &'static Vm,
    root: Box<dyn Root<Lua>>,
    slots: usize,
    nodes: Option<usize>,
    site: &Site,
) -> CallTarget<Lua> {
    // SAFETY: nodes use only the slots that the translator gave them, each written before it is read. The target and
    // its boxed site live in the heap, which does not move them. Frames keep their functions. A caller that inlines
    // the target keeps it through a cache, or knows it under an assumption that fails before it is freed.
    unsafe { CallTarget::new(vm, vm.runtime, root, slots, nodes, &*std::ptr::from_ref(site)) }
}

impl Trace for Prototype {
    fn trace(&self, marker: &mut Marker) {
        if !self.is_builtin {
            self.definition().trace(marker);
        }
        if let Some(Recipe::Lua(Syntax { ballast: Some(ballast), .. })) = &*self.recipe.borrow() {
            marker.tenured(*ballast);
        }
        self.captures.iter().for_each(|capture| marker.tenured(capture.variable));
    }

    fn forget_dead(&self) {
        let mut watchers = self.watchers.borrow_mut();
        watchers.retain(|watcher| watcher.strong_count() > 0);
        if !self.header.is_marked() {
            watchers.iter().filter_map(Weak::upgrade).for_each(|is_alive| is_alive.invalidate());
        }
    }
}

impl Trace for Definition {
    fn trace(&self, marker: &mut Marker) {
        self.kept.borrow().iter().for_each(|object| marker.object(*object));
    }
}

impl std::fmt::Debug for Gc<Prototype> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "function at {:?}", self.site)
    }
}
