rule aggregate:
    """Collect a study's runs from the store, and say how they were made."""
    input:
        plan.inputs("aggregate", checkpoints),
    output:
        report("results/{study}/runs.csv", category="{study}"),
        "results/{study}/runs.parquet",
        "results/{study}/methods.txt",
        "results/{study}/methods.tex",
    log:
        "results/_store/logs/{study}/aggregate.log",
    wildcard_constraints:
        study=plan.studies,
    resources:
        **plan.resources("aggregate"),
    run:
        plan.do("aggregate", wildcards)
