//! Writes the messages and enums of a serialized `.proto` file as Python.

use std::fmt::Write;

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};

use crate::python::{is_identifier, last_part};

const INDENT: &str = "    ";

pub(super) fn as_python(serialized: &[u8]) -> Option<String> {
    let file = FileDescriptorProto::decode(serialized).ok()?;
    let mut writer = Writer {
        text: "import enum\nDESCRIPTOR = ...\n".to_owned(),
        package: format!(".{}.", file.package()),
    };
    writer.definitions(&file.message_type, &file.enum_type, &file.extension, 0);
    Some(writer.text)
}

struct Writer {
    text: String,
    /// What the full name of each of the file's own types starts with.
    package: String,
}

impl Writer {
    /// Python can reach a name such as `from` only through `getattr`, so it is left out.
    fn line(&mut self, depth: usize, name: &str, code: &str) {
        if is_identifier(name) {
            let _ = writeln!(self.text, "{}{code}", INDENT.repeat(depth));
        }
    }

    fn definitions(
        &mut self,
        messages: &[DescriptorProto],
        enums: &[EnumDescriptorProto],
        extensions: &[FieldDescriptorProto],
        depth: usize,
    ) {
        for enumeration in enums.iter().filter(|enumeration| is_identifier(enumeration.name())) {
            self.class(
                depth,
                enumeration.name(),
                "(enum.IntEnum)",
                enumeration.options.as_ref().is_some_and(prost_types::EnumOptions::deprecated),
            );
            for depth in [depth + 1, depth] {
                for value in &enumeration.value {
                    self.line(
                        depth,
                        value.name(),
                        &format!("{} = {}", value.name(), value.number()),
                    );
                }
            }
        }
        for message in messages
            .iter()
            .filter(|message| is_identifier(message.name()) && !is_map_entry(message))
        {
            self.class(
                depth,
                message.name(),
                "",
                message.options.as_ref().is_some_and(prost_types::MessageOptions::deprecated),
            );
            self.definitions(
                &message.nested_type,
                &message.enum_type,
                &message.extension,
                depth + 1,
            );
            for field in &message.field {
                self.field(depth + 1, field, &message.nested_type);
            }
        }
        for extension in extensions {
            self.field(depth, extension, &[]);
        }
    }

    fn class(&mut self, depth: usize, name: &str, bases: &str, is_deprecated: bool) {
        self.line(depth, name, &format!("class {name}{bases}:"));
        self.line(depth + 1, name, if is_deprecated { DEPRECATED } else { "pass" });
    }

    fn field(
        &mut self,
        depth: usize,
        field: &FieldDescriptorProto,
        neighbours: &[DescriptorProto],
    ) {
        let name = field.name();
        let entry = neighbours
            .iter()
            .find(|entry| is_map_entry(entry) && entry.name() == last_part(field.type_name()));
        let annotation = match entry.map(|entry| &entry.field[..]) {
            Some([key, value]) => format!("dict[{}, {}]", self.type_of(key), self.type_of(value)),
            _ if field.label() == Label::Repeated => format!("list[{}]", self.type_of(field)),
            _ => self.type_of(field),
        };
        self.line(depth, name, &format!("{name}: {annotation} = ..."));
        if field.options.as_ref().is_some_and(prost_types::FieldOptions::deprecated) {
            self.line(depth, name, DEPRECATED);
        }
        self.line(
            depth,
            name,
            &format!("{}_FIELD_NUMBER = {}", name.to_uppercase(), field.number()),
        );
    }

    fn type_of(&self, field: &FieldDescriptorProto) -> String {
        let name = match field.r#type() {
            Type::Double | Type::Float => "float",
            Type::Bool => "bool",
            Type::String => "str",
            Type::Bytes => "bytes",
            Type::Message | Type::Group | Type::Enum => field
                .type_name()
                .strip_prefix(&self.package)
                .unwrap_or(last_part(field.type_name())),
            _ => "int",
        };
        if name.split('.').all(is_identifier) { name } else { "object" }.to_owned()
    }
}

const DEPRECATED: &str = "'.. deprecated::'";

/// The class that the compiler makes up for the items of a map.
fn is_map_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(prost_types::MessageOptions::map_entry)
}
