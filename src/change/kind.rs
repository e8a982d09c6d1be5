//! The registry: every kind of change, with its category, its wording and its explanation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::version::Bump;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Security,
    Breaking,
    Deprecated,
    Added,
    Changed,
    Fixed,
    Docs,
    Cosmetic,
    Internal,
}

impl Category {
    /// Whether it changes what the package does, and not only its descriptions or its looks.
    pub fn is_news(self) -> bool {
        self < Self::Docs
    }

    pub fn bump(self) -> Bump {
        match self {
            Self::Breaking => Bump::Major,
            Self::Deprecated | Self::Added => Bump::Minor,
            _ => Bump::Patch,
        }
    }
}

/// Where correct code for the old version now fails.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Breaks {
    Runtime,
    Typing,
}

pub struct Row {
    pub id: &'static str,
    pub category: Category,
    /// What the notes say after naming the thing. `[one|many]` picks by number; `{old}`, `{new}`,
    /// `{difference}`, `{shape}` and `{count}` are filled in. With `{what}`, the phrase places the name itself.
    pub phrase: &'static str,
    pub explanation: &'static str,
    pub traits: &'static [Trait],
}

/// What the code that groups and words changes needs to know of a kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// It breaks in a type checker, not at run time, unless its rule says otherwise.
    Typing,
    /// It tells of a changed annotation.
    Retyping,
    NewParameter,
    /// Its words are a note in a docstring.
    Note,
    /// It acts on resources that are already deployed.
    Stack,
    /// Its verdict assumes that users build the class.
    ForBuilders,
    /// The notes tell it by the name of the new thing alone, so it has no phrase.
    PlainAddition,
    /// A named thing came, went or moved.
    Presence,
    /// A base came or went, and members with it.
    Base,
}

macro_rules! kinds {
    ($($category:ident { $($variant:ident $id:literal $phrase:literal $explanation:literal $($trait:ident)*;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum Kind {
            $($(#[serde(rename = $id)] $variant,)*)*
        }

        /// In the order that the notes list them.
        pub const KINDS: &[Row] = &[
            $($(Row { id: $id, category: Category::$category, phrase: $phrase, explanation: $explanation, traits: &[$(Trait::$trait),*] },)*)*
        ];
    };
}

kinds! {
    Security {
        SecurityFixed "security-fixed" "" "A pull request or a fragment names an advisory or a vulnerability.";
    }
    Breaking {
        SecretRemoved "secret-removed" "[is|are] no longer marked secret, and may show as plain text in the state and in logs" "A Pulumi output that remains is no longer in `additional_secret_outputs`." Stack Presence;
        AliasRemoved "alias-removed" "lost the alias {old}, so stacks that still have that type replace [it|them]" "A Pulumi resource that remains lost a type alias." Stack Presence;
        TokenChanged "token-changed" "has the type token {new} (was {old}) and no alias, so existing stacks replace it" "A Pulumi resource's type token changed without an alias." Stack;
        ResourceMoved "resource-moved" "[is|are] now {new}, and existing stacks follow by alias" "A Pulumi resource is gone, and another carries its token as an alias." Stack Presence;
        ModuleRemoved "module-removed" "[was|were] removed" "A public module is gone." Presence;
        ModuleMoved "module-moved" "[is|are] gone; import [its|their] names from {new}" "A public module is gone, and another has its names." Presence;
        ModuleDetached "module-detached" "[is|are] no longer loaded with [its|their] parent, and must be imported by name" "A Pulumi package no longer offers a subpackage as an attribute.";
        ImportBroken "import-broken" "can no longer be imported, because it needs {old}, which is gone" "A module imports, on every path, a module or name that the package lost.";
        ResourceRemoved "resource-removed" "[was|were] removed" "A Pulumi resource is gone." Presence;
        ClassRemoved "class-removed" "[was|were] removed" "A public class is gone." Presence;
        FunctionRemoved "function-removed" "[was|were] removed" "A public function is gone." Presence;
        NameRemoved "name-removed" "[was|were] removed" "A public variable, alias or re-export is gone." Presence;
        NameMoved "name-moved" "must now be imported from {new}" "A name is gone from one module, and another has it." Presence;
        NameRenamed "name-renamed" "is now called {new}" "The same definition has another name." Presence;
        NameRestricted "name-restricted" "[is|are] no longer defined on every platform and supported Python" "Linux, or the oldest Python that the package says it supports, no longer gets a name or a member.";
        MethodRemoved "method-removed" "[was|were] removed" "No class in the resolution order has the method any more." Presence;
        AttributeRemoved "attribute-removed" "[was|were] removed" "An attribute, property or nested class is gone." Presence;
        ValueRemoved "value-removed" "no longer [has|have] a value, so reading [it|them] fails" "Only the annotation of a variable or attribute is left.";
        EnumMemberRemoved "enum-member-removed" "[was|were] removed" "An enum lost a member." Presence;
        FieldRemoved "field-removed" "[was|were] removed" "A field of a data class, model, `TypedDict` or Pulumi type is gone." Presence;
        FieldRenamed "field-renamed" "is now {new}, {shape}" "A Pulumi list field became one object of the same type, or the reverse." Presence;
        FieldRequired "field-required" "[is|are] now required" "A field lost its default." ForBuilders;
        RequiredFieldAdded "required-field-added" "[is|are] new and required" "An existing type gained a field that must be given." ForBuilders Presence;
        TupleGrew "tuple-grew" "now [has|have] {new} items ([was|were] {old}), so unpacking [it|them] fails" "A named tuple gained a field.";
        InputTypeRemoved "input-type-removed" "[was|were] removed" "A Pulumi input type is gone." Presence;
        OutputTypeRemoved "output-type-removed" "[was|were] removed" "A Pulumi output type is gone." Presence;
        DefinitionReplaced "definition-replaced" "changed from {old} to {new}" "A name stands for another sort of thing, such as a property in place of a method.";
        AttributeMadeReadOnly "attribute-made-read-only" "can no longer be set" "A setter is gone, or the class is now frozen.";
        BaseRemoved "base-removed" "no longer inherit[s|] from {old}" "`isinstance` and `except` with that base no longer match." Base;
        ModelsRebased "models-rebased" "The classes in {what} have another base class" "An Azure SDK's models gained and lost the methods that they all inherit.";
        AbstractMemberAdded "abstract-member-added" "must now be implemented by subclasses" "An abstract class or a protocol asks for more." Presence;
        MadeFinal "made-final" "can no longer be subclassed or overridden" "A class or method gained `@final`." Typing;
        FunctionMadeAsync "function-made-async" "[is|are] now async" "Callers must await it.";
        FunctionMadeSync "function-made-sync" "[is|are] no longer async" "Callers must not await it.";
        ParameterRemoved "parameter-removed" "[was|were] removed" "Calls that pass it no longer bind." Presence;
        ParameterRenamed "parameter-renamed" "was replaced by {new}" "Calls that pass it by keyword no longer bind." Presence;
        ParameterRequired "parameter-required" "[is|are] now required" "A parameter lost its default.";
        RequiredParameterAdded "required-parameter-added" "[is|are] new and required" "Every call must pass one more argument." NewParameter Presence;
        ParameterInserted "parameter-inserted" "[is|are] new and come[s|] before {new}, which shifts positional arguments" "A new parameter moves later ones." NewParameter;
        ParametersReordered "parameters-reordered" "now take[s|] positional arguments in the order {new} (was {old})" "Positional arguments bind to other parameters.";
        ParameterMadeKeywordOnly "parameter-made-keyword-only" "must now be passed by keyword" "Calls that pass it by position no longer bind.";
        ParameterMadePositionalOnly "parameter-made-positional-only" "must now be passed by position" "Calls that pass it by keyword no longer bind.";
        ParameterNameClaimed "parameter-name-claimed" "now claims a keyword that used to go to {old}" "A positional-only parameter now clashes with a keyword of its name.";
        OverloadRemoved "overload-removed" "no longer accept[s|] {old}" "No overload takes the calls that this one took.";
        InputNarrowed "input-narrowed" "[is|are] now {new} ([was|were] {old})" "A parameter or input field accepts less." Typing Retyping ForBuilders;
        InputRestricted "input-restricted" "no longer accept[s|] {difference}" "A parameter or input field lost members of its union." Typing Retyping ForBuilders;
        OutputExtended "output-extended" "may now also be {difference}" "A return value or output field gained members of its union." Typing Retyping;
        OutputWidened "output-widened" "[is|are] now {new} ([was|were] {old})" "A return value or output field may be more." Typing Retyping;
        OutputMadeOptional "output-made-optional" "may now be `None`" "A return value or output field gained `None`." Typing;
        TypeReplaced "type-replaced" "[is|are] now {new} ([was|were] {old})" "Neither type holds the other." Typing Retyping;
        ScriptRemoved "script-removed" "[was|were] removed" "A command is no longer installed.";
        EntryPointRemoved "entry-point-removed" "[was|were] removed" "A plugin is no longer registered under its group.";
        ExtraRemoved "extra-removed" "[was|were] removed" "An extra no longer installs its dependencies.";
        BreakAnnounced "break-announced" "" "A conventional commit that touches the package is marked as breaking.";
    }
    Deprecated {
        ModuleDeprecated "module-deprecated" "[is|are] deprecated" "Importing the module now warns.";
        NameDeprecated "name-deprecated" "[is|are] deprecated" "A class, function, member or resource is newly deprecated.";
        FieldDeprecated "field-deprecated" "[is|are] deprecated" "A field is newly deprecated.";
        ParameterDeprecated "parameter-deprecated" "[is|are] deprecated" "Passing the parameter is newly deprecated.";
        ArgumentDeprecated "argument-deprecated" "[is|are] deprecated where {new}" "Some values of a parameter now give a warning.";
        OverloadDeprecated "overload-deprecated" "[is|are] deprecated when called as {new}" "One overload is newly deprecated.";
        SetterDeprecated "setter-deprecated" "Setting {what} is deprecated" "A property's setter is newly deprecated, and its getter is not.";
        DeprecationAnnounced "deprecation-announced" "" "A fragment or the changelog tells of a deprecation that the code does not show.";
    }
    Added {
        PackageAdded "package-added" "First release of {what}" "There is no earlier release to compare with.";
        ModuleAdded "module-added" "" "A new public module." PlainAddition Presence;
        ResourceAdded "resource-added" "" "A new Pulumi resource." PlainAddition Presence;
        ClassAdded "class-added" "" "A new public class." PlainAddition Presence;
        FunctionAdded "function-added" "" "A new public function." PlainAddition Presence;
        NameAdded "name-added" "" "A new public variable, alias or re-export." PlainAddition Presence;
        ExportAdded "export-added" "can now also be imported from {new}" "An existing definition has one more public path." Presence;
        MethodAdded "method-added" "" "A new method." PlainAddition Presence;
        AttributeAdded "attribute-added" "" "A new attribute, property or nested class." PlainAddition Presence;
        AttributeMadeWritable "attribute-made-writable" "can now be set" "A read-only property gained a setter.";
        EnumMemberAdded "enum-member-added" "" "An enum gained a member." PlainAddition Presence;
        FieldAdded "field-added" "" "A new optional field, or a new Pulumi output." PlainAddition Presence;
        ParameterAdded "parameter-added" "" "A new optional parameter." NewParameter PlainAddition Presence;
        OverloadAdded "overload-added" "now also accept[s|] {new}" "A new overload.";
        InputTypeAdded "input-type-added" "" "A new Pulumi input type, usually under the field that brings it." PlainAddition Presence;
        OutputTypeAdded "output-type-added" "" "A new Pulumi output type, usually under the field that brings it." PlainAddition Presence;
        DictTwinsAdded "dict-twins-added" "Inputs can be written as typed dictionaries: {count} input type[|s] gained a `TypedDict` twin" "Existing Pulumi input types gained `ArgsDict` twins.";
        OutputFormsAdded "output-forms-added" "{count} function[|s] gained an `_output` form" "Existing Pulumi functions gained `_output` twins.";
        ScriptAdded "script-added" "" "A new command." PlainAddition;
        EntryPointAdded "entry-point-added" "" "A new plugin." PlainAddition;
        ExtraAdded "extra-added" "" "A new extra." PlainAddition;
        AdditionNoted "addition-noted" "{what}" "A docstring gained a `versionadded` note with words." Note;
        FeatureAdded "feature-added" "" "A pull request changes behaviour, and its words tell of a feature. `feat:` and a fragment ask for a minor step.";
    }
    Changed {
        ReplacementAdded "replacement-added" "now force[s|] a replacement when [it|they] change[s|]" "A field of an existing Pulumi resource joined `replace_on_changes`." Stack Presence;
        ApiVersionChanged "api-version-changed" "now use[s|] the API version {new} (was {old})" "A generated SDK, or one of its resources, follows another version of its service's API.";
        ReplacementRemoved "replacement-removed" "no longer force[s|] a replacement when [it|they] change[s|]" "A field of a Pulumi resource left `replace_on_changes`." Stack Presence;
        SecretAdded "secret-added" "[is|are] now marked secret" "An existing Pulumi output joined `additional_secret_outputs`." Stack Presence;
        AliasAdded "alias-added" "gained the alias {new}" "An existing Pulumi resource gained a type alias." Presence;
        FileUnparsed "file-unparsed" "changed but could not be parsed, so its API changes are unknown" "`check` and `bump` exit 2 until the file is fixed or excluded.";
        LimitReached "limit-reached" "may have changed, but [is|are] too tangled to compare" "Its overloads, aliases, types or classes are past a [limit](limits.md#tangled-code). `check` and `bump` exit 2 until it is excluded.";
        PythonFloorRaised "python-floor-raised" "Python {new} or later is now required" "`Requires-Python` has a higher floor. This asks for a minor step.";
        PythonRangeChanged "python-range-changed" "The supported Python versions are now {new} (were {old})" "`Requires-Python` changed in another way.";
        DependencyAdded "dependency-added" "Now requires {new}" "A new dependency.";
        DependencyRemoved "dependency-removed" "No longer requires {old}" "A dependency is gone.";
        DependencyChanged "dependency-changed" "Now requires {new} (was {old})" "A dependency has other versions, extras or markers.";
        RemovalUnconfirmed "removal-unconfirmed" "[is|are] no longer defined here, but may still be provided by {new}" "It is gone from the source, but something that cannot be read may supply it." Presence;
        FieldNested "field-nested" "moved under {new}, and still work[s|] as before" "An Azure model keeps a field under another, and still takes and gives it by its old name.";
        NameMadeConditional "name-made-conditional" "[is|are] now defined only on some Python versions" "A name or a member is under a version test, and the Pythons that lack it may never have had the package.";
        NameUnexported "name-unexported" "[is|are] no longer in `__all__`, and can only be imported by name" "A name left `__all__` and is still bound." Presence;
        DefinitionChanged "definition-changed" "changed from {old} to {new}" "A name stands for something that cannot be compared with what it was.";
        SignatureChanged "signature-changed" "now take[s|] {new} (was {old})" "A decorator, an unknown base or forwarded arguments decide whether old calls still work.";
        ParameterAbsorbed "parameter-absorbed" "[is|are] now taken by {new}" "A named parameter gave way to `*args` or `**kwargs`.";
        ParameterRelaxed "parameter-relaxed" "can now be passed {new} too" "A keyword-only or positional-only parameter takes both forms.";
        ArgumentsShifted "arguments-shifted" "[has|have] new or moved arguments, so pass arguments by keyword" "A Pulumi function's alphabetical parameters moved, which matters to positional callers.";
        InputMadeOptional "input-made-optional" "[is|are] now optional" "A parameter or field gained a default." ForBuilders;
        DefaultChanged "default-changed" "now default[s|] to {new} (was {old})" "A default has another value.";
        ValueChanged "value-changed" "[is|are] now {new} ([was|were] {old})" "A constant, class attribute or enum member has another value.";
        ValueRevised "value-revised" "[has|have] a new value" "A value that is computed, or too long to show, changed.";
        InputWidened "input-widened" "[is|are] now {new} ([was|were] {old})" "A parameter or input field accepts more." Retyping;
        OutputNarrowed "output-narrowed" "[is|are] now {new} ([was|were] {old})" "A return value or output field promises more." Retyping;
        OutputMadeCertain "output-made-certain" "can no longer be `None`" "A return value or output field lost `None`.";
        TypeExtended "type-extended" "now also allow[s|] {difference}" "A union or `Literal` gained members." Retyping;
        TypeChanged "type-changed" "[is|are] now {new} ([was|were] {old})" "A type changed, and `Any` or a class from elsewhere hides whether it is compatible." Retyping;
        BaseAdded "base-added" "now inherit[s|] from {new}" "A class gained a public base." Base;
        DeprecationWithdrawn "deprecation-withdrawn" "[is|are] no longer deprecated" "A deprecation was taken back.";
        ChangeNoted "change-noted" "{what}" "A docstring gained a `versionchanged` note." Note;
        BehaviourChanged "behaviour-changed" "" "A pull request changes behaviour, and its words tell of no fix and no feature.";
    }
    Fixed {
        BugFixed "bug-fixed" "" "A pull request changes behaviour, and its words tell of a fix.";
        FileMended "file-mended" "had a syntax error, which is gone" "A file that could not be parsed now can. Its names are not compared in this release.";
        PerformanceImproved "performance-improved" "" "A conventional `perf` commit changes the code.";
    }
    Docs {
        DocChanged "doc-changed" "{what}: description[|s] changed" "The words of a description changed.";
        DocAdded "doc-added" "{what}: description[|s] added" "Something gained a description.";
        DocRemoved "doc-removed" "{what}: description[|s] removed" "Something lost its description.";
        ExampleChanged "example-changed" "{what}: examples changed" "The examples in a docstring changed.";
    }
    Cosmetic {
        ExampleMarkersAdded "example-markers-added" "example markers added in {count} docstring[|s]" "Markers around examples appeared.";
        ExampleMarkersRemoved "example-markers-removed" "example markers removed from {count} docstring[|s]" "Markers around examples disappeared.";
        DocsRewrapped "docs-rewrapped" "{count} description[|s] re-wrapped" "Only the whitespace or layout of a description changed.";
        AnnotationsRespelled "annotations-respelled" "{count} annotation[|s] respelled" "An annotation is written differently and means the same.";
        AnnotationsAdded "annotations-added" "{count} annotation[|s] added" "Something that had no annotation has one.";
        AnnotationsRemoved "annotations-removed" "{count} annotation[|s] removed" "Something lost its annotation.";
    }
    Internal {
        ImplementationChanged "implementation-changed" "{count} implementation[|s] changed" "The body of a public function changed.";
        PrivateCodeChanged "private-code-changed" "private code changed in {count} module[|s]" "A module changed in a way that no other entry covers.";
        CodeTidied "code-tidied" "" "A commit changes code, and its title tells of a tidying or says nothing.";
        DataChanged "data-changed" "{count} other file[|s] changed" "A data file or compiled module changed.";
        VersionChanged "version-changed" "{count} version constant[|s] updated" "A constant that holds the package's version changed.";
        PackagingChanged "packaging-changed" "{count} packaging detail[|s] changed" "A development extra or an entry point's target changed.";
    }
}

impl Kind {
    pub fn row(self) -> &'static Row {
        &KINDS[self as usize]
    }

    pub fn is(self, wanted: Trait) -> bool {
        self.row().traits.contains(&wanted)
    }
}
