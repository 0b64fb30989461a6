//! The syntax tree. It is immutable and shared by every thread.

use crate::{Name, Warning};
use ecow::EcoString;
use std::sync::Arc;

/// Where Puppet locates a construct: at the operator for `a + b`, at the type name for a resource expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// Byte offset into the file.
    pub start: u32,
    /// The 1-based line that Puppet reports.
    pub line: u32,
}

/// A manifest file.
#[derive(Debug, Default)]
pub struct Program {
    /// Top-level statements; a definition among them is an [`ExprKind::Definition`].
    pub body: Block,
    /// Every definition in Puppet's order, nested ones included, with fully qualified names.
    pub definitions: Vec<Definition>,
    pub warnings: Vec<Warning>,
}

/// An EPP template.
#[derive(Debug)]
pub struct Template {
    /// `None` when the template has no parameter list.
    pub parameters: Option<Box<[Parameter]>>,
    pub body: Block,
    pub warnings: Vec<Warning>,
}

pub type Block = Box<[Expr]>;

#[derive(Clone, Debug)]
pub enum Definition {
    Class(Arc<ClassDefinition>),
    Define(Arc<ClassDefinition>),
    Node(Arc<NodeDefinition>),
    Function(Arc<FunctionDefinition>),
    TypeAlias(Arc<TypeAlias>),
}

/// A class or a defined type.
#[derive(Debug)]
pub struct ClassDefinition {
    pub name: EcoString,
    pub parent: Option<EcoString>,
    pub parameters: Box<[Parameter]>,
    pub body: Block,
    pub span: Span,
}

#[derive(Debug)]
pub struct NodeDefinition {
    /// Each is a `Str`, a `Regex` or `Default`.
    pub matches: Box<[Expr]>,
    pub body: Block,
    pub span: Span,
}

#[derive(Debug)]
pub struct FunctionDefinition {
    pub name: EcoString,
    pub code: Lambda,
}

#[derive(Debug)]
pub struct TypeAlias {
    pub name: EcoString,
    pub definition: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub struct Lambda {
    pub parameters: Box<[Parameter]>,
    pub return_type: Option<Expr>,
    pub body: Block,
    pub span: Span,
}

#[derive(Debug)]
pub struct Parameter {
    /// Without the `$`.
    pub name: Name,
    pub type_expr: Option<Expr>,
    pub default: Option<Expr>,
    pub captures_rest: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Undef,
    Default,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A string or heredoc without interpolation.
    Str(EcoString),
    /// The parts of a string or heredoc, each to be turned into text. Heredoc margins are already removed.
    Interpolated(Box<[Expr]>),
    /// A heredoc with a syntax tag, such as `@(END:json)`, whose text Puppet checks.
    TaggedHeredoc {
        syntax: EcoString,
        text: Box<Expr>,
    },
    /// The pattern between the slashes, with `\/` unescaped.
    Regex(EcoString),
    /// A bare word.
    Name(EcoString),
    /// A capitalised name, as written.
    TypeName(EcoString),
    /// Without the `$`; a leading `::` is kept.
    Variable(Name),
    /// `$0`, `$1` and so on.
    MatchVariable(usize),
    Array(Box<[Expr]>),
    Hash(Box<[(Expr, Expr)]>),
    Parenthesized(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Splat(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Arrow(Arrow, Box<Expr>, Box<Expr>),
    /// The target is a `Variable` or an `Array` of targets.
    Assign(Box<Expr>, Box<Expr>),
    Access(Box<Expr>, Box<[Expr]>),
    Call(Box<Call>),
    /// `elsif` is an `If` alone in `otherwise`.
    If(Box<Conditional>),
    Unless(Box<Conditional>),
    Case(Box<Expr>, Box<[CaseBranch]>),
    Selector(Box<Expr>, Box<[(Expr, Expr)]>),
    Resource(Box<ResourceExpr>),
    /// `File { ... }`; the expression gives the type.
    ResourceDefaults(Box<Expr>, Box<[Attribute]>),
    /// `File['x'] { ... }`
    ResourceOverride(Box<Expr>, Box<[Attribute]>),
    Collect(Arc<Collect>),
    /// The place of a definition, which does nothing when evaluated.
    Definition,
    /// Literal text of an EPP template.
    RenderText(EcoString),
    /// `<%= ... %>`
    RenderExpr(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Match,
    NotMatch,
    In,
    And,
    Or,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Match => "=~",
            Self::NotMatch => "!~",
            Self::In => "in",
            Self::And => "and",
            Self::Or => "or",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrow {
    /// `->`
    Before,
    /// `~>`
    Notify,
    /// `<-`
    Require,
    /// `<~`
    Subscribe,
}

#[derive(Debug)]
pub struct Call {
    /// A `Name` for a function; a `TypeName` or an `Access` for the implicit `new`.
    pub callee: Expr,
    /// For `$a.f($b)`, the receiver comes first.
    pub arguments: Box<[Expr]>,
    pub lambda: Option<Lambda>,
}

#[derive(Debug)]
pub struct Conditional {
    pub test: Expr,
    pub then: Block,
    pub otherwise: Block,
}

#[derive(Debug)]
pub struct CaseBranch {
    pub options: Box<[Expr]>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceForm {
    Regular,
    Virtual,
    Exported,
}

#[derive(Debug)]
pub struct ResourceExpr {
    pub form: ResourceForm,
    /// `class { ... }` has the `Name` "class".
    pub type_name: Expr,
    pub bodies: Box<[ResourceBody]>,
}

#[derive(Debug)]
pub struct ResourceBody {
    pub title: Expr,
    pub attributes: Box<[Attribute]>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Attribute {
    /// `None` for `* => $hash`.
    pub name: Option<Name>,
    /// `+>` in place of `=>`.
    pub appends: bool,
    pub value: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub struct Collect {
    pub type_name: EcoString,
    /// `<<| |>>` in place of `<| |>`.
    pub exported: bool,
    pub query: Option<Expr>,
    pub attributes: Box<[Attribute]>,
}
