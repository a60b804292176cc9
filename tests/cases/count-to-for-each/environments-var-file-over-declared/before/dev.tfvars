names=["a","b"]
