//! The temporaries of a library's `_into` function.

use indoc::indoc;

use crate::support::{Shell, skip};

const PROGRAM: &str = indoc! {"
    !t = tensor<?x?xf32>
    func.func @f(%x: !t, %y: !t) -> !t {
      %p = mg.matmul %x, %x : !t, !t -> !t
      %q = mg.matmul %p, %x : !t, !t -> !t
      %r = mg.matmul %q, %y : !t, !t -> !t
      return %r : !t
    }
"};

/// Each thread has matrices of its own size, full of its own number. The linker's `--wrap` counts the
/// allocations of the object file.
const CALLER: &str = indoc! {r#"
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include "f.h"

    static _Thread_local int allocations;
    void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
    void *__wrap_malloc(size_t size) { allocations++; return __real_malloc(size); }
    void *__wrap_calloc(size_t count, size_t size) { allocations++; return __real_calloc(count, size); }
    void *__wrap_realloc(void *old, size_t size) { allocations++; return __real_realloc(old, size); }

    static int is_right(int64_t n, int64_t rows_of_y, float number) {
      float x[64 * 64], r[64 * 64];
      for (int i = 0; i < 64 * 64; i++) x[i] = number;
      memref_2d_f32 a = {x, x, 0, {n, n}, {n, 1}}, b = {x, x, 0, {rows_of_y, n}, {n, 1}}, c = {r, r, 0, {n, n}, {n, 1}};
      int right = f_into(&c, &a, &b) == 0;
      for (int i = 0; right && i < n * n; i++) right = r[i] == n * n * n * number * number * number * number;
      return right;
    }

    static void *work(void *argument) {
      int64_t number = (int64_t)argument, n = 20 + 4 * number;
      int right = is_right(n, n, number), first = allocations;
      for (int i = 0; i < 30; i++) right &= is_right(n - i % 3, n - i % 3, number) && !is_right(n, n - 1, number);
      printf("%d %d %d\n", right, first > 0, allocations - first);
      return NULL;
    }

    int main(void) {
      pthread_t threads[3];
      for (int64_t i = 0; i < 3; i++) pthread_create(threads + i, NULL, work, (void *)(i + 1));
      work((void *)4);
      for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    }
"#};

#[test]
fn only_a_threads_first_call_allocates_and_nothing_is_left() {
    if !cfg!(target_os = "linux") {
        return skip("only GNU's linker has --wrap");
    }
    let shell = Shell::new();
    shell.write("f.mlir", PROGRAM).write("main.c", CALLER);
    for chapter in ["ch06", "ch08 --cpu generic"] {
        shell.stdout(&format!("{chapter} f.mlir --entry f --emit shared -o f.so && {chapter} f.mlir --entry f --emit object -o f.o"));
        shell.stdout(
            "cc -O1 main.c f.o -lm -pthread -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc -o main",
        );
        assert_eq!(shell.stdout("./main"), "1 1 0\n".repeat(4), "{chapter}");
    }
    crate::libraries::valgrind(&shell, "./main");
}
