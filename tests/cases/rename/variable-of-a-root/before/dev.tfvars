size   = 1 # small
limits = { size = 5 }
