//! The streams of one state: the standard three, and a list of the others, so that none keeps its output at exit.

use super::{Buffering, Direction, Stream};
use std::{
    cell::{RefCell, RefMut},
    io,
    rc::{Rc, Weak},
};

pub struct Streams {
    pub input: Rc<RefCell<Stream>>,
    pub output: Rc<RefCell<Stream>>,
    pub error: Rc<RefCell<Stream>>,
    others: RefCell<Vec<Weak<RefCell<Stream>>>>,
}

impl Default for Streams {
    fn default() -> Streams {
        let share = |stream| Rc::new(RefCell::new(stream));
        let mut error = Stream::new(Box::new(io::stderr()), Direction::Out, None);
        _ = error.set_buffering(Buffering::None);
        Streams {
            input: share(Stream::new(Box::new(io::stdin()), Direction::In, None)),
            output: share(Stream::new(Box::new(io::stdout()), Direction::Out, None)),
            error: share(error),
            others: RefCell::default(),
        }
    }
}

impl Streams {
    pub fn adopt(&self, stream: Stream) -> Rc<RefCell<Stream>> {
        let (stream, mut others) = (Rc::new(RefCell::new(stream)), self.others.borrow_mut());
        if others.len() == others.capacity() {
            others.retain(|other| other.upgrade().is_some_and(|other| other.borrow().is_open()));
            let kept = others.len();
            others.reserve(kept);
        }
        others.push(Rc::downgrade(&stream));
        stream
    }

    pub fn is_standard(&self, stream: &Rc<RefCell<Stream>>) -> bool {
        [&self.input, &self.output, &self.error].into_iter().any(|standard| Rc::ptr_eq(standard, stream))
    }

    /// Borrows a stream to read from. A question on the terminal appears before standard input waits for its answer.
    pub fn reader<'a>(&self, stream: &'a Rc<RefCell<Stream>>) -> RefMut<'a, Stream> {
        if Rc::ptr_eq(stream, &self.input) && self.output.borrow().buffering() == Buffering::Line {
            _ = self.output.borrow_mut().flush();
        }
        stream.borrow_mut()
    }

    /// A host may write there too, or end the process.
    #[inline(always)]
    pub fn flush_output(&self) {
        if self.output.borrow().has_output() {
            _ = self.output.borrow_mut().flush();
        }
    }

    pub fn flush_all(&self) {
        self.each_other(|stream| drop(stream.flush()));
        [&self.input, &self.output, &self.error].into_iter().for_each(|stream| drop(stream.borrow_mut().flush()));
    }

    /// Closes all but the standard ones, which waits for their processes.
    pub fn close_others(&self) {
        self.each_other(|stream| drop(stream.close()));
    }

    /// The newest comes first, as with finalizers.
    fn each_other(&self, visit: impl Fn(&mut Stream)) {
        self.others.borrow().iter().rev().filter_map(Weak::upgrade).for_each(|stream| visit(&mut stream.borrow_mut()));
    }
}
