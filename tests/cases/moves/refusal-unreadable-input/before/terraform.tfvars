users = ["ada"
