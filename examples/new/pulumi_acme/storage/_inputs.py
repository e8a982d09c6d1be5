import warnings
from typing import NotRequired, Optional, Sequence, TypedDict, Union, overload

import pulumi

from .. import _utilities

__all__ = ["BucketMirrorArgs", "BucketRuleArgs"]


@pulumi.input_type
class BucketMirrorArgs:
    def __init__(__self__, *,
                 region: pulumi.Input[str],
                 max_lag: Optional[pulumi.Input[int]] = None):
        pulumi.set(__self__, "region", region)
        pulumi.set(__self__, "max_lag", max_lag)

    @property
    @pulumi.getter
    def region(self) -> pulumi.Input[str]:
        """
        Where the copy is kept.
        """
        return pulumi.get(self, "region")

    @property
    @pulumi.getter
    def max_lag(self) -> Optional[pulumi.Input[int]]:
        """
        The most seconds that the copy may lag behind.
        """
        return pulumi.get(self, "max_lag")


@pulumi.input_type
class BucketRuleArgs:
    def __init__(__self__, *,
                 action: pulumi.Input[str],
                 age: Optional[pulumi.Input[int]] = None,
                 prefix: Optional[pulumi.Input[str]] = None):
        pulumi.set(__self__, "action", action)
        pulumi.set(__self__, "age", age)
        pulumi.set(__self__, "prefix", prefix)

    @property
    @pulumi.getter
    def action(self) -> pulumi.Input[str]:
        """
        What to do with a matching object.
        """
        return pulumi.get(self, "action")

    @property
    @pulumi.getter
    def age(self) -> Optional[pulumi.Input[int]]:
        """
        The least age of an object, in days.
        """
        return pulumi.get(self, "age")

    @property
    @pulumi.getter
    def prefix(self) -> Optional[pulumi.Input[str]]:
        """
        Match only the objects whose names start with this.
        """
        return pulumi.get(self, "prefix")
