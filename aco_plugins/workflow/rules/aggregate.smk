for job in plan.of("aggregate"):

    rule:
        name:
            rule_name(job)
        input:
            job.inputs,
        output:
            job.stamp,
            report(f"results/{job.study}/runs.csv", category=job.study),
        log:
            f"results/_store/logs/{job.study}/aggregate.log",
        params:
            job=job.name,
        resources:
            mem_mb=job.megabytes,
            runtime=minutes(job, 1),
        run:
            plan.do(params.job, log, threads, resources)
