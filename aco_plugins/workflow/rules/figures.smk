use rule instances as plots with:
    output:
        "results/{study}/.parts/plots-{job}.json",
    log:
        "results/_store/logs/{study}/plots-{job}.log",


use rule instances as figure with:
    output:
        "results/{study}/.parts/figure-{job}.json",
    log:
        "results/_store/logs/{study}/figure-{job}.log",
