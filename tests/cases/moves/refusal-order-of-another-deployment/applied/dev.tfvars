users = ["bo"]
