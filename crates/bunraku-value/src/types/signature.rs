//! What a function accepts, and Puppet's words for a call that does not fit.

use super::mismatch::{self, Mismatch, Problem, Step};
use super::{Kind, Size, Type, positions};
use crate::Value;
use ecow::EcoString;
use std::fmt;

/// One way to call a function. Add parameters in order: required, optional, then one that repeats.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    parameters: Vec<(EcoString, Type)>,
    required: usize,
    repeats: bool,
    /// `Optional[Callable]` where the block may be left out.
    block: Option<Type>,
}

impl Signature {
    pub fn new() -> Signature {
        Signature::default()
    }

    pub fn required(self, name: &str, ty: Type) -> Signature {
        Signature { required: self.parameters.len() + 1, ..self }.optional(name, ty)
    }

    pub fn optional(mut self, name: &str, ty: Type) -> Signature {
        self.parameters.push((name.into(), ty));
        self
    }

    /// Takes the remaining arguments, if any.
    pub fn repeated(self, name: &str, ty: Type) -> Signature {
        Signature { repeats: true, ..self }.optional(name, ty)
    }

    /// Takes the remaining arguments, at least one.
    pub fn required_repeated(self, name: &str, ty: Type) -> Signature {
        Signature { repeats: true, ..self }.required(name, ty)
    }

    pub fn block(self, callable: Type) -> Signature {
        Signature { block: Some(callable), ..self }
    }

    pub fn optional_block(self, callable: Type) -> Signature {
        self.block(Type::optional(callable))
    }

    pub fn without_block(self) -> Signature {
        Signature { block: None, ..self }
    }

    /// How many arguments it takes.
    pub fn count(&self) -> Size {
        Size { min: Some(self.required as i64), max: (!self.repeats).then_some(self.parameters.len() as i64) }
    }

    /// `block` is the type of the call's lambda, from [`Type::callable`].
    pub fn accepts(&self, args: &[Value], block: Option<&Type>) -> bool {
        self.accepts_arguments(args) && self.accepts_block(block)
    }

    pub fn accepts_arguments(&self, args: &[Value]) -> bool {
        self.count().admits(args.len())
            && positions(&self.parameters).zip(args).all(|((_, ty), arg)| ty.is_instance(arg))
    }

    pub fn accepts_block(&self, block: Option<&Type>) -> bool {
        match (&self.block, block) {
            (Some(expected), Some(given)) => expected.is_assignable_from(given),
            (Some(expected), None) => expected.accepts_undef(),
            (None, given) => given.is_none(),
        }
    }

    /// Puppet's message for a call of `function` that none of the signatures accepts. A block's name is
    /// `lambda`.
    pub fn describe_call<'a>(
        function: &str,
        signatures: impl IntoIterator<Item = &'a Signature>,
        args: &[Value],
        block: Option<&Type>,
    ) -> String {
        let signatures = Vec::from_iter(signatures);
        let mut faults: Vec<_> = signatures.iter().map(|signature| signature.argument_faults(args)).collect();
        if faults.iter().any(Vec::is_empty) {
            let of_blocks: Vec<_> = signatures.iter().map(|signature| signature.block_faults(block)).collect();
            let no_block_fits = of_blocks.iter().all(|found| !found.is_empty());
            for (found, of_block) in faults.iter_mut().zip(of_blocks) {
                if no_block_fits || found.is_empty() {
                    *found = of_block;
                }
            }
        }

        let label = if function == "lambda" { "block".into() } else { format!("'{function}'") };
        if let [only] = &mismatch::merge(faults.clone(), 0)[..] {
            return format!("{label} {only}");
        }
        let rejections = |found: &[Mismatch], indent: &str| -> String {
            found.iter().map(|fault| format!("\n{indent}rejected: {}", fault.clone().without_step(0))).collect()
        };
        if let ([signature], [found]) = (&signatures[..], &faults[..]) {
            return format!("{label} expects ({signature}){}", rejections(found, "  "));
        }
        let mut message =
            format!("The function {label} was called with arguments it does not accept. It expects one of:");
        for (signature, found) in signatures.iter().zip(&faults) {
            message += &format!("\n  ({signature}){}", rejections(found, "    "));
        }
        message
    }

    /// The arguments as a `Tuple`.
    pub(super) fn to_tuple(&self) -> Type {
        Kind::Tuple(self.parameters.iter().map(|(_, ty)| ty.clone()).collect(), Some(self.count())).into()
    }

    /// Whether `rest` fits after some first argument.
    pub(super) fn accepts_after_first(&self, rest: &[Value]) -> bool {
        self.count().admits(rest.len() + 1)
            && positions(&self.parameters).skip(1).zip(rest).all(|((_, ty), arg)| ty.is_instance(arg))
    }

    pub(super) fn first_type(&self) -> Option<&Type> {
        self.parameters.first().map(|(_, ty)| ty)
    }

    fn argument_faults(&self, args: &[Value]) -> Vec<Mismatch> {
        if !self.count().admits(args.len()) {
            let problem = Problem::Count { expected: self.count(), actual: Size::of(args.len()) };
            return vec![Mismatch::new(&[Step::Alternative(0)], problem)];
        }
        let Some(((name, ty), arg)) = positions(&self.parameters).zip(args).find(|((_, ty), arg)| !ty.is_instance(arg))
        else {
            return Vec::new();
        };
        mismatch::describe(ty, &Type::of(arg), &[Step::Alternative(0), Step::Parameter(name.clone())])
    }

    fn block_faults(&self, block: Option<&Type>) -> Vec<Mismatch> {
        let fault = |problem| vec![Mismatch::new(&[Step::Alternative(0)], problem)];
        match (&self.block, block) {
            _ if self.accepts_block(block) => Vec::new(),
            (Some(expected), Some(given)) => mismatch::describe(expected, given, &[Step::Alternative(0), Step::Block]),
            (None, _) => fault(Problem::UnexpectedBlock),
            (_, None) => fault(Problem::MissingBlock),
        }
    }
}

/// The parameters, as in `String name, Integer count?, Any rest*`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let optional = |ty: &Type, name: &str| match ty.kind() {
            Kind::Optional(Some(inner)) => format!("{inner} {name}?"),
            _ => format!("{ty} {name}?"),
        };
        let parameters = self.parameters.iter().enumerate().map(|(index, (name, ty))| {
            match (self.repeats && index + 1 == self.parameters.len(), index < self.required) {
                (true, true) => format!("{ty} {name}+"),
                (true, false) => format!("{ty} {name}*"),
                (false, true) => format!("{ty} {name}"),
                (false, false) => optional(ty, name),
            }
        });
        let block =
            self.block.iter().map(|ty| if ty.accepts_undef() { optional(ty, "block") } else { format!("{ty} block") });
        f.write_str(&parameters.chain(block).collect::<Vec<_>>().join(", "))
    }
}
