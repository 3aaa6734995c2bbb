//! From text to tokens, and back.

use std::path::{Path, PathBuf};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind};
use mountain_goat_bridge::{Error, Result, bail};
use serde_json::{Value, json};
use tokenizers::{DecodeOptions, DecodeStream, EncodeOptions, Tokenizer};

use crate::files;

/// A checkpoint's tokenizer, and its way to write down a chat.
pub struct Vocabulary {
    folder: PathBuf,
    tokenizer: Tokenizer,
}

/// Turns tokens into text as they come. A token may end in the middle of a character.
pub struct Speller<'v> {
    vocabulary: &'v Vocabulary,
    stream: DecodeStream,
    /// The tokens that have given no text yet.
    waiting: Vec<u32>,
}

impl Vocabulary {
    /// Reads a folder's `tokenizer.json`.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("tokenizer.json");
        let tokenizer = tokenizers::from_str(&files::text(&path)?)
            .map_err(|cause| files::about(&path, cause))?;
        Ok(Self { folder: folder.to_owned(), tokenizer })
    }

    /// The tokens of a text, after any that the model expects first.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        self.encode_with(text, EncodeOptions::default())
    }

    /// The tokens of a chat in which a user has said this, and the model is about to answer.
    pub fn encode_chat(&self, message: &str) -> Result<Vec<u32>> {
        let mut variables = files::optional_json(&self.folder.join("tokenizer_config.json"))?;
        let (path, template) = self.template(&variables)?;
        let mut special = json!({ "messages": [{ "role": "user", "content": message }], "add_generation_prompt": true });
        for (name, token) in variables.as_object_mut().into_iter().flatten() {
            if name.ends_with("_token") && !token.is_null() {
                special[name] = token.get("content").unwrap_or(token).clone();
            }
        }
        let chat = render(&template, &special).map_err(|cause| {
            files::about(&path, format!("the chat template has failed: {cause}"))
        })?;
        // The template has written any special tokens itself.
        self.encode_with(&chat, EncodeOptions::no_specials())
    }

    /// It is in a file of its own, or is a setting, or is one of several in that setting.
    fn template(&self, settings: &Value) -> Result<(PathBuf, String)> {
        let path = self.folder.join("chat_template.jinja");
        if path.exists() {
            return files::text(&path).map(|text| (path, text));
        }
        let setting = &settings["chat_template"];
        let default = setting.as_array().into_iter().flatten().find(|it| it["name"] == "default");
        match default.map_or(setting, |it| &it["template"]).as_str() {
            Some(text) => Ok((self.folder.join("tokenizer_config.json"), text.to_owned())),
            None => bail!(
                "{} has no chat template, so the model can only go on with a text; leave out --chat",
                self.folder.display()
            ),
        }
    }

    fn encode_with(&self, text: &str, options: EncodeOptions) -> Result<Vec<u32>> {
        let encodings =
            self.tokenizer.encode(text, &options.without_padding().without_truncation()).wait();
        let encodings = encodings.map_err(|cause| self.error(cause))?;
        Ok(encodings.iter().flat_map(|it| it.ids()).copied().collect())
    }

    /// For what comes after a prompt. That decides, for one, whether a first space is written.
    pub fn speller(&self, prompt: &[u32]) -> Speller<'_> {
        let stream = self.tokenizer.decode_stream(prompt.to_vec(), DecodeOptions::default());
        Speller { vocabulary: self, stream, waiting: Vec::new() }
    }

    fn error(&self, cause: tokenizers::Error) -> Error {
        files::about(&self.folder.join("tokenizer.json"), cause)
    }
}

impl Speller<'_> {
    /// The characters that this token completes.
    pub fn spell(&mut self, token: u32) -> Result<String> {
        self.waiting.push(token);
        // A stray byte can spoil a character that has been written. The text then goes on from that byte.
        let text = self.stream.step(&[token]).or_else(|_| {
            self.stream = self.vocabulary.speller(&[]).stream;
            self.stream.step(&self.waiting)
        });
        let text = text.map_err(|cause| self.vocabulary.error(cause))?;
        Ok(text.inspect(|_| self.waiting.clear()).unwrap_or_default())
    }

    /// What is left at the end, with U+FFFD for a character that was never finished.
    pub fn finish(self) -> Result<String> {
        let rest = self.vocabulary.tokenizer.decode(&self.waiting, &DecodeOptions::default());
        rest.map_err(|cause| self.vocabulary.error(cause))
    }
}

/// Templates are written for Python's Jinja, as transformers sets it up.
fn render(template: &str, variables: &Value) -> Result<String, minijinja::Error> {
    let mut jinja = Environment::new();
    jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_function("raise_exception", |why: String| {
        Err::<(), _>(minijinja::Error::new(ErrorKind::InvalidOperation, why))
    });
    jinja.render_str(template, Serde(variables))
}
