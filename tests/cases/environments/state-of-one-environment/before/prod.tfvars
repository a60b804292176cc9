names=["b","c"]
