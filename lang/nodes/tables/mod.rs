//! Reading, writing and constructing tables.

mod constructor;
mod field;
mod index;
mod inheritance;
mod key_cache;

pub use constructor::{AppendItems, Constructor, RawStore};
pub use field::{Field, FieldReader, FieldWriter, Global, SetField};
pub use index::{Index, IndexReader, IndexWriter, SetIndex, SetIndexToStable};
pub use key_cache::KeyCache;
