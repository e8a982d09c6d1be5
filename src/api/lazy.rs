//! Names that a module serves through `__getattr__`.

use super::resolve::Trail;
use super::{Scope, Target, is_quoted};
use crate::python::{Binding, Clause, Expr, Name, last_part, parent_part};

/// A name that a clause serves, and the strings or names that its table holds beside it.
pub(super) type Row = (Name, Vec<Expr>);

impl<'a> Scope<'a> {
    fn clauses(self) -> impl Iterator<Item = (&'a Clause, &'a [Row])> {
        let clauses = self.module.getattr.iter().flat_map(|getattr| &getattr.clauses);
        clauses.zip(self.exports().served.iter().map(Vec::as_slice))
    }

    pub(super) fn served_names(self) -> impl Iterator<Item = &'a Name> {
        self.clauses().flat_map(|(_, rows)| rows).map(|(name, _)| name)
    }

    /// The warning that `__getattr__` gives for `name`.
    pub fn served_deprecation(self, name: &str) -> Option<&'a str> {
        let serving = self.clauses().filter(|(_, rows)| rows.iter().any(|(own, _)| own == name));
        let is_bound = self.module.bindings.get(name).is_some_and(|binding| !binding.typing_only);
        serving.filter(|_| !is_bound).find_map(|(clause, _)| clause.deprecation.as_deref())
    }

    /// The rows of each clause.
    pub(super) fn read_tables(self) -> Vec<Vec<Row>> {
        let clauses = self.module.getattr.iter().flat_map(|getattr| &getattr.clauses);
        let rows = |clause: &Clause| {
            let named = clause.names.iter().map(|name| (name.clone(), Vec::new()));
            named
                .chain(clause.written_table.as_ref().and_then(rows_of).unwrap_or_default())
                .chain(clause.tables.iter().flat_map(|table| self.table(table).unwrap_or_default()))
                .collect()
        };
        clauses.map(rows).collect()
    }

    fn table(self, name: &str) -> Option<Vec<Row>> {
        let mut binding = self.module.bindings.get(name)?;
        if let Some(import) = binding.import() {
            let home = self.api.scope(self.api.module_id(&import.module)?)?;
            binding = home.module.bindings.get(import.name.as_deref()?)?;
        }
        let mut table = Expr::parse(binding.variable()?.value.as_deref()?);
        if let (Some("frozenset" | "set" | "dict" | "tuple"), [inner]) =
            (table.called(), table.items())
        {
            table = inner.clone();
        }
        rows_of(&table)
    }

    /// Whether a `__getattr__` that we cannot read to the end may serve `name`.
    pub(super) fn may_serve(self, name: &str) -> bool {
        let Some(getattr) = &self.module.getattr else { return false };
        let tables = || getattr.clauses.iter().flat_map(|clause| &clause.tables);
        if tables().any(|table| table != "__all__" && self.table(table).is_none()) {
            // The table is computed, most often from another one in the same file.
            return is_quoted(self.text, name)
                || tables().any(|table| {
                    self.module.bindings.get(table).is_none_or(|bound| bound.import().is_some())
                });
        }
        // A `__getattr__` that a helper makes finds its names in the helper's file or in its arguments.
        let maker = self.module.bindings.get("__getattr__").and_then(Binding::variable);
        let maker = maker.and_then(|variable| variable.value.as_deref()).map(Expr::parse);
        match maker.as_ref().and_then(Expr::head).map(|maker| self.resolve(maker)) {
            Some(Target::Definition(maker)) => {
                let qualified = [format!("{}:{name}", self.name), format!("{}.{name}", self.name)];
                let spellings = || qualified.iter().map(String::as_str).chain([name]);
                [self.text, maker.scope.text]
                    .iter()
                    .any(|text| spellings().any(|name| is_quoted(text, name)))
            }
            _ => getattr.forwards,
        }
    }

    /// What `__getattr__` gives for `name`, if it serves it.
    pub(super) fn serve(self, name: &str, trail: &mut Trail) -> Option<Target<'a>> {
        let mut served = None;
        for (clause, rows) in self.clauses() {
            let Some((_, beside)) = rows.iter().find(|(own, _)| own == name) else { continue };
            let returned =
                clause.returns.as_deref().filter(|_| clause.names.len() == 1).unwrap_or(name);
            let imported = clause.imports.iter().filter(|import| {
                import.name.as_deref() == Some(returned)
                    || clause.imports.len() == 1 && clause.names.len() == 1
            });
            let mut paths: Vec<String> = imported
                .filter_map(|import| Some(format!("{}.{}", import.module, import.name.as_ref()?)))
                .collect();
            paths.extend(self.table_paths(name, beside));
            let locals = beside.iter().filter_map(|item| {
                if let Expr::Name(local) = item { Some(local.as_str()) } else { None }
            });
            paths.extend(locals.chain([returned]).map(|local| format!("{}.{local}", self.name)));
            let found = paths.iter().find_map(|path| {
                let target = self.api.attribute(
                    self.api.module_id(parent_part(path))?,
                    last_part(path),
                    trail,
                )?;
                matches!(target, Target::Definition(_) | Target::Module(_)).then_some(target)
            });
            if found.is_some() {
                return found;
            }
            served = Some(Target::Unknown(name.into()));
        }
        served
    }

    /// The dotted paths that the strings beside a name may stand for.
    fn table_paths(self, name: &str, beside: &[Expr]) -> Vec<String> {
        let strings: Vec<_> =
            beside.iter().filter_map(Expr::as_str).map(|text| text.replace(':', ".")).collect();
        let mut paths = Vec::new();
        for text in &strings {
            for module in
                [text.clone(), format!("{}.{}", self.package(), text.trim_start_matches('.'))]
            {
                let attributes =
                    strings.iter().filter(|other| *other != text).map(String::as_str).chain([name]);
                paths.extend(attributes.map(|attribute| format!("{module}.{attribute}")));
                paths.push(module);
            }
        }
        paths
    }
}

fn rows_of(table: &Expr) -> Option<Vec<Row>> {
    let row = |key: &Expr, beside: &[Expr]| Some((key.as_str()?.into(), beside.to_vec()));
    match table {
        Expr::Sequence(items) => items.iter().map(|item| row(item, &[])).collect(),
        Expr::Dict(items) => {
            let each = items.iter().map(|(key, value)| match value {
                Expr::Sequence(beside) => row(key, beside),
                single => row(key, std::slice::from_ref(single)),
            });
            each.collect()
        }
        _ => None,
    }
}
