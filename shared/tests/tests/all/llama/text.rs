//! From a prompt to tokens, from scores to a token, and from tokens to text.

use std::fs;

use ch15::{Checkpoint, Model, Sampler, Vocabulary, most_likely};
use mountain_goat_runtime::Target;
use mountain_goat_tensor::npy;

use super::{TINY, make};
use crate::support::{Shell, assert_contains, root};

#[test]
fn the_command_writes_the_likeliest_tokens_until_one_ends_the_text() {
    let (shell, folder) = (Shell::new(), root().join(TINY));
    let model = Model::load(&Checkpoint::open(&folder).unwrap(), None, &Target::default()).unwrap();
    let (mut text, vocabulary) = (model.begin(20).unwrap(), Vocabulary::open(&folder).unwrap());
    let (mut fresh, mut tokens) = (vocabulary.encode("the kid").unwrap(), Vec::new());
    let mut speller = vocabulary.speller(&fresh);
    for _ in 0..6 {
        fresh = vec![most_likely(text.feed(&fresh).unwrap())];
        tokens.push(fresh[0]);
    }
    let end = tokens.iter().position(|&it| it == tokens[5]).unwrap();
    assert!(end > 0, "{tokens:?}");
    let expected: String = tokens[..end].iter().map(|&it| speller.spell(it).unwrap()).collect();

    shell.stdout(&format!("cp -rL {TINY} model"));
    shell.write(
        "model/generation_config.json",
        format!("\u{feff}{{\r\n\"eos_token_id\": [9999, {}]}}", tokens[5]),
    );
    assert_eq!(shell.stdout("ch15 model --prompt 'the kid' --output scores"), expected + "\n");
    let scores = npy::read(&fs::read(shell.path("scores/output_0.npy")).unwrap()).unwrap();
    let rows = scores.as_slice::<f32>().unwrap().chunks(model.config().vocabulary);
    assert_eq!(Vec::from_iter(rows.map(most_likely)), tokens[..=end]);
}

#[test]
fn a_full_context_ends_the_text_with_a_note() {
    let shell = Shell::new();
    shell.stdout(&format!(
        "cp -rL {TINY} model && sed -i 's/2048/4/; /eos_token_id/s/3/[]/' model/config.json"
    ));
    let outcome = shell.run("ch15 model --prompt 'the kid' --tokens 99 --bench");
    assert_eq!(outcome.status, 0);
    assert_contains(&outcome.stderr, "context of 4 tokens is full");
    assert_contains(&outcome.stderr, "generation  2 tokens");
}

#[test]
fn tokens_are_drawn_as_often_as_their_scores_say() {
    let scores = [0.1_f32, 0.5, 0.15, 0.25].map(f32::ln);
    let squares = [0.01, 0.25, 0.0225, 0.0625].map(|it| it / 0.345);
    for (temperature, top_p, expected) in [
        (1.0, 1.0, [0.1, 0.5, 0.15, 0.25]),
        (0.5, 1.0, squares),
        (1.0, 0.7, [0.0, 2.0 / 3.0, 0.0, 1.0 / 3.0]),
        (1.0, 1e-6, [0.0, 1.0, 0.0, 0.0]),
        (0.0, 1.0, [0.0, 1.0, 0.0, 0.0]),
        (1e-40, 1.0, [0.0, 1.0, 0.0, 0.0]),
    ] {
        let (mut sampler, mut shares) = (Sampler::new(temperature, top_p, 1), [0.0_f64; 4]);
        (0..20_000).for_each(|_| shares[sampler.draw(&scores) as usize] += 1.0 / 20_000.0);
        assert!(
            shares.iter().zip(expected).all(|(x, y)| (x - y).abs() < 0.01),
            "{temperature}, {top_p}: {shares:?}"
        );
    }
    let draws = |seed| {
        Vec::from_iter((0..30).scan(Sampler::new(1.0, 1.0, seed), |it, _| Some(it.draw(&scores))))
    };
    assert!(draws(1) == draws(1) && draws(1) != draws(2));
}

#[test]
fn text_comes_in_whole_characters() {
    let shell = Shell::new();
    let Some(folder) = make(&shell, "--bytes") else { return };
    let vocabulary = Vocabulary::open(&folder).unwrap();
    let (tokens, mut speller) = (
        vocabulary.encode("é 🐐!é").unwrap(),
        vocabulary.speller(&vocabulary.encode("a").unwrap()),
    );
    let pieces = Vec::from_iter(tokens[..9].iter().map(|&it| speller.spell(it).unwrap()));
    assert_eq!(pieces, ["", "é", " ", "", "", "", "🐐", "!", ""]);
    assert_eq!(speller.finish().unwrap(), "\u{fffd}");
}

#[test]
fn a_chat_follows_the_template_and_the_message_stays_text() {
    let shell = Shell::new();
    let Some(folder) = make(&shell, "--bytes") else { return };
    let vocabulary = Vocabulary::open(&folder).unwrap();
    let check = |message, chat| {
        assert_eq!(vocabulary.encode_chat(message).unwrap(), vocabulary.encode(chat).unwrap())
    };
    check("{{ 1 + 1 }} & <b>", "<user> {{ 1 + 1 }} & <b> <goat>");

    shell.write("model/tokenizer_config.json", r#"{"eos_token": {"content": "<end>"}, "chat_template": [{"name": "default", "template": "{{ eos_token }}"}]}"#);
    check("", "<end>");
    shell.write("model/chat_template.jinja", "  {% if add_generation_prompt %}\r\n{{ messages[0]['content'].strip() + eos_token }}{% endif %}");
    check(" hi ", "hi<end>");
    shell.write("model/chat_template.jinja", "{{ raise_exception('no goats') }}");
    shell.fails("ch15 model --chat --prompt hi", "no goats");
}

#[test]
fn a_stray_byte_does_not_end_the_text() {
    let shell = Shell::new();
    let tokenizer = r#"{"version": "1.0", "added_tokens": [], "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]},
        "model": {"type": "WordLevel", "unk_token": "b", "vocab": {"<0x61>": 0, "<0xFF>": 1, "b": 2}}}"#;
    let vocabulary = Vocabulary::open(&shell.write("tokenizer.json", tokenizer).path("")).unwrap();
    let mut speller = vocabulary.speller(&[2]);
    assert_eq!(
        [0, 1, 2, 2].map(|token| speller.spell(token).unwrap()),
        ["a", "", "\u{fffd}b", "b"]
    );
}
