"""The device that training runs on, and the options that may speed it up."""

from dataclasses import dataclass

import torch

from ...envs.errors import InputError, unknown_name


@dataclass(frozen=True)
class Hardware:
    """A device to train on, with its options. By default, steps are eager and in float32."""

    device: str = "cpu"
    bf16: bool = False
    compiled: bool = False
    graphs: bool = False

    @classmethod
    def choose(
        cls,
        device: str = "auto",
        *,
        bf16: bool = False,
        compiled: bool = False,
        graphs: bool = False,
    ) -> "Hardware":
        """Choose a device, and refuse an option that cannot work on it.

        `auto` is CUDA if there is one, or else MPS, or else the CPU.
        """
        present = {
            "cuda": torch.cuda.is_available(),
            "mps": torch.backends.mps.is_available(),
            "cpu": True,
        }
        if device == "auto":
            device = next(name for name, found in present.items() if found)
        if device not in present:
            raise unknown_name("device", device, ["auto", *present])
        if not present[device]:
            raise InputError(f"PyTorch finds no {device} device on this machine.")
        if graphs and device != "cuda":
            raise InputError(f"--cuda-graphs needs a CUDA device, and this run's is {device}.")
        if compiled and bf16 and device == "cuda":
            raise InputError(
                "On CUDA, long runs have broken down with both --compile and --bf16. Leave out one."
            )
        if bf16:
            require_bf16(device)
        if compiled:
            _require_compiler(device)
        return cls(device, bf16, compiled, graphs)

    def describe(self) -> str:
        name = torch.cuda.get_device_name() if self.device == "cuda" else self.device
        ways = {"bf16": self.bf16, "compiled": self.compiled, "CUDA graphs": self.graphs}
        return ", ".join([name, *(way for way, used in ways.items() if used)])


def has_bf16(device: str) -> bool:
    """Whether `device` computes in bfloat16. Every CPU can, though some do so slowly."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" or torch.backends.mps.is_macos_or_newer(14, 0)


def require_bf16(device: str) -> None:
    if not has_bf16(device):
        raise InputError(f"This {device} device has no bfloat16. Use float32, the default.")


def _require_compiler(device: str) -> None:
    """Compile a tiny function, since only PyTorch knows all that its compiler needs."""
    try:
        torch.compile(lambda tensor: tensor + 1)(torch.zeros(2, device=device))
    except RuntimeError as error:
        raise compiler_error(device, error) from error


def compiler_error(device: str, error: Exception) -> InputError:
    """What to tell a user when torch.compile fails."""
    cause = str(error).strip().partition("\n")[0]
    return InputError(
        f"torch.compile failed on this {device} device, so leave out --compile. It needs a C++ "
        f"compiler, and on CUDA also Triton. PyTorch says: {cause}"
    )
