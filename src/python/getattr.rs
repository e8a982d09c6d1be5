//! Reads which names a `__getattr__` serves.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Stmt};

use super::deprecation::unconditional_warning;
use super::expression::dotted;
use super::imports::imports;
use super::syntax::{each_statement, elements, has_return};
use super::{Clause, Getattr, syntax};

pub(super) fn read(node: &ast::StmtFunctionDef, package: &str) -> Getattr {
    let Some(asked) =
        node.parameters.iter_non_variadic_params().last().map(|last| last.name().as_str())
    else {
        return Getattr::default();
    };
    let mut clauses = Vec::new();
    let mut rest = Lookups { asked, clause: Clause::default(), forwards: false };
    let mut forwards = false;
    for statement in &node.body {
        if let Some(choice) =
            statement.as_match_stmt().filter(|choice| rest.is_asked(&choice.subject))
        {
            for case in choice.cases.iter().filter(|case| !only_raises(&case.body)) {
                let mut branch = Lookups { asked, clause: Clause::default(), forwards: false };
                branch.visit_pattern(&case.pattern);
                branch.visit_body(&case.body);
                forwards |= branch.finish(&case.body, package, &mut clauses);
            }
            continue;
        }
        let Stmt::If(chain) = statement else {
            rest.visit_stmt(statement);
            continue;
        };
        for (test, body) in syntax::clauses(chain) {
            let mut branch = Lookups { asked, clause: Clause::default(), forwards: false };
            if let Some(test) = test {
                branch.visit_expr(test);
            }
            if only_raises(body) {
                // `if name not in TABLE: raise` guards what follows; `if name == "gone": raise` serves nothing.
                if test
                    .and_then(ast::Expr::as_compare_expr)
                    .is_some_and(|test| test.ops[0].is_not_in() || test.ops[0].is_not_eq())
                {
                    rest.clause.names.append(&mut branch.clause.names);
                    rest.clause.tables.append(&mut branch.clause.tables);
                }
                continue;
            }
            branch.visit_body(body);
            forwards |= branch.finish(body, package, &mut clauses);
        }
    }
    forwards |= rest.finish(&node.body, package, &mut clauses);
    Getattr { clauses, forwards }
}

fn only_raises(body: &[Stmt]) -> bool {
    !has_return(body) && body.last().is_some_and(Stmt::is_raise_stmt)
}

/// Collects what the asked-for name is compared with or looked up in.
struct Lookups<'a> {
    asked: &'a str,
    clause: Clause,
    /// The name is handed to something that we cannot see into.
    forwards: bool,
}

impl Lookups<'_> {
    fn is_asked(&self, node: &ast::Expr) -> bool {
        node.as_name_expr().is_some_and(|name| name.id == self.asked)
    }

    fn look_in(&mut self, place: &ast::Expr) {
        let literals = elements(place).unwrap_or(std::slice::from_ref(place)).iter();
        let literals = literals.filter_map(ast::Expr::as_string_literal_expr);
        self.clause.names.extend(literals.map(|literal| literal.value.to_str().into()));
        match dotted(place) {
            Some(table) if !table.starts_with("self.") => self.clause.tables.push(table),
            table => self.forwards |= table.is_some() || place.is_call_expr(),
        }
    }

    /// Adds the clause if it names anything, and says whether it may serve any name at all.
    fn finish(mut self, body: &[Stmt], package: &str, clauses: &mut Vec<Clause>) -> bool {
        if self.clause.names.is_empty() && self.clause.tables.is_empty() {
            return self.forwards;
        }
        self.clause.deprecation = unconditional_warning(body);
        each_statement(body, &mut |statement| {
            self.clause
                .imports
                .extend(imports(statement, package).into_iter().map(|(_, import)| import));
            if let Some(value) =
                statement.as_return_stmt().and_then(|statement| statement.value.as_deref())
            {
                self.clause.returns = dotted(value);
            }
        });
        clauses.push(self.clause);
        false
    }
}

impl<'n> Visitor<'n> for Lookups<'_> {
    fn visit_stmt(&mut self, statement: &'n Stmt) {
        if !statement.is_raise_stmt() {
            ast::visitor::walk_stmt(self, statement);
        }
    }

    fn visit_pattern(&mut self, pattern: &'n ast::Pattern) {
        match pattern {
            ast::Pattern::MatchValue(literal) => self.look_in(&literal.value),
            _ => ast::visitor::walk_pattern(self, pattern),
        }
    }

    fn visit_expr(&mut self, node: &'n ast::Expr) {
        match node {
            ast::Expr::Compare(test) if self.is_asked(&test.left) => {
                self.look_in(&test.comparators[0]);
            }
            ast::Expr::Subscript(lookup) if self.is_asked(&lookup.slice) => {
                self.look_in(&lookup.value);
            }
            ast::Expr::Call(call)
                if call.arguments.args.iter().any(|argument| self.is_asked(argument)) =>
            {
                match call.func.as_attribute_expr().filter(|method| method.attr.as_str() == "get") {
                    Some(method) => self.look_in(&method.value),
                    None => self.forwards = true,
                }
            }
            _ => {}
        }
        walk_expr(self, node);
    }
}
