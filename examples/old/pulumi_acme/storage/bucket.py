import warnings
from typing import NotRequired, Optional, Sequence, TypedDict, Union, overload

import pulumi

from .. import _utilities
from . import outputs
from ._inputs import *

__all__ = ["Bucket", "BucketArgs"]


@pulumi.input_type
class BucketArgs:
    def __init__(__self__, *,
                 name: pulumi.Input[str],
                 acl: Optional[pulumi.Input[str]] = None,
                 policy: Optional[pulumi.Input[str]] = None,
                 rules: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]] = None,
                 tier: Optional[pulumi.Input[str]] = None):
        pulumi.set(__self__, "name", name)
        if acl is not None:
            warnings.warn("""Use `policy` instead.""", DeprecationWarning)
        pulumi.set(__self__, "acl", acl)
        pulumi.set(__self__, "policy", policy)
        pulumi.set(__self__, "tier", tier)
        pulumi.set(__self__, "rules", rules)

    @property
    @pulumi.getter
    def name(self) -> pulumi.Input[str]:
        """
        The bucket's name, unique within the project.
        """
        return pulumi.get(self, "name")

    @property
    @pulumi.getter
    def acl(self) -> Optional[pulumi.Input[str]]:
        """
        A canned access list.
        """
        return pulumi.get(self, "acl")

    @property
    @pulumi.getter
    def policy(self) -> Optional[pulumi.Input[str]]:
        """
        The access policy, as JSON.
        """
        return pulumi.get(self, "policy")

    @property
    @pulumi.getter
    def tier(self) -> Optional[pulumi.Input[str]]:
        """
        The storage tier. Defaults to `HOT`.
        """
        return pulumi.get(self, "tier")

    @property
    @pulumi.getter
    def rules(self) -> Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]]:
        """
        Lifecycle rules.
        """
        return pulumi.get(self, "rules")


@pulumi.input_type
class _BucketState:
    def __init__(__self__, *,
                 acl: Optional[pulumi.Input[str]] = None,
                 endpoint: Optional[pulumi.Input[str]] = None,
                 name: pulumi.Input[str] = None,
                 policy: Optional[pulumi.Input[str]] = None,
                 rules: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]] = None,
                 tier: Optional[pulumi.Input[str]] = None):
        pulumi.set(__self__, "name", name)
        if acl is not None:
            warnings.warn("""Use `policy` instead.""", DeprecationWarning)
        pulumi.set(__self__, "acl", acl)
        pulumi.set(__self__, "policy", policy)
        pulumi.set(__self__, "tier", tier)
        pulumi.set(__self__, "rules", rules)
        pulumi.set(__self__, "endpoint", endpoint)

    @property
    @pulumi.getter
    def name(self) -> pulumi.Input[str]:
        """
        The bucket's name, unique within the project.
        """
        return pulumi.get(self, "name")

    @property
    @pulumi.getter
    def acl(self) -> Optional[pulumi.Input[str]]:
        """
        A canned access list.
        """
        return pulumi.get(self, "acl")

    @property
    @pulumi.getter
    def policy(self) -> Optional[pulumi.Input[str]]:
        """
        The access policy, as JSON.
        """
        return pulumi.get(self, "policy")

    @property
    @pulumi.getter
    def tier(self) -> Optional[pulumi.Input[str]]:
        """
        The storage tier. Defaults to `HOT`.
        """
        return pulumi.get(self, "tier")

    @property
    @pulumi.getter
    def rules(self) -> Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]]:
        """
        Lifecycle rules.
        """
        return pulumi.get(self, "rules")

    @property
    @pulumi.getter
    def endpoint(self) -> Optional[pulumi.Input[str]]:
        """
        The host that serves the bucket.
        """
        return pulumi.get(self, "endpoint")


class Bucket(pulumi.CustomResource):
    @overload
    def __init__(__self__, resource_name: str, opts: Optional[pulumi.ResourceOptions] = None,
                 acl: Optional[pulumi.Input[str]] = None,
                 name: pulumi.Input[str] = None,
                 policy: Optional[pulumi.Input[str]] = None,
                 rules: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]] = None,
                 tier: Optional[pulumi.Input[str]] = None):
        """
        A container for objects.

        ## Example Usage

        <!--Start PulumiCodeChooser -->
        ```python
        storage.Bucket("example")
        ```
        <!--End PulumiCodeChooser -->
        """
    @overload
    def __init__(__self__, resource_name: str, args: BucketArgs, opts: Optional[pulumi.ResourceOptions] = None): ...
    def __init__(__self__, resource_name: str, *args, **kwargs):
        super(Bucket, __self__).__init__('acme:storage:Bucket', resource_name, *args, **kwargs)

    @property
    @pulumi.getter
    def name(self) -> pulumi.Output[str]:
        """
        The bucket's name, unique within the project.
        """
        return pulumi.get(self, "name")

    @property
    @pulumi.getter
    def acl(self) -> pulumi.Output[Optional[str]]:
        """
        A canned access list.
        """
        return pulumi.get(self, "acl")

    @property
    @pulumi.getter
    def policy(self) -> pulumi.Output[Optional[str]]:
        """
        The access policy, as JSON.
        """
        return pulumi.get(self, "policy")

    @property
    @pulumi.getter
    def tier(self) -> pulumi.Output[Optional[str]]:
        """
        The storage tier. Defaults to `HOT`.
        """
        return pulumi.get(self, "tier")

    @property
    @pulumi.getter
    def rules(self) -> pulumi.Output[Optional[Sequence['outputs.BucketRule']]]:
        """
        Lifecycle rules.
        """
        return pulumi.get(self, "rules")

    @property
    @pulumi.getter
    def endpoint(self) -> pulumi.Output[str]:
        """
        The host that serves the bucket.
        """
        return pulumi.get(self, "endpoint")
