//! Merges the objects of a program's units into one, as `ld -r` would, but for any target.
//!
//! Sections of the same name are laid end to end, symbols of the same name become one, and
//! relocations are moved to match. None is applied: that is left to the linker or the JIT.
//! Hidden symbols exist only so that units can share them, so they end up local.

use std::error::Error;

use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader as _};
use object::write::{self, SectionId, Symbol, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags,
    SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Merges ELF objects that LLVM made for one target.
///
/// # Panics
/// If there are none, one is malformed, or two define the same name: each is a compiler bug.
pub fn merge(objects: &[Vec<u8>]) -> Vec<u8> {
    Merger::of(objects.iter().map(Vec::as_slice)).write()
}

/// Makes an object's code use each exported variable `x` as `library.x`, and leaves `x` as a weak alias of that.
///
/// In a shared library, a use of plain `x` would bind to whichever `x` was loaded first, such as libc's `daylight`.
/// Binding it inside the library is wrong too, as a C program that uses `x` gets a copy of its own. But a linker
/// that copies a weak variable moves its strong alias along, so the library then uses that copy.
pub fn qualify_variables(object: &[u8], library: &[u8]) -> Vec<u8> {
    let mut merger = Merger::of([object]);
    for id in std::mem::take(&mut merger.exported_variables) {
        let strong = merger.output.symbol_mut(id);
        let qualified = [library, b".", &strong.name].concat();
        let name = std::mem::replace(&mut strong.name, qualified);
        let weak = Symbol { name, flags: symbol_flags(elf::STB_WEAK, elf::STT_OBJECT), ..*strong };
        merger.output.add_symbol(weak);
    }
    merger.write()
}

struct Merger<'a> {
    output: write::Object<'static>,
    sections: FxHashMap<(&'a [u8], SectionFlags), SectionId>,
    globals: FxHashMap<&'a [u8], SymbolId>,
    local_names: FxHashSet<Vec<u8>>,
    exported_variables: Vec<SymbolId>,
}

/// Where an input section or symbol went: an offset from one of the output's.
type Place<Id> = (Id, u64);

impl<'a> Merger<'a> {
    fn of(objects: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let units: Vec<_> = objects.into_iter().map(|data| ElfFile64::parse(data).expect("LLVM writes ELF")).collect();
        let mut merger = Self {
            output: write::Object::new(BinaryFormat::Elf, units[0].architecture(), Endianness::Little),
            sections: FxHashMap::default(),
            globals: FxHashMap::default(),
            local_names: FxHashSet::default(),
            exported_variables: Vec::new(),
        };
        for unit in &units {
            merger.add_unit(unit).expect("LLVM writes well-formed objects");
        }
        merger
    }

    fn write(&self) -> Vec<u8> {
        self.output.write().expect("every section and symbol has its ELF flags")
    }

    fn add_unit(&mut self, unit: &ElfFile64<'a, LittleEndian>) -> Result<(), Box<dyn Error>> {
        // Both lists are by index, and ELF's index 0 stands for nothing.
        let (mut sections, mut symbols) = (vec![None], vec![None]);
        for section in unit.sections() {
            sections.push(self.add_section(&section)?);
        }
        for symbol in unit.symbols() {
            let section = symbol.section_index().and_then(|index| sections[index.0]);
            symbols.push(match symbol.kind() {
                SymbolKind::File => None,
                SymbolKind::Section => section.map(|(id, offset)| (self.output.section_symbol(id), offset)),
                _ => Some((self.add_symbol(&symbol, section)?, 0)),
            });
        }
        for section in unit.sections() {
            let Some((id, start)) = sections[section.index().0] else { continue };
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(index) = relocation.target() else { return Err("no symbol".into()) };
                let (symbol, shift) = symbols[index.0].ok_or("a relocation's symbol was dropped")?;
                let (addend, flags) = (relocation.addend() + shift as i64, relocation.flags());
                self.output.add_relocation(id, write::Relocation { offset: start + offset, symbol, addend, flags })?;
            }
        }
        Ok(())
    }

    /// Gives `None` for the tables that the writer makes anew, and for groups, which only keep sections apart.
    fn add_section(&mut self, input: &ElfSection64<'a, '_, LittleEndian>) -> object::Result<Option<Place<SectionId>>> {
        let header = input.elf_section_header();
        let (sh_type, mut sh_flags) =
            (header.sh_type(LittleEndian), header.sh_flags(LittleEndian).without(elf::SHF_GROUP));
        let kind = match sh_type {
            elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB | elf::SHT_RELA | elf::SHT_GROUP => {
                return Ok(None);
            }
            elf::SHT_NOBITS => SectionKind::UninitializedData,
            _ if header.sh_entsize(LittleEndian) == 1 => SectionKind::ReadOnlyString,
            _ => {
                // The writer records an element's size only for strings, and a linker cannot merge without it.
                sh_flags = sh_flags.without(elf::SHF_MERGE | elf::SHF_STRINGS);
                SectionKind::Other
            }
        };
        let (name, flags) = (input.name_bytes()?, SectionFlags::Elf { sh_type, sh_flags });
        let id = *self
            .sections
            .entry((name, flags))
            .or_insert_with(|| self.output.add_section(Vec::new(), name.into(), kind));
        let (section, alignment) = (self.output.section_mut(id), input.align().max(1));
        section.flags = flags;
        let offset = if kind.is_bss() {
            section.append_bss(input.size(), alignment)
        } else {
            section.append_data(input.data()?, alignment)
        };
        Ok(Some((id, offset)))
    }

    /// Adds a symbol, or joins it with the global one of that name. A definition wins over a use.
    fn add_symbol(
        &mut self,
        input: &ElfSymbol64<'a, '_, LittleEndian>,
        section: Option<Place<SectionId>>,
    ) -> object::Result<SymbolId> {
        let (name, raw) = (input.name_bytes()?, input.elf_symbol());
        let ends_up_local = input.is_local() || (section.is_some() && raw.st_visibility() == elf::STV_HIDDEN);
        let symbol = Symbol {
            name: if input.is_local() { self.unique_name(name) } else { name.into() },
            value: input.address() + section.map_or(0, |(_, offset)| offset),
            size: input.size(),
            // The flags say what kind it is, and whether it is weak.
            kind: SymbolKind::Unknown,
            weak: false,
            scope: if ends_up_local { SymbolScope::Compilation } else { SymbolScope::Dynamic },
            section: section.map_or(SymbolSection::Undefined, |(id, _)| SymbolSection::Section(id)),
            flags: symbol_flags(if ends_up_local { elf::STB_LOCAL } else { raw.st_bind() }, raw.st_type()),
        };
        if input.is_local() {
            return Ok(self.output.add_symbol(symbol));
        }
        let id = *self.globals.entry(name).or_insert_with(|| {
            self.output.add_symbol(Symbol { name: name.into(), section: SymbolSection::Undefined, ..symbol })
        });
        if section.is_some() {
            assert!(self.output.symbol(id).is_undefined(), "two units define `{}`", name.escape_ascii());
            *self.output.symbol_mut(id) = symbol;
            if !ends_up_local && raw.st_type() == elf::STT_OBJECT {
                self.exported_variables.push(id);
            }
        }
        Ok(id)
    }

    /// ELF lets local symbols share a name, but older JIT linkers find even those by name.
    fn unique_name(&mut self, name: &[u8]) -> Vec<u8> {
        let mut name = name.to_vec();
        while !self.local_names.insert(name.clone()) {
            name.extend(format!(".{}", self.local_names.len()).bytes());
        }
        name
    }
}

fn symbol_flags(binding: elf::SymbolBind, kind: elf::SymbolType) -> SymbolFlags<SectionId, SymbolId> {
    SymbolFlags::Elf { st_info: elf::SymbolInfo::new(binding, kind), st_other: elf::STV_DEFAULT.into() }
}
