//! Reading a program's files, and those that they import.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::library;
use crate::source::{FileId, MAX_SOURCE_BYTES, Sources, Span, Syntax};
use crate::syntax::ast::{StmtId, StmtKind};
use crate::syntax::{Parser, Start, toy};

/// Where imported files come from. An editor puts its unsaved buffers in front of the disk.
pub trait FileReader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

pub struct Disk;

impl FileReader for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe or a terminal could wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_file(path)
    }
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    read_source(&file, file.metadata()?.len())
}

/// Reads just enough to tell that a source is past the limit, if it is.
pub fn read_source(source: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(MAX_SOURCE_BYTES.min(expected_bytes as usize) + 1);
    source.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file that the user named.
#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub syntax: Syntax,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Imported,
}

#[derive(Clone)]
pub struct ParsedFile {
    pub id: FileId,
    pub role: Role,
    pub statements: Vec<StmtId>,
    pub imports: Vec<FileId>,
    /// Whether an import failed, so that any name might have come from there.
    pub lacks_import: bool,
}

/// The text and the tree of all the files read so far.
#[derive(Clone, Default)]
pub struct Loader {
    pub sources: Sources,
    pub parser: Parser,
    /// The path of every `import`, found or not, with its identity.
    pub imports: Vec<(PathBuf, PathBuf)>,
    /// The positions in `library::FILES` of those that are loaded.
    library: Vec<usize>,
}

/// How much of the library to load.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    All,
    /// What these files may need. Their first expression has this position in the tree.
    NamedIn(&'a [ParsedFile], usize),
}

impl Loader {
    /// Parses the inputs and all that they import, each file once.
    pub fn load(
        &mut self,
        inputs: Vec<Input>,
        reader: &dyn FileReader,
        diagnostics: &mut Diagnostics,
    ) -> Vec<ParsedFile> {
        self.parser.ast.forget_damage();
        let mut batch = Batch { loader: self, reader, diagnostics, files: Vec::new(), known: FxHashMap::default() };
        for input in inputs {
            if !batch.known.contains_key(&identity(&input.path)) {
                batch.add(input, Role::Input);
            }
        }
        let mut next = 0;
        while next < batch.files.len() {
            batch.follow_imports(next);
            next += 1;
        }
        let files = batch.files;
        let texts: Vec<_> = files.iter().map(|file| (&self.sources[file.id], &file.statements[..])).collect();
        toy::refuse_ambiguities(&mut self.parser.ast, &texts, diagnostics);
        toy::confirm_fixes(&self.parser.ast, &texts, diagnostics);
        files
    }

    /// Parses the wanted files of the library, and those that they need, unless they are loaded already.
    pub fn load_library(&mut self, wanted: Wanted, diagnostics: &mut Diagnostics) -> Vec<ParsedFile> {
        let mut loaded = Vec::new();
        loop {
            let needed = match wanted {
                Wanted::All => (0..library::FILES.len()).collect(),
                Wanted::NamedIn(files, first_expr) => {
                    let files: Vec<_> =
                        files.iter().map(|it| (self.sources[it.id].span(), &it.statements[..])).collect();
                    library::files_named(&self.parser.ast, first_expr, &files)
                }
            };
            let count = loaded.len();
            for index in needed {
                if !self.library.contains(&index) {
                    self.library.push(index);
                    let id = self.sources.add_library(library::FILES[index].path, library::FILES[index].text);
                    let statements = self.parser.parse(&self.sources[id], Start::Program, diagnostics);
                    loaded.push(ParsedFile {
                        id,
                        role: Role::Imported,
                        statements,
                        imports: Vec::new(),
                        lacks_import: false,
                    });
                }
            }
            if loaded.len() == count {
                return loaded;
            }
        }
    }

    /// Decodes and parses one file.
    pub fn parse(&mut self, input: Input, start: Start, diagnostics: &mut Diagnostics) -> (FileId, Vec<StmtId>) {
        let is_too_big = self.sources.total_bytes() + input.bytes.len() > MAX_SOURCE_BYTES + (1 << 20)
            || input.bytes.len() > MAX_SOURCE_BYTES;
        let (text, _, is_malformed) = UTF_8.decode(if is_too_big { &[] } else { &input.bytes });
        let id = self.sources.add(input.path, text.into_owned(), input.syntax);
        drop(input.bytes);
        let file = &self.sources[id];
        let refusal = if is_too_big {
            Diagnostic::new(Code::PastLimit, file.span(), "a program may have at most 256 MiB of source")
        } else if let Some((at, text)) = is_malformed.then(|| file.text.match_indices('\u{fffd}').next()).flatten() {
            bad_encoding(file.span_of(at..at + text.len()), "this file is not valid UTF-8")
        } else if let Some(at) = file.text.find('\0') {
            let help = "remove it; if there are many, the file is UTF-16 without a byte-order mark, or is not text";
            bad_encoding(file.span_of(at..at + 1), "this file has a zero byte")
                .help(format!("{help}: save it as UTF-8"))
        } else {
            return (id, self.parser.parse(file, start, diagnostics));
        };
        diagnostics.report(refusal);
        (id, Vec::new())
    }
}

/// The bytes of `text`, saved as `original` was: with its byte-order mark and encoding, and with its
/// line end if it has only one kind.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let text = match only_line_end(&UTF_8.decode(original).0) {
        Some(line_end) => text.replace("\r\n", "\n").replace('\n', line_end),
        None => text.into(),
    };
    let mut bytes = original[..mark].to_vec();
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

fn only_line_end(text: &str) -> Option<&'static str> {
    match (text.matches('\r').count(), text.matches('\n').count()) {
        (0, _) => Some("\n"),
        (_, 0) => Some("\r"),
        (returns, feeds) => (returns == feeds && text.matches("\r\n").count() == feeds).then_some("\r\n"),
    }
}

fn bad_encoding(span: Span, message: &str) -> Diagnostic {
    Diagnostic::new(Code::BadEncoding, span, message)
        .help("it is in another encoding, or is not text: save it as UTF-8")
}

/// The same for every path that leads to one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

struct Batch<'a> {
    loader: &'a mut Loader,
    reader: &'a dyn FileReader,
    diagnostics: &'a mut Diagnostics,
    files: Vec<ParsedFile>,
    known: FxHashMap<PathBuf, FileId>,
}

impl Batch<'_> {
    fn add(&mut self, input: Input, role: Role) -> FileId {
        let identity = identity(&input.path);
        // Kaleidoscope inputs are one text and share their operators. An imported file has its own.
        let shared = (role == Role::Imported).then(|| std::mem::take(&mut self.loader.parser.operators));
        let (id, statements) = self.loader.parse(input, Start::Program, self.diagnostics);
        if let Some(operators) = shared {
            self.loader.parser.operators = operators;
        }
        self.known.insert(identity, id);
        self.files.push(ParsedFile { id, role, statements, imports: Vec::new(), lacks_import: false });
        id
    }

    fn follow_imports(&mut self, index: usize) {
        let (ast, importer) = (&self.loader.parser.ast, &self.files[index]);
        let folder = self.loader.sources[importer.id].path.parent().unwrap_or(Path::new(""));
        let wanted: Vec<_> = (importer.statements.iter().map(|&statement| &ast[statement]))
            .filter_map(|stmt| {
                if let StmtKind::Import(path) = &stmt.kind { Some((folder.join(&**path), stmt.span)) } else { None }
            })
            .collect();
        for (path, span) in wanted {
            match self.import(&path) {
                Ok(file) => self.files[index].imports.push(file),
                Err(error) => {
                    let message = format!("cannot import `{}`: {}", path.display(), describe(&error));
                    let help = "the path is relative to the file that imports it";
                    self.diagnostics.report(Diagnostic::new(Code::BadImport, span, message).help(help));
                    self.files[index].lacks_import = true;
                }
            }
        }
    }

    fn import(&mut self, path: &Path) -> io::Result<FileId> {
        let identity = identity(path);
        self.loader.imports.push((path.into(), identity.clone()));
        if let Some(&file) = self.known.get(&identity) {
            return Ok(file);
        }
        let input = Input {
            path: path.into(),
            syntax: Syntax::of_path(path).unwrap_or_default(),
            bytes: self.reader.read(path)?,
        };
        Ok(self.add(input, Role::Imported))
    }
}

/// An error of the system, without its number.
pub fn describe(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}
