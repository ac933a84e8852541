"""RuleGym's environments. Importing this package registers them with Gymnasium."""

import gymnasium

gymnasium.register("RuleGym/ArcAgi3-v0", entry_point=f"{__name__}.arc3.environment:ArcAgi3Env")

for _name in ("Referential", "Speaker", "Executor"):
    gymnasium.register(
        f"RuleGym/{_name}-v0",
        entry_point=f"{__name__}.referential.environments:{_name}Env",
        vector_entry_point=f"{__name__}.referential.vector:{_name}VectorEnv",
    )
