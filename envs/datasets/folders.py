"""Where Minari keeps its datasets, and how one is opened."""

from pathlib import Path
from typing import Any

from ..errors import InputError, require_extra


def dataset_folder(dataset_id: str = "") -> Path:
    """Return the folder of a dataset or, with no id, the folder that holds them all."""
    require_extra("minari", "minari")
    from minari.storage import get_dataset_path

    return get_dataset_path(dataset_id).absolute()  # Minari cannot write below a relative path.


def holds_dataset(folder: Path) -> bool:
    return (folder / "data" / "metadata.json").is_file()


def open_dataset(name: str | Path) -> Any:
    """Open the dataset in a folder, or the local one with an id."""
    given = Path(name).expanduser().absolute()
    places = (given, given.parent if given.name == "data" else given, dataset_folder(str(name)))
    if not (folder := next(filter(holds_dataset, places), None)):
        raise InputError(
            f"There is no Minari dataset {name}, as a folder or in {dataset_folder()}. "
            "RuleGym downloads none; `minari download` does."
        )
    from minari import MinariDataset

    try:
        return MinariDataset(folder / "data")
    except Exception as error:
        raise unreadable(name, error) from error


def unreadable(name: str | Path, error: Exception) -> InputError:
    """The error for a dataset on which Minari fails."""
    return InputError(f"Cannot read the Minari dataset {name}: {type(error).__name__}: {error}")
