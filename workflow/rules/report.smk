rule figures:
    """Evaluate one dataset under one scheme, and draw its figures."""
    input:
        foldwise.needs,
    output:
        touch(wiring.RECEIPT),
    wildcard_constraints:
        run=foldwise.run_pattern,
        job="figures/[^/]+",
    resources:
        mem_mb=foldwise.megabytes,
        runtime=foldwise.minutes,
    run:
        foldwise.work(wildcards)


rule report:
    """Gather all tables and figures. Fails, with the report written, if a cell did."""
    input:
        foldwise.needs,
    output:
        wiring.STAMP,
    wildcard_constraints:
        run=foldwise.run_pattern,
    localrule: True
    retries: 0
    run:
        foldwise.report(wildcards)
