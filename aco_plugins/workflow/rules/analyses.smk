use rule instances as analyse with:
    output:
        "results/{study}/.parts/analyse-{job}.json",
    log:
        "results/_store/logs/{study}/analyse-{job}.log",
