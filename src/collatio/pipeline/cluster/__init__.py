"""`--slurm`: a run as an array of jobs, each of which reads one shard."""
