gpudeps_layer(index USES common PACKAGES libelf EXCLUDE ^catalog/)
