//! A token allocates nothing, in Rust or in compiled code.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::env;
use std::os::unix::process::parent_id;

use ch15::{Caching, Checkpoint, Model, Sampler};
use mountain_goat_runtime::Target;

use super::TINY;
use crate::support::{Shell, assert_contains, root};

/// Safe Rust cannot call a function of its own in C, so the count comes back as `getppid`.
const COUNTER: &str = "
#include <stddef.h>
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
static _Atomic int count;
void *malloc(size_t size) { return count++, __libc_malloc(size); }
void *calloc(size_t each, size_t size) { return count++, __libc_calloc(each, size); }
void *realloc(void *old, size_t size) { return count++, __libc_realloc(old, size); }
void *aligned_alloc(size_t to, size_t size) { return count++, __libc_memalign(to, size); }
int posix_memalign(void **new, size_t to, size_t size) { return !(*new = aligned_alloc(to, size)); }
int getppid(void) { return count; }
";

/// It starts itself again, with the counter loaded.
#[test]
fn a_token_at_place_1000_allocates_nothing() {
    if env::var_os("MG_COUNTING").is_none() {
        let (shell, tests) = (Shell::new(), env::current_exe().unwrap());
        shell.write("counter.c", COUNTER).stdout("cc -shared -fPIC counter.c -o counter.so");
        let again = format!(
            "MG_COUNTING=1 LD_PRELOAD=./counter.so '{}' llama::allocation",
            tests.display()
        );
        return assert_contains(&shell.stdout(&again), "1 passed");
    }
    let model = Model::load(
        &Checkpoint::open(&root().join(TINY)).unwrap(),
        None,
        &Target::default().with_threads(2),
    )
    .unwrap();
    let allocations = |caching| {
        let (mut text, mut sampler) =
            (model.begin(1010).unwrap().with_caching(caching), Sampler::new(1.0, 0.9, 1));
        let mut write =
            |count| (0..count).fold(5, |token, _| sampler.draw(text.feed(&[token]).unwrap()));
        write(999);
        let before = parent_id();
        write(10);
        parent_id() - before
    };
    assert_eq!(allocations(Caching::InPlace), 0);
    assert!(allocations(Caching::Copied) >= 20);
}
