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
                 mirrors: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketMirrorArgs']]]]] = None,
                 policy: Optional[pulumi.Input[str]] = None,
                 rules: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]] = None,
                 tier: Optional[pulumi.Input[str]] = None):
        pulumi.set(__self__, "name", name)
        pulumi.set(__self__, "policy", policy)
        pulumi.set(__self__, "tier", tier)
        pulumi.set(__self__, "rules", rules)
        pulumi.set(__self__, "mirrors", mirrors)

    @property
    @pulumi.getter
    def name(self) -> pulumi.Input[str]:
        """
        The bucket's name, unique within the project.
        """
        return pulumi.get(self, "name")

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
        The storage tier. Defaults to `AUTO`.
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
    def mirrors(self) -> Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketMirrorArgs']]]]]:
        """
        Copies of the bucket in other regions.
        """
        return pulumi.get(self, "mirrors")


@pulumi.input_type
class _BucketState:
    def __init__(__self__, *,
                 endpoint: Optional[pulumi.Input[str]] = None,
                 mirrors: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketMirrorArgs']]]]] = None,
                 name: pulumi.Input[str] = None,
                 policy: Optional[pulumi.Input[str]] = None,
                 rules: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]] = None,
                 tier: Optional[pulumi.Input[str]] = None):
        pulumi.set(__self__, "name", name)
        pulumi.set(__self__, "policy", policy)
        pulumi.set(__self__, "tier", tier)
        pulumi.set(__self__, "rules", rules)
        pulumi.set(__self__, "mirrors", mirrors)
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
    def policy(self) -> Optional[pulumi.Input[str]]:
        """
        The access policy, as JSON.
        """
        return pulumi.get(self, "policy")

    @property
    @pulumi.getter
    def tier(self) -> Optional[pulumi.Input[str]]:
        """
        The storage tier. Defaults to `AUTO`.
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
    def mirrors(self) -> Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketMirrorArgs']]]]]:
        """
        Copies of the bucket in other regions.
        """
        return pulumi.get(self, "mirrors")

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
                 mirrors: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketMirrorArgs']]]]] = None,
                 name: pulumi.Input[str] = None,
                 policy: Optional[pulumi.Input[str]] = None,
                 rules: Optional[pulumi.Input[Sequence[pulumi.Input[pulumi.InputType['BucketRuleArgs']]]]] = None,
                 tier: Optional[pulumi.Input[str]] = None):
        """
        A container for objects.

        ## Example Usage

        ```python
        storage.Bucket("example")
        ```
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
    def policy(self) -> pulumi.Output[Optional[str]]:
        """
        The access policy, as JSON.
        """
        return pulumi.get(self, "policy")

    @property
    @pulumi.getter
    def tier(self) -> pulumi.Output[Optional[str]]:
        """
        The storage tier. Defaults to `AUTO`.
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
    def mirrors(self) -> pulumi.Output[Optional[Sequence['outputs.BucketMirror']]]:
        """
        Copies of the bucket in other regions.
        """
        return pulumi.get(self, "mirrors")

    @property
    @pulumi.getter
    def endpoint(self) -> pulumi.Output[str]:
        """
        The host that serves the bucket.
        """
        return pulumi.get(self, "endpoint")
