//! `write` and `flush`.

use super::File;
use crate::library::prelude::*;

/// Writes the arguments from `first` on. Unlike `tostring`, it adds no `.0` to a whole float.
pub fn write(call: Call, file: File, first: usize) -> Outcome<Results> {
    let (mut result, mut numeral) = (Ok(()), Vec::new());
    for position in first..=call.count() {
        let bytes = match call.get(position).as_number() {
            Some(number) => {
                numeral.clear();
                number.write(&mut numeral);
                numeral.strip_suffix(b".0").unwrap_or(&numeral)
            }
            None => call.string(position)?.bytes(),
        };
        result = result.and_then(|()| file.stream().borrow_mut().write(bytes));
    }
    call.report(&[], result.map(|()| file.value()))
}

pub fn flush(call: Call, file: File) -> Outcome<Results> {
    let result = file.stream().borrow_mut().flush();
    call.report(&[], result.map(|()| true))
}
