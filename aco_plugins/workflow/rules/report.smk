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
            job=job.name,
        resources:
            mem_mb=job.megabytes,
            runtime=minutes(job, 1),
        run:
            plan.do(params.job, log, threads, resources)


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
        job=plan.of("index")[0].name,
    run:
        plan.do(params.job, log, threads, resources)
