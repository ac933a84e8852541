"""RuleGym's environments. Importing this package registers them with Gymnasium."""

import gymnasium

from .imagined import ImaginedEnv, ImaginedVectorEnv

__all__ = ["ImaginedEnv", "ImaginedVectorEnv"]

gymnasium.register("RuleGym/ArcAgi3-v0", entry_point=f"{__name__}.arc3.environment:ArcAgi3Env")
gymnasium.register(
    "RuleGym/PuzzleScript-v0", entry_point=f"{__name__}.puzzlescript:PuzzleScriptEnv"
)
gymnasium.register("RuleGym/Generated-v0", entry_point=f"{__name__}.generated:GeneratedEnv")

# No vector entry point: `make_vec` would take it by default, and then refuses wrappers.
for _name in ("Referential", "Speaker", "Executor"):
    gymnasium.register(
        f"RuleGym/{_name}-v0", entry_point=f"{__name__}.referential.environments:{_name}Env"
    )
