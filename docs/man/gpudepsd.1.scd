gpudepsd(1)

# NAME

gpudepsd - serve a cache of prebuilt GPU libraries

# SYNOPSIS

*gpudepsd* *--data* _DIR_ [_options_]

# DESCRIPTION

Stores, inspects, signs and serves artifacts for *gpudeps*(1), curl and browsers.
When it is ready it prints "listening on" and its URL to stderr, followed by one
line for each request: time, address, token name, method, path, status, bytes in,
bytes out and duration.

SIGTERM lets transfers finish, and a second one cuts them short. It takes a socket
and credentials from systemd, and notifies it.

# OPTIONS

*--data* _DIR_
	The folder for the store, the index and the keys. It must be on a local disk.

*--listen* _HOST_:_PORT_
	The default is 127.0.0.1:8470. Port 0 takes a free one.

*--config* _FILE_
	See *gpudepsd.yaml*(5). Flags win over it.

*--store* s3://_BUCKET_/_PREFIX_
	Keep blobs and log in a bucket.

*--upstream* _URL_
	Be a read-only, pull-through mirror of that server.

*--copy-to* s3://_BUCKET_/_PREFIX_
	Copy the store of a stopped server there, and exit.

*--rotate-key*
	Replace the signing key of a stopped server, sign everything again, print the
	new public key, and exit.

# FILES

The first start writes _admin.token_, _signing.key_ and _signing.pub_ to _DIR_.
_blobs/_ and _log/_ are the store. _index/_ and _checkpoints/_ are derived from
it, and may be deleted while the server is stopped.

# ENVIRONMENT

A bucket is reached with AWS_ENDPOINT_URL, AWS_REGION, AWS_CA_BUNDLE,
AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN. Without a key,
the profile AWS_PROFILE is read from AWS_SHARED_CREDENTIALS_FILE or
_~/.aws/credentials_. Credentials are read once, at the start.

# SEE ALSO

*gpudeps*(1), *gpudepsd.yaml*(5)
