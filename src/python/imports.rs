//! Reads import statements.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::namespace::Namespace;
use super::{Export, Getattr, Import, Item, Name};

impl Namespace<'_> {
    pub(super) fn read_import(&mut self, statement: &Stmt) {
        let imports = imports(statement, self.source.package);
        if self.other_branches.is_empty() && !self.is_in_with && !self.is_class {
            self.note_needs(statement, &imports);
        }
        for (name, import) in imports {
            match name {
                "*" => {
                    self.module.stars.push(import.module);
                    continue;
                }
                "__all__" => self.module.all = Some(vec![Export::Extend("__all__".into())]),
                "__getattr__" => self.module.getattr = Some(Getattr::OPAQUE),
                _ => {}
            }
            self.bind(name, Item::Import(import), statement.range());
        }
    }

    fn note_needs(&mut self, statement: &Stmt, imports: &[(&str, Import)]) {
        let top = self.source.package.split('.').next().unwrap_or_default();
        if !imports.iter().any(|(_, import)| import.module.starts_with(top)) {
            return;
        }
        let line = self.line_at(statement.start().into());
        let needs = &mut self.module.needs;
        match statement {
            // `import a.b` binds only `a`, but needs `a.b`.
            Stmt::Import(node) => needs.extend(node.names.iter().map(|alias| {
                (Import { module: alias.name.as_str().into(), name: None, explicit: false }, line)
            })),
            _ => needs.extend(imports.iter().map(|(_, import)| (import.clone(), line))),
        }
    }
}

/// Each name that an import statement binds, and where it comes from.
pub(super) fn imports<'s>(statement: &'s Stmt, package: &str) -> Vec<(&'s str, Import)> {
    let explicit =
        |alias: &ast::Alias| alias.asname.as_ref().is_some_and(|name| name.id == alias.name.id);
    match statement {
        Stmt::Import(node) => {
            let each = node.names.iter().map(|alias| {
                let top = alias.name.split('.').next().unwrap_or_default();
                let (name, module) =
                    alias.asname.as_ref().map_or((top, top), |name| (name, &alias.name));
                (name, Import { module: module.into(), name: None, explicit: explicit(alias) })
            });
            each.collect()
        }
        Stmt::ImportFrom(node) => {
            let base = (1..node.level).fold(package, |package, _| super::parent_part(package));
            let parts = [
                if node.level == 0 { "" } else { base },
                node.module.as_deref().unwrap_or_default(),
            ];
            let module: Name = parts.join(if parts.contains(&"") { "" } else { "." }).into();
            let each = node.names.iter().map(|alias| {
                let import = Import {
                    module: module.clone(),
                    name: Some(alias.name.as_str().into()),
                    explicit: explicit(alias),
                };
                (alias.asname.as_ref().unwrap_or(&alias.name).as_str(), import)
            });
            each.collect()
        }
        _ => Vec::new(),
    }
}
