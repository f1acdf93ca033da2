//! What the compiler decides and what it leaves, as its dumps, traces and statistics show them.

mod explaining;
mod inlining;
mod library;
mod policy;
mod profiles;
mod residue;
mod support;
