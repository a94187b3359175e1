//! The functions of the prelude that the compiler itself calls, or treats specially.

use super::{FunctionId, Origin, Program, Type};

macro_rules! runtime {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Runtime {
            $($variant,)*
        }

        impl Runtime {
            /// Its name in the prelude.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

runtime! {
    Stop = "toy_runtime_error",
    Fail = "fail",
    FailAllocation = "fail_allocation",
    FailArgument = "fail_argument",
    FailAssertion = "fail_assertion",
    FailConversion = "fail_conversion",
    FailDivision = "fail_division",
    FailIndex = "fail_index",
    FailLength = "fail_length",
    FailMissingValue = "fail_missing_value",
    FailOverflow = "fail_overflow",
    FailShift = "fail_shift",
    FailSlice = "fail_slice",
    FailStack = "fail_stack",
    FailUnsignedIndex = "fail_unsigned_index",
    GuardStack = "guard_stack",
    OnSegmentationFault = "on_segmentation_fault",
    EnterGuard = "enter_guard",
    LeaveGuard = "leave_guard",
    FinishGuard = "finish_guard",
    TrackArray = "track_array",
    Recover = "recover",
    RecoverFromExit = "recover_from_exit",
    WriteReport = "write_report",
}

impl Runtime {
    /// Whether it reports a run-time error, and so never returns.
    pub fn is_failure(self) -> bool {
        self <= Self::FailUnsignedIndex
    }

    /// Whether it runs at most once, so that optimising it would only cost time.
    pub fn runs_once(self) -> bool {
        self.is_failure()
            || matches!(self, Self::GuardStack | Self::OnSegmentationFault | Self::Recover | Self::RecoverFromExit)
    }
}

impl Program {
    pub fn runtime_function(&self, function: Runtime) -> FunctionId {
        self.runtime[function.name()]
    }

    pub fn runtime_parameter(&self, function: Runtime, index: usize) -> Type {
        self[self.runtime_function(function)].signature.parameters[index].ty
    }

    pub fn as_runtime(&self, function: FunctionId) -> Option<Runtime> {
        let function = &self[function];
        Runtime::from_name(&function.name).filter(|_| function.origin == Origin::Prelude)
    }
}
