//! The fields of each kind of debug node, as text and bitcode have them in all supported versions
//! of LLVM.

mod storage;
mod words;

use self::storage::{APART, at, record};
pub use self::storage::{Form, RecordLayout, Storage};
pub use self::words::{
    CHECKSUMS, CONVENTIONS, CONVERT_OPERATION, EMISSION_KINDS, ENCODINGS, ENUM_KINDS,
    FIXED_POINT_KINDS, FLAGS, LANGUAGE_DIALECTS, LANGUAGE_NAMES, LANGUAGES, MACRO_KINDS,
    NAME_TABLES, OPERATIONS, SUBPROGRAM_FLAGS, TAGS, VIRTUALITIES, Vocabulary, argument_count,
};

/// What a field can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldClass {
    Int,
    Bool,
    Text,
    /// An enumerator, a set of flags, or the number of one.
    Word,
    /// Any metadata.
    Ref,
    IntOrRef,
    /// Operands between braces. The node holds each as a field with [`FieldKey::Operand`].
    List,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldSchema {
    pub key: FieldKey,
    pub class: FieldClass,
    pub required: bool,
    pub storage: Storage,
}

macro_rules! node_kinds {
    ($($kind:ident = $text:literal => $record:expr, {
        $($key:ident: $class:ident $($required:ident)? = $storage:expr,)*
    })*) => {
        keywords! { pub enum NodeKind { $($kind = $text,)* } }

        impl NodeKind {
            #[inline]
            pub fn record(self) -> RecordLayout {
                match self {
                    $(Self::$kind => $record,)*
                }
            }

            /// Empty for the kinds whose operands have no names.
            pub fn fields(self) -> &'static [FieldSchema] {
                match self {
                    $(Self::$kind => const { &[$(FieldSchema {
                        key: FieldKey::$key,
                        class: FieldClass::$class,
                        required: !stringify!($($required)?).is_empty(),
                        storage: $storage,
                    }),*] },)*
                }
            }
        }
    };
}

impl NodeKind {
    pub fn from_code(code: u64) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.record().code == code)
    }

    pub fn field(self, key: FieldKey) -> Option<&'static FieldSchema> {
        self.fields().iter().find(|field| field.key == key)
    }
}

impl FieldKey {
    /// Bitcode states the widths of some integers, and text does not.
    #[inline]
    pub fn is_only_in_bitcode(self) -> bool {
        matches!(self, Self::BitWidth | Self::NumeratorWidth | Self::DenominatorWidth)
    }
}

node_kinds! {
    Tuple = b"" => record(3, 0, 0), {}
    Expression = b"DIExpression" => record(29, 1, 1).header(6), {}
    AssignId = b"DIAssignID" => record(47, 1, 1), {}
    Location = b"DILocation" => record(7, 6, 8), {
        Line: Int = at(1), Column: Int = at(2), Scope: Ref required = at(3).form(Form::Direct),
        InlinedAt: Ref = at(4), IsImplicitCode: Bool = at(5), AtomGroup: Int = at(6),
        AtomRank: Int = at(7),
    }
    Generic = b"GenericDINode" => record(12, 4, 4), {
        Tag: Word required = at(1).of(&TAGS), Header: Text = at(3), Operands: List = APART,
    }
    Subrange = b"DISubrange" => record(13, 5, 5).header(4), {
        Count: IntOrRef = at(1), LowerBound: IntOrRef = at(2), UpperBound: IntOrRef = at(3),
        Stride: IntOrRef = at(4),
    }
    GenericSubrange = b"DIGenericSubrange" => record(45, 5, 5), {
        Count: IntOrRef = at(1), LowerBound: IntOrRef = at(2), UpperBound: IntOrRef = at(3),
        Stride: IntOrRef = at(4),
    }
    SubrangeType = b"DISubrangeType" => record(48, 13, 13).sizes(2), {
        Name: Text = at(1), File: Ref = at(2), Line: Int = at(3), Scope: Ref = at(4),
        BaseType: Ref = at(8), Size: IntOrRef = at(5).size(), Align: Int = at(6),
        Flags: Word = at(7).of(&FLAGS), LowerBound: IntOrRef = at(9), UpperBound: IntOrRef = at(10),
        Stride: IntOrRef = at(11), Bias: IntOrRef = at(12),
    }
    Enumerator = b"DIEnumerator" => record(14, 3, 3).header(4), {
        Name: Text required = at(2), Value: Int required = APART,
        IsUnsigned: Bool = at(0).bits(1, 1), BitWidth: Int = APART,
    }
    BasicType = b"DIBasicType" => record(15, 7, 12).sizes(2), {
        Tag: Word = at(1).of(&TAGS).or(0x24), Name: Text = at(2), Scope: Ref = at(11),
        File: Ref = at(9), Line: Int = at(10), Size: IntOrRef = at(3).size(),
        Align: Int = at(4), DataSize: Int = at(8), Encoding: Word = at(5).of(&ENCODINGS),
        NumExtraInhabitants: Int = at(7), Flags: Word = at(6).of(&FLAGS),
    }
    // The positions leave out the fraction, which takes any number of words after the factor.
    FixedPointType = b"DIFixedPointType" => record(49, 9, 12).sizes(2), {
        Tag: Word = at(1).of(&TAGS).or(0x24), Name: Text = at(2), Scope: Ref = at(11),
        File: Ref = at(9), Line: Int = at(10), Size: IntOrRef = at(3).size(), Align: Int = at(4),
        Encoding: Word = at(5).of(&ENCODINGS), Flags: Word = at(6).of(&FLAGS),
        Kind: Word = at(7).of(&FIXED_POINT_KINDS), Factor: Int = at(8).form(Form::Signed),
        Numerator: Int = APART, NumeratorWidth: Int = APART, Denominator: Int = APART,
        DenominatorWidth: Int = APART,
    }
    StringType = b"DIStringType" => record(41, 9, 9).sizes(2), {
        Tag: Word = at(1).of(&TAGS).or(0x12), Name: Text = at(2), StringLength: Ref = at(3),
        StringLengthExpression: Ref = at(4), StringLocationExpression: Ref = at(5),
        Size: IntOrRef = at(6).size(), Align: Int = at(7), Encoding: Word = at(8).of(&ENCODINGS),
    }
    DerivedType = b"DIDerivedType" => record(17, 14, 15).sizes(2), {
        Tag: Word required = at(1).of(&TAGS), Name: Text = at(2), Scope: Ref = at(5),
        File: Ref = at(3), Line: Int = at(4), BaseType: Ref required = at(6),
        Size: IntOrRef = at(7).size(), Align: Int = at(8), Offset: IntOrRef = at(9).size(),
        Flags: Word = at(10).of(&FLAGS), ExtraData: Ref = at(11),
        DwarfAddressSpace: Int = at(12).form(Form::PlusOne), Annotations: Ref = at(13),
        PtrAuthKey: Int = at(14).bits(0, 4),
        PtrAuthIsAddressDiscriminated: Bool = at(14).bits(4, 1),
        PtrAuthExtraDiscriminator: Int = at(14).bits(5, 16),
        PtrAuthIsaPointer: Bool = at(14).bits(21, 1),
        PtrAuthAuthenticatesNullValues: Bool = at(14).bits(22, 1),
    }
    CompositeType = b"DICompositeType" => record(18, 22, 26).header(2).sizes(4), {
        Tag: Word required = at(1).of(&TAGS), Name: Text = at(2), Scope: Ref = at(5),
        File: Ref = at(3), Line: Int = at(4), BaseType: Ref = at(6), Size: IntOrRef = at(7).size(),
        Align: Int = at(8), Offset: IntOrRef = at(9).size(), NumExtraInhabitants: Int = at(22),
        Flags: Word = at(10).of(&FLAGS), Elements: Ref = at(11),
        RuntimeLang: Word = at(12).of(&LANGUAGES), VtableHolder: Ref = at(13),
        TemplateParams: Ref = at(14), Identifier: Text = at(15), Discriminator: Ref = at(16),
        DataLocation: Ref = at(17), Associated: Ref = at(18), Allocated: Ref = at(19),
        Rank: IntOrRef = at(20), Annotations: Ref = at(21), Specification: Ref = at(23),
        EnumKind: Word = at(24).of(&ENUM_KINDS).or(0xffff_ffff), BitStride: Ref = at(25),
    }
    SubroutineType = b"DISubroutineType" => record(19, 4, 4).header(2), {
        Flags: Word = at(1).of(&FLAGS), Cc: Word = at(3).of(&CONVENTIONS),
        Types: Ref required = at(2),
    }
    File = b"DIFile" => record(16, 5, 6), {
        Filename: Text required = at(1), Directory: Text required = at(2),
        ChecksumKind: Word = at(3).of(&CHECKSUMS), Checksum: Text = at(4), Source: Text = at(5),
    }
    CompileUnit = b"DICompileUnit" => record(20, 22, 24), {
        Language: Word = at(1).of(&LANGUAGES),
        SourceLanguageName: Word = at(1).bits(0, 63).of(&LANGUAGE_NAMES),
        SourceLanguageVersion: Int = at(22), File: Ref required = at(2), Producer: Text = at(3),
        IsOptimized: Bool = at(4), Flags: Text = at(5), RuntimeVersion: Int = at(6),
        SplitDebugFilename: Text = at(7), EmissionKind: Word = at(8).of(&EMISSION_KINDS),
        Enums: Ref = at(9), RetainedTypes: Ref = at(10), Globals: Ref = at(12),
        Imports: Ref = at(13), Macros: Ref = at(15), DwoId: Int = at(14),
        SplitDebugInlining: Bool = at(16).or(1), DebugInfoForProfiling: Bool = at(17),
        NameTableKind: Word = at(18).of(&NAME_TABLES), RangesBaseAddress: Bool = at(19),
        Sysroot: Text = at(20), Sdk: Text = at(21), Dialect: Word = at(23).of(&LANGUAGE_DIALECTS),
    }
    Subprogram = b"DISubprogram" => record(21, 19, 21).header(6), {
        Name: Text = at(2), LinkageName: Text = at(3), Scope: Ref = at(1), File: Ref = at(4),
        Line: Int = at(5), Type: Ref = at(6), ScopeLine: Int = at(7), ContainingType: Ref = at(8),
        VirtualIndex: Int = at(10), ThisAdjustment: Int = at(16).form(Form::Signed),
        Flags: Word = at(11).of(&FLAGS), SpFlags: Word = at(9).of(&SUBPROGRAM_FLAGS),
        Unit: Ref = at(12), TemplateParams: Ref = at(13), Declaration: Ref = at(14),
        RetainedNodes: Ref = at(15), ThrownTypes: Ref = at(17), Annotations: Ref = at(18),
        TargetFuncName: Text = at(19), KeyInstructions: Bool = at(20), IsLocal: Bool = APART,
        IsDefinition: Bool = APART, IsOptimized: Bool = APART, Virtuality: Word = APART,
    }
    LexicalBlock = b"DILexicalBlock" => record(22, 5, 5), {
        Scope: Ref required = at(1), File: Ref = at(2), Line: Int = at(3), Column: Int = at(4),
    }
    LexicalBlockFile = b"DILexicalBlockFile" => record(23, 4, 4), {
        Scope: Ref required = at(1), File: Ref = at(2), Discriminator: Int required = at(3),
    }
    CommonBlock = b"DICommonBlock" => record(44, 6, 6), {
        Scope: Ref required = at(1), Declaration: Ref = at(2), Name: Text = at(3),
        File: Ref = at(4), Line: Int = at(5),
    }
    Namespace = b"DINamespace" => record(24, 3, 3), {
        Name: Text = at(2), Scope: Ref required = at(1), ExportSymbols: Bool = at(0).bits(1, 1),
    }
    Macro = b"DIMacro" => record(33, 5, 5), {
        Type: Word required = at(1).of(&MACRO_KINDS), Line: Int = at(2),
        Name: Text required = at(3), Value: Text = at(4),
    }
    MacroFile = b"DIMacroFile" => record(34, 5, 5), {
        Type: Word = at(1).of(&MACRO_KINDS).or(3), Line: Int = at(2), File: Ref required = at(3),
        Nodes: Ref = at(4),
    }
    Module = b"DIModule" => record(32, 9, 9), {
        Scope: Ref required = at(2), Name: Text required = at(3), ConfigMacros: Text = at(4),
        IncludePath: Text = at(5), ApiNotes: Text = at(6), File: Ref = at(1), Line: Int = at(7),
        IsDecl: Bool = at(8),
    }
    TemplateTypeParameter = b"DITemplateTypeParameter" => record(25, 4, 4), {
        Name: Text = at(1), Type: Ref required = at(2), Defaulted: Bool = at(3),
    }
    TemplateValueParameter = b"DITemplateValueParameter" => record(26, 6, 6), {
        Tag: Word = at(1).of(&TAGS).or(0x30), Name: Text = at(2), Type: Ref = at(3),
        Defaulted: Bool = at(4), Value: Ref required = at(5),
    }
    GlobalVariable = b"DIGlobalVariable" => record(27, 13, 13).header(4), {
        Name: Text = at(2), LinkageName: Text = at(3), Scope: Ref = at(1), File: Ref = at(4),
        Line: Int = at(5), Type: Ref = at(6), IsLocal: Bool = at(7),
        IsDefinition: Bool = at(8).or(1), Declaration: Ref = at(9), TemplateParams: Ref = at(10),
        Align: Int = at(11), Annotations: Ref = at(12),
    }
    GlobalVariableExpression = b"DIGlobalVariableExpression" => record(37, 3, 3), {
        Var: Ref required = at(1), Expr: Ref required = at(2),
    }
    LocalVariable = b"DILocalVariable" => record(28, 10, 10).header(2), {
        Name: Text = at(2), Arg: Int = at(6), Scope: Ref required = at(1), File: Ref = at(3),
        Line: Int = at(4), Type: Ref = at(5), Flags: Word = at(7).of(&FLAGS), Align: Int = at(8),
        Annotations: Ref = at(9),
    }
    Label = b"DILabel" => record(40, 5, 7), {
        Scope: Ref required = at(1), Name: Text required = at(2), File: Ref required = at(3),
        Line: Int required = at(4), Column: Int = at(5), IsArtificial: Bool = at(0).bits(1, 1),
        CoroSuspendIdx: Int = at(6).or(u64::MAX),
    }
    ObjCProperty = b"DIObjCProperty" => record(30, 8, 8), {
        Name: Text = at(1), File: Ref = at(2), Line: Int = at(3), Setter: Text = at(4),
        Getter: Text = at(5), Attributes: Int = at(6), Type: Ref = at(7),
    }
    ImportedEntity = b"DIImportedEntity" => record(31, 8, 8), {
        Tag: Word required = at(1).of(&TAGS), Name: Text = at(5), Scope: Ref required = at(2),
        Entity: Ref = at(3), File: Ref = at(6), Line: Int = at(4), Elements: Ref = at(7),
    }
}

keywords! {
    pub enum FieldKey {
        Operand = b"",
        Align = b"align",
        Allocated = b"allocated",
        Annotations = b"annotations",
        ApiNotes = b"apinotes",
        Arg = b"arg",
        Associated = b"associated",
        AtomGroup = b"atomGroup",
        AtomRank = b"atomRank",
        Attributes = b"attributes",
        BaseType = b"baseType",
        Bias = b"bias",
        BitStride = b"bitStride",
        BitWidth = b"(width of the value)",
        Cc = b"cc",
        Checksum = b"checksum",
        ChecksumKind = b"checksumkind",
        Column = b"column",
        ConfigMacros = b"configMacros",
        ContainingType = b"containingType",
        CoroSuspendIdx = b"coroSuspendIdx",
        Count = b"count",
        DataLocation = b"dataLocation",
        DataSize = b"dataSize",
        DebugInfoForProfiling = b"debugInfoForProfiling",
        Declaration = b"declaration",
        Defaulted = b"defaulted",
        Denominator = b"denominator",
        DenominatorWidth = b"(width of the denominator)",
        Dialect = b"dialect",
        Directory = b"directory",
        Discriminator = b"discriminator",
        DwarfAddressSpace = b"dwarfAddressSpace",
        DwoId = b"dwoId",
        Elements = b"elements",
        EmissionKind = b"emissionKind",
        Encoding = b"encoding",
        Entity = b"entity",
        EnumKind = b"enumKind",
        Enums = b"enums",
        ExportSymbols = b"exportSymbols",
        Expr = b"expr",
        ExtraData = b"extraData",
        Factor = b"factor",
        File = b"file",
        Filename = b"filename",
        Flags = b"flags",
        Getter = b"getter",
        Globals = b"globals",
        Header = b"header",
        Identifier = b"identifier",
        Imports = b"imports",
        IncludePath = b"includePath",
        InlinedAt = b"inlinedAt",
        IsArtificial = b"isArtificial",
        IsDecl = b"isDecl",
        IsDefinition = b"isDefinition",
        IsImplicitCode = b"isImplicitCode",
        IsLocal = b"isLocal",
        IsOptimized = b"isOptimized",
        IsUnsigned = b"isUnsigned",
        KeyInstructions = b"keyInstructions",
        Kind = b"kind",
        Language = b"language",
        Line = b"line",
        LinkageName = b"linkageName",
        LowerBound = b"lowerBound",
        Macros = b"macros",
        Name = b"name",
        NameTableKind = b"nameTableKind",
        Nodes = b"nodes",
        NumExtraInhabitants = b"num_extra_inhabitants",
        Numerator = b"numerator",
        NumeratorWidth = b"(width of the numerator)",
        Offset = b"offset",
        Operands = b"operands",
        Producer = b"producer",
        PtrAuthAuthenticatesNullValues = b"ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator = b"ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated = b"ptrAuthIsAddressDiscriminated",
        PtrAuthIsaPointer = b"ptrAuthIsaPointer",
        PtrAuthKey = b"ptrAuthKey",
        RangesBaseAddress = b"rangesBaseAddress",
        Rank = b"rank",
        RetainedNodes = b"retainedNodes",
        RetainedTypes = b"retainedTypes",
        RuntimeLang = b"runtimeLang",
        RuntimeVersion = b"runtimeVersion",
        Scope = b"scope",
        ScopeLine = b"scopeLine",
        Sdk = b"sdk",
        Setter = b"setter",
        Size = b"size",
        Source = b"source",
        SourceLanguageName = b"sourceLanguageName",
        SourceLanguageVersion = b"sourceLanguageVersion",
        SpFlags = b"spFlags",
        Specification = b"specification",
        SplitDebugFilename = b"splitDebugFilename",
        SplitDebugInlining = b"splitDebugInlining",
        Stride = b"stride",
        StringLength = b"stringLength",
        StringLengthExpression = b"stringLengthExpression",
        StringLocationExpression = b"stringLocationExpression",
        Sysroot = b"sysroot",
        Tag = b"tag",
        TargetFuncName = b"targetFuncName",
        TemplateParams = b"templateParams",
        ThisAdjustment = b"thisAdjustment",
        ThrownTypes = b"thrownTypes",
        Type = b"type",
        Types = b"types",
        Unit = b"unit",
        UpperBound = b"upperBound",
        Value = b"value",
        Var = b"var",
        VirtualIndex = b"virtualIndex",
        Virtuality = b"virtuality",
        VtableHolder = b"vtableHolder",
    }
}
