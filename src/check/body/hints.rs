//! What to say about a name that is not declared, when it is one that C or another language has.

use crate::diagnostic::Diagnostic;
use crate::syntax::toy::refusal::own_spelling;

/// Adds advice to the error for an unknown name in Toy, or gives the error back.
pub fn for_toy(error: Diagnostic, name: &str) -> Result<Diagnostic, Box<Diagnostic>> {
    let span = error.span();
    if let Some(own) = own_spelling(name).or_else(|| own_value(name)) {
        return Ok(error.suggest(format!("write `{own}`"), span, own));
    }
    Ok(error.clone().help(advice(name).ok_or(error)?))
}

fn own_value(name: &str) -> Option<&'static str> {
    Some(match name {
        "print" | "println" => "printf",
        _ => return None,
    })
}

fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "NULL" | "nullptr" | "null" => {
            "Toy has no pointers: for \"none\", use an index of -1, or a `bool` beside the value"
        }
        "scanf" | "sscanf" | "fscanf" | "cin" => {
            "read with `read_int()`, `read_long()`, `read_double()` or `read_line(buffer)`"
        }
        "gets" | "fgets" | "getline" | "stdin" => "`read_line(buffer)` reads a line into a `char` array",
        "malloc" | "calloc" | "realloc" | "free" | "new" => {
            "an array may have a run-time length, as in `int values[n]`, and is freed at the end of its scope"
        }
        "memset" | "memcpy" | "memmove" => "arrays start at zero; fill or copy one in a loop",
        "sprintf" | "strcat" | "strncpy" | "strncat" => "build text with `snprintf(buffer, size, format, ...)`",
        "fprintf" | "stderr" | "stdout" | "cout" | "cerr" => {
            "`printf` prints to standard output, and `eprintf` to standard error"
        }
        "FILE" | "fopen" | "fclose" => "a Toy program reads standard input and writes standard output",
        "time" | "clock" => "`seconds()` reads a clock",
        "argc" | "argv" => "the program's arguments are `int main(string args[])`, and `len(args)` counts them",
        "auto" | "let" | "var" => "a declaration starts with its type, as in `int count = 0`",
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
