//! What the compiler has met at a line, in a Lua programmer's words.

use super::places::{Places, Routine, callee};
use crate::{
    runtime::{Cache, Site},
    syntax::ast::Text,
};
use trufa_pe::Reason;
use trufa_truffle::{Event, Place};

/// From the most serious on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    GaveUp,
    BailedOut(String),
    /// With the key, or the callee's name.
    MegamorphicField(Text),
    MegamorphicCall(Option<Text>),
    /// With the surprise.
    Deoptimized(&'static str),
    Invalidated,
    /// With the compiler's reason.
    NotInlined(Routine, &'static str),
}

/// The node whose guard has failed says what was new. The first of these that its name contains counts.
const SURPRISES: [(&[&str], &str); 11] = [
    (&["ConditionProfile"], "a condition went a way that it had never gone"),
    (
        &["KeyCache", "Field", "Inheritance"],
        "a table came with other fields, or another metatable, than those before it",
    ),
    (&["ValueProfile", "TypeProfile"], "an argument, a result or an element had another type than before"),
    (&["take_arguments", "Intrinsic"], "an argument had another type than before, or was missing"),
    (&["CallSite"], "another function was called here than before, or its result had another type"),
    (&["Varargs", "Invocation", "TailCall", "List"], "a call or `...` gave another number of values than before"),
    (&["Index", "Length"], "a table was used in a new way: another type of key or element, or a key that is missing"),
    (&["overload", "Metamethod"], "an operator met a metamethod that it had not met before"),
    (&["::miss"], "an operand had another type than before, such as a float among integers"),
    (&["Enclose", "Variable", "Captured"], "a local that closures use was declared or assigned a second time"),
    (
        &["NumericFor", "Count", "GenericFor", "Advance"],
        "a loop got another kind of bound, step or iterator than before",
    ),
];

/// By the start of the compiler's reason.
const REFUSALS: [(&str, &str); 8] = [
    ("it is too large for", "it is large, and is not called often enough here"),
    ("it is too large", "it is too large. Moving its rare cases to another function may help"),
    ("it is already compiled", "its own machine code is large"),
    ("it would pass the budget", "the caller has grown too large from the calls inlined before this one"),
    ("it is recursive", "it is recursive, and one level is inlined already"),
    ("the site is rare", "it is seldom called here, so that costs little"),
    ("its profile is not mature", "it had run too little for the compiler to know its types"),
    ("inlining is too deep", "too many calls around it are inlined already"),
];

impl Note {
    pub fn of(event: &Event, places: &Places) -> Option<(Place, Note)> {
        Some(match *event {
            Event::GaveUp { unit } => (unit, Note::GaveUp),
            Event::BailedOut { unit, bailout } => (unit, Note::BailedOut(bailout.to_string())),
            Event::Invalidated { at } => (at, Note::Invalidated),
            Event::NotInlined { at, callee, reason } => {
                (at, Note::NotInlined(places.get(callee)?.routine.clone(), reason))
            }
            Event::Left { at, reason: Reason::Guard, function } => {
                let known = SURPRISES.iter().find(|(nodes, _)| nodes.iter().any(|node| function.contains(node)));
                let surprise = match places.get(at)?.routine {
                    Routine::Library(_) => "a library function met a kind of argument that it had not met here before",
                    _ => known.map_or("the line did something that it had never done", |(_, surprise)| surprise),
                };
                (at, Note::Deoptimized(surprise))
            }
            _ => return None,
        })
    }

    pub fn megamorphic(site: &Site, cache: Cache) -> Note {
        match cache {
            Cache::Field(key) => Note::MegamorphicField(key.bytes().into()),
            Cache::Call => Note::MegamorphicCall(callee(site)),
        }
    }

    pub fn is_deoptimization(&self) -> bool {
        matches!(self, Note::Deoptimized(_) | Note::Invalidated)
    }

    pub fn heading(&self) -> &'static str {
        match self {
            Note::GaveUp | Note::BailedOut(_) => "Not compiled",
            Note::MegamorphicField(_) | Note::MegamorphicCall(_) => "Megamorphic",
            Note::Deoptimized(_) | Note::Invalidated => "Deoptimized",
            Note::NotInlined(..) => "Not inlined",
        }
    }

    /// `count` is how often it came.
    pub fn explain(&self, count: u64, name: impl Fn(&Routine) -> String) -> String {
        let text = String::from_utf8_lossy;
        let times = if count == 1 { "once".into() } else { format!("{count} times") };
        match self {
            Note::GaveUp => "This code was deoptimized so often that it now stays in the interpreter.".into(),
            Note::BailedOut(reason) => format!("The compiler gave up, since {reason}. Smaller functions may help."),
            Note::MegamorphicField(key) => format!(
                "Tables of many layouts come here, so '{}' is looked up each time. Tables share a layout if they get \
                 the same fields in the same order, and have the same class.",
                text(key)
            ),
            Note::MegamorphicCall(callee) => format!(
                "Many different functions are called here{}, so all but the first few cannot be inlined.",
                callee.as_ref().map(|callee| format!(" as '{}'", text(callee))).unwrap_or_default()
            ),
            Note::Deoptimized(surprise) => format!("Compiled code was left {times}, because {surprise}."),
            Note::Invalidated => format!(
                "Compiled code was thrown away {times}. It took a global, an upvalue, a method or a metatable that \
                 this line uses for a constant, and the program then changed it."
            ),
            Note::NotInlined(callee, reason) => {
                let known = REFUSALS.iter().find(|(start, _)| reason.starts_with(start));
                format!("{} stays a real call: {}.", name(callee), known.map_or(*reason, |(_, words)| words))
            }
        }
    }
}
