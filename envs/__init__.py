"""RuleGym's environments. Importing this package registers them with Gymnasium."""

import gymnasium

ENTRY_POINTS = {
    "RuleGym/ArcAgi3-v0": "arc3.environment:ArcAgi3Env",
    "RuleGym/Referential-v0": "referential.environments:ReferentialEnv",
    "RuleGym/Speaker-v0": "referential.environments:SpeakerEnv",
    "RuleGym/Executor-v0": "referential.environments:ExecutorEnv",
}

for _id, _entry_point in ENTRY_POINTS.items():
    gymnasium.register(_id, entry_point=f"{__name__}.{_entry_point}")
