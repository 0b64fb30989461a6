//! The report, tested through what a user reads. This covers `bunraku-diff` too.

mod browser;
mod causes;
mod chromium;
mod corpora;
mod effects;
mod fleet;
mod folder;
mod ignoring;
mod masking;
mod outputs;
mod properties;
mod support;
mod values;
mod verdicts;
