//! A program on a pseudo-terminal. Every step waits for output, and never for time.

use pty_process::blocking::{Command, Pty};
use std::{
    ffi::OsStr,
    io::{Read, Write},
    path::Path,
    process::{Child, ExitStatus},
    sync::{
        Arc,
        mpsc::{Receiver, channel},
    },
    time::Duration,
};
use vt100::{Color, Parser, Screen};

/// So tall that nothing scrolls away.
const ROWS: u16 = 1500;
const COLUMNS: u16 = 80;
/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// The editor turns bracketed paste on each time that it starts to read.
const READING: &[u8] = b"\x1b[?2004h";

pub struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<Vec<u8>>,
    parser: Parser,
    pub received: Vec<u8>,
}

/// A program whose home and current folder is this one, with nothing else in its environment.
pub fn command(program: impl AsRef<OsStr>, home: &Path) -> Command {
    Command::new(program).env_clear().env("TERM", "xterm").env("HOME", home).current_dir(home)
}

pub fn trufa(home: &Path) -> Command {
    command(env!("CARGO_BIN_EXE_trufa"), home)
}

impl Terminal {
    pub fn start(command: Command) -> Terminal {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, COLUMNS)).unwrap();
        let (child, pty, (sender, output)) = (command.spawn(pts).unwrap(), Arc::new(pty), channel());
        let reader = Arc::clone(&pty);
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        Terminal { pty, child, output, parser: Parser::new(ROWS, COLUMNS, 0), received: Vec::new() }
    }

    /// Waits for the first prompt.
    pub fn repl(command: Command) -> Terminal {
        let mut terminal = Terminal::start(command);
        terminal.wait_for_prompt(1);
        terminal
    }

    pub fn send(&mut self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// Types a line, and gives what appears between it and the next prompt.
    pub fn enter(&mut self, line: &str) -> String {
        let shown = self.press(&format!("{line}\r"), 1);
        shown.split_once('\n').map_or("", |(_, below)| below).into()
    }

    /// Sends keys, and waits for so many new prompts. Gives the screen from the cursor's row down to the last of them.
    pub fn press(&mut self, keys: &str, prompts: usize) -> String {
        let (first, count) = (self.row(), self.readings());
        self.send(keys);
        self.wait_for_prompt(count + prompts);
        self.screen().contents_between(first, 0, self.row(), 0).trim_end().into()
    }

    /// Sends keys, and waits until the cursor's row has this text before it.
    pub fn edit(&mut self, keys: &str, expected: &str) {
        self.send(keys);
        self.wait_until(|terminal| terminal.before_cursor() == expected);
    }

    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(|terminal| terminal.screen().contents().contains(text));
    }

    /// Waits for the program to end. Gives its status and its screen.
    pub fn finish(&mut self) -> (ExitStatus, String) {
        while self.receive() {}
        let status = self.child.try_wait().unwrap().unwrap_or_else(|| self.child.wait().unwrap());
        (status, self.screen().contents().trim_end().into())
    }

    pub fn colour(&self, row: u16, column: u16) -> Color {
        self.screen().cell(row, column).unwrap().fgcolor()
    }

    pub fn row(&self) -> u16 {
        self.screen().cursor_position().0
    }

    fn screen(&self) -> &Screen {
        self.parser.screen()
    }

    fn before_cursor(&self) -> String {
        let (row, column) = self.screen().cursor_position();
        let text = self.screen().contents_between(row, 0, row, column);
        format!("{text:0$}", usize::from(column))
    }

    fn readings(&self) -> usize {
        self.received.windows(READING.len()).filter(|window| *window == READING).count()
    }

    fn wait_for_prompt(&mut self, readings: usize) {
        self.wait_until(|terminal| terminal.readings() >= readings && terminal.before_cursor().ends_with("> "));
    }

    fn wait_until(&mut self, is_done: impl Fn(&Terminal) -> bool) {
        while !is_done(self) {
            assert!(self.receive(), "the program has ended, with this on its screen:\n{}", self.screen().contents());
        }
    }

    /// Says whether the program still has the terminal open.
    fn receive(&mut self) -> bool {
        match self.output.recv_timeout(PATIENCE) {
            Ok(bytes) => {
                self.parser.process(&bytes);
                self.received.extend(bytes);
                true
            }
            Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => false,
            Err(_) => panic!("the program is silent, with this on its screen:\n{}", self.screen().contents()),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
