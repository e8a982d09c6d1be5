//! What a fact is about, and what a name may stand for.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Noun {
    Package,
    Module,
    File,
    Commit,
    Extra,
    Command,
    EntryPoint,
    Dependency,
    Class,
    Function,
    Constant,
    Variable,
    TypeAlias,
    /// A re-export of something out of sight.
    Name,
    Method,
    Property,
    Attribute,
    Field,
    EnumMember,
    Parameter,
    ReturnType,
    // The things of a generated SDK's schema.
    Resource,
    Type,
    InputType,
    OutputType,
    Enum,
    Input,
    Output,
    Argument,
}

impl Noun {
    pub fn word(self) -> &'static str {
        match self {
            Self::Package => "package",
            Self::Module => "module",
            Self::File => "file",
            Self::Commit => "commit",
            Self::Extra => "extra",
            Self::Command => "command",
            Self::EntryPoint => "entry point",
            Self::Dependency => "dependency",
            Self::Class => "class",
            Self::Function => "function",
            Self::Constant => "constant",
            Self::Variable => "variable",
            Self::TypeAlias => "type alias",
            Self::Name => "name",
            Self::Method => "method",
            Self::Property => "property",
            Self::Attribute => "attribute",
            Self::Field => "field",
            Self::EnumMember => "enum member",
            Self::Parameter => "parameter",
            Self::ReturnType => "return type",
            Self::Resource => "resource",
            Self::Type => "type",
            Self::InputType => "input type",
            Self::OutputType => "output type",
            Self::Enum => "enum",
            Self::Input => "input",
            Self::Output => "output",
            Self::Argument => "argument",
        }
    }
}

impl Serialize for Noun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

/// One side of a replacement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Thing {
    A(Noun),
    /// Something that is best shown as it is written.
    Code(String),
    Union,
    ResourceArguments,
    StaticMethod,
    ClassMethod,
    InstanceMethod,
    AsyncFunction,
    PlainFunction,
    PythonSource,
    CompiledModule,
    /// The parameters that a class from elsewhere gave, before and after.
    InheritedBefore,
    InheritedNow,
    AnyVersion,
}

impl Thing {
    pub(super) fn text(&self) -> Cow<'_, str> {
        Cow::Borrowed(match self {
            Self::A(noun) => {
                let article =
                    if noun.word().starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
                return format!("{article} {}", noun.word()).into();
            }
            Self::Code(code) => code,
            Self::ResourceArguments => "a resource's arguments",
            Self::Union => "a union",
            Self::StaticMethod => "a static method",
            Self::ClassMethod => "a class method",
            Self::InstanceMethod => "an instance method",
            Self::AsyncFunction => "an async function",
            Self::PlainFunction => "a plain one",
            Self::PythonSource => "Python source",
            Self::CompiledModule => "a compiled module",
            Self::InheritedBefore => "inherited",
            Self::InheritedNow => "what its base class takes",
            Self::AnyVersion => "any version",
        })
    }
}
