//! Turns an annotation into a term for the values that it describes.

use ruff_python_ast::{Expr, Mod, Operator};
use ruff_python_parser::Mode;
use ruff_text_size::Ranged;

use super::walker::Walker;
use super::{GuardKind, Shape, TermId, UNKNOWN};
use crate::python::expression::dotted;
use crate::python::syntax::elements;
use crate::python::{last_part, parser};

const COLLECTIONS: [&str; 10] = [
    "list",
    "List",
    "set",
    "Set",
    "Sequence",
    "Iterable",
    "Iterator",
    "Collection",
    "AsyncIterable",
    "AsyncIterator",
];

impl Walker<'_> {
    /// `is_evaluated` unless it is of a local variable.
    pub(super) fn annotation(&mut self, node: &Expr, is_evaluated: bool) -> TermId {
        if is_evaluated && !self.has_lazy_annotations {
            self.described(node)
        } else {
            self.guarded(GuardKind::Typing, |walker| walker.described(node))
        }
    }

    fn described(&mut self, node: &Expr) -> TermId {
        let subscript = match node {
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                let members = vec![self.described(&union.left), self.described(&union.right)];
                return self.either(members);
            }
            Expr::StringLiteral(quoted) => {
                return self.quoted(quoted.value.to_str(), self.line(node.start()));
            }
            Expr::Subscript(subscript) => subscript,
            _ => {
                let class = self.expression(node);
                return self.term(Shape::InstanceOf(class), node.start());
            }
        };
        let items = elements(&subscript.slice).unwrap_or(std::slice::from_ref(&subscript.slice));
        let head = dotted(&subscript.value).unwrap_or_default();
        match (last_part(&head), items) {
            ("Literal", _) => UNKNOWN,
            ("type" | "Type", [class]) => self.expression(class),
            ("Annotated" | "Final" | "ClassVar", [inner, notes @ ..]) => {
                for note in notes {
                    self.expression(note);
                }
                self.described(inner)
            }
            (name, _) => {
                let inner = items.iter().map(|item| self.described(item)).collect();
                let inner = self.either(inner);
                match name {
                    "Optional" | "Union" => inner,
                    _ if COLLECTIONS.contains(&name) => self.term(Shape::Many(inner), node.start()),
                    _ => self.described(&subscript.value),
                }
            }
        }
    }

    /// The offsets in a quoted annotation are its own, so all its terms get the line of the quotes.
    fn quoted(&mut self, code: &str, line: u32) -> TermId {
        let Ok(Mod::Expression(parsed)) =
            parser::parse(code, Mode::ParenthesizedExpression, self.source.max_nesting)
        else {
            return UNKNOWN;
        };
        let first = self.usage.terms.len();
        let term = self.guarded(GuardKind::Typing, |walker| walker.described(&parsed.body));
        self.usage.terms[first..].iter_mut().for_each(|term| term.line = line);
        term
    }
}
