//! The words that stand for a node in a catalog.

use bunraku_diff::Texts;

pub(super) const PLACEHOLDERS: [&str; 3] = ["<node>", "<hostname>", "<address>"];

pub(crate) struct Identity {
    pub host: String,
    /// Its name, short name and addresses, each with its placeholder.
    pub words: Vec<(String, &'static str)>,
}

impl Identity {
    pub fn new(host: &str, addresses: &[String]) -> Self {
        let [name, short_name, address] = PLACEHOLDERS;
        let mut words = vec![(host.to_owned(), name)];
        words.extend(host.split_once('.').map(|(hostname, _)| (hostname.to_owned(), short_name)));
        words.extend(addresses.iter().map(|own| (own.clone(), address)));
        words.retain(|(word, _)| !word.is_empty());
        Identity { host: host.to_owned(), words }
    }

    pub fn placeholder(&self, word: &str) -> Option<&'static str> {
        self.words.iter().find(|(own, _)| own == word).map(|(_, placeholder)| *placeholder)
    }

    pub fn generalise(&self, texts: &mut impl Texts) {
        texts.each_text(&mut |text| {
            for (word, placeholder) in &self.words {
                if text.contains(word.as_str()) {
                    *text = replace_word(text, word, placeholder);
                }
            }
        });
    }
}

fn replace_word(text: &str, word: &str, placeholder: &str) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut done = 0;
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            replaced.extend([&text[done..start], placeholder]);
            done = end;
        }
    }
    replaced + &text[done..]
}
