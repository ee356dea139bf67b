//! The fields of each kind of debug node, in all supported versions of LLVM.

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
    /// Operands between braces, held as an inline tuple.
    List,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldSchema {
    pub key: FieldKey,
    pub class: FieldClass,
    pub required: bool,
}

macro_rules! node_kinds {
    ($($kind:ident = $text:literal { $($key:ident: $class:ident $($required:ident)?),* $(,)? })*) => {
        keywords! { pub enum NodeKind { $($kind = $text,)* } }

        impl NodeKind {
            /// Empty for the kinds whose operands have no names.
            pub fn fields(self) -> &'static [FieldSchema] {
                match self {
                    $(Self::$kind => const { &[$(FieldSchema {
                        key: FieldKey::$key,
                        class: FieldClass::$class,
                        required: !stringify!($($required)?).is_empty(),
                    }),*] },)*
                }
            }
        }
    };
}

node_kinds! {
    Tuple = b"" {}
    Expression = b"DIExpression" {}
    AssignId = b"DIAssignID" {}
    Location = b"DILocation" {
        Line: Int, Column: Int, Scope: Ref required, InlinedAt: Ref, IsImplicitCode: Bool,
        AtomGroup: Int, AtomRank: Int,
    }
    Generic = b"GenericDINode" { Tag: Word required, Header: Text, Operands: List }
    Subrange = b"DISubrange" {
        Count: IntOrRef, LowerBound: IntOrRef, UpperBound: IntOrRef, Stride: IntOrRef,
    }
    GenericSubrange = b"DIGenericSubrange" {
        Count: IntOrRef, LowerBound: IntOrRef, UpperBound: IntOrRef, Stride: IntOrRef,
    }
    SubrangeType = b"DISubrangeType" {
        Name: Text, File: Ref, Line: Int, Scope: Ref, BaseType: Ref, Size: IntOrRef, Align: Int,
        Flags: Word, LowerBound: IntOrRef, UpperBound: IntOrRef, Stride: IntOrRef, Bias: IntOrRef,
    }
    Enumerator = b"DIEnumerator" { Name: Text required, Value: Int required, IsUnsigned: Bool }
    BasicType = b"DIBasicType" {
        Tag: Word, Name: Text, Size: IntOrRef, Align: Int, DataSize: Int, Encoding: Word,
        NumExtraInhabitants: Int, Flags: Word,
    }
    FixedPointType = b"DIFixedPointType" {
        Tag: Word, Name: Text, Size: IntOrRef, Align: Int, Encoding: Word, Flags: Word, Kind: Word,
        Factor: Int, Numerator: Int, Denominator: Int,
    }
    StringType = b"DIStringType" {
        Tag: Word, Name: Text, StringLength: Ref, StringLengthExpression: Ref,
        StringLocationExpression: Ref, Size: IntOrRef, Align: Int, Encoding: Word,
    }
    DerivedType = b"DIDerivedType" {
        Tag: Word required, Name: Text, Scope: Ref, File: Ref, Line: Int, BaseType: Ref required,
        Size: IntOrRef, Align: Int, Offset: IntOrRef, Flags: Word, ExtraData: Ref,
        DwarfAddressSpace: Int, Annotations: Ref, PtrAuthKey: Int,
        PtrAuthIsAddressDiscriminated: Bool, PtrAuthExtraDiscriminator: Int,
        PtrAuthIsaPointer: Bool, PtrAuthAuthenticatesNullValues: Bool,
    }
    CompositeType = b"DICompositeType" {
        Tag: Word required, Name: Text, Scope: Ref, File: Ref, Line: Int, BaseType: Ref,
        Size: IntOrRef, Align: Int, Offset: IntOrRef, NumExtraInhabitants: Int, Flags: Word,
        Elements: Ref, RuntimeLang: Word, VtableHolder: Ref, TemplateParams: Ref, Identifier: Text,
        Discriminator: Ref, DataLocation: Ref, Associated: Ref, Allocated: Ref, Rank: IntOrRef,
        Annotations: Ref, Specification: Ref, EnumKind: Word, BitStride: Ref,
    }
    SubroutineType = b"DISubroutineType" { Flags: Word, Cc: Word, Types: Ref required }
    File = b"DIFile" {
        Filename: Text required, Directory: Text required, ChecksumKind: Word, Checksum: Text,
        Source: Text,
    }
    CompileUnit = b"DICompileUnit" {
        Language: Word, SourceLanguageName: Word, SourceLanguageVersion: Int, File: Ref required,
        Producer: Text, IsOptimized: Bool, Flags: Text, RuntimeVersion: Int,
        SplitDebugFilename: Text, EmissionKind: Word, Enums: Ref, RetainedTypes: Ref, Globals: Ref,
        Imports: Ref, Macros: Ref, DwoId: Int, SplitDebugInlining: Bool,
        DebugInfoForProfiling: Bool, NameTableKind: Word, RangesBaseAddress: Bool, Sysroot: Text,
        Sdk: Text,
    }
    Subprogram = b"DISubprogram" {
        Name: Text, LinkageName: Text, Scope: Ref, File: Ref, Line: Int, Type: Ref, ScopeLine: Int,
        ContainingType: Ref, VirtualIndex: Int, ThisAdjustment: Int, Flags: Word, SpFlags: Word,
        Unit: Ref, TemplateParams: Ref, Declaration: Ref, RetainedNodes: Ref, ThrownTypes: Ref,
        Annotations: Ref, TargetFuncName: Text, KeyInstructions: Bool, IsLocal: Bool,
        IsDefinition: Bool, IsOptimized: Bool, Virtuality: Word,
    }
    LexicalBlock = b"DILexicalBlock" { Scope: Ref required, File: Ref, Line: Int, Column: Int }
    LexicalBlockFile = b"DILexicalBlockFile" {
        Scope: Ref required, File: Ref, Discriminator: Int required,
    }
    CommonBlock = b"DICommonBlock" {
        Scope: Ref required, Declaration: Ref, Name: Text, File: Ref, Line: Int,
    }
    Namespace = b"DINamespace" { Name: Text, Scope: Ref required, ExportSymbols: Bool }
    Macro = b"DIMacro" { Type: Word required, Line: Int, Name: Text required, Value: Text }
    MacroFile = b"DIMacroFile" { Type: Word, Line: Int, File: Ref required, Nodes: Ref }
    Module = b"DIModule" {
        Scope: Ref required, Name: Text required, ConfigMacros: Text, IncludePath: Text,
        ApiNotes: Text, File: Ref, Line: Int, IsDecl: Bool,
    }
    TemplateTypeParameter = b"DITemplateTypeParameter" {
        Name: Text, Type: Ref required, Defaulted: Bool,
    }
    TemplateValueParameter = b"DITemplateValueParameter" {
        Tag: Word, Name: Text, Type: Ref, Defaulted: Bool, Value: Ref required,
    }
    GlobalVariable = b"DIGlobalVariable" {
        Name: Text, LinkageName: Text, Scope: Ref, File: Ref, Line: Int, Type: Ref, IsLocal: Bool,
        IsDefinition: Bool, Declaration: Ref, TemplateParams: Ref, Align: Int, Annotations: Ref,
    }
    GlobalVariableExpression = b"DIGlobalVariableExpression" {
        Var: Ref required, Expr: Ref required,
    }
    LocalVariable = b"DILocalVariable" {
        Name: Text, Arg: Int, Scope: Ref required, File: Ref, Line: Int, Type: Ref, Flags: Word,
        Align: Int, Annotations: Ref,
    }
    Label = b"DILabel" {
        Scope: Ref required, Name: Text required, File: Ref required, Line: Int required,
        Column: Int, IsArtificial: Bool, CoroSuspendIdx: Int,
    }
    ObjCProperty = b"DIObjCProperty" {
        Name: Text, File: Ref, Line: Int, Setter: Text, Getter: Text, Attributes: Int, Type: Ref,
    }
    ImportedEntity = b"DIImportedEntity" {
        Tag: Word required, Name: Text, Scope: Ref required, Entity: Ref, File: Ref, Line: Int,
        Elements: Ref,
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
