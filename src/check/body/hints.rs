//! Advice for the checker's errors: mostly, what to say about a name that C or another language has and Toy lacks.

use crate::diagnostic::{Code, Diagnostic};
use crate::library;
use crate::source::{SourceFile, Sources, Span};
use crate::syntax::ast::{self, Ast, BinaryOp, ExprKind, Operator};
use crate::syntax::toy::refusal::own_spelling;
use crate::typed::{Type, Types};

/// Adds advice to the error for an unknown name in Toy, or gives the error back.
pub fn for_toy(error: Diagnostic, name: &str) -> Result<Diagnostic, Box<Diagnostic>> {
    let span = error.span();
    if let Some(own) = own_type(name) {
        return Ok(error.fix(format!("write `{own}`"), span, own));
    }
    if let Some(own) = own_spelling(name).or_else(|| own_value(name)) {
        return Ok(error.suggest(format!("write `{own}`"), span, own));
    }
    if library::is_public(name) && name != "map" {
        return Ok(error.help(format!("the library has a function of that name; to call it, write `{name}(..)`")));
    }
    Ok(error.clone().help(advice(name).ok_or(error)?))
}

/// Adds advice to the error for a function's name where a value is wanted.
pub fn uncalled(error: Diagnostic, file: &SourceFile) -> Diagnostic {
    let (name, after) = (file.slice(error.span()), error.span().after());
    let rest = file.slice(after.to(file.span()));
    let gap = &rest[..rest.len() - rest.trim_start().len()];
    if gap.contains('\n') && rest[gap.len()..].starts_with('(') {
        let gap = Span::new(after.end, after.end + gap.len() as u32);
        return error.suggest("a line break before `(` ends the statement, so join the lines", gap, "");
    }
    error.help(format!("to call it, write `{name}(..)`"))
}

/// Points at the declarations of two types that have one name.
pub fn namesakes(mut error: Diagnostic, types: &Types, found: Type, wanted: Type) -> Diagnostic {
    let inner = |&ty: &Type| types.element(ty).or(types.key_and_value(ty).map(|(_, value)| value));
    for (ty, label) in [(wanted, "the one that is expected"), (found, "the one that is found")] {
        error = match std::iter::successors(Some(ty), inner).last() {
            Some(Type::Struct(id)) => error.also(types[id].span, label),
            Some(Type::Enum(id, _)) => error.also(types[id].span, label),
            _ => error,
        };
    }
    error.help("these are two types with one name: rename one, or declare it only once")
}

/// The warning for `grid[0, 1]`, which is `grid[1]`. `element` is the whole of that.
pub fn indices_with_comma(sources: &Sources, ast: &Ast, index: ast::ExprId, element: Span) -> Option<Diagnostic> {
    let ExprKind::Binary(Operator { kind: BinaryOp::Comma, .. }, first, second) = ast[index].kind else { return None };
    let (first, second) = (Some(first).filter(|&it| !ast.is_action(it)).map(|it| ast[it].span)?, ast[second].span);
    let meant = format!("{}][{}", sources.slice(element.to(first)), sources.slice(second.to(element)));
    let warning = Diagnostic::new(Code::UnusedValue, first, "an index before a `,` is thrown away");
    Some(warning.suggest("each index has its own brackets", element, meant))
}

fn own_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "vector" | "Vector" | "Vec" | "List" | "ArrayList" => "list",
        "unordered_map" | "Map" | "HashMap" | "LinkedHashMap" | "Dictionary" | "dict" => "map",
        "String" => "string",
        _ => return None,
    })
}

/// Toy's spelling of `a.length`.
pub fn property_as_call(name: &str, value: &str) -> Option<String> {
    ["length", "Length", "len", "size", "Count"].contains(&name).then(|| format!("len({value})"))
}

/// Toy's spelling of `a.method(arguments)`, and whether it is certain to mean the same.
pub fn method_as_call(ty: Type, types: &Types, a: &str, method: &str, arguments: &[&str]) -> Option<(String, bool)> {
    let (is_list, is_map, is_string) =
        (matches!(ty, Type::List(_)), types.key_and_value(ty).is_some(), ty == Type::String);
    let is_sequence = types.element(ty).is_some();
    let certain = match (method, arguments) {
        _ if !is_sequence && !is_map => return None,
        ("size" | "length" | "len", []) => format!("len({a})"),
        ("empty" | "isEmpty" | "is_empty", []) => format!("(len({a}) == 0)"),
        ("push" | "push_back" | "emplace_back" | "append" | "add" | "Add", [x]) if is_list => format!("push({a}, {x})"),
        ("pop" | "pop_back", []) if is_list => format!("pop({a})"),
        ("resize", [n]) if is_list => format!("resize({a}, {n})"),
        ("count" | "contains" | "containsKey" | "contains_key" | "has", [k]) if is_map => format!("has({a}, {k})"),
        ("erase" | "remove" | "delete", [k]) if is_map => format!("erase({a}, {k})"),
        ("get" | "getOrDefault", [k, otherwise]) if is_map => format!("get({a}, {k}, {otherwise})"),
        ("keys" | "keySet", []) if is_map => format!("keys({a})"),
        ("values", []) if is_map => format!("values({a})"),
        _ => return Some((method_as_guess(is_string, is_map, a, method, arguments)?, false)),
    };
    Some((certain, true))
}

fn method_as_guess(is_string: bool, is_map: bool, a: &str, method: &str, arguments: &[&str]) -> Option<String> {
    let function = match (method, arguments) {
        ("at" | "get" | "charAt", [i]) => return Some(format!("{a}[{i}]")),
        ("put" | "set", [k, v]) => return Some(format!("{a}[{k}] = {v}")),
        ("insert" | "emplace", [k, v]) if is_map => return Some(format!("{a}[{k}] = {v}")),
        ("clear", []) => return Some(format!("{a} = {}", if is_string { "\"\"" } else { "{}" })),
        ("front", []) => return Some(format!("{a}[0]")),
        ("back", []) => return Some(format!("{a}[len({a}) - 1]")),
        ("c_str", []) => return Some(a.into()),
        ("append" | "push" | "push_back", [x]) if is_string => return Some(format!("{a} += {x}")),
        ("substr", [from, count]) => return Some(format!("{a}[{from}:{from} + {count}]")),
        ("substr" | "substring" | "slice", [from]) => return Some(format!("{a}[{from}:]")),
        ("substring" | "slice", [from, to]) => return Some(format!("{a}[{from}:{to}]")),
        ("indexOf" | "index" | "find", _) => {
            if is_string {
                "find"
            } else {
                "index_of"
            }
        }
        ("strip", _) => "trim",
        ("lower" | "toLowerCase", _) => "to_lower",
        ("upper" | "toUpperCase", _) => "to_upper",
        ("startswith" | "startsWith", _) => "starts_with",
        ("endswith" | "endsWith", _) => "ends_with",
        ("splitlines", _) => "lines",
        _ => return None,
    };
    Some(format!("{function}({})", [&[a], arguments].concat().join(", ")))
}

fn own_value(name: &str) -> Option<&'static str> {
    Some(match name {
        "print" | "println" => "printf",
        "push_back" => "push",
        "nullptr" | "null" | "nil" => "NULL",
        _ => return None,
    })
}

fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "cin" => "read with `scanf`, `read_int()` or `read_line(line)`",
        "gets" | "getline" => "`read_line(line)` reads a line into a `string` or a `char` array",
        "strchr" | "strrchr" | "strstr" => "`find(text, part)` gives the index of some text in other text, or -1",
        "strtok" | "strtok_r" | "strsep" => {
            "`split(text)` and `split(text, separator)` give the pieces as a `list<string>`"
        }
        "qsort" => "`sort(a)` sorts an array or a list, and `sort(a, before)` takes a `bool before(T x, T y)`",
        "malloc" | "calloc" | "realloc" | "free" | "new" => {
            "a `list<int>` grows as needed, and `int values[n]` has a run-time length; both are freed for you"
        }
        "memmove" => "`memcpy` works on parts that overlap, too",
        "to_string" | "toString" | "itoa" => "`format(\"%d\", n)` makes a string of a number",
        "set" | "unordered_set" | "Set" | "HashSet" => "a `map<T, bool>` serves as a set, with `has` and `erase`",
        "stack" | "queue" | "deque" => {
            "a `list<T>` serves as a stack, with `push` and `pop`, or as a queue, with an index for its head"
        }
        "priority_queue" => "`heap_push` and `heap_pop` keep a priority queue in a `list<T>`",
        "sqr" => "to square a number, multiply it by itself; `sqrt` is the square root",
        "pair" | "tuple" => "declare a struct, such as `struct Pair<A, B> { A first; B second }`",
        "cout" | "cerr" => "`printf` prints to standard output, and `eprintf` to standard error",
        "argc" | "argv" => "the program's arguments are `int main(string args[])`, and `len(args)` counts them",
        "let" | "var" => "a declaration starts with its type or with `auto`, as in `int count = 0`",
        "auto" => "only a variable with a value can be `auto`; for a parameter of any type, write `T f<T>(T x)`",
        "import" => "`import` takes a path in quotes: `import \"geometry.toy\"`",
        "def" => "`def` is Kaleidoscope, which goes in a `.ks` file; a Toy function starts with its type",
        "putchard" | "printd" => "that is Kaleidoscope's; Toy has `putchar` and `printf`",
        _ => return None,
    })
}

/// The same for Kaleidoscope.
pub fn for_kaleidoscope(error: Diagnostic, name: &str) -> Result<Diagnostic, Box<Diagnostic>> {
    Ok(error.clone().help(match name {
        "int" | "double" | "float" | "void" => "Kaleidoscope has no types; Toy, which has, goes in a `.toy` file",
        "return" => "a function's body is one expression, and that is its value",
        "while" => "Kaleidoscope's one loop is `for i = 0, i < 10 in ..`",
        "let" => "`var a = 1 in ..` makes a variable",
        "printf" | "print" => "`printd` prints a number, and `putchard` a character",
        "true" | "false" => "0 is false, and any other number is true",
        _ => return Err(error.into()),
    }))
}
