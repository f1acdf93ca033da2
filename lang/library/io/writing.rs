//! `write` and `flush`.

use super::File;
use crate::library::{builder::Builder, prelude::*};

/// So many bytes are written between two looks at the limits.
const LONGEST_WRITE: usize = 1 << 20;

/// Writes the arguments from `first` on. Unlike `tostring`, it adds no `.0` to a whole float.
pub fn write(call: Call, file: File, first: usize) -> Outcome<Results> {
    let (mut result, mut text, stream) = (Ok(()), Builder::new(call.vm), file.stream());
    for position in first..=call.count() {
        let bytes = match call.get(position).as_number() {
            Some(number) => {
                let numeral = text.room(0)?;
                numeral.clear();
                number.write(numeral);
                numeral.strip_suffix(b".0").unwrap_or(numeral)
            }
            None => call.string(position)?.bytes(),
        };
        for part in bytes.chunks(LONGEST_WRITE) {
            call.vm.check_limits()?;
            result = result.and_then(|()| stream.borrow_mut().write(part));
        }
    }
    call.report(&[], result.map(|()| file.value()))
}

pub fn flush(call: Call, file: File) -> Outcome<Results> {
    let result = file.stream().borrow_mut().flush();
    call.report(&[], result.map(|()| true))
}
