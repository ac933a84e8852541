"""Run folders with given results, for the tests of what reads them."""

from pydantic import BaseModel, ConfigDict

from rulegym.eval.runs import start_run


class AnySettings(BaseModel):
    model_config = ConfigDict(extra="allow")


def make_run(folder, results, kind="eval agent", **settings):
    with start_run(kind, AnySettings(**settings), folder) as run:
        if results is not None:
            run.finish(results)
    return run
