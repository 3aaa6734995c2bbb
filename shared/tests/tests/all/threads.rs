//! Threads, in processes that are not as OpenMP's library would have them.

use indoc::indoc;

use crate::support::{Shell, skip};

/// Sums a product of ones. It is large enough to share among threads.
const PROGRAM: &str = indoc! {r#"
    !a = tensor<256x1024xf64>
    !b = tensor<1024x256xf64>
    func.func @main(%one: tensor<1x1xf64>) -> tensor<256x256xf64> {
      %a = mg.broadcast %one : tensor<1x1xf64> -> !a
      %b = mg.broadcast %one : tensor<1x1xf64> -> !b
      %c = mg.matmul %a, %b : !a, !b -> tensor<256x256xf64>
      return %c : tensor<256x256xf64>
    }"#};

/// Every element of the product must be 1024.
#[track_caller]
fn check(shell: &Shell, command: &str) {
    shell.write("f.mlir", PROGRAM).stdout(command);
    let bytes = std::fs::read(shell.path("output_0.bin")).unwrap();
    let elements = bytes.as_chunks().0.iter().map(|&it| f64::from_ne_bytes(it));
    assert_eq!(elements.filter(|&it| it == 1024.0).count(), 256 * 256, "`{command}`");
}

const RUN: &str = "ch08 f.mlir --input 1 --output . --output-format bin";

#[test]
fn gccs_openmp_in_the_same_process_changes_nothing() {
    let shell = Shell::new();
    let gomp = shell.stdout("cc -print-file-name=libgomp.so.1");
    if !gomp.starts_with('/') {
        return skip("cc has no libgomp");
    }
    let preload = format!("LD_PRELOAD={}", gomp.trim());
    check(&shell, &format!("{preload} {RUN} --threads 2"));

    // Here GCC's library comes first in the link.
    let caller = indoc! {r#"
        #include "f.h"
        #include <stdio.h>
        int main(void) {
          double one = 1;
          memref_2d_f64 x = {&one, &one, 0, {1, 1}, {1, 1}}, y;
          _mlir_ciface_main(&y, &x);
          return !fwrite(y.aligned, 8, 256 * 256, stdout);
        }"#};
    shell.write("caller.c", caller).stdout(
        "ch08 f.mlir --threads 2 --emit shared -o f.so && ch08 f.mlir --threads 2 --emit object -o f.o",
    );
    let openmp = "-Wl,--no-as-needed -lgomp .llvm/lib/libomp.so -Wl,-rpath,.llvm/lib";
    check(&shell, &format!("cc caller.c f.o {openmp} -lm && {preload} ./a.out >output_0.bin"));
}

#[test]
fn more_threads_than_there_is_room_for_are_not_started() {
    for limit in ["ulimit -d 1500000", "ulimit -v 3000000", "export OMP_STACKSIZE=1G"] {
        check(&Shell::new(), &format!("{limit}; {RUN} --threads 512"));
    }
}
