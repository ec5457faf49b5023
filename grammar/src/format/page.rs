//! The text being written.

use super::pieces::Note;
use crate::source::MAX_FILE_BYTES;

const INDENT: usize = 4;
const GAP_BEFORE_COMMENT: usize = 2;

/// Past the limit on a file's size it takes no more, since deep nesting can make a text a thousand times longer.
pub(super) struct Page<'t> {
    text: String,
    line_ending: &'static str,
    /// The line's level of indentation.
    pub(super) level: usize,
    /// The characters on the line. It is indented by its first word.
    column: usize,
    /// The lines just before that end in comments, which are aligned once their run ends.
    commented: Vec<Commented<'t>>,
    commented_bytes: usize,
    line_start: usize,
}

struct Commented<'t> {
    code: String,
    width: usize,
    comment: &'t str,
}

impl<'t> Page<'t> {
    pub(super) fn new(line_ending: &'static str) -> Self {
        let (text, commented) = (String::new(), Vec::new());
        Self { text, line_ending, level: 0, column: 0, commented, commented_bytes: 0, line_start: 0 }
    }

    pub(super) fn is_at_line_start(&self) -> bool {
        self.column == 0
    }

    /// Where a word would start, before any space.
    pub(super) fn column(&self) -> usize {
        self.column.max(Self::margin(self.level))
    }

    pub(super) fn margin(level: usize) -> usize {
        level * INDENT
    }

    pub(super) fn word(&mut self, word: &str, is_spaced: bool) {
        let spaces = if self.is_at_line_start() { self.column() } else { usize::from(is_spaced) };
        self.column += spaces + word.chars().count();
        if !self.is_full() {
            self.text.extend(std::iter::repeat_n(' ', spaces));
            self.text.push_str(word);
        }
    }

    /// Ends the line, writes the notes at `notes_level`, and goes on at `level`.
    pub(super) fn start_line(&mut self, notes: &[Note<'t>], notes_level: usize, level: usize) {
        match notes.first() {
            Some(&Note::Trailing(comment)) => {
                let code = self.text.split_off(self.line_start);
                self.commented_bytes += code.len();
                self.commented.push(Commented { code, width: std::mem::take(&mut self.column), comment });
            }
            _ if self.is_at_line_start() => {}
            _ => self.end_line(),
        }
        self.level = notes_level;
        for note in notes {
            match *note {
                Note::Trailing(_) => continue,
                Note::Comment(comment) => self.word(comment, false),
                Note::Blank => {}
            }
            self.end_line();
        }
        self.level = level;
    }

    /// `None` if the text is too large.
    pub(super) fn finish(mut self) -> Option<String> {
        self.write_commented();
        (!self.is_full()).then_some(self.text)
    }

    fn end_line(&mut self) {
        self.write_commented();
        self.text.push_str(self.line_ending);
        (self.column, self.line_start) = (0, self.text.len());
    }

    fn write_commented(&mut self) {
        let Some(widest) = self.commented.iter().map(|line| line.width).max() else { return };
        let current = self.text.split_off(self.line_start);
        for Commented { code, width, comment } in std::mem::take(&mut self.commented) {
            let spaces = if self.is_full() { 0 } else { widest - width + GAP_BEFORE_COMMENT };
            self.commented_bytes -= code.len();
            self.text.extend([&code, &" ".repeat(spaces), comment, self.line_ending]);
        }
        self.text.push_str(&current);
    }

    fn is_full(&self) -> bool {
        self.text.len() + self.commented_bytes > MAX_FILE_BYTES
    }
}
