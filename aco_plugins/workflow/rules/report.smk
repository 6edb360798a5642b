for job in plan.of("report"):

    rule:
        name:
            rule_name(job)
        input:
            job.inputs,
        output:
            job.stamp,
            report(f"results/{job.study}/report.html", category=job.study),
        log:
            f"results/_store/logs/{job.study}/report.log",
        params:
            job=str(job.file),
        resources:
            mem_mb=job.megabytes,
            runtime=minutes(job, 1),
        shell:
            STEP


localrules:
    index,


rule index:
    input:
        plan.of("index")[0].inputs,
    output:
        plan.of("index")[0].stamp,
        "results/index.html",
    log:
        "results/_store/logs/index.log",
    params:
        job=str(plan.of("index")[0].file),
    shell:
        STEP
