//! Walks the strings of the model, for masking and grouping.

use crate::{Cause, Change, Detail, Edit, Effect, Entry, Hunk, Line, Note, Parameter};

/// Gives access to every string that came from a catalog, so that none escapes masking.
pub trait Texts {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String));
}

impl Texts for String {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(self);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|item| item.each_text(visit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|item| item.each_text(visit));
    }
}

impl Texts for Detail {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Detail::Value { old, new } => [old, new].into_iter().for_each(|side| side.each_text(visit)),
            Detail::Text { hunks } => hunks.each_text(visit),
        }
    }
}

/// Implements `Texts` over the fields before the `;`. The others must be named too, so a new one is not forgotten.
#[macro_export]
macro_rules! texts {
    ($($name:ident { $($text:ident),* ; $($other:ident),* })*) => {$(
        impl $crate::Texts for $name {
            fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
                let $name { $($text,)* $($other: _,)* } = self;
                $($crate::Texts::each_text($text, visit);)*
            }
        }
    )*};
}

texts! {
    Entry { resource, parameters, content; presence, core }
    Parameter { name, old, new, edits; }
    Edit { path, detail; }
    Hunk { lines; header }
    Line { text; sign }
    Change { resource, was, within, edits, causes; action, reach }
    Cause { file, key; kind, line }
    Effect { resource, chain, within, remark; kind }
    Note { text; kind }
}
