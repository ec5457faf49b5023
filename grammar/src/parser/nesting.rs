//! The limit on nesting, enforced on tokens so that a hostile text is refused before anything is built.

use crate::lexer::Token;

/// Each bracket, `not` and `implies` is a level.
pub(crate) const MAX_NESTING: u32 = 500;

#[derive(Default)]
pub(super) struct Nesting {
    current: Level,
    enclosing: Vec<Level>,
}

/// Depths inside one pair of brackets: `bracket <= implications <= depth`.
#[derive(Clone, Copy, Default)]
struct Level {
    bracket: u32,
    /// With the `implies` whose right side is being read.
    implications: u32,
    /// With the `not`s whose operand is being read, too.
    depth: u32,
}

impl Level {
    fn at(depth: u32) -> Self {
        Self { bracket: depth, implications: depth, depth }
    }
}

impl Nesting {
    pub(super) fn is_full(&self) -> bool {
        self.current.depth >= MAX_NESTING
    }

    /// Takes the next token, and says whether it is within the limit.
    #[inline]
    pub(super) fn admit(&mut self, token: Token) -> bool {
        let level = &mut self.current;
        match token {
            _ if token.opens() => {
                self.enclosing.push(*level);
                *level = Level::at(level.depth + 1);
            }
            _ if token.closes() => *level = self.enclosing.pop().unwrap_or_default(),
            Token::Not => level.depth += 1,
            Token::And | Token::Or => level.depth = level.implications,
            Token::Implies => {
                level.implications += 1;
                level.depth = level.implications;
            }
            Token::Comma | Token::Arrow | Token::Assign | Token::When | Token::Then => {
                *level = Level::at(level.bracket)
            }
            _ if token.starts_declaration() => *level = Level::at(level.bracket),
            _ => {}
        }
        level.depth <= MAX_NESTING
    }
}
