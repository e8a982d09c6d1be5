//! One statement of a class body that may declare a field, in terms that all generators share.

use super::GeneratedField;
use crate::api::{DefinedClass, Definition, Scope};
use crate::python::{
    Code, Ending, Expr, Name, Origin, Parameter, Passing, Variable, is_dotted, last_part,
};

const WRAPPERS: &[&str] = &["Annotated", "Final", "NotRequired", "ReadOnly", "Required"];
const SPECIFIERS: &[&str] = &["field", "Field", "FieldInfo", "ib", "attrib", "attr"];

pub(super) struct Declaration<'a> {
    pub definition: Definition<'a>,
    pub variable: &'a Variable,
    /// What wraps the type, outermost first, such as `ClassVar` or `NotRequired`.
    qualifiers: Vec<Name>,
    /// The call that is assigned, if it is one such as `field(...)`.
    specifier: Option<Expr>,
    /// The calls inside `Annotated[...]`.
    extras: Vec<Expr>,
}

/// The assignments and annotations of a class's own body.
pub(super) fn declarations<'a>(
    class: DefinedClass<'a>,
    specifiers: &[Name],
) -> Vec<Declaration<'a>> {
    let members = class.class.members.keys().filter_map(|name| class.definition.member(name));
    members.filter_map(|definition| Declaration::read(definition, specifiers)).collect()
}

/// What to assume of a helper that returns a specifier with options that we do not read: its field
/// needs no argument, and takes no position.
fn behind_helper(scope: Scope, call: &Expr) -> Option<Expr> {
    let helper = scope.resolve(call.head()?).definition()?.function()?;
    let Ending::Calls { callee } = &helper.ending else { return None };
    SPECIFIERS.contains(&last_part(callee)).then(|| Expr::parse("field(kw_only=True, **options)"))
}

impl<'a> Declaration<'a> {
    fn read(definition: Definition<'a>, specifiers: &[Name]) -> Option<Self> {
        let variable = definition
            .binding
            .variable()
            .filter(|variable| variable.origin == Origin::Assignment)?;
        let scope = definition.scope;
        let is_specifier = |call: &Expr| {
            let Expr::Call { callee, .. } = call else { return false };
            let name = scope.proper_name(callee);
            SPECIFIERS.contains(&name.as_str()) || specifiers.contains(&name)
        };
        let call = variable.value.as_deref().filter(|value| value.ends_with(')'));
        let specifier = call.map(Expr::parse).and_then(|call| {
            if is_specifier(&call) { Some(call) } else { behind_helper(scope, &call) }
        });
        let mut declaration =
            Self { definition, variable, qualifiers: Vec::new(), specifier, extras: Vec::new() };
        if let Some(annotation) = variable.annotation.as_deref().filter(|code| !code.is_empty()) {
            declaration.read_wrappers(annotation);
        }
        Some(declaration)
    }

    /// Most annotations are no wrapper, which their first name shows without parsing the rest.
    fn read_wrappers(&mut self, code: &str) {
        let (head, rest) = code.split_at(code.find('[').unwrap_or(code.len()));
        match is_dotted(head).then(|| self.definition.scope.proper_name(head)) {
            Some(name) if !WRAPPERS.contains(&name.as_str()) => self.qualifiers.push(name),
            Some(name) if name.ends_with("Required") && !rest.contains('(') => {
                self.qualifiers.push(name);
            }
            _ => self.unwrap(&Expr::parse(code)),
        }
    }

    fn unwrap(&mut self, annotation: &Expr) {
        if let Some(quoted) = annotation.as_str() {
            return self.unwrap(&Expr::parse(quoted.trim()));
        }
        let Some(head) = annotation.head() else { return };
        let name = self.definition.scope.proper_name(head);
        let inner = annotation.items().split_first().filter(|_| WRAPPERS.contains(&name.as_str()));
        self.qualifiers.push(name);
        if let Some((inner, extras)) = inner {
            self.extras.extend(extras.iter().filter(|extra| extra.called().is_some()).cloned());
            self.unwrap(inner);
        }
    }

    pub(super) fn name(&self) -> &'a str {
        self.definition.name
    }

    pub(super) fn is_annotated(&self) -> bool {
        self.variable.annotation.is_some()
    }

    pub(super) fn has_specifier(&self) -> bool {
        self.specifier.is_some()
    }

    pub(super) fn is(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|name| name == qualifier)
    }

    pub(super) fn option(&self, name: &str) -> Option<&Expr> {
        self.specifier.iter().chain(&self.extras).find_map(|call| call.keyword(name))
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.option(name)?.as_bool()
    }

    /// The value that it leaves on the class: that of a factory is made for each instance.
    pub(super) fn plain_default(&self) -> Option<Code> {
        let positional = || self.specifier.as_ref()?.items().first();
        let given = self.option("default").or_else(positional).map(Expr::code);
        if self.has_specifier() { given } else { self.variable.value.clone().or(given) }
    }

    pub(super) fn default(&self) -> Option<Code> {
        let factory = self.option("default_factory").or_else(|| self.option("factory"));
        let factory = factory.filter(|factory| !factory.is_constant("None"));
        // Options that come from a table may hold a default.
        let is_open = || self.option(Expr::UNPACKED).map(|_| "...".into());
        self.plain_default().or_else(|| Some(factory?.code() + "()")).or_else(is_open)
    }

    pub(super) fn into_field(
        self,
        default: Option<Code>,
        is_keyword_only: bool,
    ) -> GeneratedField<'a> {
        let passing = if is_keyword_only { Passing::KeywordOnly } else { Passing::Either };
        let name = Name::from(self.name());
        let parameter = Parameter { name, passing, annotation: None, default, deprecation: None };
        let description = self.option("description").and_then(Expr::as_str).map(str::to_owned);
        GeneratedField {
            definition: self.definition,
            parameter: (self.flag("init") != Some(false)).then_some(parameter),
            keywords: Vec::new(),
            is_frozen: self.flag("frozen") == Some(true),
            deprecation: self.deprecation(description.as_deref()),
            description,
        }
    }

    fn deprecation(&self, description: Option<&str>) -> Option<String> {
        let is_on = |mark: &&Expr| !mark.is_constant("False") && !mark.is_constant("None");
        let extra = || self.extras.iter().find(|extra| extra.called() == Some("deprecated"));
        let mark = self.option("deprecated").filter(is_on).or_else(extra)?;
        let message = mark.as_str().or_else(|| mark.items().first()?.as_str());
        Some(message.or(description).unwrap_or_default().to_owned())
    }
}
