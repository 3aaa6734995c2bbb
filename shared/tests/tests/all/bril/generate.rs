//! Seeded random programs that end, with loops, calls, memory, and every way to fail.

use fastrand::Rng;

/// Where ranges, folds and checks have their edges.
const NUMBERS: [i64; 16] =
    [0, 0, 1, 1, 1, -1, 2, 3, 4, 7, -5, 100, 0xd800, i64::MAX, i64::MAX - 1, i64::MIN];

#[derive(Clone, Copy, PartialEq)]
enum Risk {
    Undefined,
    Division,
    Character,
    Bounds,
    Uninitialized,
    Freed,
    Leak,
    NoResult,
}

use Risk::*;

const RISKS: [Risk; 8] =
    [Undefined, Division, Character, Bounds, Uninitialized, Freed, Leak, NoResult];

/// `@main` takes two integers. Any function may call any other, while `depth` lasts.
pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (risk, functions) =
        (RISKS.get(seed as usize % (RISKS.len() + 4)).copied(), random.usize(..4));
    let mut writer = Writer { random, risk, functions, function: 0, labels: 0 };
    let mut text = format!(
        "@main(a: int, b: int) {{ depth: int = const 2; four: int = const 4; p: ptr<int> = alloc four;
           {} {} print a b c s x; {} }}\n",
        writer.fill(),
        writer.body(),
        if writer.blunders(Leak) { "" } else { "free p;" },
    );
    for function in 1..=functions {
        writer.function = function;
        let (body, result) = (writer.body(), writer.int());
        let end = if writer.blunders(NoResult) { String::new() } else { format!("ret {result};") };
        text += &format!(
            "@f{function}(a: int, b: int, p: ptr<int>, depth: int): int {{ {body} {end} }}\n"
        );
    }
    text
}

struct Writer {
    random: Rng,
    /// The way in which the program may fail. With one for each, an early failure hides no other.
    risk: Option<Risk>,
    functions: usize,
    function: usize,
    labels: usize,
}

impl Writer {
    fn blunders(&mut self, risk: Risk) -> bool {
        self.risk == Some(risk) && self.random.u8(..4) > 0
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    /// `u` has a value only where something has assigned it.
    fn int(&mut self) -> &'static str {
        if self.blunders(Undefined) && self.random.u8(..8) == 0 {
            "u"
        } else {
            self.pick(&["a", "b", "c", "k"])
        }
    }

    fn fill(&mut self) -> String {
        let store =
            |offset| format!("k: int = const {offset}; q: ptr<int> = ptradd p k; store q a;");
        (0..if self.blunders(Uninitialized) { 0 } else { 4 }).map(store).collect()
    }

    fn body(&mut self) -> String {
        let [c, k] = [(); 2].map(|()| self.pick(&NUMBERS));
        format!(
            "c: int = const {c}; k: int = const {k}; zero: int = const 0; one: int = const 1;
             s: bool = lt a b; t: bool = const true; x: float = const 0.5; y: float = const -0.0;
             q: ptr<int> = id p; br t .start .never; .never: u: int = id a; .start:\n{}",
            self.block(3)
        )
    }

    fn block(&mut self, depth: usize) -> String {
        (0..self.random.usize(1 + 2 * depth..=2 + 3 * depth))
            .map(|_| self.statement(depth) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let (to, x, y) = (self.pick(&["a", "b", "c", "c", "u"]), self.int(), self.int());
        let (number, flag) = (self.pick(&NUMBERS), self.pick(&["s", "t"]));
        self.labels += 1;
        let label = format!("l{}", self.labels);
        match self.random.u8(..if depth == 0 { 16 } else { 22 }) {
            0 => format!("{}: int = const {number};", self.pick(&["k", to])),
            1 | 2 => format!("{to}: int = {} {x} {y};", self.pick(&["add", "sub", "mul"])),
            3 => format!("k: int = const {number}; {to}: int = {} {x} k;", self.pick(&["add", "sub", "mul"])),
            4 => format!("c: int = add {x} {y}; {to}: int = sub c {y};"),
            5 => "c: int = id a; a: int = id b; b: int = id c;".to_owned(),
            6 => self.condition(flag),
            7 | 8 => format!("print {x} {flag};"),
            9 if self.blunders(Division) => format!("{to}: int = div {x} {y};"),
            9 => format!("t: bool = lt zero {y}; br t .{label} .{label}.end; .{label}: {to}: int = div {x} {y}; .{label}.end:"),
            10 if self.blunders(Character) => format!("h: char = int2char {x}; g: char = const 'a'; s: bool = cle h g;"),
            10 => format!(
                "k: int = const {}; s: bool = le zero {x}; t: bool = le {x} k; t: bool = and s t; br t .{label} .{label}.end;
                 .{label}: h: char = int2char {x}; {to}: int = char2int h; .{label}.end:",
                if self.blunders(Character) { 0xd800 } else { 0xd7ff },
            ),
            11 => format!("k: int = const {}; q: ptr<int> = ptradd p k;", if self.blunders(Bounds) { 4 } else { self.random.u8(..4) }),
            12 if self.blunders(Freed) => "free q;".to_owned(),
            12 => format!("store {} {x};", self.pick(&["p", "q"])),
            13 => format!("{to}: int = load {};", self.pick(&["p", "q"])),
            14 => {
                let (arithmetic, test) = (self.pick(&["fadd", "fsub", "fmul", "fdiv"]), self.pick(&["feq", "flt", "fge"]));
                format!("{}: float = {arithmetic} x y; {flag}: bool = {test} x y;", self.pick(&["x", "y"]))
            }
            15 if self.functions == 0 => "nop;".to_owned(),
            15 => format!(
                "t: bool = gt depth zero; br t .{label} .{label}.end;
                 .{label}: less: int = sub depth one; {to}: int = call @f{} {x} {y} p less; .{label}.end:",
                self.random.usize(1..=self.functions)
            ),
            16..=18 => format!(
                "{} br {flag} .{label} .{label}.else; .{label}: {} jmp .{label}.end; .{label}.else: {} .{label}.end:",
                self.condition(flag),
                self.block(depth - 1),
                if self.random.bool() { self.block(depth - 1) } else { String::new() },
            ),
            19 if self.function > 0 => format!("br {flag} .{label} .{label}.end; .{label}: ret {x}; .{label}.end:"),
            _ => self.counted_loop(&label, depth),
        }
    }

    fn condition(&mut self, flag: &str) -> String {
        let (x, y, number) = (self.int(), self.int(), self.pick(&NUMBERS));
        let test = self.pick(&["eq", "lt", "gt", "le", "ge"]);
        match self.random.u8(..6) {
            0 => format!("{flag}: bool = {} s t;", self.pick(&["and", "or"])),
            1 => format!("{flag}: bool = {test} {x} {y}; {flag}: bool = not {flag};"),
            2 => format!("{flag}: bool = {test} {x} {y};"),
            3 => format!("{flag}: bool = const {};", self.random.bool()),
            _ => format!("k: int = const {number}; {flag}: bool = {test} {x} k;"),
        }
    }

    /// It has its test at the top, at the bottom or in both places, and may have a second way in or out.
    fn counted_loop(&mut self, label: &str, depth: usize) -> String {
        let start = self.pick(&[0, 1, -2, i64::MAX - 3]);
        let end = start + self.random.i64(0..4);
        let [top, body, done] = ["top", "body", "done"].map(|it| format!(".{label}.{it}"));
        let entry = self.pick(&[0, 0, 1, 2]);
        let entry = [format!("jmp {top};"), format!("jmp {body};"), format!("br s {top} {body};")]
            [entry]
            .clone();
        let again = if self.random.u8(..4) == 0 {
            format!("br t {top} {done};")
        } else {
            format!("jmp {top};")
        };
        format!(
            "i{label}: int = const {start}; {entry}
             {top}: end: int = const {end}; more: bool = lt i{label} end; br more {body} {done};
             {body}: c: int = id i{label}; {} i{label}: int = add i{label} one; {again} {done}:",
            self.block(depth - 1)
        )
    }
}
