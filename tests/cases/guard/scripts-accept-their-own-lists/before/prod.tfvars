hosts = ["db", "api"]
