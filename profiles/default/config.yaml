# Snakemake adds this profile to every run, on a cluster too.

# Jobs hand their calls to warm workers. A new process would cost each one seconds of imports.
force-use-threads: true
# The default scheduler takes over a second a job in a large study.
scheduler: greedy
scheduler-subsample: 50
keep-going: true
# foldwise decides what is stale by content, and holds a lock that ends with its process.
rerun-triggers: [mtime]
drop-metadata: true
rerun-incomplete: true
nolock: true
