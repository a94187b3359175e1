//! Merges the objects of a program's units into one, as `ld -r` would, but for any target.
//!
//! Sections of the same name are laid end to end, symbols of the same name become one, and
//! relocations are moved to match. None is applied: that is left to the linker or the JIT.
//! Hidden symbols exist only so that units can share them, so they end up local.

use std::borrow::Cow;

use object::elf;
use object::pod::{bytes_of, bytes_of_slice};
use object::read::elf::{FileHeader as _, SectionHeader as _, SectionTable};
use object::{LittleEndian, U32, U64};
use rustc_hash::{FxHashMap, FxHashSet};

type FileHeader = elf::FileHeader64<LittleEndian>;
type SectionHeader = elf::SectionHeader64<LittleEndian>;
type SymbolEntry = elf::Sym64<LittleEndian>;
type Relocation = elf::Rela64<LittleEndian>;

const LE: LittleEndian = LittleEndian;
const TABLE_ALIGNMENT: u64 = 8;

/// Merges ELF objects that LLVM made for one target.
///
/// # Panics
/// If there are none, one is malformed, or two define the same name: each is a compiler bug.
pub fn merge(objects: &[Vec<u8>]) -> Vec<u8> {
    try_merge(objects).expect("LLVM writes well-formed objects")
}

fn try_merge(objects: &[Vec<u8>]) -> object::Result<Vec<u8>> {
    let mut units = objects.iter().map(|data| Unit::parse(data)).collect::<Result<Vec<_>, _>>()?;
    let mut sections = Sections::new();
    units.iter_mut().try_for_each(|unit| sections.add_unit(unit))?;
    let mut symbols = Symbols::new(sections.list.len());
    units.iter_mut().try_for_each(|unit| symbols.add_unit(unit))?;
    let table = symbols.into_table();
    units.iter().try_for_each(|unit| sections.add_relocations(unit, &table))?;
    Ok(write_file(*units[0].header, sections.list, table))
}

/// An input object, and where its parts went.
struct Unit<'a> {
    data: &'a [u8],
    header: &'a FileHeader,
    sections: SectionTable<'a, FileHeader>,
    /// For each section, the merged section and the offset in it.
    section_places: Vec<Place>,
    /// For each symbol, the merged symbol and the offset from it.
    symbol_places: Vec<Place>,
}

/// The default is ELF's null section or null symbol.
#[derive(Clone, Copy, Default)]
struct Place {
    index: usize,
    offset: u64,
}

impl<'a> Unit<'a> {
    fn parse(data: &'a [u8]) -> object::Result<Self> {
        let header = FileHeader::parse(data)?;
        let sections = header.sections(LE, data)?;
        Ok(Self { data, header, sections, section_places: Vec::new(), symbol_places: Vec::new() })
    }
}

struct Section<'a> {
    name: Cow<'a, [u8]>,
    header: SectionHeader,
    /// Stays empty for `.bss`, which has only a size.
    data: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl<'a> Section<'a> {
    fn new(name: impl Into<Cow<'a, [u8]>>, kind: elf::SectionType, data: Vec<u8>) -> Self {
        let mut header: SectionHeader = zeroed();
        header.sh_type.set(LE, kind);
        header.sh_size.set(LE, data.len() as u64);
        Self { name: name.into(), header, data, relocations: Vec::new() }
    }

    /// A section of fixed-size entries, with the two fields whose meaning depends on its kind.
    fn table<T: object::Pod>(
        name: Vec<u8>,
        kind: elf::SectionType,
        entries: &[T],
        (link, info): (usize, usize),
    ) -> Self {
        let mut section = Self::new(name, kind, bytes_of_slice(entries).to_vec());
        section.header.sh_link.set(LE, link as u32);
        section.header.sh_info.set(LE, info as u32);
        section.header.sh_addralign.set(LE, TABLE_ALIGNMENT);
        section.header.sh_entsize.set(LE, size_of::<T>() as u64);
        section
    }

    /// Appends an input section, and returns its offset.
    fn append(&mut self, input: &SectionHeader, data: &[u8]) -> u64 {
        let alignment = input.sh_addralign(LE).max(1);
        let offset = self.header.sh_size(LE).next_multiple_of(alignment);
        self.header.sh_size.set(LE, offset + input.sh_size(LE));
        self.header.sh_addralign.set(LE, alignment.max(self.header.sh_addralign(LE)));
        if input.sh_type(LE) != elf::SHT_NOBITS {
            self.data.resize(offset as usize, 0);
            self.data.extend_from_slice(data);
        }
        offset
    }
}

struct Sections<'a> {
    list: Vec<Section<'a>>,
    by_kind: FxHashMap<(&'a [u8], elf::SectionFlags, u64), usize>,
}

impl<'a> Sections<'a> {
    fn new() -> Self {
        let null = Section::new(Vec::new(), elf::SHT_NULL, Vec::new());
        Self { list: vec![null], by_kind: FxHashMap::default() }
    }

    fn add_unit(&mut self, unit: &mut Unit<'a>) -> object::Result<()> {
        for input in unit.sections.iter() {
            let place = match input.sh_type(LE) {
                elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_STRTAB | elf::SHT_RELA => Place::default(),
                _ => {
                    let index = self.counterpart(unit.sections.section_name(LE, input)?, input);
                    Place { index, offset: self.list[index].append(input, input.data(LE, unit.data)?) }
                }
            };
            unit.section_places.push(place);
        }
        Ok(())
    }

    /// The merged section that an input section belongs in.
    fn counterpart(&mut self, name: &'a [u8], input: &SectionHeader) -> usize {
        let kind = (name, input.sh_flags(LE), input.sh_entsize(LE));
        *self.by_kind.entry(kind).or_insert_with(|| {
            let mut section = Section::new(name, input.sh_type(LE), Vec::new());
            section.header.sh_flags = input.sh_flags;
            section.header.sh_entsize = input.sh_entsize;
            self.list.push(section);
            self.list.len() - 1
        })
    }

    fn add_relocations(&mut self, unit: &Unit, table: &SymbolTable) -> object::Result<()> {
        for input in unit.sections.iter() {
            let Some((relocations, _)) = input.rela(LE, unit.data)? else { continue };
            let section = unit.section_places[input.sh_info(LE) as usize];
            self.list[section.index].relocations.extend(relocations.iter().map(|old| {
                let symbol = unit.symbol_places[old.r_sym(LE, false) as usize];
                let mut new = *old;
                new.r_offset.set(LE, old.r_offset.get(LE) + section.offset);
                new.r_addend.set(LE, old.r_addend.get(LE) + symbol.offset as i64);
                new.set_r_info(LE, false, table.positions[symbol.index], old.r_type(LE, false));
                new
            }));
        }
        Ok(())
    }
}

struct Symbol<'a> {
    name: &'a [u8],
    entry: SymbolEntry,
}

impl Symbol<'_> {
    fn is_defined(&self) -> bool {
        self.entry.st_shndx.get(LE) != elf::SHN_UNDEF
    }

    fn ends_up_local(&self) -> bool {
        let hidden = self.is_defined() && self.entry.st_visibility() == elf::STV_HIDDEN;
        hidden || self.entry.st_bind() == elf::STB_LOCAL
    }
}

struct Symbols<'a> {
    /// Starts with the null symbol and one for each section, so those share their indices.
    list: Vec<Symbol<'a>>,
    globals: FxHashMap<&'a [u8], usize>,
}

/// The symbols as the file holds them, with the local ones first.
struct SymbolTable {
    entries: Vec<SymbolEntry>,
    names: Strings,
    local_count: usize,
    /// Where each of [`Symbols::list`] went.
    positions: Vec<u32>,
}

impl<'a> Symbols<'a> {
    fn new(section_count: usize) -> Self {
        let section_symbol = |index| {
            let mut entry: SymbolEntry = zeroed();
            if index != 0 {
                entry.set_st_info(elf::STB_LOCAL, elf::STT_SECTION);
                entry.st_shndx.set(LE, section_number(index));
            }
            Symbol { name: b"", entry }
        };
        Self { list: (0..section_count).map(section_symbol).collect(), globals: FxHashMap::default() }
    }

    fn add_unit(&mut self, unit: &mut Unit<'a>) -> object::Result<()> {
        let symbols = unit.sections.symbols(LE, unit.data, elf::SHT_SYMTAB)?;
        for (index, input) in symbols.enumerate() {
            let section = symbols.symbol_section(LE, input, index)?;
            let section = section.map(|section| unit.section_places[section.0]);
            let place = if index.0 == 0 || input.st_type() == elf::STT_FILE {
                Place::default()
            } else if input.st_type() == elf::STT_SECTION {
                section.unwrap_or_default()
            } else {
                let symbol = Symbol { name: symbols.symbol_name(LE, input)?, entry: moved(input, section) };
                Place { index: self.add(symbol), offset: 0 }
            };
            unit.symbol_places.push(place);
        }
        Ok(())
    }

    /// Adds a symbol, or joins it with the global one of that name. A definition wins over a use.
    fn add(&mut self, symbol: Symbol<'a>) -> usize {
        let next = self.list.len();
        let is_local = symbol.entry.st_bind() == elf::STB_LOCAL;
        let index = if is_local { next } else { *self.globals.entry(symbol.name).or_insert(next) };
        if index == next {
            self.list.push(symbol);
        } else if symbol.is_defined() {
            let name = symbol.name.escape_ascii();
            assert!(!self.list[index].is_defined(), "two units define `{name}`");
            self.list[index] = symbol;
        }
        index
    }

    fn into_table(self) -> SymbolTable {
        let (locals, globals): (Vec<_>, Vec<_>) =
            (0..self.list.len()).partition(|&index| self.list[index].ends_up_local());
        let (entries, positions) = (Vec::with_capacity(self.list.len()), vec![0; self.list.len()]);
        let mut table = SymbolTable { entries, names: Strings::new(), local_count: locals.len(), positions };
        let mut taken: FxHashSet<_> = self.globals.keys().map(|&name| Cow::from(name)).collect();
        for index in locals.into_iter().chain(globals) {
            let symbol = &self.list[index];
            let mut entry = symbol.entry;
            entry.st_name = table.names.add(&unique_name(symbol, index, &mut taken));
            if symbol.ends_up_local() {
                entry.set_st_info(elf::STB_LOCAL, entry.st_type());
                entry.st_other = elf::STV_DEFAULT.into();
            }
            table.positions[index] = table.entries.len() as u32;
            table.entries.push(entry);
        }
        table
    }
}

/// ELF lets local symbols share a name, but older JIT linkers find even those by name.
fn unique_name<'a>(symbol: &Symbol<'a>, index: usize, taken: &mut FxHashSet<Cow<'a, [u8]>>) -> Cow<'a, [u8]> {
    let mut name = Cow::from(symbol.name);
    if symbol.entry.st_bind() == elf::STB_LOCAL && !name.is_empty() {
        while !taken.insert(name.clone()) {
            name.to_mut().extend(format!(".{index}").bytes());
        }
    }
    name
}

/// A symbol's entry, once the section that defines it, if any, has gone to its place.
fn moved(input: &SymbolEntry, section: Option<Place>) -> SymbolEntry {
    let mut entry = *input;
    if let Some(section) = section {
        entry.st_shndx.set(LE, section_number(section.index));
        entry.st_value.set(LE, input.st_value.get(LE) + section.offset);
    }
    entry
}

/// An ELF string table, which starts with the empty string.
struct Strings(Vec<u8>);

impl Strings {
    fn new() -> Self {
        Self(vec![0])
    }

    fn add(&mut self, text: &[u8]) -> U32<LittleEndian> {
        if text.is_empty() {
            return U32::new(LE, 0);
        }
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(text);
        self.0.push(0);
        U32::new(LE, offset)
    }
}

/// Writes the file header, each section's contents, and then the section headers.
fn write_file(mut header: FileHeader, mut sections: Vec<Section>, table: SymbolTable) -> Vec<u8> {
    let names_index = add_tables(&mut sections, table);
    let mut file = vec![0; size_of::<FileHeader>()];
    file.reserve(sections.iter().map(|section| section.data.len() + 128).sum());
    for section in &mut sections[1..] {
        let alignment = section.header.sh_addralign(LE);
        section.header.sh_offset = append_aligned(&mut file, &section.data, alignment);
    }
    let headers: Vec<_> = sections.iter().map(|section| section.header).collect();
    header.e_shoff = append_aligned(&mut file, bytes_of_slice(&headers), TABLE_ALIGNMENT);
    header.e_shnum.set(LE, section_number(headers.len()).0);
    header.e_shstrndx.set(LE, section_number(names_index));
    file[..size_of::<FileHeader>()].copy_from_slice(bytes_of(&header));
    file
}

/// Adds the sections that hold the symbols, the relocations and, last, the names of everything.
/// Returns the index of that last one.
fn add_tables(sections: &mut Vec<Section>, mut table: SymbolTable) -> usize {
    let symbols_index = sections.len();
    let relocated = sections.iter().enumerate().filter(|(_, of)| !of.relocations.is_empty());
    let relocations: Vec<_> = relocated
        .map(|(index, of)| {
            let name = [b".rela", &*of.name].concat();
            Section::table(name, elf::SHT_RELA, &of.relocations, (symbols_index, index))
        })
        .collect();
    let names_index = symbols_index + 1 + relocations.len();
    let links = (names_index, table.local_count);
    sections.push(Section::table(b".symtab".into(), elf::SHT_SYMTAB, &table.entries, links));
    sections.extend(relocations);
    sections.iter_mut().for_each(|section| section.header.sh_name = table.names.add(&section.name));
    let own_name = table.names.add(b".strtab");
    sections.push(Section::new(Vec::new(), elf::SHT_STRTAB, table.names.0));
    sections[names_index].header.sh_name = own_name;
    names_index
}

fn append_aligned(file: &mut Vec<u8>, data: &[u8], alignment: u64) -> U64<LittleEndian> {
    let offset = (file.len() as u64).next_multiple_of(alignment.max(1));
    file.resize(offset as usize, 0);
    file.extend_from_slice(data);
    U64::new(LE, offset)
}

fn section_number(index: usize) -> elf::SymbolSection {
    let number = u16::try_from(index).map(elf::SymbolSection).ok();
    number.filter(|number| !number.is_reserved()).expect("units share a few dozen section names")
}

fn zeroed<T: object::Pod>() -> T {
    *object::from_bytes(&[0; size_of::<SectionHeader>()]).expect("no entry is larger").0
}
