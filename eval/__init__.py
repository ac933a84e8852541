"""The harness: runs, metrics, statistics, reports and the interactive viewer."""
