//! Walks functions and classes.

use ruff_python_ast::{self as ast, AnyParameterRef};
use ruff_text_size::Ranged;

use super::walker::{Frame, Owner, Walker};
use super::{Class, Function, Shape, TermId, UNKNOWN};
use crate::python::expression::callee_name;
use crate::python::{Name, Parameter, Passing, last_part};

impl Walker<'_> {
    /// The last part of each decorator's name. Applying one is a call.
    fn decorators(&mut self, decorators: &[ast::Decorator]) -> Vec<Name> {
        for decorator in decorators {
            let callee = self.expression(&decorator.expression);
            let call = super::Call { callee, positional: vec![UNKNOWN], ..super::Call::default() };
            self.term(Shape::Call(Box::new(call)), decorator.start());
        }
        let names = decorators.iter().filter_map(|decorator| callee_name(&decorator.expression));
        names.map(|name| last_part(&name).into()).collect()
    }

    pub(super) fn class_definition(&mut self, node: &ast::StmtClassDef) {
        let is_decorated = !self.decorators(&node.decorator_list).is_empty();
        let bases = node.bases().iter().map(|base| self.expression(base)).collect();
        node.keywords().iter().for_each(|keyword| _ = self.expression(&keyword.value));
        let index = self.usage.classes.len();
        let term = self.term(Shape::Class(index), node.name.start());
        self.usage.classes.push(Class { term, bases, is_decorated, ..Class::default() });
        let ((), scope) = self.scoped(Owner::Class(index), |walker| walker.block(&node.body));
        for (name, bound) in scope.names {
            let set_on_self = self.usage.classes[index].members.get(&name).copied();
            let any = self.either([bound].into_iter().chain(set_on_self).collect());
            self.usage.classes[index].members.insert(name, any);
        }
        self.bind(&node.name, term);
    }

    pub(super) fn function(&mut self, node: &ast::StmtFunctionDef) {
        let decorators = self.decorators(&node.decorator_list);
        let has = |name: &str| decorators.iter().any(|decorator| decorator == name);
        let class = self.class().filter(|_| !has("staticmethod"));
        if let Some(class) = class {
            self.usage.classes[class].is_abstract |= has("abstractmethod");
        }
        let index = self.usage.functions.len();
        self.usage.functions.push(Function {
            parameters: parameters(&node.parameters).skip(usize::from(class.is_some())).collect(),
            is_async: node.is_async,
            is_property: has("property") || has("cached_property"),
            ..Function::default()
        });
        let mut arguments: Vec<TermId> =
            node.parameters.iter().map(|parameter| self.argument(parameter)).collect();
        let declared =
            node.returns.as_ref().map_or(UNKNOWN, |result| self.annotation(result, true));
        let mut frame = Frame { index, ..Frame::default() };
        if let (Some(class), Some(first)) = (class, arguments.first_mut()) {
            let term = self.usage.classes[class].term;
            let takes_class = has("classmethod") || node.name.as_str() == "__new__";
            *first =
                if takes_class { term } else { self.term(Shape::InstanceOf(term), node.start()) };
            frame.receiver = Some((class, *first));
        }
        frame.keywords = arguments.last().copied().filter(|_| node.parameters.kwarg.is_some());

        let outer = self.guard;
        self.leave_handlers();
        let ((), scope) = self.scoped(Owner::Function(frame), |walker| {
            for (parameter, term) in node.parameters.iter().zip(arguments) {
                walker.bind(parameter.name(), term);
            }
            walker.block(&node.body);
        });
        self.guard = outer;
        let Owner::Function(Frame { mut results, .. }) = scope.owner else { return };
        results.insert(0, declared);
        self.usage.functions[index].result = self.either(results);
        // The getter of a property speaks for it.
        if !has("setter") && !has("deleter") {
            let term = self.term(Shape::Function(index), node.name.start());
            self.bind(&node.name, term);
        }
    }

    /// A function that is defined inside a `try` runs outside it.
    fn leave_handlers(&mut self) {
        while let Some(guard) = self.guard.map(|guard| &self.usage.guards[guard])
            && matches!(guard.kind, super::GuardKind::Catches(_))
        {
            self.guard = guard.outer;
        }
    }

    fn argument(&mut self, parameter: AnyParameterRef) -> TermId {
        parameter.default().into_iter().for_each(|default| _ = self.expression(default));
        let declared =
            parameter.annotation().map_or(UNKNOWN, |annotation| self.annotation(annotation, true));
        if parameter.is_variadic() {
            self.term(Shape::Many(declared), parameter.start())
        } else {
            declared
        }
    }
}

fn parameters(all: &ast::Parameters) -> impl Iterator<Item = Parameter> {
    let passings = [
        (Passing::PositionalOnly, all.posonlyargs.len()),
        (Passing::Either, all.args.len()),
        (Passing::Positionals, usize::from(all.vararg.is_some())),
        (Passing::KeywordOnly, all.kwonlyargs.len()),
        (Passing::Keywords, 1),
    ];
    let passings =
        passings.into_iter().flat_map(|(passing, count)| std::iter::repeat_n(passing, count));
    all.iter().zip(passings).map(|(parameter, passing)| Parameter {
        name: parameter.name().as_str().into(),
        passing,
        annotation: None,
        default: parameter.default().map(|_| "...".into()),
        deprecation: None,
    })
}
