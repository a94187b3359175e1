//! The functions of the prelude that the compiler itself calls, or treats specially.

use super::{FunctionId, Number, Origin, Program, Type};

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
    ReportOverflow = "report_overflow",
    FailAllocation = "fail_allocation",
    FailArgument = "fail_argument",
    FailAssertion = "fail_assertion",
    FailConversion = "fail_conversion",
    FailDivision = "fail_division",
    FailEmpty = "fail_empty",
    FailKey = "fail_key",
    FailListInUse = "fail_list_in_use",
    FailMapInUse = "fail_map_in_use",
    FailMemory = "fail_memory",
    FailNullFunction = "fail_null_function",
    FailSize = "fail_size",
    FailFloatingAssertion = "fail_floating_assertion",
    FailIntegerAssertion = "fail_integer_assertion",
    FailIndex = "fail_index",
    FailLength = "fail_length",
    FailLongOverflow = "fail_long_overflow",
    FailMissingValue = "fail_missing_value",
    FailOverflow = "fail_overflow",
    FailShift = "fail_shift",
    FailSlice = "fail_slice",
    FailStack = "fail_stack",
    FailUnsignedIndex = "fail_unsigned_index",
    // These run at most once.
    FreeSpareBlocks = "free_spare_blocks",
    FinishOutput = "finish_output",
    FinishFiles = "finish_files",
    FindLostOutput = "find_lost_output",
    FinishLibraryFiles = "finish_library_files",
    WarnOfLostOutput = "warn_of_lost_output",
    CallAtExit = "call_at_exit",
    PositionOf = "position_of",
    WriteTrace = "write_trace",
    FindReturnAddresses = "find_return_addresses",
    FindChain = "find_chain",
    FollowOffset = "follow_offset",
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
    WriteReport = "write_report",
    TakeBlock = "take_block",
    GiveBlock = "give_block",
    GrowList = "grow_list",
    DropNested = "drop_nested",
    AllocateString = "allocate_string",
    GrowString = "grow_string",
    Lengthen = "lengthen",
    AppendBytes = "append_bytes",
    FreeString = "free_string",
    FreezeString = "freeze_string",
    StreamForC = "stream_for_c",
    KeepResult = "keep_result",
    TextLength = "text_length",
    TextsDiffer = "texts_differ",
    CompareTexts = "compare_texts",
    HashString = "hash_string",
    PrintLine = "print_line",
    ShowInteger = "show_integer",
    ShowFloating = "show_floating",
    ShowExactly = "show_exactly",
    ShowCharacter = "show_character",
    ShowText = "show_text",
    // These have no bodies, because the builder writes them in place.
    LoadByte = "load_byte",
    LoadWord = "load_word",
    StoreWord = "store_word",
    StoreByte = "store_byte",
    CopyBytes = "copy_bytes",
    BytesAt = "bytes_at",
    AddressOf = "address_of",
    CallAddress = "call_address",
    IsSingleThreaded = "is_single_threaded",
    KeepsSpareBlocks = "keeps_spare_blocks",
}

impl Runtime {
    /// What reports an overflow of this type, which is `int` or `long`.
    pub fn overflow_of(number: Number) -> Self {
        if number == Number::Int { Self::FailOverflow } else { Self::FailLongOverflow }
    }

    /// Whether it reports a run-time error, and so never returns.
    pub fn is_failure(self) -> bool {
        self <= Self::FailUnsignedIndex
    }

    /// Whether it is the slow path of something that is used everywhere, so that inlining it would only cost time.
    pub fn is_out_of_line(self) -> bool {
        matches!(self, Self::GrowList | Self::AllocateString | Self::GrowString | Self::DropNested | Self::AppendBytes)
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
