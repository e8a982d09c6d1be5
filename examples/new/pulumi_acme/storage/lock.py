import warnings
from typing import NotRequired, Optional, Sequence, TypedDict, Union, overload

import pulumi

from .. import _utilities
from . import outputs
from ._inputs import *

__all__ = ["Lock", "LockArgs"]


@pulumi.input_type
class LockArgs:
    def __init__(__self__, *,
                 bucket: pulumi.Input[str]):
        pulumi.set(__self__, "bucket", bucket)

    @property
    @pulumi.getter
    def bucket(self) -> pulumi.Input[str]:
        """
        The bucket to lock.
        """
        return pulumi.get(self, "bucket")


@pulumi.input_type
class _LockState:
    def __init__(__self__, *,
                 bucket: pulumi.Input[str] = None):
        pulumi.set(__self__, "bucket", bucket)

    @property
    @pulumi.getter
    def bucket(self) -> pulumi.Input[str]:
        """
        The bucket to lock.
        """
        return pulumi.get(self, "bucket")


class Lock(pulumi.CustomResource):
    @overload
    def __init__(__self__, resource_name: str, opts: Optional[pulumi.ResourceOptions] = None,
                 bucket: pulumi.Input[str] = None):
        """
        Keeps a bucket's objects from being deleted.

        ## Example Usage

        ```python
        storage.Lock("example")
        ```
        """
    @overload
    def __init__(__self__, resource_name: str, args: LockArgs, opts: Optional[pulumi.ResourceOptions] = None): ...
    def __init__(__self__, resource_name: str, *args, **kwargs):
        super(Lock, __self__).__init__('acme:storage:Lock', resource_name, *args, **kwargs)

    @property
    @pulumi.getter
    def bucket(self) -> pulumi.Output[str]:
        """
        The bucket to lock.
        """
        return pulumi.get(self, "bucket")
