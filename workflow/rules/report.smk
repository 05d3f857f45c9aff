rule draw:
    """Draw the figures of one dataset under one scheme."""
    input:
        unpack(foldwise.inputs(layout.DRAWINGS)),
    output:
        layout.DRAWINGS,
    log:
        layout.DRAW_LOG,
    resources:
        **foldwise.resources(layout.DRAWINGS),
    priority: 1
    run:
        foldwise.make(output[0], log[0])


rule report:
    """Gather all tables and figures into reports/<study>/."""
    input:
        unpack(foldwise.inputs(foldwise.page)),
    output:
        touch(foldwise.page),
    log:
        foldwise.folder.log("report"),
    localrule: True
    retries: 0
    run:
        foldwise.make(output[0], log[0])


rule conclude:
    """Print the answer, and fail if a cell did. Snakemake would remove the page if `report` itself failed."""
    input:
        foldwise.page,
    output:
        foldwise.folder.complete,
    log:
        foldwise.folder.log("conclude"),
    localrule: True
    retries: 0
    run:
        foldwise.conclude()
