import warnings
from typing import NotRequired, Optional, Sequence, TypedDict, Union, overload

import pulumi

from .. import _utilities
from . import outputs
from ._inputs import *

__all__ = ["BucketMirror", "BucketRule"]


@pulumi.output_type
class BucketMirror(dict):
    @property
    @pulumi.getter
    def region(self) -> str:
        """
        Where the copy is kept.
        """
        return pulumi.get(self, "region")

    @property
    @pulumi.getter
    def max_lag(self) -> Optional[int]:
        """
        The most seconds that the copy may lag behind.
        """
        return pulumi.get(self, "max_lag")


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

    @property
    @pulumi.getter
    def prefix(self) -> Optional[str]:
        """
        Match only the objects whose names start with this.
        """
        return pulumi.get(self, "prefix")
