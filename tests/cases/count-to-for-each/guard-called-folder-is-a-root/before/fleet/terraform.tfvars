hosts = ["web", "db"]
