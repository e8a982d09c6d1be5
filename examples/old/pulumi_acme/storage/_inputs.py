import warnings
from typing import NotRequired, Optional, Sequence, TypedDict, Union, overload

import pulumi

from .. import _utilities

__all__ = ["BucketRuleArgs"]


@pulumi.input_type
class BucketRuleArgs:
    def __init__(__self__, *,
                 action: pulumi.Input[str],
                 age: Optional[pulumi.Input[int]] = None):
        pulumi.set(__self__, "action", action)
        pulumi.set(__self__, "age", age)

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
