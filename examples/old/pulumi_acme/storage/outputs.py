import warnings
from typing import NotRequired, Optional, Sequence, TypedDict, Union, overload

import pulumi

from .. import _utilities
from . import outputs
from ._inputs import *

__all__ = ["BucketRule"]


@pulumi.output_type
class BucketRule(dict):
    @property
    @pulumi.getter
    def action(self) -> str:
        """
        What to do with a matching object.
        """
        return pulumi.get(self, "action")

    @property
    @pulumi.getter
    def age(self) -> Optional[int]:
        """
        The least age of an object, in days.
        """
        return pulumi.get(self, "age")
