"""One file for each way to train and resume. The file's name is the driver's.

A driver is imported only by the process that sweeps it, so it imports its framework at the top.
It defines:

    DISTRIBUTIONS   the distributions whose versions are reported
    DATA            its kinds of data, such as ("map", "stream"); `Setup.data` is one of them
    train(leg)      one rank's part of a `Leg`, written as the framework's manual teaches

`train` runs in a new process, in which gloo is already initialised if there are two ranks. It
trains `workload.Model` with `workload.optimizer` for `EPOCHS` epochs of `BATCH_SIZE` rows for each
rank. If `leg.resumes`, it first loads the newest checkpoint in `leg.folder`. After the update
`leg.stop_after`, it saves a checkpoint there and returns. It records nothing: the workload does.
"""
