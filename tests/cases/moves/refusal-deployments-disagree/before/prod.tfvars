users = ["kim"]
