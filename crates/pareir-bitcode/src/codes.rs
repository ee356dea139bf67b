//! The numbers of blocks and records.

use pareir_ir::FieldKey;

macro_rules! codes {
    ($($(#[$meta:meta])* $group:ident { $($name:ident = $code:literal,)* })*) => {$(
        $(#[$meta])*
        pub(crate) mod $group {
            $(pub(crate) const $name: u64 = $code;)*
        }
    )*};
}

codes! {
    block {
        BLOCK_INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11,
        FUNCTION = 12, IDENTIFICATION = 13, NAMES = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17,
        USE_LISTS = 18, THIN_SUMMARY = 20,
        BUNDLE_TAGS = 21, METADATA_KINDS = 22, STRINGS = 23, SYNC_SCOPES = 26,
    }
    /// The records of blocks that have only one or two kinds.
    lone {
        SET_BLOCK = 1, PRODUCER = 1, EPOCH = 2, ATTRIBUTE_LIST = 2, ATTRIBUTE_GROUP = 3,
        VALUE_NAME = 1, BLOCK_NAME = 2, ATTACHMENT = 11, VALUE_USES = 1, BLOCK_USES = 2,
        BUNDLE_TAG = 1, METADATA_KIND = 6, STRING_TABLE = 1, SYNC_SCOPE = 1,
    }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASSEMBLY = 4, SECTION = 5, VARIABLE = 7,
        FUNCTION = 8, COLLECTOR = 11, COMDAT = 12, NAMES_OFFSET = 13, ALIAS = 14, IFUNC = 18,
        SOURCE_FILENAME = 16, HASH = 17, ASSEMBLY_PROPERTY = 19, GUIDS = 20,
    }
    /// How one attribute of a group is stored.
    attribute {
        FLAG = 0, NUMBER = 1, KEY = 3, KEY_AND_VALUE = 4, TYPE = 6, RANGE = 7, RANGES = 8,
    }
    ty {
        COUNT = 1, VOID = 2, LABEL = 5, OPAQUE = 6, INTEGER = 7, TYPED_POINTER = 8, ARRAY = 11,
        VECTOR = 12, METADATA = 16, MMX = 17, STRUCT = 18, NAME = 19, NAMED_STRUCT = 20,
        FUNCTION = 21, TOKEN = 22, AMX = 24, POINTER = 25, TARGET = 26, BYTE = 27,
    }
    constant {
        SET_TYPE = 1, ZERO = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7,
        STRING = 8, C_STRING = 9, BINARY = 10, CAST = 11, PLAIN_GEP = 12, SELECT = 13,
        EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15, SHUFFLE = 16, COMPARE = 17,
        RESIZING_SHUFFLE = 19, INBOUNDS_GEP = 20, BLOCK_ADDRESS = 21, DATA = 22,
        GEP_IN_OPERAND = 24, NEGATE = 25, POISON = 26, DSO_LOCAL_EQUIVALENT = 27, NO_CFI = 29,
        ASSEMBLY = 30, GEP_IN_RANGE = 31, GEP = 32, PTR_AUTH = 33, PTR_AUTH_WITH_SYMBOL = 34,
        BYTE = 35, WIDE_BYTE = 36,
    }
    /// The records of a metadata block, other than those of nodes.
    metadata {
        VALUE = 2, NAME = 4, DISTINCT_TUPLE = 5, NAMED = 10, STRINGS = 35, SYMBOL_ATTACHMENTS = 36,
        INDEX_OFFSET = 38, INDEX = 39, ARGUMENT_LIST = 46,
    }
    inst {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8,
        RET = 10, BR = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19,
        LOAD = 20, VA_ARG = 23, EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29,
        INDIRECT_BR = 31, SAME_LOCATION = 33, CALL = 34, LOCATION = 35, FENCE = 36, RESUME = 39,
        LANDING_PAD = 47, ATOMIC_LOAD = 41, GEP = 43, STORE = 44, ATOMIC_STORE = 45, CMP_XCHG = 46,
        CLEANUP_RET = 48, CATCH_RET = 49, CATCH_PAD = 50, CLEANUP_PAD = 51, CATCH_SWITCH = 52,
        BUNDLE = 55, NEGATE = 56, CALL_BR = 57, FREEZE = 58, ATOMIC_RMW = 59,
        BLOCK_ADDRESS_USERS = 60, DEBUG_VALUE = 61, DEBUG_DECLARE = 62, DEBUG_ASSIGN = 63,
        DEBUG_PLAIN_VALUE = 64, DEBUG_LABEL = 65, DEBUG_DECLARE_VALUE = 66,
    }
    /// The bits around the convention of a call.
    call {
        TAIL = 1, CONVENTION = 0x7fe, INVOKE_STATES_TYPE = 0x2000, MUST_TAIL = 0x4000,
        STATES_TYPE = 0x8000, NO_TAIL = 0x1_0000, HAS_FLAGS = 0x2_0000,
    }
    /// The bits around the alignment of an allocation.
    alloca {
        IN_ALLOCA = 0x20, STATES_TYPE = 0x40, SWIFT_ERROR = 0x80,
    }
}

/// Stands before a bundle's operand that is metadata.
pub(crate) const BUNDLED_METADATA: u64 = 0x8000_0000;
/// Marks a compile unit's language as one that has versions.
pub(crate) const VERSIONED_LANGUAGE: u64 = 1 << 63;
/// Set beside the operation of an `atomicrmw elementwise`.
pub(crate) const ELEMENTWISE: u64 = 1 << 5;
/// How many words of a `DIFixedPointType` come before its numerator and denominator.
pub(crate) const BEFORE_FRACTION: usize = 9;
/// The numerator and the denominator of a `DIFixedPointType`, each with the field that holds its
/// width.
pub(crate) const FRACTION: [(FieldKey, FieldKey); 2] = [
    (FieldKey::Numerator, FieldKey::NumeratorWidth),
    (FieldKey::Denominator, FieldKey::DenominatorWidth),
];
pub(crate) const FUNCTION_ATTRIBUTES: u64 = 0xffff_ffff;
/// The names of the code models, in the order of their numbers, which start at 1.
pub(crate) const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];
