//! What a compiler decides is in the IR: a stage's text is all that the next stage needs.

use mountain_goat_bridge::{StageKind, parse, print, run_passes};
use snapshots::chapter;

use super::locations::COMMANDS;
use crate::support::Shell;

/// The lines without their texts, which may hold a location.
fn outline(ir: &str) -> Vec<&str> {
    let lines = ir.lines().take_while(|line| !line.starts_with("{-#"));
    lines.filter_map(|line| line.split('"').next()).filter(|line| !line.is_empty()).collect()
}

#[test]
fn each_stage_parses_again_and_its_text_alone_leads_to_the_next() {
    for &(name, words) in COMMANDS.iter().filter(|(_, words)| !words.contains("-O2")) {
        let command = format!("{name} {} --emit all", words.replace("../../", ""));
        let (chapter, all) = (chapter(name), Shell::new().stdout(&command));
        let texts = Vec::from_iter(all.split("// ----- ").skip(1));
        let texts = Vec::from_iter(texts.iter().map(|it| it.split_once('\n').unwrap().1));
        assert_eq!(texts.len(), chapter.pipeline().len(), "{command}");
        for (stages, texts) in chapter.pipeline().windows(2).zip(texts.windows(2)) {
            if stages[0].kind() == StageKind::Source || stages[1].kind() != StageKind::Passes {
                continue;
            }
            let context = chapter.context();
            let mut module = parse(&context, "stage.mlir", texts[0]).unwrap();
            run_passes(&mut module, stages[1].passes).unwrap();
            let again = print(&module);
            assert_eq!(outline(&again), outline(texts[1]), "`{command}` at `{}`", stages[1].name);
        }
    }
}
