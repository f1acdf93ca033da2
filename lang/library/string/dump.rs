//! `string.dump`.

use crate::{library::prelude::*, runtime::Dump};

pub fn dump(call: Call) -> Outcome<Results> {
    let prototype = call.function(1)?.prototype();
    if prototype.is_builtin {
        return Err(call.complain("unable to dump given function"));
    }
    let chunk = Dump::of(prototype.definition(), call.get(2).is_truthy()).write(|all| call.vm.strings.try_join(all));
    Ok(Results::one(chunk.ok_or_else(|| call.vm.out_of_memory())?.into()))
}
