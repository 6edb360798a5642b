use rule instances as analyse with:
    output:
        "results/{study}/.parts/analyse-{job}.json",
    log:
        "results/_store/logs/{study}/analyse-{job}.log",


use rule runs as confirm with:
    output:
        "results/{study}/.parts/confirm-{job}.json",
    log:
        "results/_store/logs/{study}/confirm-{job}.log",
