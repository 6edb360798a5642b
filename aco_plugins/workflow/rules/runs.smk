# The outputs here are receipts. The store's own files are none of Snakemake's, so
# no failure or --forceall can make it delete a finished run.


rule instances:
    """Generate or read instances, and find their optima."""
    input:
        plan.inputs,
    output:
        "results/_store/work/instances-{job}.json",
    log:
        "results/_store/logs/instances-{job}.log",
    params:
        what=plan.message,
    resources:
        mem_mb=plan.megabytes,
        runtime=plan.minutes,
    message:
        "{params.what}"
    run:
        plan.do(wildcards.job, log, threads, resources)


use rule instances as runs with:
    output:
        "results/_store/work/runs-{job}.json",
    log:
        "results/_store/logs/runs-{job}.log",
    threads: lambda wildcards: plan.cores if plan.jobs[wildcards.job].exclusive else 1
