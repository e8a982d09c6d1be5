//! Turns expressions into terms.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, CmpOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::walker::{Owner, Walker};
use super::{Access, Call, GuardKind, Keyword, Keywords, Shape, TermId, UNKNOWN};
use crate::python::expression::dotted;
use crate::python::syntax::{elements, is_cast};
use crate::python::{Name, last_part};

/// A longer literal names nothing, and is no value of a `Literal` type.
const LONGEST_LITERAL: u32 = 120;

/// Walks what is directly inside a node that needs no rule of its own.
pub(super) struct Children<'w, 's> {
    walker: &'w mut Walker<'s>,
    terms: Vec<TermId>,
}

impl<'w, 's> Children<'w, 's> {
    pub(super) fn new(walker: &'w mut Walker<'s>) -> Self {
        Self { walker, terms: Vec::new() }
    }
}

impl Visitor<'_> for Children<'_, '_> {
    fn visit_expr(&mut self, node: &Expr) {
        let term = self.walker.expression(node);
        self.terms.extend((term != UNKNOWN).then_some(term));
    }

    fn visit_body(&mut self, body: &[Stmt]) {
        self.walker.maybe(body);
    }
}

impl Walker<'_> {
    pub(super) fn expression(&mut self, node: &Expr) -> TermId {
        let shape = match node {
            Expr::Name(name) => return self.look_up(&name.id, name.start()),
            Expr::Attribute(attribute) => return self.attribute(attribute, Access::Read),
            Expr::Call(call) => return self.call(call, false),
            Expr::Await(awaited) => {
                return match &*awaited.value {
                    Expr::Call(call) => self.call(call, true),
                    other => self.expression(other),
                };
            }
            Expr::Named(named) => {
                let value = self.expression(&named.value);
                self.assign(&named.target, value);
                return value;
            }
            Expr::If(choice) => {
                let test = self.expression(&choice.test);
                let sides = [(&choice.body, true), (&choice.orelse, false)].map(|(side, holds)| {
                    self.guarded(GuardKind::Test(test, Some(holds)), |walker| {
                        walker.expression(side)
                    })
                });
                return self.either(sides.into());
            }
            Expr::BoolOp(chain) => return self.chain(&chain.values, chain.op.is_and()),
            Expr::UnaryOp(unary) if unary.op.is_not() => {
                Shape::Not(self.expression(&unary.operand))
            }
            Expr::Compare(comparison) if let Some(holds_if) = ordering(&comparison.ops) => {
                let sides = [&*comparison.left, &comparison.comparators[0]];
                Shape::Compared { sides: sides.map(|side| self.expression(side)), holds_if }
            }
            Expr::Lambda(lambda) => return self.lambda(lambda, UNKNOWN),
            Expr::Subscript(item) => {
                Shape::Item { of: self.expression(&item.value), key: self.expression(&item.slice) }
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                Shape::List(vec![self.comprehension(generators, |walker| walker.expression(elt))])
            }
            Expr::DictComp(table) => {
                let parts = |walker: &mut Self| {
                    table.key.iter().for_each(|key| _ = walker.expression(key));
                    walker.expression(&table.value)
                };
                Shape::Computed(vec![self.comprehension(&table.generators, parts)])
            }
            Expr::Dict(table) => Shape::Dict(self.keys(table)),
            _ if node.is_literal_expr() => match literal(node) {
                Some(code) => Shape::Literal(code),
                None => return UNKNOWN,
            },
            _ => {
                if let Some(items) = elements(node) {
                    Shape::List(items.iter().map(|item| self.expression(item)).collect())
                } else {
                    let mut children = Children::new(self);
                    walk_expr(&mut children, node);
                    Shape::Computed(children.terms)
                }
            }
        };
        self.term(shape, node.start())
    }

    fn attribute(&mut self, node: &ast::ExprAttribute, access: Access) -> TermId {
        let of = self.expression(&node.value);
        self.term(
            Shape::Attribute { of, name: node.attr.as_str().into(), access },
            node.attr.start(),
        )
    }

    /// In `a and b`, `a` decides whether `b` runs.
    fn chain(&mut self, operands: &[Expr], goes_on_if: bool) -> TermId {
        let (outer, mut terms) = (self.guard, Vec::new());
        for operand in operands {
            let term = self.expression(operand);
            self.add_guard(GuardKind::Test(term, Some(goes_on_if)));
            terms.push(term);
        }
        self.guard = outer;
        self.either(terms)
    }

    fn comprehension(
        &mut self,
        loops: &[ast::Comprehension],
        item: impl FnOnce(&mut Self) -> TermId,
    ) -> TermId {
        let outer = self.guard;
        let (term, _) = self.scoped(Owner::Other, |walker| {
            for each in loops {
                walker.iterate(&each.target, &each.iter);
                for condition in &each.ifs {
                    let test = walker.expression(condition);
                    walker.add_guard(GuardKind::Test(test, Some(true)));
                }
            }
            item(walker)
        });
        self.guard = outer;
        term
    }

    fn lambda(&mut self, node: &ast::ExprLambda, first_argument: TermId) -> TermId {
        self.scoped(Owner::Other, |walker| {
            for (place, parameter) in node.parameters.iter().flat_map(|all| all.iter()).enumerate()
            {
                walker.bind(parameter.name(), if place == 0 { first_argument } else { UNKNOWN });
            }
            walker.expression(&node.body)
        });
        UNKNOWN
    }

    fn keys(&mut self, table: &ast::ExprDict) -> Keywords {
        let mut keys = Keywords::default();
        for item in &table.items {
            let value = self.expression(&item.value);
            match &item.key {
                Some(Expr::StringLiteral(key)) => {
                    keys.named.push(Keyword {
                        name: key.value.to_str().into(),
                        value,
                        line: self.line(key.start()),
                    });
                }
                Some(key) => (_, keys.is_open) = (self.expression(key), true),
                None => self.unpack(value, &mut keys),
            }
        }
        keys
    }

    /// Takes in the keys of `**table` that are known. It may have gained more since it was written.
    fn unpack(&self, table: TermId, keywords: &mut Keywords) {
        const MOST_COPIED: usize = 200;
        keywords.is_open = true;
        if let Shape::Dict(known) = &self.usage.terms[table].shape {
            keywords.named.extend(known.named.iter().take(MOST_COPIED).cloned());
        }
    }

    fn call(&mut self, node: &ast::ExprCall, is_awaited: bool) -> TermId {
        let callee = match &*node.func {
            Expr::Attribute(attribute) => self.attribute(attribute, Access::Called),
            other => self.expression(other),
        };
        let mut call = Call { callee, is_awaited, ..Call::default() };
        for argument in &node.arguments.args {
            let term = match argument {
                Expr::Lambda(lambda) => {
                    let given = self.term(Shape::Callback(callee), lambda.start());
                    self.lambda(lambda, given)
                }
                other => self.expression(other),
            };
            call.has_star |= argument.is_starred_expr();
            call.positional.extend((!call.has_star).then_some(term));
        }
        for keyword in &node.arguments.keywords {
            let value = self.expression(&keyword.value);
            if let Some(name) = &keyword.arg {
                call.keywords.named.push(Keyword {
                    name: name.as_str().into(),
                    value,
                    line: self.line(keyword.start()),
                });
            } else {
                self.unpack(value, &mut call.keywords);
                if let Some(function) = self.function_with_keywords(value) {
                    function.passes_keywords_to = Some(callee);
                }
            }
        }
        let offset =
            node.func.as_attribute_expr().map_or(node.start(), |method| method.attr.start());
        let shape = self.known_call(node, &call).unwrap_or_else(|| Shape::Call(Box::new(call)));
        self.term(shape, offset)
    }

    /// The function that we are in, if `term` is its `**kwargs`.
    fn function_with_keywords(&mut self, term: TermId) -> Option<&mut super::Function> {
        let index = self.frame().filter(|frame| frame.keywords == Some(term))?.index;
        Some(&mut self.usage.functions[index])
    }

    /// What a call of one of Python's own functions stands for.
    fn known_call(&mut self, node: &ast::ExprCall, call: &Call) -> Option<Shape> {
        let name = dotted(&node.func)?;
        let text = |place: usize| {
            Some(Name::from(
                node.arguments.args.get(place)?.as_string_literal_expr()?.value.to_str(),
            ))
        };
        Some(match (last_part(&name), &call.positional[..]) {
            ("super", _) if name == "super" => {
                let (class, _) = self.frame()?.receiver?;
                Shape::Super(self.usage.classes[class].term)
            }
            ("dict", []) if name == "dict" => Shape::Dict(call.keywords.clone()),
            ("getattr", [of, _]) if name == "getattr" => {
                Shape::Attribute { of: *of, name: text(1)?, access: Access::Read }
            }
            ("import_module", [_]) => Shape::Module { name: text(0)?, level: 0, for_itself: true },
            ("cast", [class, value]) if is_cast(&node.func) => {
                Shape::Either(vec![self.term(Shape::InstanceOf(*class), node.start()), *value])
            }
            ("pop", _) => {
                let Shape::Attribute { of, .. } = self.usage.terms[call.callee].shape else {
                    return None;
                };
                self.function_with_keywords(of)?.picked.extend(text(0));
                Shape::Unknown
            }
            _ => return None,
        })
    }
}

/// Whether a single comparison holds where its left side is less, equal and greater.
fn ordering(operators: &[CmpOp]) -> Option<[bool; 3]> {
    match operators {
        [CmpOp::Lt] => Some([true, false, false]),
        [CmpOp::LtE] => Some([true, true, false]),
        [CmpOp::GtE] => Some([false, true, true]),
        [CmpOp::Gt] => Some([false, false, true]),
        _ => None,
    }
}

/// A literal as a `Literal` type spells it.
fn literal(node: &Expr) -> Option<Name> {
    Some(match node {
        _ if node.range().len().to_u32() > LONGEST_LITERAL => return None,
        Expr::StringLiteral(text) => crate::python::Expr::Str(text.value.to_str().into()).code(),
        Expr::NumberLiteral(number) => number.value.as_int()?.to_string().into(),
        Expr::BooleanLiteral(truth) => if truth.value { "True" } else { "False" }.into(),
        Expr::NoneLiteral(_) => "None".into(),
        _ => return None,
    })
}
