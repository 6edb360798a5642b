import re
import sys

from aco_plugins.workflow.plan import minutes


def rule_name(job):
    """Rules that write a file under a fixed name exist once for each study."""
    return f"{job.step}_{re.sub(r'[^A-Za-z0-9]', '_', job.study)}" + (
        "" if re.fullmatch(r"[A-Za-z0-9-]+", job.study) else f"_{job.name[1:7]}"
    )


wildcard_constraints:
    study="[^/]+",
    job="[^/]+",


onstart:
    plan.publish()
    if workflow.local_exec:
        # With a limit, each finished job leaves a timer that wakes the scheduler every second.
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    print("The reports are linked from results/index.html", file=sys.stderr)
