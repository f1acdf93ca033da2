//! `write` and `flush`.

use super::File;
use crate::library::{builder::Builder, prelude::*};

/// So many bytes are written between two looks at the limits.
const LONGEST_WRITE: usize = 1 << 20;

/// Writes the arguments from `first` on. Unlike `tostring`, it adds no `.0` to a whole float.
pub fn write(call: Call, file: File, first: usize) -> Outcome<Results> {
    let (mut result, stream) = (Ok(()), file.stream());
    let mut put = |bytes: &[u8]| {
        for part in bytes.chunks(LONGEST_WRITE) {
            call.vm.check_limits()?;
            if result.is_ok() {
                result = stream.borrow_mut().write(part);
            }
        }
        Ok(())
    };
    for position in first..call.count() + 1 {
        match call.get(position).as_number() {
            Some(Number::Integer(integer)) => put(itoa::Buffer::new().format(integer).as_bytes())?,
            Some(float) => {
                let mut text = Builder::new(call.vm);
                float.write(text.room(0)?);
                put(text.bytes().strip_suffix(b".0").unwrap_or(text.bytes()))?;
            }
            None => put(call.string(position)?.bytes())?,
        }
    }
    call.report(&[], result.map(|()| file.value()))
}

pub fn flush(call: Call, file: File) -> Outcome<Results> {
    let result = file.stream().borrow_mut().flush();
    call.report(&[], result.map(|()| true))
}
