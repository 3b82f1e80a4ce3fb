gpudepsd.yaml(5)

# NAME

gpudepsd.yaml - the configuration of gpudepsd

# DESCRIPTION

Every key is optional. Paths are relative to the file. Times are like 30s, 2h or
7d, and sizes like 500MB or 2GiB. Defaults are in brackets.

*format* [1]
	The version of this file's format.

*data*, *listen*, *store*, *upstream*
	As the flags of *gpudepsd*(1).

*private_reads* [false]
	Ask for a token for reads too, except for /healthz.

*tls_certificate*, *tls_key*
	PEM files. With them, the server speaks HTTPS only.

*signing_key_file*, *admin_token_file*
	Else the systemd credentials _signing.key_ and _admin.token_, or those files in
	the data folder.

*upstream_token_file*, *ca_file*
	For reaching the upstream or the bucket.

*proxy_downloads* [false]
	Pass a bucket's blobs through the server instead of redirecting to it.

*lease_time* [30s]
	How long after a builder's last renewal another may take over.

*sync_interval* [2s]
	How often a server on a bucket reads the others' writes. A revoked token stops
	working everywhere within this time, as long as the bucket answers.

*checkpoint_records* [10000]
	Log records between checkpoints.

# LIMITS

These go under *limits*.

*upload_size* [16GB], *unpacked_size* [64GB], *entries* [200000], *path_length* [1024]
	Of one upload.

*store_size* [none]
	Refuse uploads past this, counting those in flight twice.

*index_size* [64GiB]
	The address space of the index. Only what is used takes disk.

*json_size* [1MiB]
	Of a request's body. JSON may nest 32 deep.

*connections* [1024]
	Each has a thread. Further ones are closed.

*uploads* [2]
	How many are unpacked at once. The others wait.

*client_timeout* [60s], *minimum_rate* [10kB]
	A transfer may take the timeout, and a second for each *minimum_rate* of its size.

# RETENTION

These go under *retention*. No published artifact is removed unless one of the
first three is set. The artifacts of a release that is kept always stay.

*keep_releases*
	Keep the last N that were not withdrawn, the latest, and the pinned ones. Sets *keep_used* to 30d
	unless that is given.

*keep_used*
	Remove artifacts that were not uploaded, resolved or downloaded for this long.

*max_size*
	Remove the least recently used artifacts beyond this size.

*grace* [1h]
	Nothing used within this time is removed, and the blobs of what is removed stay
	for as long again.

*staging* [3d]
	When the staged artifacts of an abandoned run expire.

*interval* [1d]
	How often the server cleans up by itself; 0 for never.

# SEE ALSO

*gpudepsd*(1)
