//! Finds the subpackages that their parent no longer loads, so that `aws.s3` fails after `import pulumi_aws as aws`.

use crate::api::{Api, Pair};
use crate::change::{Fact, Kind, Place};
use crate::diff::Subject;

pub(super) fn detached(apis: Pair<Api>, modules: &[usize]) -> Vec<Fact> {
    let versions = apis.new.versions();
    let changed = modules
        .iter()
        .filter(|id| versions.modules[**id].changed && versions.modules[**id].is_package());
    let parents = changed.filter_map(|id| apis.try_map(|api| api.scope(*id)));
    let mut facts = Vec::new();
    for Pair { old, new } in parents.filter(|parents| parents.new.module.getattr.is_none()) {
        for name in
            old.module.bindings.keys().filter(|name| !new.module.bindings.contains_key(*name))
        {
            let child = format!("{}.{name}", new.name);
            let is_subpackage =
                apis.new.module_id(&child).is_some_and(|id| versions.modules[id].is_package());
            if is_subpackage && versions.is_public_module(&child) {
                let subject = Subject::of_module(&child);
                let place = Some(Place::in_file(new.location(), 1));
                facts.push(Fact { place, ..subject.fact(Kind::ModuleDetached) });
            }
        }
    }
    facts
}
