//! The table of items: the functions, variables and types that can be used before they are reached.
//!
//! They are all collected first. Each is then resolved when something first needs it, so their
//! order does not matter, and one that needs itself is found out.

mod aliases;
mod collect;
mod entries;
mod files;
mod functions;
mod generics;
mod kaleidoscope;
mod library;
mod linkage;
mod resolve;
mod structs;
mod types;
mod variables;
mod visibility;

use la_arena::{Arena, Idx};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::entries::Echo;
use self::generics::Instances;
pub use self::generics::{InstanceId, Pattern};
pub use self::kaleidoscope::FirstDefinitions;
use self::library::Bodies;
use self::structs::Structs;
use self::visibility::Visibility;
use super::Builtin;
use super::body::Initialization;
use super::scopes::{Key, Namespace, Resolution};
use crate::check::read_only::TextParameters;
use crate::load::{ParsedFile, Role};
use crate::source::{FileId, Span};
use crate::syntax::ast::{self, Ast, Symbol};
use crate::typed::{Function, FunctionId, Linkage, Pointee, Program, StructId, Type};

pub type ItemId = Idx<Item>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Function(ast::FunctionId),
    Variable(ast::VariableId),
    /// A `typedef` at top level.
    Alias(ast::VariableId),
    Struct(ast::StructId),
    Enum(ast::EnumId),
    Enumerator(ast::EnumId, usize),
}

/// One place where an item is declared.
#[derive(Clone, Copy, Debug)]
struct Declaration {
    node: Node,
    file: FileId,
    /// The name, if there is one.
    span: Span,
}

#[derive(Debug)]
pub struct Item {
    /// The definition, or else the first declaration.
    primary: Declaration,
    /// Prototypes and `extern` declarations of the same thing.
    others: Vec<Declaration>,
    linkage: Linkage,
    /// How many blocks are around it.
    depth: usize,
    /// The instance of a generic that it is declared in.
    instance: Option<InstanceId>,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Waiting,
    InProgress,
    Done(Resolution),
}

#[derive(Default)]
pub struct Items {
    all: Arena<Item>,
    by_node: FxHashMap<(Node, Option<InstanceId>), ItemId>,
    /// What earlier batches left: the prelude's names, and those of earlier entries.
    earlier: FxHashMap<Key, Resolution>,
    /// Each meaning that entries have given a name, with the entry's first file. An instance of a generic looks names
    /// up as they were when the generic was entered.
    history: FxHashMap<Key, Vec<(FileId, Resolution)>>,
    /// All the prelude's names, `static` ones too.
    prelude: FxHashMap<(FileId, Key), ItemId>,
    /// The library's names. Its functions may share one, if they differ in their number of parameters.
    library: FxHashMap<Key, Vec<ItemId>>,
    instances: Instances,
    structs: Structs,
    bodies: Bodies,
    /// The functions that a program declares and leaves to C.
    c_functions: FxHashSet<FunctionId>,
    /// The names that have been written as `struct Name;` or `struct Name *`, which need no definition.
    declared_structs: FxHashSet<Symbol>,
    /// Where the aliases of `const` types are declared.
    const_aliases: FxHashSet<Span>,
    /// The type names and functions that are not written in any language.
    builtins: FxHashMap<Symbol, Resolution>,
    /// The position of each field in its struct.
    fields: FxHashMap<(StructId, Symbol), u32>,
    /// A `const` field of each struct that has one, at any depth.
    const_fields: FxHashMap<StructId, Span>,
    /// The callers, in earlier batches, of each function that a later definition could replace.
    callers: FxHashMap<FunctionId, Vec<FunctionId>>,
    pub text_parameters: TextParameters,
    pub echo: Echo,
    /// The type of the latest batch's last top-level expression, in the REPL.
    pub shown_type: Option<Type>,
    batch: Batch,
}

/// What is known about the files being checked.
#[derive(Default)]
struct Batch {
    /// Every top-level name that a file itself declares.
    own: FxHashMap<(FileId, Key), ItemId>,
    public: FxHashMap<Key, ItemId>,
    visibility: Visibility,
    imported: FxHashSet<FileId>,
    /// Where imported files define a `main` that gives way to another.
    displaced_mains: FxHashSet<Span>,
    lacks_import: bool,
    /// The code that top-level variables need to run, until their declarations are reached.
    initializations: FxHashMap<ast::VariableId, Initialization>,
    /// The functions that Kaleidoscope code can call so far.
    callable: FxHashMap<Symbol, FunctionId>,
    /// Functions that an earlier entry declared and this one defines, each with its prototype.
    completed: FxHashMap<FunctionId, Function>,
    global_bytes: u64,
    /// The C functions and variables that are declared in blocks or by Kaleidoscope, and have no item.
    externals: FxHashMap<Symbol, Resolution>,
    callers: FxHashMap<FunctionId, Vec<FunctionId>>,
}

impl Items {
    pub fn start_batch(&mut self, ast: &mut Ast, files: &[ParsedFile], program: &mut Program) {
        if self.builtins.is_empty() {
            let functions = Builtin::ALL.iter().map(|&builtin| (builtin.name(), Resolution::Builtin(builtin)));
            let named = functions.chain([
                ("string", Resolution::Type(Type::String)),
                ("list", Resolution::List),
                ("FILE", Resolution::Opaque(Pointee::File)),
                ("NULL", Resolution::Null),
            ]);
            self.builtins = named.map(|(name, resolution)| (ast.symbols.get_or_intern(name), resolution)).collect();
        }
        self.forget_batch(program);
        let (visibility, lacks_import) = (Visibility::of(files), files.iter().any(|file| file.lacks_import));
        let imported = files.iter().filter(|file| file.role == Role::Imported).map(|file| file.id).collect();
        self.batch = Batch { visibility, imported, lacks_import, ..Batch::default() };
    }

    fn forget_batch(&mut self, program: &mut Program) {
        self.shown_type = None;
        self.instances.forget_batch();
        self.bodies.forget_batch();
        for (function, prototype) in std::mem::take(&mut self.batch).completed {
            program[function] = prototype;
        }
    }

    /// Takes from the batch each variable that has the name of something earlier.
    fn drop_replacing_variables(&mut self) {
        let stays = |key: &Key, item: ItemId| {
            !matches!(self.all[item].primary.node, Node::Variable(_)) || !self.earlier.contains_key(key)
        };
        self.batch.own.retain(|(_, key), item| stays(key, *item));
        self.batch.public.retain(|key, item| stays(key, *item));
    }

    /// Replaces an item that has been resolved by what it resolved to.
    fn resolved(&self, resolution: Resolution) -> Resolution {
        let Resolution::Item(item) = resolution else { return resolution };
        if let State::Done(resolved) = self.all[item].state { resolved } else { resolution }
    }

    pub fn keep_batch(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        self.instances.keep_batch();
        self.bodies.keep_batch();
        let callable = batch
            .callable
            .into_iter()
            .map(|(name, function)| ((Namespace::Value, name), Resolution::Function(function)));
        for (callee, callers) in batch.callers {
            self.callers.entry(callee).or_default().extend(callers);
        }
        self.earlier.extend(callable);
        let Some(first_file) = batch.visibility.files().min() else { return };
        // The prelude's `static` names are for itself and the library. An entry's are for later entries too.
        if first_file == FileId::PRELUDE {
            self.earlier.extend(batch.public.into_iter().map(|(key, item)| (key, Resolution::Item(item))));
            self.prelude = batch.own;
            return;
        }
        for (key, item) in batch.own.into_iter().map(|((_, key), item)| (key, item)).chain(batch.public) {
            self.earlier.insert(key, Resolution::Item(item));
            self.history.entry(key).or_default().push((first_file, Resolution::Item(item)));
        }
    }

    /// What a name refers to at the top level of one of a program's files.
    fn find(&self, file: FileId, key: Key) -> Option<Resolution> {
        if !self.batch.visibility.has(file) {
            let then = self.history.get(&key).and_then(|meanings| meanings.iter().rfind(|&&(first, _)| first <= file));
            return then.map(|&(_, resolution)| resolution).or_else(|| self.public_in_prelude(key));
        }
        let is_visible = |item: &&ItemId| {
            let Item { primary, others, .. } = &self.all[**item];
            [primary].into_iter().chain(others).any(|declared| self.batch.visibility.sees(file, declared.file))
        };
        let item = self.batch.own.get(&(file, key)).or_else(|| self.batch.public.get(&key).filter(is_visible));
        item.map(|&item| Resolution::Item(item)).or_else(|| self.earlier.get(&key).copied())
    }

    fn public_in_prelude(&self, key: Key) -> Option<Resolution> {
        let item = *self.prelude.get(&(FileId::PRELUDE, key))?;
        (self.all[item].linkage == Linkage::Public).then_some(Resolution::Item(item))
    }

    pub fn is_c_function(&self, function: FunctionId) -> bool {
        self.c_functions.contains(&function)
    }

    /// The top-level and built-in names that a file can use.
    pub fn names_visible_in(&self, file: FileId) -> impl Iterator<Item = Symbol> {
        let keys = self.batch.own.keys().map(|(_, key)| key).chain(self.earlier.keys());
        let visible = keys.filter(move |&&key| self.find(file, key).is_some());
        visible.map(|&(_, symbol)| symbol).chain(self.builtins.keys().copied())
    }

    /// Where any file of the batch declares a public function or variable.
    pub fn public_declaration(&self, name: Symbol) -> Option<Span> {
        Some(self.all[*self.batch.public.get(&(Namespace::Value, name))?].primary.span)
    }

    /// Whether an import failed, so that any name might have come from there.
    pub fn lacks_import(&self) -> bool {
        self.batch.lacks_import
    }

    pub fn field(&self, id: StructId, name: Symbol) -> Option<u32> {
        self.fields.get(&(id, name)).copied()
    }

    pub fn const_field(&self, ty: Type) -> Option<Span> {
        let Type::Struct(id) = ty else { return None };
        self.const_fields.get(&id).copied()
    }
}
