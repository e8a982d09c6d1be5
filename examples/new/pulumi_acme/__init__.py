from . import _utilities
