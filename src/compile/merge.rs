//! Merges the objects of a program's units into one, as `ld -r` would, but for any target.
//!
//! Sections of the same name are laid end to end, symbols of the same name become one, and
//! relocations are moved to match. None is applied: that is left to the linker or the JIT.
//! Hidden symbols exist only so that units can share them, so they end up local.
//! The table of sites is added here, since only now is it known where each call is.

use std::collections::BTreeMap;
use std::error::Error;

use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader as _};
use object::write::{self, SectionId, Symbol, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationEncoding, RelocationFlags,
    RelocationKind, RelocationTarget, SectionFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Label;
use crate::options::Product;
use crate::plan::{Plan, SITES_SYMBOL, SiteTable, Sites};

/// Merges ELF objects that LLVM made for one target.
///
/// # Panics
/// If there are none, one is malformed, or two define the same name: each is a compiler bug.
pub fn merge(plan: &Plan, units: &[(Vec<u8>, Sites)]) -> Vec<u8> {
    let sites: Vec<_> = units.iter().map(|(_, sites)| sites).collect();
    let has_sites = sites.iter().any(|sites| !sites.frames.is_empty());
    let table = has_sites.then(|| SiteTable::new(plan, &sites));
    let mut merger = Merger::of(units.iter().map(|(object, _)| &object[..]), table);
    merger.write_sites(plan).expect("both targets have these relocations");
    merger.write()
}

/// Makes an object's code use each exported variable `x` as `library.x`, and leaves `x` as a weak alias of that.
///
/// In a shared library, a use of plain `x` would bind to whichever `x` was loaded first, such as libc's `daylight`.
/// Binding it inside the library is wrong too, as a C program that uses `x` gets a copy of its own. But a linker
/// that copies a weak variable moves its strong alias along, so the library then uses that copy.
pub fn qualify_variables(object: &[u8], library: &[u8]) -> Vec<u8> {
    let mut merger = Merger::of([object], None);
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
    sites: Option<(SiteTable, SectionId)>,
    /// For each section of code, its return addresses, each with its chain in the table of sites.
    calls: BTreeMap<SectionId, Vec<(u64, usize)>>,
}

/// Where an input section or symbol went: an offset from one of the output's.
type Place<Id> = (Id, u64);

impl<'a> Merger<'a> {
    fn of(objects: impl IntoIterator<Item = &'a [u8]>, table: Option<SiteTable>) -> Self {
        let units: Vec<_> = objects.into_iter().map(|data| ElfFile64::parse(data).expect("LLVM writes ELF")).collect();
        let mut merger = Self {
            output: write::Object::new(BinaryFormat::Elf, units[0].architecture(), Endianness::Little),
            sections: FxHashMap::default(),
            globals: FxHashMap::default(),
            local_names: FxHashSet::default(),
            exported_variables: Vec::new(),
            sites: None,
            calls: BTreeMap::new(),
        };
        merger.sites = table.map(|table| (table, merger.add_table_section(b".rodata.toy.sites")));
        for (index, unit) in units.iter().enumerate() {
            merger.add_unit(index, unit).expect("LLVM writes well-formed objects");
        }
        merger
    }

    fn write(&self) -> Vec<u8> {
        self.output.write().expect("every section and symbol has its ELF flags")
    }

    fn add_unit(&mut self, index: usize, unit: &ElfFile64<'a, LittleEndian>) -> Result<(), Box<dyn Error>> {
        // Both lists are by index, and ELF's index 0 stands for nothing.
        let (mut sections, mut symbols) = (vec![None], vec![None]);
        for section in unit.sections() {
            sections.push(self.add_section(&section)?);
        }
        let (mut by_name, mut labels) = (FxHashMap::default(), Vec::new());
        for symbol in unit.symbols() {
            let (name, section) = (symbol.name_bytes()?, symbol.section_index().and_then(|index| sections[index.0]));
            let place = match (symbol.kind(), &self.sites, Label::parse(name)) {
                (SymbolKind::File, ..) => None,
                (SymbolKind::Section, ..) => section.map(|(id, offset)| (self.output.section_symbol(id), offset)),
                (_, Some((table, id)), _) if name == SITES_SYMBOL.as_bytes() && symbol.is_undefined() => {
                    Some((self.output.section_symbol(*id), table.starts[index] as u64))
                }
                (_, _, Some(label)) => {
                    labels.push((symbols.len(), label));
                    None
                }
                _ => Some((*by_name.entry(name).insert_entry(self.add_symbol(&symbol, section)?).get(), 0)),
            };
            symbols.push(place);
        }
        let mut chains = vec![None; symbols.len()];
        for (position, Label { sites, callee }) in labels {
            symbols[position] = Some((by_name.get(callee).copied().unwrap_or_else(|| self.global(callee)), 0));
            chains[position] = self.sites.as_mut().and_then(|(table, _)| table.add_chain(index, &sites));
        }
        for section in unit.sections() {
            let Some((id, start)) = sections[section.index().0] else { continue };
            for (offset, relocation) in section.relocations() {
                let RelocationTarget::Symbol(index) = relocation.target() else { return Err("no symbol".into()) };
                let (symbol, shift) = symbols[index.0].ok_or("a relocation's symbol was dropped")?;
                let (addend, flags) = (relocation.addend() + shift as i64, relocation.flags());
                self.output.add_relocation(id, write::Relocation { offset: start + offset, symbol, addend, flags })?;
                // On both targets, a call ends 4 bytes after the place that is relocated.
                if let Some(chain) = chains[index.0] {
                    self.calls.entry(id).or_default().push((start + offset + 4, chain));
                }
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
        let id = self.global(name);
        if section.is_some() {
            assert!(self.output.symbol(id).is_undefined(), "two units define `{}`", name.escape_ascii());
            *self.output.symbol_mut(id) = symbol;
            if !ends_up_local && raw.st_type() == elf::STT_OBJECT {
                self.exported_variables.push(id);
            }
        }
        Ok(id)
    }

    /// The one symbol of this name, which is undefined until a unit defines it.
    fn global(&mut self, name: &'a [u8]) -> SymbolId {
        *self
            .globals
            .entry(name)
            .or_insert_with(|| self.output.add_symbol(plain_symbol(name, SymbolSection::Undefined)))
    }

    fn add_table_section(&mut self, name: &[u8]) -> SectionId {
        self.output.add_section(Vec::new(), name.into(), SectionKind::ReadOnlyData)
    }

    /// Each section of code has its calls in a section that only it refers to, so that a linker can drop the two
    /// together. Those that are left lie in order between two empty rows.
    fn write_sites(&mut self, plan: &Plan) -> write::Result<()> {
        let Some((table, table_section)) = self.sites.take() else { return Ok(()) };
        self.output.append_section_data(table_section, &table.bytes, 4);
        if let Product::ReplEntry(_) = plan.options.product {
            let name = plan.site_table_symbol();
            self.output.add_symbol(plain_symbol(name.as_bytes(), SymbolSection::Section(table_section)));
        }
        let is_separate = plan.options.product.exports();
        let next_section =
            |merger: &mut Self| if is_separate { merger.add_table_section(b"toy_calls") } else { table_section };
        let first = next_section(self);
        let start = self.output.append_section_data(first, &[0; 8], 4);
        self.add_offset((table_section, 0), (first, start))?;
        for (code, calls) in std::mem::take(&mut self.calls) {
            let section = next_section(self);
            for (return_address, chain) in calls {
                let row = self.output.append_section_data(section, &((chain as u64) << 32).to_le_bytes(), 4);
                self.add_offset((section, row), (code, return_address))?;
            }
            if is_separate {
                // AArch64 has the same number for a relocation that changes nothing.
                let (symbol, flags) =
                    (self.output.section_symbol(section), RelocationFlags::Elf { r_type: elf::R_X86_64_NONE });
                self.output.add_relocation(code, write::Relocation { offset: 0, symbol, addend: 0, flags })?;
            }
        }
        let last = next_section(self);
        let end = self.output.append_section_data(last, &[0; 8], 4);
        self.add_offset((table_section, 4), (last, end))
    }

    /// Has the linker write how far it is from one place to another.
    fn add_offset(&mut self, (section, offset): Place<SectionId>, to: Place<SectionId>) -> write::Result<()> {
        let flags = RelocationFlags::Generic {
            kind: RelocationKind::Relative,
            encoding: RelocationEncoding::Generic,
            size: 32,
        };
        let symbol = self.output.section_symbol(to.0);
        self.output.add_relocation(section, write::Relocation { offset, symbol, addend: to.1 as i64, flags })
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

fn plain_symbol(name: &[u8], section: SymbolSection) -> Symbol {
    let (kind, scope, flags) =
        (SymbolKind::Unknown, SymbolScope::Dynamic, symbol_flags(elf::STB_GLOBAL, elf::STT_NOTYPE));
    Symbol { name: name.into(), value: 0, size: 0, kind, scope, weak: false, section, flags }
}

fn symbol_flags(binding: elf::SymbolBind, kind: elf::SymbolType) -> SymbolFlags<SectionId, SymbolId> {
    SymbolFlags::Elf { st_info: elf::SymbolInfo::new(binding, kind), st_other: elf::STV_DEFAULT.into() }
}
