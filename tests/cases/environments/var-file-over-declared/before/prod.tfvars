names=["b","a"]
