gpudeps_layer(catalog USES index PACKAGES lmdb)
