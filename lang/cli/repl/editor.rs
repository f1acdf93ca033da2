//! Line editing and history, by rustyline.

use super::{
    commands::{self, COMMANDS},
    completion::{self, Completion},
    locals::Locals,
};
use crate::{cli::terminal, runtime::Vm};
use rustyline::{
    ColorMode, CompletionType, Config, Context,
    completion::Completer,
    error::ReadlineError,
    highlight::{CmdKind, Highlighter},
    hint::Hinter,
    history::FileHistory,
    validate::Validator,
};
use std::{
    borrow::Cow,
    io::{ErrorKind, Write, stderr, stdout},
    path::PathBuf,
};

const HISTORY_VARIABLE: &str = "TRUFA_HISTORY";
const MOST_ENTRIES: usize = 5000;
/// What Tab inserts at the start of a line.
const INDENT: &str = "  ";

pub struct Editor {
    editor: rustyline::Editor<Helper, FileHistory>,
    history: Option<PathBuf>,
}

pub enum Input {
    /// It may be several, if it was pasted or recalled.
    Line(String),
    Cancelled,
    End,
}

struct Helper {
    completion: Completion,
    /// The entry's lines before this one.
    earlier: String,
}

impl Editor {
    pub fn new(vm: &'static Vm, locals: Locals) -> Option<Editor> {
        let colours = if terminal::has_colour() { ColorMode::Enabled } else { ColorMode::Disabled };
        let config = Config::builder().completion_type(CompletionType::List).completion_show_all_if_ambiguous(true);
        let config = config.color_mode(colours).max_history_size(MOST_ENTRIES).ok()?.build();
        let mut editor = rustyline::Editor::with_config(config).ok()?;
        editor.set_helper(Some(Helper { completion: Completion { vm, locals }, earlier: String::new() }));
        let history = match std::env::var_os(HISTORY_VARIABLE) {
            Some(path) => (!path.is_empty()).then(|| path.into()),
            None => std::env::home_dir().map(|home| home.join(".trufa_history")),
        };
        history.iter().for_each(|path| _ = editor.load_history(path));
        Some(Editor { editor, history })
    }

    pub fn read(&mut self, prompt: &str, earlier: &str) -> Input {
        if earlier.is_empty() {
            self.start_line();
        }
        self.editor.helper_mut().into_iter().for_each(|helper| helper.earlier = earlier.into());
        match self.editor.readline(prompt) {
            Ok(line) => Input::Line(line),
            Err(ReadlineError::Interrupted) => Input::Cancelled,
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                _ = writeln!(stderr(), "the input is not UTF-8");
                Input::Cancelled
            }
            Err(_) => Input::End,
        }
    }

    /// Goes to a new line unless the cursor is at the start of one, since a prompt erases its line. A row of spaces wraps
    /// only if something stands before it.
    pub fn start_line(&self) {
        if !terminal::is_dumb() {
            _ = write!(stdout(), "{}\r\x1b[K", " ".repeat(terminal::width(stdout()))).and_then(|()| stdout().flush());
        }
    }

    /// It is saved at once, as the entry may end the process.
    pub fn remember(&mut self, entry: &str) {
        if !entry.trim().is_empty()
            && self.editor.add_history_entry(entry.trim_end()).is_ok()
            && let Some(path) = &self.history
            && let Err(error) = self.editor.append_history(path)
        {
            _ = writeln!(stderr(), "cannot save the history in {}: {error}", path.display());
            self.history = None;
        }
    }
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let (line, text) = (&line[..cursor], format!("{}{}", self.earlier, &line[..cursor]));
        let (start, candidates) = match commands::split(&text) {
            _ if line.rsplit('\n').next().is_some_and(|last| last.trim().is_empty()) => ("", [INDENT.into()].into()),
            _ if text.starts_with('.') && !text.contains(char::is_whitespace) => (
                line,
                COMMANDS.iter().filter(|(name, ..)| name.starts_with(line)).map(|(name, ..)| (*name).into()).collect(),
            ),
            (".load", path) => completion::files(path),
            (_, code) => self.completion.candidates(code),
        };
        Ok((cursor.saturating_sub(start.len()), candidates.into_iter().collect()))
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let text = format!("{}{line}", self.earlier);
        if commands::takes_code(commands::split(&text).0) {
            terminal::highlight(&text, self.earlier.len()).into()
        } else {
            line.into()
        }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind == CmdKind::Other
    }
}

impl Hinter for Helper {
    type Hint = String;
}

impl Validator for Helper {}

impl rustyline::Helper for Helper {}
