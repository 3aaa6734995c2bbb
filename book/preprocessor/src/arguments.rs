//! A directive's arguments: words, then `key=value` options, then perhaps `: a command`.

use std::collections::VecDeque;

use crate::problem::Outcome;

/// The arguments that nobody has taken yet. Any that are left at the end are a mistake.
#[derive(Default)]
pub struct Arguments {
    words: VecDeque<String>,
    options: Vec<(String, String)>,
    command: Option<String>,
}

impl Arguments {
    /// Splits a directive's body. A value with spaces goes in double or single quotes.
    pub fn parse(body: &str) -> Outcome<Self> {
        let mut arguments = Self::default();
        let mut rest = body.trim_start();
        while !rest.is_empty() {
            if let Some(command) = rest.strip_prefix(':') {
                arguments.command = Some(command.trim().to_owned());
                break;
            }
            let (word, after) = bare(rest);
            rest = match word.split_once('=') {
                Some((key, _)) => {
                    let (value, after) = value(&rest[key.len() + 1..])?;
                    if value.is_empty() {
                        return Err(format!("`{key}=` needs a value"));
                    }
                    arguments.options.push((key.to_owned(), value.to_owned()));
                    after
                }
                None => {
                    arguments.words.push_back(word.to_owned());
                    after
                }
            }
            .trim_start();
        }
        Ok(arguments)
    }

    /// Takes the next word, which the directive cannot do without.
    pub fn word(&mut self, what: &str) -> Outcome<String> {
        self.words.pop_front().ok_or(format!("expected {what}"))
    }

    /// Takes an option that makes sense only once.
    pub fn option(&mut self, key: &str) -> Option<String> {
        let index = self.options.iter().position(|(k, _)| k == key)?;
        Some(self.options.remove(index).1)
    }

    /// Takes an option whose value is a number.
    pub fn number(&mut self, key: &str) -> Outcome<Option<usize>> {
        let parse =
            |text: String| text.parse().map_err(|_| format!("`{key}={text}` needs a number"));
        self.option(key).map(parse).transpose()
    }

    /// Takes, in order, the options with the keys that `wanted` accepts.
    pub fn options(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        self.options.extract_if(.., |(key, _)| wanted(key)).collect()
    }

    /// Takes the text after the colon.
    pub fn command(&mut self) -> Outcome<String> {
        let command = self.command.take().filter(|command| !command.is_empty());
        command.ok_or("expected a colon, a space and a command".into())
    }

    /// Fails if anything is left.
    pub fn finish(self) -> Outcome<()> {
        if let Some(word) = self.words.front().or(self.command.as_ref()) {
            return Err(format!("unexpected `{word}`"));
        }
        match self.options.first() {
            Some((key, _)) => Err(format!("unknown or repeated option `{key}`")),
            None => Ok(()),
        }
    }
}

/// Splits off a value, quoted or not.
fn value(text: &str) -> Outcome<(&str, &str)> {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let parts = text[1..].split_once(quote);
            parts.ok_or(format!("the quote in `{text}` is not closed"))
        }
        _ => Ok(bare(text)),
    }
}

/// Splits off a word. A colon at its end introduces the command, and is not part of it.
fn bare(text: &str) -> (&str, &str) {
    let word = text.split(char::is_whitespace).next().unwrap_or(text);
    text.split_at(word.strip_suffix(':').unwrap_or(word).len())
}
