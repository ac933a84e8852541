"""Episodes as Minari datasets, on this machine alone: nothing is ever downloaded."""

from .folders import dataset_folder, open_dataset
from .reading import read_dataset
from .specs import env_spec_of
from .writing import write_dataset

__all__ = ["dataset_folder", "env_spec_of", "open_dataset", "read_dataset", "write_dataset"]
