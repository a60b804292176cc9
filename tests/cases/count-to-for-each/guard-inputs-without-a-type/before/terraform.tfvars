site = { login = "hush", hosts = [{ name = "web", url = "db://u:hush@a" }, { name = "db", url = "" }] }
