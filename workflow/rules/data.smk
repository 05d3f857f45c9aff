checkpoint await_data:
    """Hold the plan back until other rules have made the data files. Not used where no rule makes one."""
    input:
        foldwise.awaited_files,
    output:
        touch(foldwise.folder.data_made),
    log:
        foldwise.folder.log("await_data"),
    localrule: True
    run:
        foldwise.read_data()


rule prepare:
    """Read, type and audit one dataset. Planning needs the table's size, so it has usually done this already."""
    input:
        unpack(foldwise.inputs(layout.TABLE)),
    output:
        layout.TABLE,
    log:
        layout.PREPARE_LOG,
    localrule: True
    run:
        foldwise.make(output[0], log[0])
