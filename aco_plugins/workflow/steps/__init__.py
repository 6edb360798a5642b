"""What each rule runs: `python -m aco_plugins.workflow.steps JOB_FILE`."""
