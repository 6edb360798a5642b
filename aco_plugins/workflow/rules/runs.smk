# The outputs here are receipts. The store's own files are none of Snakemake's, so
# no failure or --forceall can make it delete a finished run.


rule instances:
    """Generate or read the instances that the store lacks, and find their optima."""
    input:
        plan.inputs("instances"),
    output:
        "results/{study}/.parts/instances-{name}.json",
    log:
        "results/_store/logs/{study}/instances-{name}.log",
    wildcard_constraints:
        study=plan.studies,
    resources:
        **plan.resources("instances"),
    run:
        plan.do("instances", wildcards)


rule runs:
    """Make one shard of the runs that the store lacks."""
    input:
        plan.inputs("runs"),
    output:
        "results/{study}/.parts/runs-{name}.json",
    log:
        "results/_store/logs/{study}/runs-{name}.log",
    wildcard_constraints:
        study=plan.studies,
    threads: plan.threads("runs")
    resources:
        **plan.resources("runs"),
    run:
        plan.do("runs", wildcards)


checkpoint round:
    """Take in a round of a race, and choose the runs of the next."""
    input:
        plan.inputs("round"),
    output:
        "results/{study}/.parts/round-{name}.json",
    log:
        "results/_store/logs/{study}/round-{name}.log",
    wildcard_constraints:
        study=plan.studies,
    localrule: True
    run:
        plan.do("round", wildcards)
