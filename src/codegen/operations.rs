//! Each of MIR's operations, as LLVM's instructions.

use super::calls::CallPosition;
use super::checks::{FailsIf, Failure};
use super::function::Translator;
use crate::llvm::{self, Cast, FloatOp, FloatPredicate, IntOp, IntPredicate, Intrinsic, Value};
use crate::mir::{self, Access, Element, End, Instruction, Math, Op, Overflow, Scalar};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::{Number, UnaryOp};

impl<'m> Translator<'m, '_> {
    /// Gives the instruction's result, if it has one.
    pub fn translate(&mut self, instruction: &Instruction) -> Option<Value<'m>> {
        let (body, module) = (self.body, self.unit.module);
        let ty = || instruction.ty.expect("the operation gives a value");
        Some(match instruction.op {
            Op::Constant(_) | Op::Parameter(_) | Op::Slot(..) | Op::Symbol(_) | Op::Phi => {
                unreachable!("it is not among a block's code")
            }
            Op::Unary(op, operand) => self.unary(op, operand),
            Op::Arithmetic(op, overflow, left, right) => {
                let operands = self.values([left, right]);
                self.arithmetic(op, overflow, operands, body.number_of(left))
            }
            Op::Overflows(op, left, right) => {
                let operands = self.values([left, right]);
                self.builder.extract_value(self.with_overflow(op, operands), 1)
            }
            Op::Compare(op, left, right) => {
                let operands = self.values([left, right]);
                self.compare(op, operands, body.type_of(left))
            }
            // Compared without sign, a negative value is a huge one.
            Op::InBounds(end, value, limit) => {
                let [value, limit] = self.values([value, limit]);
                self.builder.icmp(
                    if end == End::Included { IntPredicate::Ule } else { IntPredicate::Ult },
                    value,
                    limit,
                )
            }
            Op::Select(test, then, otherwise) => {
                let [test, then, otherwise] = self.values([test, then, otherwise]);
                self.builder.select(test, then, otherwise)
            }
            Op::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, body.type_of(operand), ty())
            }
            Op::Math(math, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|&argument| self.value(argument)).collect();
                self.builder.intrinsic(math_intrinsic(math), &[arguments[0].ty()], &arguments)
            }
            Op::Offset(address, bytes) => {
                let address = self.value(address);
                self.builder.byte_offset(address, bytes as u64)
            }
            Op::Element(element) => self.element(element),
            Op::Load(address, access) => self.load(address, ty(), access),
            Op::Store { address, value, access } => {
                self.store(address, value, access);
                return None;
            }
            Op::Copy { to, from, size, align } => {
                let [to, from, size] = self.values([to, from, size]);
                self.builder.memcpy(to, from, size, align);
                return None;
            }
            Op::Zero { to, size, align } => {
                let [to, size] = self.values([to, size]);
                self.builder.memset(to, 0, size, align);
                return None;
            }
            Op::Call(ref call) => self.call(call, CallPosition::Inner),
            Op::Check(ref check) => {
                let details: Vec<_> = check.details.iter().map(|&detail| self.value(detail)).collect();
                let holds = self.value(check.holds);
                self.check(holds, FailsIf::False, Failure { function: check.failure, operator: None }, &details);
                return None;
            }
            Op::Site => self.site_address(),
            Op::Frame => {
                let level = module.const_zero(module.int_type(32));
                self.builder.intrinsic(Intrinsic::FrameAddress, &[module.ptr_type()], &[level])
            }
            Op::Describe(ref variable) => {
                self.describe_local(variable, instruction.site);
                return None;
            }
        })
    }

    fn values<const N: usize>(&mut self, values: [mir::Value; N]) -> [Value<'m>; N] {
        values.map(|value| self.value(value))
    }

    fn unary(&mut self, op: UnaryOp, operand: mir::Value) -> Value<'m> {
        let (value, is_floating) = (self.value(operand), self.body.number_of(operand).is_floating());
        let (builder, zero) = (&self.builder, self.unit.module.const_zero(value.ty()));
        match op {
            UnaryOp::Not | UnaryOp::Complement => builder.not(value),
            UnaryOp::IsOrderedNonZero => builder.fcmp(FloatPredicate::One, value, zero),
            UnaryOp::Negate if is_floating => builder.fneg(value),
            UnaryOp::Abs if is_floating => builder.intrinsic(Intrinsic::Fabs, &[value.ty()], &[value]),
            UnaryOp::Negate | UnaryOp::Abs => unreachable!("for an integer, these are written as a subtraction"),
        }
    }

    fn arithmetic(
        &mut self,
        op: Arithmetic,
        overflow: Overflow,
        [left, right]: [Value<'m>; 2],
        number: Number,
    ) -> Value<'m> {
        if number.is_floating() {
            return self.builder.float_op(float_op(op), left, right);
        }
        let is_division = matches!(op, Arithmetic::Divide | Arithmetic::Remainder) && number.is_signed_integer();
        match overflow {
            Overflow::Checked | Overflow::Wraps if is_division => {
                let module = self.unit.module;
                let is =
                    |value, constant| self.builder.icmp(IntPredicate::Eq, value, module.const_int(left.ty(), constant));
                let mut overflows = is(right, -1);
                // Any remainder by -1 is that by 1. A test of the divisor alone can leave a loop.
                if op == Arithmetic::Divide {
                    overflows = self.builder.int_op(IntOp::And, is(left, *number.range().start() as i64), overflows);
                }
                let mut divisor = right;
                if overflow == Overflow::Checked {
                    self.check_overflow(overflows, op, number, [left, right]);
                } else {
                    // The processor would trap. Dividing by 1 gives the wrapped quotient, and the remainder 0.
                    divisor = self.builder.select(overflows, module.const_int(left.ty(), 1), right);
                }
                self.builder.int_op(int_op(op, overflow, number), left, divisor)
            }
            Overflow::Checked => {
                let pair = self.with_overflow(op, [left, right]);
                let (result, overflows) = (self.builder.extract_value(pair, 0), self.builder.extract_value(pair, 1));
                self.check_overflow(
                    overflows,
                    op,
                    number,
                    [if op == Arithmetic::Multiply { left } else { result }, right],
                );
                result
            }
            Overflow::Wraps | Overflow::Impossible => self.builder.int_op(int_op(op, overflow, number), left, right),
        }
    }

    /// The wrapped result, and whether it overflowed.
    fn with_overflow(&self, op: Arithmetic, operands: [Value<'m>; 2]) -> Value<'m> {
        let intrinsic = match op {
            Arithmetic::Add => Intrinsic::SAddWithOverflow,
            Arithmetic::Subtract => Intrinsic::SSubWithOverflow,
            Arithmetic::Multiply => Intrinsic::SMulWithOverflow,
            _ => unreachable!("`{}` has no such form", op.text()),
        };
        self.builder.intrinsic(intrinsic, &[operands[0].ty()], &operands)
    }

    fn compare(&self, op: Comparison, [left, right]: [Value<'m>; 2], ty: Scalar) -> Value<'m> {
        let (signed, unsigned, floating) = match op {
            Comparison::Equal => (IntPredicate::Eq, IntPredicate::Eq, FloatPredicate::Oeq),
            Comparison::NotEqual => (IntPredicate::Ne, IntPredicate::Ne, FloatPredicate::Une),
            Comparison::Less => (IntPredicate::Slt, IntPredicate::Ult, FloatPredicate::Olt),
            Comparison::LessOrEqual => (IntPredicate::Sle, IntPredicate::Ule, FloatPredicate::Ole),
            Comparison::Greater => (IntPredicate::Sgt, IntPredicate::Ugt, FloatPredicate::Ogt),
            Comparison::GreaterOrEqual => (IntPredicate::Sge, IntPredicate::Uge, FloatPredicate::Oge),
        };
        match ty {
            Scalar::Number(number) if number.is_floating() => self.builder.fcmp(floating, left, right),
            Scalar::Number(number) if number.is_signed_integer() => self.builder.icmp(signed, left, right),
            Scalar::Number(_) | Scalar::Address => self.builder.icmp(unsigned, left, right),
        }
    }

    fn convert(&self, value: Value<'m>, from: Scalar, to: Scalar) -> Value<'m> {
        let cast = match (from, to) {
            (_, Scalar::BOOL) => {
                return self.compare(Comparison::NotEqual, [value, self.unit.module.const_zero(value.ty())], from);
            }
            (Scalar::Address, _) => Cast::PtrToInt,
            (_, Scalar::Address) => Cast::IntToPtr,
            (Scalar::Number(from), Scalar::Number(to)) => match (from.is_floating(), to.is_floating()) {
                (false, false) if from.bits() > to.bits() => Cast::Trunc,
                (false, false) if from.is_signed_integer() => Cast::SExt,
                (false, false) => Cast::ZExt,
                (false, true) if from.is_signed_integer() => Cast::SiToFp,
                (false, true) => Cast::UiToFp,
                (true, true) if from < to => Cast::FpExt,
                (true, true) => Cast::FpTrunc,
                (true, false) if to.is_signed_integer() => Cast::FpToSi,
                (true, false) => Cast::FpToUi,
            },
        };
        self.builder.cast(cast, value, self.unit.scalar_type(to))
    }

    fn element(&mut self, Element { array, index, count, element, .. }: Element) -> Value<'m> {
        let [array, mut index, count] = self.values([array, index, count]);
        if count.as_const_int() != Some(1) {
            // Elements of no size can be more than a `long` counts.
            let is_empty = self.unit.plan.program.types.layout(element).size == 0;
            index = self.builder.int_op(if is_empty { IntOp::Mul } else { IntOp::MulNsw }, index, count);
        }
        self.builder.gep(self.unit.memory_type(element), array, index)
    }

    fn access(&mut self, ty: Scalar, access: Access) -> llvm::Access<'m> {
        let alignment = match ty {
            _ if access == Access::Unaligned => 1,
            Scalar::Number(number) => number.size() as u32,
            Scalar::Address => 8,
        };
        llvm::Access { alignment, class: self.unit.alias.of(ty, access), volatile: access == Access::Volatile }
    }

    /// A `bool` is one bit in a register, and a byte in memory.
    fn load(&mut self, address: mir::Value, ty: Scalar, access: Access) -> Value<'m> {
        let (address, access) = (self.value(address), self.access(ty, access));
        let value = self.builder.load(self.unit.stored_type(ty), address, access);
        self.builder.cast(Cast::Trunc, value, self.unit.scalar_type(ty))
    }

    fn store(&mut self, address: mir::Value, value: mir::Value, access: Access) {
        let ty = self.body.type_of(value);
        let ([address, value], access) = (self.values([address, value]), self.access(ty, access));
        self.builder.store(self.builder.cast(Cast::ZExt, value, self.unit.stored_type(ty)), address, access);
    }
}

fn int_op(op: Arithmetic, overflow: Overflow, number: Number) -> IntOp {
    let by_sign = |signed, unsigned| if number.is_signed_integer() { signed } else { unsigned };
    let by_overflow = |exact, wrapping| if overflow == Overflow::Impossible { exact } else { wrapping };
    match op {
        Arithmetic::Add => by_overflow(IntOp::AddNsw, IntOp::Add),
        Arithmetic::Subtract => by_overflow(IntOp::SubNsw, IntOp::Sub),
        Arithmetic::Multiply => by_overflow(IntOp::MulNsw, IntOp::Mul),
        Arithmetic::Divide => by_sign(IntOp::SDiv, IntOp::UDiv),
        Arithmetic::Remainder => by_sign(IntOp::SRem, IntOp::URem),
        Arithmetic::ShiftLeft => IntOp::Shl,
        Arithmetic::ShiftRight => by_sign(IntOp::AShr, IntOp::LShr),
        Arithmetic::BitAnd => IntOp::And,
        Arithmetic::BitOr => IntOp::Or,
        Arithmetic::BitXor => IntOp::Xor,
    }
}

fn float_op(op: Arithmetic) -> FloatOp {
    match op {
        Arithmetic::Add => FloatOp::Add,
        Arithmetic::Subtract => FloatOp::Sub,
        Arithmetic::Multiply => FloatOp::Mul,
        Arithmetic::Divide => FloatOp::Div,
        _ => unreachable!("only four operators take floats"),
    }
}

fn math_intrinsic(math: Math) -> Intrinsic {
    match math {
        Math::Sqrt => Intrinsic::Sqrt,
        Math::Fabs => Intrinsic::Fabs,
        Math::Floor => Intrinsic::Floor,
        Math::Ceil => Intrinsic::Ceil,
        Math::Trunc => Intrinsic::Trunc,
        Math::Round => Intrinsic::Round,
        Math::Rint => Intrinsic::Rint,
        Math::NearbyInt => Intrinsic::NearbyInt,
        Math::CopySign => Intrinsic::CopySign,
        Math::Fma => Intrinsic::Fma,
    }
}
