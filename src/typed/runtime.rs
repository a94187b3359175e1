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
    // These never return.
    Stop = "toy_runtime_error",
    Fail = "fail",
    FailAllocation = "fail_allocation",
    FailArgument = "fail_argument",
    FailAssertion = "fail_assertion",
    FailConversion = "fail_conversion",
    FailDivision = "fail_division",
    FailFloatingAssertion = "fail_floating_assertion",
    FailIntegerAssertion = "fail_integer_assertion",
    FailIndex = "fail_index",
    FailLength = "fail_length",
    FailMissingValue = "fail_missing_value",
    FailOverflow = "fail_overflow",
    FailShift = "fail_shift",
    FailSlice = "fail_slice",
    FailStack = "fail_stack",
    FailUnsignedIndex = "fail_unsigned_index",
    // These run at most once.
    FinishOutput = "finish_output",
    PositionOf = "position_of",
    WriteTrace = "write_trace",
    FindReturnAddresses = "find_return_addresses",
    FindChain = "find_chain",
    FollowOffset = "follow_offset",
    LoadAddress = "load_address",
    WriteShortest = "write_shortest",
    FindStack = "find_stack",
    RecoverAs = "recover_as",
    Recover = "recover",
    RecoverFromExit = "recover_from_exit",
    GuardStack = "guard_stack",
    OnSegmentationFault = "on_segmentation_fault",
    // These are ordinary.
    EnterGuard = "enter_guard",
    LeaveGuard = "leave_guard",
    FinishGuard = "finish_guard",
    TrackArray = "track_array",
    WriteReport = "write_report",
}

impl Runtime {
    /// Whether it reports a run-time error, and so never returns.
    pub fn is_failure(self) -> bool {
        self <= Self::FailUnsignedIndex
    }

    /// Whether it runs at most once, so that optimising it would only cost time.
    pub fn runs_once(self) -> bool {
        self <= Self::OnSegmentationFault
    }
}

impl Program {
    pub fn runtime_function(&self, function: Runtime) -> FunctionId {
        self.runtime[function.name()]
    }

    pub fn runtime_parameter(&self, function: Runtime, index: usize) -> Type {
        self[self.runtime_function(function)].signature.parameters[index].ty
    }

    /// Whether it is C's `exit`, as the prelude or the program declares it.
    pub fn is_exit(&self, function: FunctionId) -> bool {
        self[function].body.is_none() && &*self[function].name == "exit"
    }

    pub fn as_runtime(&self, function: FunctionId) -> Option<Runtime> {
        let function = &self[function];
        Runtime::from_name(&function.name).filter(|_| function.origin == Origin::Prelude)
    }
}
