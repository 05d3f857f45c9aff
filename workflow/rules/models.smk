rule fit:
    """Fit one model on a block of a scheme's splits, and store its predictions. Cheap blocks may share a job."""
    input:
        unpack(foldwise.inputs(layout.BLOCK)),
    output:
        layout.BLOCK,
    log:
        layout.FIT_LOG,
    resources:
        **foldwise.resources(layout.BLOCK),
    run:
        foldwise.make(output[0], log[0])


rule evaluate:
    """Measure and compare all models on one dataset under one scheme."""
    input:
        unpack(foldwise.inputs(layout.EVALUATION)),
    output:
        layout.EVALUATION,
    log:
        layout.EVALUATE_LOG,
    resources:
        **foldwise.resources(layout.EVALUATION),
    priority: 1
    run:
        foldwise.make(output[0], log[0])


rule explain:
    """Find what drives the model that a dataset's evaluation recommends, and the formulas of its linear models."""
    input:
        unpack(foldwise.inputs(layout.EXPLANATION)),
    output:
        layout.EXPLANATION,
    log:
        layout.EXPLAIN_LOG,
    resources:
        **foldwise.resources(layout.EXPLANATION),
    priority: 1
    run:
        foldwise.make(output[0], log[0])
