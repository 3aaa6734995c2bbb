//! Large constants go round LLVM, which would copy them several times over.
//!
//! The code only declares their symbols. The JIT points those at the bytes, and the linker gets a
//! second object file that defines them.

use std::env::consts::ARCH;
use std::io::{self, Write};

use mountain_goat_bridge::melior::dialect::llvm::attributes::{Linkage, linkage};
use mountain_goat_bridge::{Blob, Dense, Editor, Module, Op, duplicate};
use object::write::{Object, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};

/// Each symbol, and its bytes.
#[derive(Default)]
pub struct Weights(pub Vec<(String, Blob)>);

/// A copy of a module in the LLVM dialect that only declares the globals whose bytes are resources.
pub fn without_weights<'c>(module: &Module<'c>) -> Module<'c> {
    let mut copy = duplicate(module);
    Weights::take(&mut copy, "");
    copy
}

impl Weights {
    /// Their symbols get the prefix, so that one program can link two object files.
    pub fn take(module: &mut Module, prefix: &str) -> Self {
        let mut editor = Editor::new(module);
        fn resource(global: Op) -> Option<Dense> {
            global.attribute("value").filter(|elements: &Dense| elements.is_resource())
        }
        if !editor.root().children().into_iter().any(|op| resource(op).is_some()) {
            return Self::default();
        }
        editor.rename_symbols(|op, name| resource(op).map(|_| format!("{prefix}{name}")));
        let declare = |global| {
            let bytes = resource(global)?.blob()?;
            editor.remove_attribute(global, "value");
            editor.set_attribute(global, "linkage", linkage(global.context(), Linkage::External));
            Some((global.attribute("sym_name")?, bytes))
        };
        Self(editor.root().children().into_iter().filter_map(declare).collect())
    }

    /// An ELF object file for this machine, with a section for each.
    pub fn write_object(&self, file: impl Write) -> io::Result<()> {
        let architecture =
            if ARCH == "aarch64" { Architecture::Aarch64 } else { Architecture::X86_64 };
        let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
        // Without this one, the linker would ask for a stack that can be executed.
        object.add_section(Vec::new(), ".note.GNU-stack".into(), SectionKind::Other);
        for (name, bytes) in &self.0 {
            let section =
                object.add_section(Vec::new(), ".rodata".into(), SectionKind::ReadOnlyData);
            object.set_section_data(section, &**bytes, Blob::ALIGNMENT as u64);
            object.add_symbol(Symbol {
                name: name.clone().into(),
                value: 0,
                size: bytes.len() as u64,
                kind: SymbolKind::Data,
                scope: SymbolScope::Linkage,
                weak: false,
                section: SymbolSection::Section(section),
                flags: SymbolFlags::None,
            });
        }
        object.write_stream(file).map_err(|error| io::Error::other(error.to_string()))
    }
}
