use crate::ast::{Arrow, BinaryOp, Span};
use ecow::EcoString;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// The source text, or the value of a string, regex or variable name.
    pub text: EcoString,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A bare word that is no valid name, such as `a-b` or `_a`.
    Word,
    TypeName,
    Variable,
    Number,
    Bool,
    Regex,
    Keyword(Keyword),
    Str,
    /// The text before the first interpolation, between two, and after the last.
    StrStart,
    StrMiddle,
    StrEnd,
    /// Holds the syntax tag; the tokens of a string follow.
    Heredoc,
    RenderText,
    RenderStart,
    RenderEnd,
    /// A `[` that touches what precedes it, and so can index it.
    Bracket,
    SpacedBracket,
    CloseBracket,
    Paren,
    /// A `(` that is first on its line, and so cannot call what precedes it.
    LeadingParen,
    CloseParen,
    Brace,
    /// A `{` after `?`.
    SelectorBrace,
    CloseBrace,
    Query,
    CloseQuery,
    ExportedQuery,
    CloseExportedQuery,
    Operator(BinaryOp),
    Arrow(Arrow),
    Equals,
    /// `+=` or `-=`, which only exist to be refused.
    CompoundEquals,
    FatArrow,
    PlusArrow,
    Not,
    Dot,
    Comma,
    Colon,
    Semicolon,
    Question,
    Pipe,
    At,
    AtAt,
    Unknown,
    /// The end of the input, or the place where the lexer gave up.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    And,
    Case,
    Class,
    Default,
    Define,
    Else,
    Elsif,
    Function,
    If,
    In,
    Inherits,
    Node,
    Or,
    Reserved,
    Type,
    Undef,
    Unless,
}

impl Kind {
    pub const STAR: Self = Self::Operator(BinaryOp::Multiply);
    pub const MINUS: Self = Self::Operator(BinaryOp::Subtract);

    pub fn of_name(name: &str) -> Self {
        Self::Keyword(match name {
            "and" => Keyword::And,
            "case" => Keyword::Case,
            "class" => Keyword::Class,
            "default" => Keyword::Default,
            "define" => Keyword::Define,
            "else" => Keyword::Else,
            "elsif" => Keyword::Elsif,
            "function" => Keyword::Function,
            "if" => Keyword::If,
            "in" => Keyword::In,
            "inherits" => Keyword::Inherits,
            "node" => Keyword::Node,
            "or" => Keyword::Or,
            "attr" | "private" => Keyword::Reserved,
            "type" => Keyword::Type,
            "undef" => Keyword::Undef,
            "unless" => Keyword::Unless,
            "true" | "false" => return Self::Bool,
            _ => return Self::Name,
        })
    }

    /// Whether a `/` after this token divides. After `}` it starts a regex, for the sake of `case` branches.
    pub fn ends_value(self) -> bool {
        use Kind::*;
        matches!(self, CloseParen | CloseBracket | CloseQuery | CloseExportedQuery)
            || matches!(self, Name | Word | TypeName | Variable | Number | Bool | Regex | Str | StrEnd)
    }

    pub fn starts_statement(self) -> bool {
        use self::Keyword::{And, Else, Elsif, In, Inherits, Or};
        use Kind::*;
        match self {
            Keyword(keyword) => !matches!(keyword, And | Else | Elsif | In | Inherits | Or),
            Name | Word | TypeName | Variable | Number | Bool | Regex | Str | StrStart | Heredoc => true,
            RenderText | RenderStart | Bracket | SpacedBracket | Paren | LeadingParen | Brace => true,
            Not | At | AtAt | Self::STAR | Self::MINUS => true,
            _ => false,
        }
    }
}
