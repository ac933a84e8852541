"""`rulegym benchmark`: measure a player or a world model on a standard suite of games.

A suite is a file in `suites/`, which `definitions` reads. `selection` turns it and the user's
options into `tasks`, one for each game, and one of the `protocols` says how a task is played or
predicted. `benchmark` deals the tasks out to jobs of a sweep, `job` carries them out, and `figures`
combines their rows. `baselines` keeps earlier measurements, and `display` prints the results.
"""
