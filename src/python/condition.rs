//! What is known of the test of an `if` without running it.

use ruff_python_ast::{self as ast, BoolOp, CmpOp};

use super::expression::dotted;
use super::last_part;
use super::syntax::{elements, is_main_test};

/// The minor version that stands for any Python yet to come.
const NEWEST: u64 = 99;

/// Who evaluates a test.
#[derive(Clone, Copy)]
pub(super) struct World {
    is_type_checker: bool,
    /// The lowest and the highest minor version of Python 3.
    pythons: (u64, u64),
    /// Otherwise it may be any platform.
    is_linux: bool,
}

impl World {
    /// Any interpreter that the package supports.
    pub(super) fn at_run_time(floor: u64) -> Self {
        Self { is_type_checker: false, pythons: (floor, NEWEST), is_linux: false }
    }

    /// The oldest and the newest interpreter that the package supports on Linux.
    pub(super) fn at_both_ends(floor: u64) -> [Self; 2] {
        [floor, NEWEST].map(|minor| Self {
            is_type_checker: false,
            pythons: (minor, minor),
            is_linux: true,
        })
    }

    /// The view whose branch describes a name best: a type checker's, for a new Python on Linux.
    pub(super) const TYPICAL: Self =
        Self { is_type_checker: true, pythons: (NEWEST, NEWEST), is_linux: true };

    /// `None` where it may be true or false.
    pub(super) fn evaluate(self, test: &ast::Expr) -> Option<bool> {
        match test {
            ast::Expr::UnaryOp(negation) if negation.op.is_not() => {
                self.evaluate(&negation.operand).map(|value| !value)
            }
            ast::Expr::BoolOp(chain) => {
                let deciding = chain.op == BoolOp::Or;
                let values: Vec<_> = chain.values.iter().map(|part| self.evaluate(part)).collect();
                if values.contains(&Some(deciding)) {
                    return Some(deciding);
                }
                (!values.contains(&None)).then_some(!deciding)
            }
            ast::Expr::Compare(test) if test.ops.len() == 1 => {
                self.compare(&test.left, test.ops[0], &test.comparators[0])
            }
            ast::Expr::Call(call) if dotted(&call.func)? == "sys.platform.startswith" => {
                self.is_platform("linux", call.arguments.args.first()?)
            }
            _ => self.flag(last_part(&dotted(test)?)),
        }
    }

    fn flag(self, name: &str) -> Option<bool> {
        let name = name.trim_start_matches('_').to_ascii_lowercase();
        match name.trim_start_matches("is_") {
            "type_checking" | "mypy" => Some(self.is_type_checker),
            "py2" | "py2k" | "python2" => Some(false),
            "py3" | "py3k" | "python3" => Some(true),
            _ => None,
        }
    }

    fn compare(self, left: &ast::Expr, operator: CmpOp, right: &ast::Expr) -> Option<bool> {
        let is_equal = match dotted(left).as_deref() {
            Some("sys.platform") => self.is_platform("linux", right)?,
            Some("os.name") => self.is_platform("posix", right)?,
            _ => {
                let [lowest, highest] = [[3, self.pythons.0, 0], [3, self.pythons.1, NEWEST]];
                let [at_lowest, at_highest] =
                    [lowest, highest].map(|python| compare_version(python, left, operator, right));
                // An equality may hold for a version in between.
                let is_exact =
                    matches!(operator, CmpOp::Eq | CmpOp::NotEq) && numbers(right)?.len() > 1;
                return at_lowest.filter(|_| at_lowest == at_highest && !is_exact);
            }
        };
        matches!(operator, CmpOp::Eq | CmpOp::NotEq).then(|| is_equal == (operator == CmpOp::Eq))
    }

    fn is_platform(self, linux: &str, name: &ast::Expr) -> Option<bool> {
        Some(name.as_string_literal_expr().filter(|_| self.is_linux)?.value.to_str() == linux)
    }
}

/// Whether no interpreter or type checker that imports the module takes the branch.
pub(super) fn is_never_taken(test: &ast::Expr) -> bool {
    match test {
        ast::Expr::BooleanLiteral(constant) => !constant.value,
        _ => is_main_test(test) || numbers(test).is_some_and(|numbers| numbers == [0]),
    }
}

/// The result of `sys.version_info < (3, 9)` and its like on one version.
fn compare_version(
    python: [u64; 3],
    left: &ast::Expr,
    operator: CmpOp,
    right: &ast::Expr,
) -> Option<bool> {
    let is_version = |node: &ast::Expr| {
        dotted(node).is_some_and(|name| {
            name.ends_with("version_info") && name.starts_with("sys.") || name == "version_info"
        })
    };
    let part = match left {
        _ if is_version(left) => &python[..],
        ast::Expr::Attribute(field) if is_version(&field.value) && &field.attr == "major" => {
            &python[..1]
        }
        ast::Expr::Subscript(item) if is_version(&item.value) => match &*item.slice {
            ast::Expr::Slice(slice) => {
                python.get(..usize::try_from(numbers(slice.upper.as_ref()?)?[0]).ok()?)?
            }
            index => (numbers(index)? == [0]).then_some(&python[..1])?,
        },
        _ => return None,
    };
    let order = part.cmp(&numbers(right)?[..]);
    Some(match operator {
        CmpOp::Lt => order.is_lt(),
        CmpOp::LtE => order.is_le(),
        CmpOp::Gt => order.is_gt(),
        CmpOp::GtE => order.is_ge(),
        CmpOp::Eq => order.is_eq(),
        CmpOp::NotEq => order.is_ne(),
        _ => return None,
    })
}

/// A whole number, or a tuple of one or more.
fn numbers(node: &ast::Expr) -> Option<Vec<u64>> {
    let items = elements(node).unwrap_or(std::slice::from_ref(node));
    let each = items.iter().map(|item| item.as_number_literal_expr()?.value.as_int()?.as_u64());
    each.collect::<Option<Vec<u64>>>().filter(|numbers| !numbers.is_empty())
}
