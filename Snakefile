"""study files -> instances -> runs -> runs.csv -> analyses -> figures -> reports"""

from aco_plugins.workflow.plan import RULES, make_plan

if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml"


plan = make_plan(workflow, config)


rule all:
    input:
        plan.targets(),


include: RULES / "common.smk"
include: RULES / "runs.smk"
include: RULES / "aggregate.smk"
include: RULES / "analyses.smk"
include: RULES / "figures.smk"
include: RULES / "report.smk"
