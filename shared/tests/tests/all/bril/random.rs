//! Seeded random programs: damaged ones for the parser, and tangled ones for SSA construction.
//!
//! `BRIL_ROUNDS` multiplies the number of both.

use std::fmt::Write;
use std::ops::Range;

use ch11::syntax::Program;
use fastrand::Rng;
use mountain_goat_driver::Compilation;

use super::shell_with;
use crate::support::assert_contains;

const SEED_PROGRAM: &str = "# A bit of everything.
    @f(p: ptr<float>, c: char): float { x: float = load p; ret x; }
    @main(n: int) { one: int = const 1; x: float = const -1.5e3; c: char = const '\\n';
      p: ptr<float> = alloc n; store p x; u: int = undef; set i u;
      .a: i: int = get; n = sub n one; set i n; more: bool = gt n one; br more .a .b;
      .b: y: float = call @f p c; z = id y; print z i more; free p; nop; }";

const PIECES: &[&str] = &[
    "{",
    "}",
    ";",
    ":",
    "=",
    "<",
    ">",
    "'",
    "#",
    "\n",
    "é",
    "@f",
    "@main",
    ".a",
    ".b",
    ".b:",
    "int",
    "bool",
    "ptr<int>",
    "const",
    "id",
    "get",
    "set",
    "ret",
    "jmp",
    "call",
    "undef",
    "n",
    "p",
    "x",
    "i",
    "true",
    "1e",
    "-",
    "99999999999999999999",
];

pub fn rounds(usual: u64) -> Range<u64> {
    0..usual * std::env::var("BRIL_ROUNDS").map_or(1, |it| it.parse().unwrap())
}

/// Whatever is accepted must also lower, and come back from JSON as it went.
#[test]
fn damaged_text_is_accepted_or_refused_with_a_place() {
    let (chapter, mut accepted) = (ch11::chapter(), 0);
    let context = chapter.context();
    for seed in rounds(5_000) {
        let text = damaged(&mut Rng::with_seed(seed));
        match Program::parse("p.bril", &text).and_then(|it| ch11::import(&context, &it)) {
            Err(error) => {
                assert!(error.place.is_some_and(|it| it.line > 0), "{}\n{text}", error.message)
            }
            Ok(module) => {
                let json = ch11::export(&module).unwrap().to_json();
                Program::parse("p.json", &json)
                    .and_then(|it| ch11::import(&context, &it))
                    .expect(&text);
                let lowered =
                    Compilation::new(module, chapter.pipeline()).and_then(|mut it| it.finish());
                assert!(
                    lowered.as_ref().err().is_none_or(|it| it.message.contains("@main")),
                    "{lowered:?}\n{text}"
                );
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "only {accepted} programs got past the parser");
}

fn damaged(random: &mut Rng) -> String {
    let mut words: Vec<_> = SEED_PROGRAM.split_inclusive([' ', ';']).map(str::to_owned).collect();
    for _ in 0..random.usize(1..4) {
        let (here, there) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.u8(..5) {
            0 => words.swap(here, there),
            1 => words[here].clear(),
            2 => _ = words[here].pop(),
            3 => words[here] = format!("{} ", random.choice(PIECES).unwrap()),
            _ => words[here].insert_str(0, random.choice(PIECES).unwrap()),
        }
    }
    words.concat()
}

#[test]
fn tangled_programs_run_as_a_plain_interpreter_runs_them() {
    let mut statuses = [0; 3];
    for seed in rounds(60) {
        let text = tangled(&mut Rng::with_seed(seed), 2..14);
        let (printed, status) = interpret(&Program::parse("p.bril", &text).unwrap());
        let shell = shell_with(&text);
        let outcome = shell.run("ch11 p.bril -O1");
        assert_eq!(
            (&outcome.stdout, outcome.status),
            (&printed, status),
            "{text}\n{}",
            outcome.stderr
        );
        if status == 0 {
            assert_eq!(shell.stdout("ch11 p.bril --emit json | ch11 - -O0"), printed, "{text}");
        }
        statuses[status as usize] += 1;
    }
    assert!(statuses[0] > 5 && statuses[2] > 5, "{statuses:?}");
}

/// The runtime splits such a function into parts, each of which has many entries.
#[test]
fn so_do_those_with_over_a_thousand_blocks() {
    for seed in rounds(3) {
        let text = tangled(&mut Rng::with_seed(seed), 600..700).replacen(
            "a: int",
            "d: int = const 7; a: int",
            1,
        );
        let (printed, status) = interpret(&Program::parse("p.bril", &text).unwrap());
        let outcome = shell_with(&text).run("ch11 p.bril -O1");
        assert_eq!(
            (outcome.stdout, outcome.status),
            (printed, status),
            "{text}\n{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_long_function_with_a_loop_and_a_result_is_split_too() {
    let step = |i| {
        format!(
            "k: int = const {i}; c: bool = lt k x; br c .a{i} .b{i}; .a{i}: s: int = add s k; .b{i}:\n"
        )
    };
    let text = format!(
        "@f(x: int): int {{ s: int = const 0; one: int = const 1;
         .top: {} x: int = sub x one; more: bool = lt one x; br more .top .end; .end: ret s; }}
         @main(x: int) {{ s: int = call @f x; print s; }}",
        String::from_iter((0..700).map(step))
    );
    let expected: u64 = (2..=800_u64).flat_map(|x| 0..x.min(700)).sum();
    let shell = shell_with(&text);
    assert_eq!(shell.stdout("ch11 p.bril 800"), format!("{expected}\n"));
    assert_contains(&shell.stdout("ch11 p.bril --emit exe -o p && nm p"), "mg.part");
}

/// Blocks that branch anywhere, until some fuel runs out. `d` may be read before it is assigned.
pub fn tangled(random: &mut Rng, blocks: Range<usize>) -> String {
    let mut text = "@main { fuel: int = const 40; one: int = const 1; \
                    a: int = const 2; b: int = const 3; c: int = const 5;\n"
        .to_owned();
    let count = random.usize(blocks);
    for block in 0..count {
        _ = write!(
            text,
            ".b{block}: fuel: int = sub fuel one; on: bool = lt one fuel; br on .c{block} .end; .c{block}: "
        );
        for _ in 0..random.usize(..3) {
            let [x, y] =
                [(); 2].map(|()| random.choice("aaabbbcccd".chars().collect::<Vec<_>>()).unwrap());
            let (dest, op) =
                (random.char('a'..='d'), random.choice(["add", "sub", "mul"]).unwrap());
            _ = write!(text, "{dest}: int = {op} {x} {y}; print {dest}; ");
        }
        let [yes, no] = [(); 2].map(|()| random.usize(..count));
        _ = match random.u8(..4) {
            0 => writeln!(text),
            1 => writeln!(text, "jmp .b{yes};"),
            _ => writeln!(text, "less: bool = lt a b; br less .b{yes} .b{no};"),
        };
    }
    text + ".end: print a b c; d: int = const 0; }"
}

/// What a program without arguments prints, and its exit status.
fn interpret(program: &Program) -> (String, i32) {
    let run = super::interpreter::run(program, &[]);
    (run.printed, if run.failure.is_some() { 2 } else { 0 })
}
