//! Programs that are whole processes: they have C's `main`, and support code of their own.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::mem::transmute;
use std::os::unix::ffi::OsStrExt;
use std::{env, fs};

use mountain_goat_bridge::{Editor, Error, Module, Result, duplicate};
use mountain_goat_passes::split_branching_functions;

use crate::aot::link::link;
use crate::harness::hide_all_but;
use crate::jit::Engine;
use crate::llvm::{self, FileType};
use crate::weights::Weights;
use crate::{Scratch, Target, debug};

/// C code, as `mountain_goat_build::support` has compiled it.
#[derive(Clone, Copy)]
pub struct Support {
    /// For an executable.
    pub object: &'static [u8],
    /// For the JIT.
    pub library: &'static [u8],
}

/// Compiles a module in the LLVM dialect to memory, and returns what its `main` does. The program
/// may also end this process.
pub fn run(
    module: &Module,
    target: &Target,
    support: Support,
    arguments: &[OsString],
) -> Result<i32> {
    let write = |folder: Scratch| {
        let library = folder.path().join("support.so");
        fs::write(&library, support.library).map(|()| (folder, library))
    };
    let (folder, library) = Scratch::new_in(&env::temp_dir())
        .and_then(write)
        .map_err(|error| Error::new(format!("cannot write a temporary file: {error}")))?;
    let libraries = vec![format!("{}\0", library.display())];
    let engine = Engine::with_libraries(only_main(module), target, libraries)?;
    let main = engine.lookup("main")?;
    drop(folder);

    let words = ["program".as_ref()].into_iter().chain(arguments.iter().map(OsString::as_os_str));
    let words: Vec<_> = words.map(|it| CString::new(it.as_bytes()).unwrap_or_default()).collect();
    let pointers: Vec<_> = words.iter().map(|it| it.as_ptr()).chain([std::ptr::null()]).collect();
    // SAFETY: `main` has C's signature. The engine and the words outlive the call.
    Ok(unsafe {
        let main = transmute::<
            *mut c_void,
            unsafe extern "C" fn(c_int, *const *const c_char) -> c_int,
        >(main);
        main(words.len() as c_int, pointers.as_ptr())
    })
}

/// The contents of an executable that needs only the C library.
pub fn executable(module: &Module, target: &Target, support: Support) -> Result<Vec<u8>> {
    let mut module = only_main(module);
    let product = debug::prepare_executable(&mut module, target);
    let program = llvm::compile(&module, target, FileType::Object)?;
    link([&program, support.object], &Weights::default(), product, None)?.bytes()
}

fn only_main<'c>(module: &Module<'c>) -> Module<'c> {
    let mut module = duplicate(module);
    split_branching_functions(&mut Editor::new(&mut module));
    hide_all_but(&Editor::new(&mut module), Some("main"));
    module
}
