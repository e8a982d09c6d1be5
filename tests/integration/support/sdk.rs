//! Writes an SDK of the shape that Pulumi generates, from a schema of a few lines:
//!
//! ```text
//! storage.Bucket Holds objects.          a resource, with its description
//!   name! str The name.                  required (!), optional (?) or output only (>)
//!   rules? [] Rules.                     a list of objects; {} is one object
//!     age? int Days. | Use days.         a deprecation follows the bar
//!   tier? str='HOT' The tier.            a default; `plain:str` takes no outputs
//! storage.Lock Guards. ; aliases=[...]   the options that a resource's constructor adds
//! storage.get_bucket Finds a bucket.     a function; its results are the fields marked >
//! ```

use std::collections::BTreeMap;
use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Era {
    /// `InputType`, example markers, and warnings in constructors.
    Classic,
    /// Dictionary twins, `_builtins`, `Input[Optional[T]]` and `@_utilities.deprecated`.
    Modern,
}

struct Node {
    name: String,
    mode: char,
    kind: String,
    doc: String,
    deprecation: Option<String>,
    default: Option<String>,
    options: Option<String>,
    children: Vec<Node>,
}

fn parse<'s>(
    lines: &mut std::iter::Peekable<impl Iterator<Item = &'s str>>,
    indent: usize,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    while let Some(line) = lines.next_if(|line| line.len() - line.trim_start().len() == indent) {
        let (line, deprecation) = line
            .trim()
            .split_once(" | ")
            .map_or((line.trim(), None), |(line, why)| (line, Some(why.to_owned())));
        let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (kind, doc) =
            if indent == 0 { ("", rest) } else { rest.split_once(' ').unwrap_or((rest, "")) };
        let (kind, default) = kind
            .split_once('=')
            .map_or((kind, None), |(kind, value)| (kind, Some(value.to_owned())));
        let (doc, options) =
            doc.split_once(" ; ").map_or((doc, None), |(doc, code)| (doc, Some(code.to_owned())));
        let (mode, name) =
            (name.chars().last().unwrap(), name.trim_end_matches(['!', '?', '>']).to_owned());
        nodes.push(Node {
            name,
            mode,
            kind: kind.into(),
            doc: doc.into(),
            deprecation,
            default,
            options,
            children: parse(lines, indent + 2),
        });
    }
    nodes
}

fn pascal(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

struct Writer {
    era: Era,
    inputs: BTreeMap<String, String>,
    outputs: BTreeMap<String, String>,
}

impl Writer {
    fn class_of(parent: &str, field: &Node) -> String {
        format!("{parent}{}", pascal(field.name.trim_end_matches('s')))
    }

    fn annotation(&self, parent: &str, field: &Node, is_input: bool) -> String {
        let (class, modern) = (Self::class_of(parent, field), self.era == Era::Modern);
        let takes_outputs = is_input && !field.kind.starts_with("plain:");
        let wrap =
            |inner: String| if takes_outputs { format!("pulumi.Input[{inner}]") } else { inner };
        let item = match field.kind.trim_start_matches("plain:").trim_start_matches("[]") {
            "" | "{}" if !is_input => {
                format!(
                    "'outputs.{class}{}'",
                    if parent.starts_with("Get") { "Result" } else { "" }
                )
            }
            "" | "{}" if modern => format!("Union['{class}Args', '{class}ArgsDict']"),
            "" | "{}" => format!("pulumi.InputType['{class}Args']"),
            scalar if modern => format!("_builtins.{scalar}"),
            scalar => scalar.to_owned(),
        };
        let bare =
            if field.kind.starts_with("[]") { format!("Sequence[{}]", wrap(item)) } else { item };
        match (field.mode, is_input) {
            ('!', _) | ('>', false) => wrap(bare),
            _ if modern => wrap(format!("Optional[{bare}]")),
            _ => format!("Optional[{}]", wrap(bare)),
        }
    }

    fn parameters(&self, parent: &str, fields: &[&Node], all_optional: bool) -> String {
        let mut fields = fields.to_vec();
        fields.sort_by_key(|field| (field.mode != '!' && !all_optional, &field.name));
        fields.iter().fold(String::new(), |text, field| {
            let default = if field.mode == '!' && !all_optional { "" } else { " = None" };
            format!(
                "{text},\n                 {}: {}{default}",
                field.name,
                self.annotation(parent, field, true)
            )
        })
    }

    fn getters(&self, fields: &[&Node], annotation: impl Fn(&Node) -> String) -> String {
        let mut text = String::new();
        for field in fields {
            let warning = field.deprecation.as_ref().filter(|_| self.era == Era::Modern);
            let warning = warning
                .map(|message| format!("    @_utilities.deprecated(\"\"\"{message}\"\"\")\n"))
                .unwrap_or_default();
            let (name, doc) = (&field.name, &field.doc);
            let property = if self.era == Era::Modern { "_builtins.property" } else { "property" };
            write!(
                text,
                "\n    @{property}\n    @pulumi.getter\n{warning}    def {name}(self) -> {}:\n",
                annotation(field)
            )
            .unwrap();
            writeln!(
                text,
                "        \"\"\"\n        {doc}\n        \"\"\"\n        return pulumi.get(self, \"{name}\")"
            )
            .unwrap();
        }
        text
    }

    fn input_class(
        &self,
        name: &str,
        parent: &str,
        fields: &[&Node],
        all_optional: bool,
    ) -> String {
        let mut text = format!(
            "@pulumi.input_type\nclass {name}:\n    def __init__(__self__, *{}):\n",
            self.parameters(parent, fields, all_optional)
        );
        for Node { name, deprecation, default, .. } in fields {
            if let Some(value) = default {
                writeln!(text, "        if {name} is None:\n            {name} = {value}").unwrap();
            }
            if let Some(message) = deprecation {
                writeln!(text, "        if {name} is not None:\n            warnings.warn(\"\"\"{message}\"\"\", DeprecationWarning)").unwrap();
            }
            writeln!(text, "        pulumi.set(__self__, \"{name}\", {name})").unwrap();
        }
        text + &self.getters(fields, |field| self.annotation(parent, field, true))
    }

    fn nested_types(&mut self, parent: &str, fields: &[Node]) {
        for field in fields.iter().filter(|field| !field.children.is_empty()) {
            let (class, children) =
                (Self::class_of(parent, field), Vec::from_iter(&field.children));
            let output =
                if parent.starts_with("Get") { format!("{class}Result") } else { class.clone() };
            let getters = self.getters(&children, |child| self.annotation(&class, child, false));
            self.outputs.insert(
                output.clone(),
                format!("@pulumi.output_type\nclass {output}(dict):{getters}"),
            );
            if !parent.starts_with("Get") {
                self.inputs.insert(
                    format!("{class}Args"),
                    self.input_class(&format!("{class}Args"), &class, &children, false),
                );
            }
            if !parent.starts_with("Get") && self.era == Era::Modern {
                let keys = children.iter().fold(String::new(), |text, child| {
                    let annotation = self.annotation(&class, child, true);
                    format!(
                        "{text}    {}: {}\n",
                        child.name,
                        if child.mode == '!' {
                            annotation
                        } else {
                            format!("NotRequired[{annotation}]")
                        }
                    )
                });
                self.inputs.insert(
                    format!("{class}ArgsDict"),
                    format!("class {class}ArgsDict(TypedDict):\n{keys}"),
                );
            }
            self.nested_types(&class, &field.children);
        }
    }

    fn resource(&self, module: &str, name: &str, node: &Node) -> BTreeMap<String, String> {
        let all = Vec::from_iter(&node.children);
        let given: Vec<_> = node.children.iter().filter(|field| field.mode != '>').collect();
        let example = format!("```python\n        {module}.{name}(\"example\")\n        ```");
        let example = match self.era {
            Era::Classic => {
                format!(
                    "<!--Start PulumiCodeChooser -->\n        {example}\n        <!--End PulumiCodeChooser -->"
                )
            }
            Era::Modern => example,
        };
        let class = format!(
            "class {name}(pulumi.CustomResource):
    @overload
    def __init__(__self__, resource_name: str, opts: Optional[pulumi.ResourceOptions] = None{}):
        \"\"\"\n        {}\n\n        ## Example Usage\n\n        {example}\n        \"\"\"
    @overload
    def __init__(__self__, resource_name: str, args: {name}Args, opts: Optional[pulumi.ResourceOptions] = None): ...
    def __init__(__self__, resource_name: str, *args, **kwargs):
        __self__._internal_init(resource_name, *args, **kwargs)

    def _internal_init(__self__, resource_name: str, *args, **kwargs):
        own_opts = pulumi.ResourceOptions({})
        super({name}, __self__).__init__('acme:{module}:{name}', resource_name, *args, **kwargs)\n{}",
            self.parameters(name, &given, true),
            node.doc,
            node.options.as_deref().unwrap_or_default(),
            self.getters(&all, |field| format!("pulumi.Output[{}]", self.annotation(name, field, false)))
        );
        let (arguments, state) = (format!("{name}Args"), format!("_{name}State"));
        let twins = [
            (arguments.clone(), self.input_class(&arguments, name, &given, false)),
            (state.clone(), self.input_class(&state, name, &all, true)),
        ];
        twins.into_iter().chain([(name.to_owned(), class)]).collect()
    }

    fn function(&self, name: &str, node: &Node) -> BTreeMap<String, String> {
        let (stem, result) = (pascal(name), format!("{}Result", pascal(name)));
        let (results, given): (Vec<_>, Vec<_>) =
            node.children.iter().partition(|field| field.mode == '>');
        let parameters = self.parameters(&stem, &given, true);
        let mut alphabetical = given.clone();
        alphabetical.sort_by_key(|field| &field.name);
        let of_output_form = alphabetical.iter().fold(String::new(), |text, field| {
            format!(
                "{text}, {}: Optional[{}] = None",
                field.name,
                self.annotation(&stem, field, true)
            )
        });
        let define = |name: &str, parameters: &str, returns: &str| {
            let body = format!(
                "    \"\"\"\n    {}\n    \"\"\"\n    return pulumi.runtime.invoke('acme:{name}')\n",
                node.doc
            );
            (
                name.to_owned(),
                format!(
                    "def {name}({}, opts=None) -> {returns}:\n{body}",
                    parameters.trim_start_matches([',', '\n', ' '])
                ),
            )
        };
        BTreeMap::from([
            (
                result.clone(),
                format!(
                    "@pulumi.output_type\nclass {result}:{}",
                    self.getters(&results, |field| self.annotation(&stem, field, false))
                ),
            ),
            (
                format!("Awaitable{result}"),
                format!("class Awaitable{result}({result}):\n    pass\n"),
            ),
            define(name, &parameters, &format!("Awaitable{result}")),
            define(&format!("{name}_output"), &of_output_form, &format!("pulumi.Output[{result}]")),
        ])
    }
}

fn module_text(era: Era, path: &str, definitions: &BTreeMap<String, String>) -> String {
    let builtins = if era == Era::Modern { "import builtins as _builtins\n" } else { "" };
    let inputs = if path.ends_with("/_inputs") {
        ""
    } else {
        "from . import outputs\nfrom ._inputs import *\n"
    };
    let public: Vec<_> = definitions.keys().filter(|name| !name.starts_with('_')).collect();
    let mut bodies: Vec<&str> = definitions.values().map(String::as_str).collect();
    bodies.sort_by_key(|body| !body.starts_with('@'));
    format!(
        "\n#> {path}.py\n{builtins}import warnings\nfrom typing import NotRequired, Optional, Sequence, TypedDict, Union, overload\n\n\
         import pulumi\n\nfrom .. import _utilities\n{inputs}\n__all__ = {public:?}\n\n\n{}",
        bodies.join("\n\n").trim_end()
    )
}

/// The files of the package `pkg`, in the form that [`super::files`] reads.
pub(crate) fn generate(schema: &str, era: Era) -> String {
    let nodes = parse(&mut schema.lines().filter(|line| !line.trim().is_empty()).peekable(), 0);
    let mut modules: BTreeMap<&str, Vec<(&str, &Node)>> = BTreeMap::new();
    for node in &nodes {
        let (module, name) = node.name.split_once('.').unwrap();
        modules.entry(module).or_default().push((name, node));
    }
    let mut text =
        "from . import _utilities\n#> pkg/_utilities.py\ndef deprecated(message):\n    return lambda getter: getter"
            .to_owned();
    for (module, members) in modules {
        let mut writer = Writer { era, inputs: BTreeMap::new(), outputs: BTreeMap::new() };
        let mut exports =
            format!("\n#> pkg/{module}/__init__.py\nfrom . import outputs\nfrom ._inputs import *");
        for (name, node) in members {
            writer.nested_types(&pascal(name), &node.children);
            let definitions = if name.starts_with("get_") {
                writer.function(name, node)
            } else {
                writer.resource(module, name, node)
            };
            text +=
                &module_text(era, &format!("pkg/{module}/{}", name.to_lowercase()), &definitions);
            write!(exports, "\nfrom .{} import *", name.to_lowercase()).unwrap();
        }
        text += &module_text(era, &format!("pkg/{module}/_inputs"), &writer.inputs);
        text += &module_text(era, &format!("pkg/{module}/outputs"), &writer.outputs);
        text += &exports;
    }
    text
}
