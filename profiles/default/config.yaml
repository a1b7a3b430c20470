cores: all
rerun-triggers: [mtime]  # DVC decides what is stale, and the workflow passes that on as a time stamp
rerun-incomplete: true
scheduler: greedy
nolock: true             # the workflow holds a lock of its own, which a killed run cannot leave behind
quiet: [reason, host]    # the reason is always that DVC found the stage stale
force-use-threads: true  # jobs share the scheduler's DVC, in place of each loading its own
