//! Names that a module serves through `__getattr__`.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::resolve::Trail;
use super::{Scope, Target};
use crate::python::{Binding, Clause, Expr, Name, last_part, parent_part};

/// A name that a clause serves, and the strings or names that its table holds beside it.
type Row = (Name, Vec<Expr>);
/// For each name, the index of each clause that serves it, with what its table holds beside it.
pub(super) type Served = IndexMap<Name, Vec<(usize, Vec<Expr>)>, FxBuildHasher>;

impl<'a> Scope<'a> {
    fn clauses_for(self, name: &str) -> impl Iterator<Item = (&'a Clause, &'a [Expr])> + use<'a> {
        let rows = self.exports().served.get(name).into_iter().flatten();
        let getattr = self.module.getattr.as_ref();
        rows.filter_map(move |(index, beside)| Some((&getattr?.clauses[*index], &beside[..])))
    }

    pub(super) fn served_names(self) -> impl Iterator<Item = &'a Name> {
        self.exports().served.keys()
    }

    /// The warning that `__getattr__` gives for `name`.
    pub fn served_deprecation(self, name: &str) -> Option<&'a str> {
        let message =
            self.clauses_for(name).find_map(|(clause, _)| clause.deprecation.as_deref())?;
        self.module.bindings.get(name).is_none_or(|binding| binding.typing_only).then_some(message)
    }

    pub(super) fn read_tables(self) -> Served {
        let mut served = Served::default();
        let clauses = self.module.getattr.iter().flat_map(|getattr| &getattr.clauses);
        for (index, clause) in clauses.enumerate() {
            let named = clause.names.iter().map(|name| (name.clone(), Vec::new()));
            let written = clause.written_table.as_ref().and_then(rows_of).unwrap_or_default();
            let listed =
                clause.tables.iter().filter_map(|name| rows_of(&self.table(name)?)).flatten();
            for (name, beside) in named.chain(written).chain(listed) {
                served.entry(name).or_default().push((index, beside));
            }
        }
        served
    }

    /// Whether a table may hold names that it does not spell out.
    pub(super) fn is_computed_table(self, name: &str) -> bool {
        self.table(name).is_none_or(|table| match &table {
            Expr::Dict(items) if items.iter().any(|(key, _)| key.is_unpacking()) => true,
            _ => rows_of(&table).is_none(),
        })
    }

    /// A table, with the rows of those that it unpacks.
    fn table(self, name: &str) -> Option<Expr> {
        let items = match self.written_table(name)? {
            Expr::Dict(items) => items,
            other => return Some(other),
        };
        let rows = items.into_iter().flat_map(|(key, value)| {
            let unpacked = value.head().filter(|_| key.is_unpacking());
            match unpacked.and_then(|name| self.written_table(name)) {
                Some(Expr::Dict(rows)) => rows,
                _ => vec![(key, value)],
            }
        });
        Some(Expr::Dict(rows.collect()))
    }

    fn written_table(self, name: &str) -> Option<Expr> {
        let mut binding = self.module.bindings.get(name)?;
        if let Some(import) = binding.import() {
            let home = self.api.scope_named(&import.module)?;
            binding = home.module.bindings.get(import.name.as_deref()?)?;
        }
        let mut table = Expr::parse(binding.value()?);
        if let (Some("frozenset" | "set" | "dict" | "tuple"), [inner]) =
            (table.called(), table.items())
        {
            table = inner.clone();
        }
        Some(table)
    }

    /// Whether a `__getattr__` that we cannot read to the end may serve `name`.
    pub(super) fn may_serve(self, name: &str, before: Self) -> bool {
        let Some(getattr) = &self.module.getattr else { return false };
        if self.hints().has_computed_table {
            // It is most often made from another table in the same file.
            return self.quotes(name) || self.hints().has_foreign_table;
        }
        // A `__getattr__` that a helper makes finds its names in the helper's file or in its arguments.
        let call = self.module.bindings.get("__getattr__").and_then(Binding::variable);
        let maker = call.and_then(|variable| variable.value.as_deref()?.split('(').next());
        match maker.map(|maker| self.resolve(maker)) {
            Some(Target::Definition(maker)) => {
                let qualified = [format!("{}:{name}", self.name), format!("{}.{name}", self.name)];
                let spellings = || qualified.iter().map(String::as_str).chain([name]);
                [self, maker.scope].iter().any(|file| spellings().any(|name| file.quotes(name)))
            }
            // A maker from elsewhere serves the names that it is given.
            Some(_) if before.quotes(name) => self.quotes(name),
            _ => getattr.forwards,
        }
    }

    /// What `__getattr__` gives for `name`, if it serves it.
    pub(super) fn serve(self, name: &str, trail: &mut Trail) -> Option<Target<'a>> {
        let mut served = None;
        for (clause, beside) in self.clauses_for(name) {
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
            let each =
                items.iter().filter(|(key, _)| !key.is_unpacking()).map(
                    |(key, value)| match value {
                        Expr::Sequence(beside) => row(key, beside),
                        single => row(key, std::slice::from_ref(single)),
                    },
                );
            each.collect()
        }
        _ => None,
    }
}
