from . import outputs
from ._inputs import *
from .bucket import *
