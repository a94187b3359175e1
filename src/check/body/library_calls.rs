//! Calls of the library's functions whose parameters Toy cannot write down, such as those of `scanf` and `memcpy`.
//! Each becomes a call of an ordinary function of the library, or of a small one that is made up here.

use super::functions::local_for;
use super::{BodyChecker, Owner};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::*;

impl BodyChecker<'_> {
    /// `None` for a call that is like any other. The number of arguments is right.
    pub(super) fn check_library_call(&mut self, id: FunctionId, written: &[ast::ExprId], span: Span) -> Option<ExprId> {
        if self.cx.is_in_library() || !self.cx.is_from_library(id) {
            return None;
        }
        let name = self.cx.program[id].name.clone();
        Some(match (&*name, written) {
            ("fprintf" | "sprintf", &[target, format, ref rest @ ..]) => {
                let target = self.pass_as_declared(id, 0, target);
                let text = self.check_print_format(Sink::String, format, rest, span);
                self.call_library(&format!("{name}_text"), &[], vec![target, text], span)
            }
            ("scanf", &[format, ref rest @ ..]) => {
                let input = self.standard_input(span);
                self.check_scan(input, format, rest, span)
            }
            ("fscanf" | "sscanf", &[input, format, ref rest @ ..]) => {
                let input = self.pass_as_declared(id, 0, input);
                self.check_scan(input, format, rest, span)
            }
            ("read_line", &[line, ref file @ ..]) if self.is_array_or_list(line) => {
                let ty = self.cx.program.types.array(Type::CHAR, None);
                let buffer = FunctionParameter { ty, is_reference: false, is_const: false };
                let buffer = self.pass_argument(line, buffer, None, false);
                let file = match *file {
                    [file] => self.pass_as_declared(id, 1, file),
                    _ => self.standard_input(span),
                };
                self.call_library("read_line_into_array", &[], vec![buffer, file], span)
            }
            ("fflush", &[file]) if self.is_written_null(file) => {
                self.check_value(file);
                self.call_library("flush_all_files", &[], Vec::new(), span)
            }
            ("memset" | "memcpy" | "fread" | "fwrite", _) => self.check_bytes_call(id, written, span),
            _ => return None,
        })
    }

    /// Whether a value is what `fgets` gives, which C compares with `NULL`.
    pub(super) fn is_fgets(&self, value: ExprId) -> bool {
        let ExprKind::Call(function, _) = self.body[value].kind else { return false };
        &*self.cx.program[function].name == "fgets" && self.cx.is_from_library(function)
    }

    fn is_array_or_list(&mut self, written: ast::ExprId) -> bool {
        !self.is_braces(written)
            && matches!(self.peek(self.ast.without_address(written)), Type::Array(_) | Type::List(_))
    }

    fn is_written_null(&mut self, written: ast::ExprId) -> bool {
        self.peek(written);
        self.peeked.last().is_some_and(|&(_, value)| self.is_null(value) || self.body.integer(value) == Some(0))
    }

    fn pass_as_declared(&mut self, function: FunctionId, index: usize, written: ast::ExprId) -> ExprId {
        let parameter = self.cx.program[function].signature.parameters[index].passing();
        self.pass_argument(written, parameter, None, false)
    }

    fn standard_input(&mut self, span: Span) -> ExprId {
        let stdin = self.cx.standard_input(span);
        self.add(ExprKind::Global(stdin), Type::FILE, span)
    }

    /// `memset(grid, 0, n)` calls `memset(int to[][], int byte, size_t count) { memset_at(address of to, sizeof to, ..) }`.
    fn check_bytes_call(&mut self, id: FunctionId, written: &[ast::ExprId], span: Span) -> ExprId {
        let Function { name, signature, .. } = &self.cx.program[id];
        let (name, result) = (name.clone(), signature.result);
        let declared: Vec<_> = signature.parameters.iter().map(Parameter::passing).collect();
        let mut arguments = Vec::new();
        for (&argument, &parameter) in written.iter().zip(&declared) {
            arguments.push(if parameter.ty.is_array() {
                self.check_memory(argument, parameter.is_const)
            } else {
                (self.pass_argument(argument, parameter, None, false), parameter)
            });
        }
        let is_zeroing = &*name == "memset" && self.body.integer(arguments[1].0) == Some(0);
        for (index, _) in declared.iter().enumerate().filter(|(_, parameter)| parameter.ty.is_array()) {
            if let Some(error) = self.unfit_for_bytes(&name, arguments[index].0, is_zeroing) {
                arguments[index].0 = self.refuse(error);
            }
        }
        self.call_made_up(&name, arguments, result, span, |checker, parameters| {
            let mut passed = Vec::new();
            for (&parameter, declared) in parameters.iter().zip(&declared) {
                if declared.ty.is_array() {
                    passed.extend(checker.address_and_size(parameter, span));
                } else {
                    passed.push(parameter);
                }
            }
            checker.call_library(&format!("{name}_at"), &[], passed, span)
        })
    }

    /// An array, a list, or `&x`. As in C, `&a[i]` is the elements from there on.
    fn check_memory(&mut self, written: ast::ExprId, is_const: bool) -> (ExprId, FunctionParameter) {
        let (operand, span) = (self.ast.without_address(written), self.ast[written].span);
        let mut memory = self.check_expr(operand);
        if let ExprKind::Index(array, from) = self.body[memory].kind
            && operand != written
            && self.type_of(array) != Type::String
        {
            let ty = self.cx.program.types.array(self.type_of(memory), None);
            self.body[memory] = Expr { kind: ExprKind::Slice { array, from: Some(from), to: None }, ty, span };
        }
        memory = self.characters(memory).unwrap_or_else(|| self.list_as_array(memory));
        let ty = self.type_of(memory);
        if !is_const {
            memory = self.take_for_writing(memory, span).unwrap_or_else(|error| self.refuse(*error));
        }
        if ty.number().is_some() && operand == written && self.type_of(memory) != Type::Error {
            let message = format!("expected an array, found `{}`", self.cx.type_name(ty));
            memory =
                self.refuse(Diagnostic::new(Code::BadArgument, span, message).help("for one variable, write `&x`"));
        }
        (memory, self.by_reference(ty, is_const))
    }

    fn unfit_for_bytes(&self, name: &str, memory: ExprId, is_zeroing: bool) -> Option<Diagnostic> {
        let (types, Expr { ty, span, .. }) = (&self.cx.program.types, &self.body[memory]);
        let element = types.innermost(*ty);
        let is_plain = element != Type::Void && !types.owns_memory(element) && !types.holds_file(element);
        let help = match element.number() {
            _ if element == Type::Error || (is_zeroing && is_plain) => return None,
            Some(number) if number != Number::Bool => return None,
            _ if name == "memset" && is_plain => "only numbers can hold any bytes; this can be set to a constant 0",
            _ => "only numbers can hold any bytes: assign other values, or write and read their fields",
        };
        let message = format!("`{name}` does not take the bytes of `{}`", self.cx.type_name(element));
        Some(Diagnostic::new(Code::BadArgument, *span, message).help(help))
    }

    fn address_and_size(&mut self, parameter: ExprId, span: Span) -> [ExprId; 2] {
        let (ExprKind::Local(local), ty) = (&self.body[parameter].kind, self.type_of(parameter)) else {
            unreachable!("it is a parameter")
        };
        let again = self.add(ExprKind::Local(*local), ty, span);
        let size = match self.cx.program.types.fixed_layout(ty) {
            Some(layout) => self.constant(Constant::Integer(layout.size as i64), Type::SIZE, span),
            None => self.add(ExprKind::SizeOf(again), Type::SIZE, span),
        };
        let address = ExprKind::Call(self.cx.program.runtime_function(Runtime::BytesAt), [parameter].into());
        [self.add(address, Type::LONG, span), self.convert(size, Type::LONG)]
    }

    /// The parameter that takes a place of some type as it is.
    pub(super) fn by_reference(&mut self, ty: Type, is_const: bool) -> FunctionParameter {
        let types = &mut self.cx.program.types;
        let ty = types.as_array(ty).map_or(ty, |array| types.array(array.element, None));
        FunctionParameter { ty, is_reference: !ty.is_array(), is_const }
    }

    /// A call of one of the library's own functions, with arguments that are just what it takes.
    pub(super) fn call_library(&mut self, name: &str, types: &[Type], arguments: Vec<ExprId>, span: Span) -> ExprId {
        let has_error = arguments.iter().any(|&argument| self.type_of(argument) == Type::Error);
        let Some(function) = self.cx.library_function(name, types, span).filter(|_| !has_error) else {
            return self.invalid(span);
        };
        self.add(ExprKind::Call(function, arguments.into()), self.cx.program[function].signature.result, span)
    }

    /// Makes up a function whose value `write` gives, and calls it. So every argument is evaluated before any is used.
    pub(super) fn call_made_up(
        &mut self,
        name: &str,
        arguments: Vec<(ExprId, FunctionParameter)>,
        result: Type,
        span: Span,
        write: impl FnOnce(&mut BodyChecker, &[ExprId]) -> ExprId,
    ) -> ExprId {
        if arguments.iter().any(|&(argument, _)| self.type_of(argument) == Type::Error) {
            return self.invalid(span);
        }
        let parameters: Vec<_> = arguments.iter().map(|&(_, parameter)| self.parameter_for(parameter, span)).collect();
        let mut checker = BodyChecker::new(&mut self.cx, Owner::Generated);
        let mut names = Vec::new();
        for parameter in &parameters {
            let changes = if parameter.passing().is_writable() { Changes::Freely } else { Changes::Never };
            let local = checker.add_local(Local { changes, ..local_for(parameter) });
            names.push(checker.add(ExprKind::Local(local), parameter.ty, span));
        }
        let value = write(&mut checker, &names);
        let last = if result == Type::Void { StmtKind::Evaluate(value) } else { StmtKind::Return(Some(value)) };
        checker.add_generated(last, span);
        let body = Body { end: span, ..checker.body };

        let lengths = Box::new(Body { locals: parameters.iter().map(local_for).collect(), ..Body::default() });
        let function =
            self.add_function(name.into(), span, Signature { parameters, result, is_variadic: false, lengths });
        self.cx.program[function].origin = Origin::Library;
        self.cx.set_body(function, body);
        self.add(ExprKind::Call(function, arguments.into_iter().map(|(argument, _)| argument).collect()), result, span)
    }

    /// Adds a statement to the end of a function that is being made up.
    pub(super) fn add_generated(&mut self, kind: StmtKind, span: Span) {
        let statement = self.add_stmt(kind, span);
        self.body.statements.push(statement);
    }
}
