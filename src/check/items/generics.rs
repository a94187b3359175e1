//! Generic functions and structs. Each instance is checked as if it had been written out.
//!
//! A generic is also checked once with `Type::Error` for every argument. That suits every use, so it finds
//! just the mistakes that no argument could mend, such as an unknown name.

use la_arena::{Arena, Idx};
use rustc_hash::{FxHashMap, FxHashSet};

use super::structs::declarators;
use super::{Item, ItemId, Node};
use crate::check::scopes::{Namespace, Resolution};
use crate::check::{Context, DefinitionKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Declarator, Name};
use crate::typed::*;

pub const MAX_INSTANCE_DEPTH: usize = 64;

/// Forty generics that each ask for two instances of the next are within the depth, and would never be done.
const MAX_INSTANCES: usize = 100_000;

/// A name can double in length with each instance.
const LONGEST_NAME: usize = 200;

pub type InstanceId = Idx<Instance>;

pub struct Instance {
    generic: ItemId,
    arguments: Box<[Type]>,
    /// What first asked for it, and the instance which that is in. Nothing asks for the check with no arguments.
    request: Option<(Span, Option<InstanceId>)>,
    /// How many instances of the program's generics led to it.
    depth: usize,
}

type InstanceKey = (ItemId, Box<[Type]>);

#[derive(Default)]
pub struct Instances {
    all: Arena<Instance>,
    known: FxHashMap<InstanceKey, Resolution>,
    of_struct: FxHashMap<StructId, InstanceId>,
    /// Those that the latest batch made. If it is not kept they may have errors, to be reported again.
    recent: Vec<InstanceKey>,
    reported: FxHashSet<(Span, Code)>,
    /// The generics that have met a limit, and get no more instances.
    past_limit: FxHashSet<ItemId>,
}

impl Instances {
    pub(super) fn keep_batch(&mut self) {
        self.recent.clear();
    }

    pub(super) fn forget_batch(&mut self) {
        for key in self.recent.drain(..) {
            self.known.remove(&key);
        }
        self.reported.clear();
        self.past_limit.clear();
    }
}

/// What a call of a generic function, or of a generic struct's constructor, infers its arguments from.
pub struct Pattern<'a> {
    pub name: Name,
    pub type_parameters: &'a [Name],
    /// The parameters, or the fields.
    pub variables: Vec<&'a ast::Variable>,
    /// Only a function has one.
    pub result: Option<ast::TypeName>,
}

impl<'a> Context<'a> {
    pub(super) fn type_parameters(&self, node: Node) -> &'a [Name] {
        match node {
            Node::Function(id) => &self.ast[id].type_parameters,
            Node::Struct(id) => &self.ast[id].type_parameters,
            Node::Variable(_) | Node::Alias(_) | Node::Enum(_) | Node::Enumerator(..) => &[],
        }
    }

    pub fn pattern(&self, generic: ItemId) -> Pattern<'a> {
        let (ast, node) = (self.ast, self.items.all[generic].primary.node);
        let (variables, result) = match node {
            Node::Function(id) => {
                (ast[id].parameters.iter().map(|&it| &ast[it]).collect(), Some(ast[id].specifiers.ty))
            }
            Node::Struct(id) => {
                let fields = ast[id].fields.iter().flat_map(|&statement| declarators(ast, statement));
                (
                    fields
                        .filter_map(|it| if let &Declarator::Variable(it) = it { Some(&ast[it]) } else { None })
                        .collect(),
                    None,
                )
            }
            Node::Variable(_) | Node::Alias(_) | Node::Enum(_) | Node::Enumerator(..) => {
                unreachable!("it cannot be generic")
            }
        };
        let name = self.name_of(node).1.expect("a generic has a name");
        Pattern { name, type_parameters: self.type_parameters(node), variables, result }
    }

    pub(super) fn declare_generic(&mut self, item: ItemId) -> Resolution {
        let Item { primary, depth, .. } = self.items.all[item];
        let error = |message| Diagnostic::new(Code::BadDeclaration, primary.span, message);
        if depth > 0 {
            self.report(error("a generic cannot be declared inside a function").help("move it to the top level"));
        } else if !self.is_definition(primary.node) {
            self.report(error("a generic function needs its body").help("it can be called above its definition"));
        } else {
            return Resolution::Generic(item);
        }
        Resolution::Invalid
    }

    /// Checks a generic with no arguments.
    pub fn check_generic(&mut self, generic: ItemId) {
        let primary = self.items.all[generic].primary;
        let arguments = vec![Type::Error; self.type_parameters(primary.node).len()].into();
        let instance = self.items.instances.all.alloc(Instance { generic, arguments, request: None, depth: 0 });
        match self.make_instance(instance, self.sources.slice(primary.span).into()) {
            Resolution::Function(function) => {
                self.record_resolution(primary.span, Resolution::Function(function), None);
                self.check_deferred_body(function);
            }
            Resolution::Type(ty) => {
                self.record_definition(primary.span, DefinitionKind::Type, ty, None);
                self.complete(ty, primary.span);
            }
            _ => {}
        }
    }

    /// Whether the code is that of a generic with no arguments, which is never compiled.
    pub fn lacks_arguments(&self) -> bool {
        self.instance.is_some_and(|instance| self.items.instances.all[instance].request.is_none())
    }

    /// A function, whose body is checked if it is reached, or a struct, which has yet to be completed.
    pub fn instantiate(&mut self, generic: ItemId, arguments: Box<[Type]>, span: Span) -> Resolution {
        let key = (generic, arguments);
        let instances = &self.items.instances;
        if let Some(&known) = instances.known.get(&key) {
            return known;
        }
        if key.1.contains(&Type::Error) || instances.past_limit.contains(&generic) {
            return Resolution::Invalid;
        }
        let primary = self.items.all[generic].primary;
        let is_library = self.sources[primary.file].is_library;
        let depth = self.instance.map_or(0, |outer| instances.all[outer].depth) + usize::from(!is_library);
        if depth > MAX_INSTANCE_DEPTH || instances.recent.len() >= MAX_INSTANCES {
            self.items.instances.past_limit.insert(generic);
            return self.refuse_past_limit(depth, span);
        }
        let name = self.instance_name(primary.span, &key.1);
        let instance = Instance { generic, arguments: key.1.clone(), request: Some((span, self.instance)), depth };
        let instance = self.items.instances.all.alloc(instance);
        let resolution = self.make_instance(instance, name);
        // The library's signatures outlive a batch that is forgotten, so the instances of its structs must too.
        if !is_library || matches!(resolution, Resolution::Function(_)) {
            self.items.instances.recent.push(key.clone());
        }
        self.items.instances.known.insert(key, resolution);
        resolution
    }

    fn refuse_past_limit(&mut self, depth: usize, span: Span) -> Resolution {
        let error = |message| Diagnostic::new(Code::PastLimit, span, message);
        self.report(if depth > MAX_INSTANCE_DEPTH {
            error(format!("instances of generics may be nested at most {MAX_INSTANCE_DEPTH} deep"))
                .help("a generic that uses itself with a larger type each time never ends")
        } else {
            error(format!("a program may have at most {MAX_INSTANCES} instances of generics"))
        });
        Resolution::Invalid
    }

    fn instance_name(&self, generic: Span, arguments: &[Type]) -> Box<str> {
        let arguments: Vec<_> = arguments.iter().map(|&ty| self.type_name(ty)).collect();
        let arguments = Some(arguments.join(", ")).filter(|all| all.len() <= LONGEST_NAME);
        format!("{}<{}>", self.sources.slice(generic), arguments.as_deref().unwrap_or("..")).into()
    }

    fn make_instance(&mut self, instance: InstanceId, name: Box<str>) -> Resolution {
        let generic = self.items.instances.all[instance].generic;
        let primary = self.items.all[generic].primary;
        match primary.node {
            Node::Function(written) => {
                let function = self.with_arguments(instance, |cx| cx.new_function(&cx.ast[written], Linkage::Private));
                let function = self.program.functions.alloc(Function { name, ..function });
                self.defer_body(function, written, primary.file, Some(instance));
                Resolution::Function(function)
            }
            Node::Struct(written) => {
                let id = self.add_struct(generic, written, Some(name), Some(instance));
                self.items.instances.of_struct.insert(id, instance);
                let Instance { ref arguments, request, .. } = self.items.instances.all[instance];
                if let (&[key, value], Some((span, _))) = (&arguments[..], request)
                    && self.is_map(generic)
                {
                    self.add_map(id, key, value, span);
                }
                Resolution::Type(Type::Struct(id))
            }
            Node::Variable(_) | Node::Alias(_) | Node::Enum(_) | Node::Enumerator(..) => {
                unreachable!("it cannot be generic")
            }
        }
    }

    /// The name of the generic that a struct is an instance of, and its arguments.
    pub fn type_arguments(&self, id: StructId) -> Option<(Name, &[Type])> {
        let instance = &self.items.instances.all[*self.items.instances.of_struct.get(&id)?];
        Some((self.name_of(self.items.all[instance.generic].primary.node).1?, &instance.arguments))
    }

    /// Checks part of a generic where it was written, with its type parameters standing for an instance's arguments.
    pub(super) fn with_arguments<T>(&mut self, instance: InstanceId, check: impl FnOnce(&mut Context) -> T) -> T {
        let Instance { generic, ref arguments, .. } = self.items.instances.all[instance];
        let (arguments, primary) = (arguments.clone(), self.items.all[generic].primary);
        let scope = match primary.node {
            Node::Function(id) => self.ast.function_span(&self.ast[id]),
            Node::Struct(id) => self.ast[id].span,
            Node::Variable(_) | Node::Alias(_) | Node::Enum(_) | Node::Enumerator(..) => {
                unreachable!("it cannot be generic")
            }
        };
        let mut cx = Context { outermost_function: None, ..self.in_instance(primary.file, Some(instance)) };
        cx.scopes.hide_beyond(0);
        cx.scopes.enter(scope);
        for (&name, ty) in cx.type_parameters(primary.node).iter().zip(arguments) {
            cx.bind(Namespace::Value, name, Resolution::Type(ty));
            cx.record_definition(name.span, DefinitionKind::Type, ty, Some(scope));
        }
        let result = check(&mut cx);
        cx.scopes.leave();
        cx.scopes.reveal();
        result
    }

    /// Reports a mistake once, however many instances have it. One in the library is the fault of the program's call.
    pub fn report_in_instance(&mut self, mut diagnostic: Diagnostic, instance: InstanceId) {
        let mut next = Some(instance);
        let mut library_generic = None;
        while self.sources.is_built_in(diagnostic.span())
            && let Some(instance) = next
            && let Some((span, outer)) = self.items.instances.all[instance].request
        {
            diagnostic.primary.span = span;
            library_generic = Some(instance);
            next = outer;
        }
        if let Some(instance) = library_generic {
            diagnostic.secondary.retain(|label| !self.sources.is_built_in(label.span));
            diagnostic.fix = None;
            diagnostic = diagnostic.label(format!("`{}` needs that", self.name_with_arguments(instance)));
        }
        if let Some(instance) = next
            && let Some((span, _)) = self.items.instances.all[instance].request
            && !self.sources.is_built_in(span)
            && span != diagnostic.span()
        {
            // A fix that suits one instance may spoil another.
            diagnostic = diagnostic.certain_only_if(false);
            diagnostic = diagnostic.also(span, format!("this asks for `{}`", self.name_with_arguments(instance)));
        }
        if self.items.instances.reported.insert((diagnostic.span(), diagnostic.code)) {
            self.diagnostics.report(diagnostic);
        }
    }

    fn name_with_arguments(&self, instance: InstanceId) -> Box<str> {
        let Instance { generic, ref arguments, .. } = self.items.instances.all[instance];
        self.instance_name(self.items.all[generic].primary.span, arguments)
    }
}
