rule compile:
    """Compile the tree kernels, once per install."""
    input:
        foldwise.needs,
    output:
        touch(wiring.RECEIPT),
    wildcard_constraints:
        run=foldwise.run_pattern,
        job="compile/[^/]+",
    resources:
        mem_mb=foldwise.megabytes,
        runtime=foldwise.minutes,
    run:
        foldwise.work(wildcards)


rule fit:
    """Fit a list of blocks, and store each one's predictions under its content key."""
    input:
        foldwise.needs,
    output:
        touch(wiring.RECEIPT),
    wildcard_constraints:
        run=foldwise.run_pattern,
        job="fit/[^/]+",
    resources:
        mem_mb=foldwise.megabytes,
        runtime=foldwise.minutes,
    run:
        foldwise.work(wildcards)
