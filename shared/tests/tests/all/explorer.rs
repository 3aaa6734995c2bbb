//! The page that `--emit html` writes, in a browser.

use mountain_goat_browser::Browser;

use crate::support::{Shell, assert_contains, assert_lacks};

#[test]
fn pointing_at_the_add_lights_what_it_became() {
    let Some(browser) = Browser::launch() else { return };
    for (chapter, loops) in [("ch04", "affine"), ("ch05", "bufferized")] {
        let page = Shell::new().stdout(&format!("{chapter} example.mlir --emit html"));
        browser.open(&page, &format!("stages=source,{loops},llvm,llvm-ir"));
        let lit = |stage: &str| browser.texts(&format!("[data-stage={stage}] .lit")).join("\n");

        browser.point_at(&browser.find("[data-stage=source] .op .hljs-keyword", "mg.add"));
        for (stage, add) in
            [(loops, "arith.addf"), ("llvm", "llvm.fadd"), ("llvm-ir", "fadd double")]
        {
            assert_contains(&lit(stage), add);
            assert_lacks(&lit(stage), "printMemref");
        }

        browser.point_at(&browser.find("[data-stage=source] .op .hljs-keyword", "mg.print"));
        assert_contains(&lit("llvm"), "llvm.call @printMemrefF64");
        assert_lacks(&lit("llvm"), "llvm.fadd");
    }
}
